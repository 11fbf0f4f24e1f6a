// The case about Postgres: whether a batch follows its own size there too.
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { administer, startServer } from "../test/warehouses/postgres/server.js";
import { count, seconds } from "./figures.js";
import { SAMPLES, sideBySide } from "./timing.js";
import { visits } from "./workload.js";

const SERVER = { shared_buffers: "4GB", max_wal_size: "16GB", maintenance_work_mem: "512MB" };
const COLUMNS =
  "event_id text, edge_id text, entity_type text, identifier_type text, identifier_value text, role text, occurred_at timestamp, _ingested_at timestamp";

export async function postgres({ rows, batch, figure, target, project }) {
  const server = await startServer(SERVER);
  // The server's own user reads the rows from here.
  const folder = mkdtempSync(join(tmpdir(), "nexus-bench-"));
  chmodSync(folder, 0o755);
  const sql = (text) => administer(server.url, text);

  async function absorb({ schema, nexus }, select) {
    const file = join(folder, "rows.csv");
    await nexus.sql(`COPY (${select}) TO '${file}'`);
    await sql(`COPY ${schema}.visits FROM '${file}' (FORMAT csv, HEADER); ANALYZE ${schema}.visits`);
    const { seconds: time, result } = nexus.nexus("run", "--incremental");
    if (result.outcome !== "committed") throw new Error(`A batch ended as ${result.outcome}.`);
    return time;
  }

  try {
    figure("Server", (await sql("SHOW server_version"))[0].server_version);
    const loaded = [];
    for (const size of [rows / 10, rows]) {
      const schema = `rows_${size}`;
      await sql(
        `CREATE SCHEMA ${schema}; CREATE TABLE ${schema}.visits (${COLUMNS}); CREATE INDEX ON ${schema}.visits (_ingested_at)`,
      );
      const nexus = project({
        warehouse: { type: "postgres", url: server.url, schema },
        sources: { visits: { table: "visits" } },
      });
      loaded.push({ schema, nexus, size });
      figure(`First load of ${count(size)} rows`, seconds(await absorb({ schema, nexus }, visits(0, size, size))));
    }
    // Or the batches would share the machine with the tidying that a load leaves.
    await sql("VACUUM");
    await sql("CHECKPOINT");
    const [onSmall, onLarge] = await sideBySide(
      SAMPLES.batches,
      loaded.map(
        (on) => (sample) => absorb(on, visits(on.size + sample * batch, on.size + (sample + 1) * batch, on.size)),
      ),
    );
    figure(`${count(batch)} more rows, on the small and the large`, `${seconds(onSmall)}, ${seconds(onLarge)}`);
    target("A batch on the large, against one on the small", onLarge / onSmall, { atMost: 2 });
    figure("A run with nothing new, on the large", seconds(loaded[1].nexus.nexus("run", "--incremental").seconds));
    loaded[0].nexus.nexus("verify");
  } finally {
    await server.remove();
    rmSync(folder, { recursive: true, force: true });
  }
}
