// `npm run fixture`: writes the database of stored format 2, and the answers that this build gives on it.
// The point of both files is that a release wrote them, so once format 2 is released they must not be made again.
import { edge } from "../format-1/project.js";
import { startFixture } from "../making.js";
import { answers, publicRows } from "./project.js";

const { nexus, sql, absorb, save } = await startFixture(
  2,
  `CREATE TABLE web (event_id TEXT, anonymous_id TEXT, email TEXT, user_id TEXT, card TEXT, company TEXT, name TEXT,
     occurred_at TIMESTAMP, _ingested_at TIMESTAMP);
   CREATE TABLE contacts (id TEXT, email TEXT, phone TEXT, name TEXT, born TEXT, is_deleted BOOLEAN, _ingested_at TIMESTAMP);
   CREATE TABLE account_merges (edge_id TEXT, entity_type TEXT, identifier_type TEXT, identifier_value TEXT, _ingested_at TIMESTAMP);
   CREATE TABLE orders (order_id TEXT, revision INTEGER, email TEXT, card TEXT, address TEXT, amount DECIMAL(10, 2),
     occurred_at TIMESTAMP, _ingested_at TIMESTAMP)`,
);

const account = (name) => ({ event_id: name, user_id: `u-${name}`, email: `${name}@example.com` });
const tablet = (event_id, time, more) => ({
  event_id,
  anonymous_id: "tablet",
  occurred_at: `2024-12-31 ${time}`,
  ...more,
});

await absorb(
  "2025-01-01",
  {
    web: [
      { ...account("ann"), email: "Ann <ANN@example.com>", name: "Annie", card: "7001", company: "www.acme.example" },
      ...["bob", "cy", "di", "ed", "fay", "gus", "hal"].map(account),
      tablet("t1", "09:00", { user_id: "u-ann" }),
      tablet("t2", "11:50"),
      tablet("t3", "12:00", { user_id: "u-bob" }),
    ],
    contacts: [
      { id: "c1", email: "ann@example.com", phone: "020 7946 0958", name: "Ann Lee", born: "1990-05-06" },
      { id: "c2", email: "bob@example.com", name: "Ivy Typo" },
      { id: "c3", name: "Jonathan Smith", born: "1980-01-02" },
      { id: "c4", name: "Jonathon Smith", born: "1980-01-02" },
      { id: "c5", email: "gone@example.com", name: "Gone" },
    ],
    account_merges: [edge("m1", "user_id", "u-cy"), edge("m1", "user_id", "u-cy-old")],
    orders: [
      { order_id: "corrected", revision: 1, email: "ann@example.com", amount: 420 },
      { order_id: "by-card", revision: 1, card: "7001", amount: 9 },
      { order_id: "forgotten", revision: 1, email: "hal@example.com", address: "1 Hal Street", amount: 13 },
    ],
  },
  { run_id: 1, epoch: 1, refused: 1, matched: 1 },
);

await nexus.fullRefresh({ epoch: true, keepIds: true, reason: "a second epoch" });

await absorb(
  "2025-01-02",
  {
    contacts: [
      { id: "c2", email: "ivy@example.com", name: "Ivy Typo" },
      { id: "c5", is_deleted: true },
    ],
    orders: [{ order_id: "corrected", revision: 2, email: "ann@example.com", amount: 42 }],
  },
  { run_id: 3, split: 1, removed: 2 },
);

const bad = await absorb(
  "2025-01-03",
  {
    web: [{ event_id: "bad", email: "ivy@example.com", user_id: "u-gus" }],
    orders: [{ order_id: "corrected", revision: 3, email: "gus@example.com", amount: 1 }],
  },
  { merged: 1 },
);
await nexus.undo(bad.run_id, { yes: true, reason: "a bad load" });

await nexus.merge("user_id:u-di", "user_id:u-ed", { yes: true });
await nexus.split({ identifier: "user_id:u-fay", other: "email:fay@example.com" }, { yes: true });
await nexus.forget("email:hal@example.com", { yes: true, wholeEntity: true });

await save({ commands: await answers(nexus), tables: await publicRows(sql) });
