import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect, warehouseSettings } from "../../adapters/index.js";

/** What the scenario suite needs in order to run on a warehouse. */
export interface TestWarehouse {
  name: string;
  /** How many random inputs a scenario tries. By default one. */
  samples?: number;
  /** A statement for the start of the test's own connection. */
  setUp?: string;
  /** Stands between a project and its library calls. */
  around?: (nexus: any, project: any) => any;
  /** Makes an empty schema. `settings` is the config's `warehouse:` block for it. */
  create(): Promise<{ settings: Record<string, unknown>; remove: () => Promise<void> }>;
}

let emptyDatabase: Buffer | undefined;

/** Only the first is made by nexus. Copying it spares each scenario one start of DuckDB. */
async function writeEmptyDatabase(settings: { path: string }) {
  if (emptyDatabase) return writeFileSync(settings.path, emptyDatabase);
  const connection = await connect(warehouseSettings.parse(settings), { directory: process.cwd(), readOnly: false });
  await connection.close();
  emptyDatabase = readFileSync(settings.path);
}

export const duckdb: TestWarehouse = {
  name: "DuckDB",
  samples: 2,
  // The file is removed as soon as it is closed.
  setUp: "PRAGMA disable_checkpoint_on_shutdown",
  async create() {
    const folder = mkdtempSync(join(tmpdir(), "nexus-"));
    const settings = { type: "duckdb", path: join(folder, "nexus.duckdb"), threads: 1 };
    await writeEmptyDatabase(settings);
    return { settings, remove: async () => rmSync(folder, { recursive: true, force: true }) };
  },
};
