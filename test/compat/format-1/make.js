// How release 0.1.0 wrote the database of stored format 1, and its answers. They must not be made again.
import { startFixture } from "../making.js";
import { answers, edge, publicRows } from "./project.js";

const { nexus, sql, absorb, save } = await startFixture(
  1,
  `CREATE TABLE web (event_id TEXT, event_name TEXT, anonymous_id TEXT, email TEXT, user_id TEXT, device TEXT,
     company TEXT, name TEXT, occurred_at TIMESTAMP, _ingested_at TIMESTAMP);
   CREATE TABLE crm (edge_id TEXT, entity_type TEXT, identifier_type TEXT, identifier_value TEXT, _ingested_at TIMESTAMP);
   CREATE TABLE crm_traits (entity_type TEXT, identifier_type TEXT, identifier_value TEXT, trait_name TEXT,
     trait_value TEXT, _ingested_at TIMESTAMP);
   CREATE TABLE cards (email TEXT, card TEXT, occurred_at TIMESTAMP, _ingested_at TIMESTAMP);
   CREATE TABLE orders (order_id TEXT, revision INTEGER, is_deleted BOOLEAN, email TEXT, card TEXT,
     amount DECIMAL(10, 2), occurred_at TIMESTAMP, _ingested_at TIMESTAMP)`,
);

const bo = { entity_type: "person", identifier_type: "email", identifier_value: "bo@example.com" };

await absorb(
  "2024-01-01",
  {
    web: [
      { event_id: "e1", anonymous_id: "ck-ada", email: "Ada@Example.com", name: "Ada", company: "acme.example" },
      { event_id: "e2", event_name: "sign_in", user_id: "u-ada", occurred_at: "2023-12-31 23:00:00.123456" },
      { event_id: "e3", email: "cy@example.com", user_id: "u-cy" },
      { event_id: "e4", anonymous_id: "ck-kiosk", user_id: "u-di" },
      { email: "zoë@example.com", user_id: "null" },
    ],
    crm: [edge("c1", "email", "bo@example.com"), edge("c1", "phone", "+1 202 555 0143")],
    crm_traits: [{ ...bo, trait_name: "name", trait_value: "Bo" }],
    cards: [{ email: "cy@example.com", card: "7001", occurred_at: "2024-01-01" }],
    orders: [
      { order_id: "corrected", revision: 1, email: "ada@example.com", amount: 420 },
      { order_id: "deleted", revision: 1, email: "bo@example.com", amount: 5 },
      { order_id: "disputed", revision: 1, email: "bo@example.com", amount: 7 },
      { order_id: "by-card", revision: 1, card: "7001", amount: 9, occurred_at: "2024-01-01 12:00" },
      { order_id: "unmatched", revision: 1, email: "new@example.com", amount: 11 },
    ],
  },
  { run_id: 1, epoch: 1 },
);

await absorb(
  "2024-01-02",
  {
    web: [
      { event_id: "e5", email: "ada@example.com", user_id: "u-ada", name: "Ada Example" },
      { event_id: "e6", email: "fay@example.com", user_id: "u-fay", device: "tablet" },
      { event_id: "e7", email: "gus@example.com", device: "tablet" },
      { event_id: "e8", email: "hal@example.com", user_id: "u-hal", name: "Hal" },
      { event_id: "e9", anonymous_id: "ck-cy" },
    ],
    cards: [{ email: "bo@example.com", card: "7001", occurred_at: "2024-01-02" }],
    orders: [
      { order_id: "corrected", revision: 2, email: "ada@example.com", amount: 42 },
      { order_id: "deleted", revision: 3, is_deleted: true },
      { order_id: "disputed", revision: 1, email: "bo@example.com", amount: 70 },
      { order_id: "forgotten", revision: 1, email: "hal@example.com", amount: 13 },
      { revision: 1, amount: 1 },
    ],
  },
  { merged: 1 },
);

await nexus.fullRefresh({ epoch: true, keepIds: true, reason: "a second epoch" });

await absorb(
  "2024-01-03",
  {
    web: [
      { event_id: "e10", anonymous_id: "ck-cy", user_id: "u-cy" },
      { event_id: "e11", anonymous_id: "ck-kiosk", user_id: "u-ed" },
      { event_id: "e12", email: "ivy@example.com", user_id: "u-typo" },
    ],
  },
  { epoch: 2, merged: 1, quarantined: 1 },
);

await nexus.split({ identifier: "device:tablet" }, { yes: true, reason: "shared" });
await nexus.split({ event: "web:e12" }, { yes: true });
await nexus.forget("email:hal@example.com", { yes: true });

await save({ commands: await answers(nexus), tables: await publicRows(sql) });
