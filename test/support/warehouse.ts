import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** What the scenario suite needs in order to run on a warehouse. */
export interface TestWarehouse {
  name: string;
  /** How many random inputs a scenario tries. By default 2. */
  samples?: number;
  /** Makes an empty schema. `settings` is the config's `warehouse:` block for it. */
  create(): Promise<{ settings: Record<string, unknown>; remove: () => Promise<void> }>;
}

export const duckdb: TestWarehouse = {
  name: "DuckDB",
  samples: 8,
  async create() {
    const folder = mkdtempSync(join(tmpdir(), "nexus-"));
    return {
      settings: { type: "duckdb", path: join(folder, "nexus.duckdb"), threads: 1 },
      remove: async () => rmSync(folder, { recursive: true, force: true }),
    };
  },
};
