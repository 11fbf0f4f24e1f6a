// The cases about sources that change: corrections, undo and tracked files.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { count, seconds } from "./figures.js";
import { SAMPLES, sideBySide } from "./timing.js";
import { contacts, correctedContacts } from "./workload.js";

const KEYED = {
  sources: { contacts: { table: "contacts", key: "id", identifiers: ["id", "email"], traits: ["plan"] } },
};
const FILES = { count: 3000, rows: 20 };
const BATCHES = 5;

/** New rows, their undo, corrections and theirs. Each sample has rows and stamps of its own. */
function jobsOn(project, size, batch) {
  const absorb = (rows) => project.absorb("contacts", rows);
  const undo = async () => {
    const [[run]] = await project.sql("SELECT max(run_id) FROM nexus_runs");
    return project.nexus("undo", run, "--yes").seconds;
  };
  // Further apart than the lookback, so that no batch reads the one before again.
  const startOf = (sample, place) => size + (2 * sample + place + 1) * 2 * Math.max(batch, 2000);
  return [
    (sample) => absorb(contacts(startOf(sample, 0), startOf(sample, 0) + batch)),
    undo,
    (sample) =>
      absorb(correctedContacts(sample * batch, (sample + 1) * batch, size, `(${startOf(sample, 1)} + n % ${batch})`)),
    undo,
  ];
}

export async function corrections(bench) {
  const { rows, batch, figure, target } = bench;
  const loaded = [];
  // A record has two identifiers, so it counts as two rows.
  for (const size of [rows / 20, rows / 2]) {
    const project = bench.project(KEYED);
    await project.sql(`CREATE TABLE contacts AS ${contacts(0, size)}`);
    figure(`First load of ${count(size)} records`, seconds(project.nexus("run", "--incremental").seconds));
    loaded.push({ project, size });
  }
  const grouping = ({ project }) =>
    project.sql("SELECT count(*), bit_xor(hash(identifier_value, entity_id)) FROM nexus_resolved_identifiers");
  const before = await grouping(loaded[1]);
  const times = await sideBySide(
    BATCHES,
    loaded.flatMap(({ project, size }) => jobsOn(project, size, batch)),
  );
  if (String(before) !== String(await grouping(loaded[1]))) throw new Error("The undos did not restore the mapping.");

  const [small, large] = [times.slice(0, 4), times.slice(4)];
  const names = [`${count(batch)} new records`, "Their undo", `${count(batch)} corrections`, "Their undo"];
  for (const [job, name] of names.entries()) {
    figure(`${name}, on the small and the large`, `${seconds(small[job])}, ${seconds(large[job])}`);
    if (job === 2) target("  against new records", large[2] / large[0], { atMost: 2 });
    if (job % 2 === 1) target("  against the batch", large[job] / large[job - 1], { atMost: 3 });
    if (job > 0) target("  on the large, against the small", large[job] / small[job], { atMost: 1.5 });
  }
}

export async function files(bench) {
  const projects = [1, FILES.count].map((many) => {
    const project = bench.project({ sources: { drops: { file: "drops/*.csv", identifiers: ["user_id", "email"] } } });
    mkdirSync(join(project.folder, "drops"));
    for (let file = 0; file < many; file += 1) {
      const rows = Array.from(
        { length: FILES.rows },
        (_, row) => `u${file}-${row},${file}.${row}@example.com,2024-01-01\n`,
      );
      writeFileSync(join(project.folder, "drops", `${file}.csv`), `user_id,email,_ingested_at\n${rows.join("")}`);
    }
    const { result } = project.nexus("run", "--incremental");
    if (result.entities !== many * FILES.rows) throw new Error(`${many} files gave ${result.entities} entities.`);
    return project;
  });
  const [one, many] = await sideBySide(
    SAMPLES.idle,
    projects.map((project) => () => project.nexus("run", "--incremental").seconds),
  );
  bench.figure(`An idle run on one file, and on ${count(FILES.count)}`, `${seconds(one)}, ${seconds(many)}`);
  bench.target("The many, against the one", many / one, { atMost: 2 });
}
