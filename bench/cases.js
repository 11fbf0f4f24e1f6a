// Each case measures, checks what nexus wrote, and reports figures and ratios.

import { bill } from "./bill.js";
import { corrections, files } from "./changing.js";
import { count, megabytes, seconds } from "./figures.js";
import { growth } from "./growth.js";
import { history, IDENTITY, memory, scale, workload } from "./history.js";
import { matching } from "./matching.js";
import { postgres } from "./postgres.js";
import { profiles } from "./profiles.js";
import { median, SAMPLES, sideBySide } from "./timing.js";
import { chain, customers, hub, kiosk, orders, visits } from "./workload.js";

const SHARED = 0.02;
const SMALL_BATCHES = { runs: 200, rows: 500, compared: 25 };

async function limits(bench) {
  const { rows, batch, figure, target } = bench;
  const limited = { ...IDENTITY, priority: ["user_id", "email"], identifiers: { user_id: { max_per_entity: 1 } } };
  const setups = [
    [rows, IDENTITY],
    [rows, limited],
    [rows / 10, limited],
  ];
  const loads = [];
  for (const [size, config] of setups) loads.push(await workload(bench, visits(0, size, size, SHARED), config));
  const [free, large, small] = loads;
  const [freeLoad, limitedLoad] = await sideBySide(SAMPLES.loads, [free.load, large.load]);
  small.load();
  const [[shared, cookies]] = await large.project.sql(`
    SELECT (SELECT count(DISTINCT weak_id) FROM nexus_refused_pairs), count(*)
    FROM nexus_resolved_identifiers WHERE identifier_type = 'anonymous_id'`);
  figure("Cookies that the limit finds shared", `${((100 * shared) / cookies).toFixed(1)}%`);
  figure(
    `First load of ${count(rows)} rows: no limit, and one user id`,
    `${seconds(freeLoad)}, ${seconds(limitedLoad)}`,
  );
  target("That load, against no limit", limitedLoad / freeLoad, { atMost: 1.4 });

  const [onFree, onLarge, onSmall] = await sideBySide(
    SAMPLES.batches,
    setups.map(([size], place) => (sample) => {
      const from = size + sample * batch;
      return loads[place].project.absorb("visits", visits(from, from + batch, size, SHARED));
    }),
  );
  figure(`${count(batch)} more rows: no limit, and one user id`, `${seconds(onFree)}, ${seconds(onLarge)}`);
  target("That batch, against no limit", onLarge / onFree, { atMost: 1.5 });
  target(`That batch, against one on ${count(rows / 10)} rows`, onLarge / onSmall, { atMost: 1.5 });
  large.project.nexus("verify");

  const users = rows / 1000;
  const { project, load } = await workload(bench, kiosk(0, users), limited);
  const loadTime = load();
  const more = await project.absorb("visits", kiosk(users, users + 10));
  const [[entities]] = await project.sql("SELECT count(DISTINCT entity_id) FROM nexus_resolved_identifiers");
  if (Number(entities) !== users + 10) throw new Error(`The kiosk's users became ${entities} entities.`);
  figure(`A kiosk with ${count(users)} users, and then 10 more`, `${seconds(loadTime)}, ${seconds(more)}`);
}

async function cleaning(bench) {
  const { rows, figure, target } = bench;
  const loads = [];
  for (const version of [1, 2])
    loads.push(await workload(bench, visits(0, rows, rows), { ...IDENTITY, cleaning: version }));
  const [older, newer] = await sideBySide(
    SAMPLES.loads,
    loads.map(({ load }) => load),
  );
  figure(`First load of ${count(rows)} rows: cleaning 1, and 2`, `${seconds(older)}, ${seconds(newer)}`);
  target("Version 2, against 1", newer / older, { atMost: 1.1 });
}

async function shapes(bench) {
  const { figure, target } = bench;
  const size = bench.rows / 10;
  const ordinary = await workload(bench, visits(0, size, size));
  const awkward = { chain: await workload(bench, chain(size)), hub: await workload(bench, hub(size)) };
  const [usual, ...times] = await sideBySide(
    SAMPLES.loads,
    [ordinary, ...Object.values(awkward)].map(({ load }) => load),
  );
  for (const [place, [name, { project }]] of Object.entries(awkward).entries()) {
    const [[entities]] = await project.sql("SELECT count(DISTINCT entity_id) FROM nexus_resolved_identifiers");
    if (Number(entities) !== 1) throw new Error(`The ${name} became ${entities} entities.`);
    figure(`A ${name} of ${count(size)} rows`, seconds(times[place]));
    target(`That ${name}, against as many ordinary rows`, times[place] / usual, { atMost: 3 });
  }
}

async function creep(bench) {
  const { figure, target } = bench;
  const { runs, rows, compared } = SMALL_BATCHES;
  const size = bench.rows / 100;
  const { project, load } = await workload(bench, visits(0, size, size));
  load();
  const [times, bytes] = [[], []];
  for (let from = size; times.length < runs; from += rows) {
    times.push(await project.absorb("visits", visits(from, from + rows, size)));
    bytes.push(project.bytes);
  }
  project.nexus("verify");
  const atOnce = await workload(bench, visits(0, size + runs * rows, size));
  atOnce.load();

  const [first, last] = [median(times.slice(0, compared)), median(times.slice(-compared))];
  figure(
    `${runs} runs of ${rows} rows on ${count(size)}: first and last ${compared}`,
    `${seconds(first)}, ${seconds(last)}`,
  );
  target("The last runs, against the first", last / first, { atMost: 1.2 });
  const [early, late] = [median(bytes.slice(0, compared)), median(bytes.slice(-compared))];
  figure("The file during them", `${megabytes(early)}, ${megabytes(late)}`);
  figure("The same rows loaded at once", megabytes(atOnce.project.bytes));
  target("The file, against that one", project.bytes / atOnce.project.bytes, { atMost: 2 });
}

async function facts(bench) {
  const { batch, figure, target } = bench;
  const size = bench.rows / 2;
  const fact = { key: "order_id", revision: "revision", occurred_at: "ordered_at", match: ["user_id", "email"] };
  const project = bench.project({
    sources: { customers: { table: "customers", identifiers: ["user_id", "email"] } },
    facts: { orders: { table: "orders", ...fact } },
  });
  await project.sql(`CREATE TABLE customers AS ${customers(size)}; CREATE TABLE orders AS ${orders(0, size, size)}`);
  project.nexus("run", "--incremental", "--select", "customers");
  const load = project.nexus("run", "--incremental").seconds;
  const [increment] = await sideBySide(SAMPLES.batches, [
    (sample) => project.absorb("orders", orders(size + sample * batch, size + (sample + 1) * batch, size)),
  ]);
  const [[agrees]] = await project.sql(`
    SELECT (SELECT (count(*), sum(amount)) FROM nexus_fact_orders) = (
      SELECT (count(*), sum(amount)) FROM (SELECT arg_max(amount, revision) AS amount FROM orders GROUP BY order_id)
    )`);
  if (!agrees) throw new Error("nexus_fact_orders does not add up to the source's latest revisions.");
  figure(`First load of ${count(size)} facts`, seconds(load));
  figure(`${count(batch)} more`, seconds(increment));
  target("That batch, against the load", increment / load, { atMost: 0.2 });
}

export const CASES = {
  history,
  limits,
  memory,
  shapes,
  creep,
  facts,
  corrections,
  files,
  cleaning,
  matching,
  profiles,
  growth,
  postgres,
  bill,
  scale,
};
