// The case about the customer table: keeping it up, looking into it, and its feed.
import { count, seconds } from "./figures.js";
import { SAMPLES, sideBySide } from "./timing.js";
import { orders, wideVisits } from "./workload.js";

export const CONFIG = {
  sources: {
    visits: { table: "visits", identifiers: ["anonymous_id", "email", "user_id"], traits: ["plan", "campaign"] },
  },
  facts: {
    orders: {
      table: "orders",
      key: "order_id",
      revision: "revision",
      occurred_at: "ordered_at",
      match: ["user_id", "email"],
    },
  },
  traits: { campaign: { pick: "earliest" }, main_email: { from_identifier: "email" } },
  metrics: { lifetime_value: { fact: "orders", sum: "amount" }, order_count: { fact: "orders", count: true } },
};

export async function profiles(bench) {
  const { rows, batch, figure, target } = bench;
  const loaded = [];
  for (const size of [rows / 10, rows]) {
    const project = bench.project(CONFIG);
    await project.sql(
      `CREATE TABLE visits AS ${wideVisits(0, size, size)}; CREATE TABLE orders AS ${orders(0, size / 10, size)}`,
    );
    figure(
      `First load of ${count(size)} rows and ${count(size / 10)} orders`,
      seconds(project.nexus("run", "--incremental").seconds),
    );
    loaded.push({ project, size });
  }
  const { project } = loaded[1];
  const absorb = (on) => (sample) =>
    on.project.absorb("visits", wideVisits(on.size + sample * batch, on.size + (sample + 1) * batch, on.size));
  const feed = (sample) => project.nexus("changes", "--profiles", "--since", String(sample + 1)).seconds;
  const [onSmall, onLarge, fed] = await sideBySide(SAMPLES.batches, [...loaded.map(absorb), feed]);
  figure(`${count(batch)} more rows, on the small and the large`, `${seconds(onSmall)}, ${seconds(onLarge)}`);
  target("A batch on the large, against one on the small", onLarge / onSmall, { atMost: 1.5 });
  figure("changes --profiles for that batch", seconds(fed));
  target("That feed, against the batch", fed / onLarge, { atMost: 1 });

  const [lookup, status] = await sideBySide(SAMPLES.idle, [
    (sample) => project.nexus("lookup", `user_id:u${sample * 100}`).seconds,
    () => project.nexus("status").seconds,
  ]);
  figure("lookup with the profile, and status", `${seconds(lookup)}, ${seconds(status)}`);
  target("lookup, against status", lookup / status, { atMost: 2 });

  const [[agrees]] = await project.sql(`
    SELECT (SELECT (sum(order_count), sum(lifetime_value)) FROM nexus_entities)
      = (SELECT (count(*), sum(amount)) FROM nexus_fact_orders WHERE entity_id IS NOT NULL)`);
  if (!agrees) throw new Error("The metrics do not add up to the orders.");
  loaded[0].project.nexus("verify");
}
