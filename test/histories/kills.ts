// Real kills among the steps of a history. Each falls on a copy of the database, so the history goes on as the model has it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT } from "../support/cli.js";
import { Project } from "../support/project.js";
import { expectSound } from "../support/surgery.js";
import { duckdb, type TestWarehouse } from "../support/warehouse.js";

const WRITING = ["run", "fullRefresh", "repair", "undo", "merge", "split", "lift", "forget"];

/** A commit's statements are announced together, so the delay spreads the kills over it. */
const VICTIM = `
  import { Nexus } from "nexus-identity";
  const { config, method, args, statement, delay } = JSON.parse(process.argv[1]);
  let sent = 0;
  const onSql = () => ++sent === statement && setTimeout(() => process.kill(process.pid, "SIGKILL"), delay);
  await new Nexus({ config, onSql })[method](...args);`;

const LOGGED = [
  "run_id",
  "identifier_type",
  "identifier_value",
  "entity_id",
  "previous_entity_id",
  "resolution_reason",
];
const outcomeOf = async (project: Project) => ({
  mapping: await project.mapping(),
  log: await project.read("nexus_resolution_log", LOGGED),
  profiles: await project.read("nexus_entities", ["entity_id", "last_seen_at", "updated_run_id"]),
  watermarks: await project.read("nexus_watermarks", ["source", "watermark"]),
});

/** Makes the call, and then again on a copy from before it, in a process that is killed. The copy must end alike. */
async function withKilledTwin(
  project: Project,
  call: () => Promise<any>,
  method: string,
  args: unknown[],
  pick: number,
) {
  const folder = mkdtempSync(join(tmpdir(), "nexus-twin-"));
  const settings = { ...project.settings, path: join(folder, "nexus.duckdb") };
  try {
    await project.execute("CHECKPOINT");
    copyFileSync(String(project.settings.path), settings.path);
    const result = await call();
    if (result.outcome !== "committed") return result;

    // Half of the kills fall near the commit.
    const statement = result.statements - 4 - (pick % (pick % 2 ? 12 : result.statements - 4));
    const order = { config: { ...project.config, warehouse: settings }, method, args, statement, delay: pick % 61 };
    const victim = spawn(process.execPath, ["--input-type=module", "-e", VICTIM, JSON.stringify(order)], {
      cwd: ROOT,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const [code, signal] = await once(victim, "close");
    expect([0, "SIGKILL"]).toContain(signal ?? code);

    const copy = { ...duckdb, create: async () => ({ settings, remove: async () => {} }) };
    const twin = await Project.create(copy, project.config);
    const { last_run_id: survived } = await twin.nexus().status();
    expect([result.run_id - 1, result.run_id], "the last run after a kill").toContain(survived);
    if (survived < result.run_id) await twin.nexus()[method](...args);
    expect(await outcomeOf(twin), `${method}, killed at statement ${statement}`).toEqual(await outcomeOf(project));
    await expectSound(twin);
    await twin.remove();
    return result;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** DuckDB, where the commands that write take the `picks` in turn. Each that is a number places a kill. */
export function killing(picks: readonly (number | undefined)[]): TestWarehouse {
  let turn = 0;
  return {
    ...duckdb,
    around: (nexus, project) =>
      new Proxy(nexus, {
        get(target, method: string) {
          const pick = WRITING.includes(method) ? picks[turn++ % picks.length] : undefined;
          if (pick === undefined) return target[method].bind(target);
          return (...args) => withKilledTwin(project, () => target[method](...args), method, args, pick);
        },
      }),
  };
}
