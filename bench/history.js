// The cases about a history of visits: loading it, adding to it, and looking into it.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { count, megabytes, seconds } from "./figures.js";
import { checkAgainstSplink, installSplink, runSplink } from "./splink.js";
import { SAMPLES, sideBySide } from "./timing.js";
import { inWideForm, visits } from "./workload.js";

export const IDENTITY = { sources: { visits: { table: "visits" } } };
const WIDE = { sources: { visits: { table: "visits", identifiers: ["anonymous_id", "email", "user_id"] } } };
const REFRESH = ["full-refresh", "--epoch"];

/** A source, and a project that `load` starts from it afresh each time. `loads` has each of those processes. */
export async function workload(bench, rows, config = IDENTITY) {
  const [source, project] = [bench.project(config), bench.project(config)];
  await source.sql(`CREATE TABLE visits AS ${rows}`);
  const loads = [];
  const load = () => {
    loads.push(project.startFrom(source).nexus(...REFRESH));
    return loads.at(-1).seconds;
  };
  return { source, project, load, loads };
}

/** The visits of a history of `size` rows, and a job that adds the next batch of them. */
async function visited(bench, size, config = IDENTITY) {
  const rows = (from, to) => (config === WIDE ? inWideForm(visits(from, to, size)) : visits(from, to, size));
  const made = await workload(bench, rows(0, size), config);
  const next = (sample) => rows(size + sample * bench.batch, size + (sample + 1) * bench.batch);
  return { ...made, absorb: (sample) => made.project.absorb("visits", next(sample)) };
}

export async function history(bench) {
  const { rows } = bench;
  const histories = {
    small: await visited(bench, rows / 10),
    long: await visited(bench, rows),
    wide: await visited(bench, rows, WIDE),
  };
  const load = await compareLoads(bench, histories);
  await compareBatches(bench, histories, load);
  await lookInto(bench, histories.long.project, load);
}

/** Gives the seconds of the long load. */
async function compareLoads({ rows, figure, target }, { small, long, wide }) {
  const peer = installSplink() ? [() => runSplink(long.source).seconds] : [];
  const [smallLoad, longLoad, wideLoad, splink] = await sideBySide(SAMPLES.loads, [
    small.load,
    long.load,
    wide.load,
    ...peer,
  ]);
  figure(`First load of ${count(rows / 10)} rows`, seconds(smallLoad));
  figure(`First load of ${count(rows)} rows: long, and wide`, `${seconds(longLoad)}, ${seconds(wideLoad)}`);
  target("The long load, against the small", longLoad / smallLoad, { atMost: 12 });
  for (const [form, { project, source, loads }] of Object.entries({ long, wide })) {
    target(`Peak memory of the ${form} load, in GB`, Math.max(...loads.map(({ resident }) => resident)) / 1e9, {
      atMost: 3.2,
    });
    target("Growth of its file, in MB", (project.bytes - source.bytes) / 1e6, { atMost: 600 });
  }
  if (splink) {
    figure("Splink, counting the entities of the long", seconds(splink));
    figure(
      "Entities, the same in both forms and in Splink",
      count(await checkAgainstSplink(long.source, [long.project, wide.project])),
    );
    target("The long load, against Splink", longLoad / splink, { atMost: 1.5 });
    target("The wide load, against Splink", wideLoad / splink, { atMost: 2 });
  } else {
    figure("Splink", "not run: it needs python3, venv and PyPI");
  }
  return longLoad;
}

async function compareBatches({ batch, figure, target }, { small, long, wide }, load) {
  const times = await sideBySide(SAMPLES.batches, [small.absorb, long.absorb, wide.absorb]);
  const [onSmall, onLong, onWide] = times;
  figure(`${count(batch)} more rows: on the small, the long and the wide`, times.map(seconds).join(", "));
  target("A batch on the long, against one on the small", onLong / onSmall, { atMost: 1.3 });
  target("A batch on the wide, against one on the long", onWide / onLong, { atMost: 1.3 });
  target("The long load, against a batch on it", load / onLong, { atLeast: 12 });
}

async function lookInto({ figure, target }, project, load) {
  const [[email]] = await project.sql(
    "SELECT max(identifier_value) FROM nexus_resolved_identifiers WHERE identifier_type = 'email'",
  );
  const times = await sideBySide(
    SAMPLES.idle,
    [["run", "--incremental"], ["lookup", `email:${email}`], ["status"]].map(
      (args) => () => project.nexus(...args).seconds,
    ),
  );
  const [idle, lookup, status] = times;
  figure("A run with nothing new, lookup, and status", times.map(seconds).join(", "));
  target("That run, against status", idle / status, { atMost: 1.3 });
  target("lookup, against status", lookup / status, { atMost: 2 });

  for (const table of ["resolved_identifiers", "entities"]) {
    const { resident } = project.nexus("export", table, "--to", "export.csv");
    target(`Peak memory of exporting ${table}, in GB`, resident / 1e9, { atMost: 1 });
    rmSync(join(project.folder, "export.csv"));
  }

  const split = project.nexus("split", `email:${email}`, "--yes").seconds;
  figure("One split", seconds(split));
  target("That split, against the long load", split / load, { atMost: 0.1 });
  figure("verify", seconds(project.nexus("verify").seconds));
  const again = project.nexus(...REFRESH);
  figure("A full refresh over that state", `${seconds(again.seconds)}, ${megabytes(again.resident)} resident`);
}

export async function memory(bench) {
  const { rows, figure, target } = bench;
  const { source, project } = await visited(bench, rows, { ...IDENTITY, warehouse: { memory_limit: "2GB" } });
  project.startFrom(source);
  for (const name of ["First load", "Full refresh"]) {
    const { seconds: time, resident } = project.nexus(...REFRESH);
    figure(`${name} of ${count(rows)} rows with memory_limit: 2GB`, seconds(time));
    target("Its peak, in GB resident", resident / 1e9, { atMost: 3 });
  }
}

/** Ten times the rows, each size loaded once. */
export async function scale(bench) {
  const { rows, batch, figure, target } = bench;
  const config = { ...IDENTITY, warehouse: { memory_limit: "12GB" } };
  const histories = [];
  for (const size of [rows, rows * 10]) {
    const made = await visited(bench, size, config);
    made.load();
    const [{ seconds: time, resident, result }] = made.loads;
    const growth = made.project.bytes - made.source.bytes;
    figure(
      `First load of ${count(size)} rows, ${count(result.identifiers)} identifiers`,
      `${seconds(time)}, ${megabytes(resident)} resident, ${megabytes(growth)} stored`,
    );
    histories.push({ ...made, time });
  }
  const [usual, large] = histories;
  target("The large load, against the usual", large.time / usual.time, { atMost: 12 });
  const [onUsual, onLarge] = await sideBySide(SAMPLES.batches, [usual.absorb, large.absorb]);
  figure(`${count(batch)} more rows on each`, `${seconds(onUsual)}, ${seconds(onLarge)}`);
}
