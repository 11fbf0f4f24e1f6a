import { Config } from "@oclif/core";
import { vi } from "vitest";
import { COMMANDS } from "../../../src/commands/index.js";
import { errorDocument } from "../../../src/ui/errors.js";
import { ROOT, type Workspace } from "../../support/cli.js";
import { fixtureFile, openFixture } from "../fixture.js";
import { PUBLIC_ROWS } from "../format-1/project.js";

const oclif = Config.load({ root: ROOT, userPlugins: false, devPlugins: false });

function shapeLines(path: string, value: unknown): string[] {
  if (value === null) return [`${path} is present`];
  if (Array.isArray(value)) return [`${path} is array`, ...value.flatMap((item) => shapeLines(`${path}[]`, item))];
  const inner = typeof value === "object" ? Object.entries(value) : [];
  return [`${path} is ${typeof value}`, ...inner.flatMap(([key, item]) => shapeLines(`${path}.${key}`, item))];
}

/** In this process, since one for each command would take most of a second. */
async function invoke(space: Workspace, line: string): Promise<{ exitCode: number; document: unknown }> {
  const [name, ...args] = line.split(" ").map((word) => word.replace(/^\.\//, `${space.folder}/`));
  const config = name === "init" ? [] : ["--config", space.path("nexus.yml")];
  const stdout = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  try {
    await COMMANDS[name].run([...args, ...config, "--json"], await oclif);
    return {
      exitCode: Number(process.exitCode ?? 0),
      document: JSON.parse(stdout.mock.calls.map(([text]) => text).join("")),
    };
  } catch (error) {
    if (!error.exitCode) throw error;
    return { exitCode: error.exitCode, document: errorDocument(error) };
  } finally {
    process.exitCode = undefined;
    stdout.mockRestore();
    stderr.mockRestore();
  }
}

const SESSION = [
  "init ./new",
  "init ./new --from ./legacy.csv",
  "run --incremental",
  "undo 1",
  "status --check",
  "lookup email:ada@example.com",
  "lookup email:ada@example.com --all",
  "lookup email:nobody@example.com",
  "explain email:ada@example.com user_id:u-ada",
  "explain user_id:u-di user_id:u-ed",
  "split device:tablet --yes",
  "forget email:hal@example.com",
  "lift device:tablet",
  "merge user_id:u-ada user_id:u-di",
  "evaluate --labels ./labels.csv --min-recall 1",
  "decisions",
  "audit",
  "changes --since 0",
  "changes --since 0 --identifiers",
  "verify",
  "doctor orders",
  "repair orders --dry-run",
  "full-refresh",
  "full-refresh --diff ./diff.csv",
  "export runs --to ./runs.csv",
  "migrate",
  "check",
];

/** On the project of format 2, which has limits, keys, match rules, metrics and decisions. */
const SESSION_WITH_RULES = [
  "status",
  "lookup user_id:u-ann",
  "lookup user_id:u-ann --no-profile",
  "explain contact_id:c3 contact_id:c4",
  "explain user_id:u-ann user_id:u-bob",
  "audit --html ./audit.html",
  "changes --since 1 --profiles",
  "decisions --quiet",
  "forget user_id:u-gus user_id:u-cy --whole-entity --allow-return",
  "split user_id:u-ann email:ann@example.com",
  "undo 3 --yes",
  "repair contacts --delete-missing --dry-run",
  "full-refresh --keep-ids --keep-history",
  "run --estimate",
];

async function sessionLines(space: Workspace, session: readonly string[]): Promise<string[]> {
  const lines: string[] = [];
  for (const line of session) {
    const { exitCode, document } = await invoke(space, line);
    lines.push(`outcome of \`${line}\` is exit ${exitCode}`, ...shapeLines(`json ${line.split(" ")[0]} `, document));
  }
  return lines;
}

/** Wrong both ways, so that each kind of mistake is listed. */
const LABELS = "type,value,label\nemail,ada@example.com,a\nuser_id,u-ada,b\nuser_id,u-di,b\n";

/** The JSON and exit code of every command, and the public tables that they leave. */
export async function outputLines(): Promise<string[]> {
  // The fixture lends only its sources: in a new schema, the tables are this build's own.
  const space = openFixture();
  space.write("nexus.yml", `warehouse: {schema: fresh, threads: 1}\n${fixtureFile("nexus.yml").toString()}`);
  space.write("labels.csv", LABELS);
  const lines = [...(await sessionLines(space, SESSION)), ...(await sessionLines(openFixture(2), SESSION_WITH_RULES))];
  const untried = Object.keys(COMMANDS).filter((name) => !SESSION.some((line) => line.split(" ")[0] === name));
  if (untried.length > 0) throw new Error(`Add ${untried.join(", ")} to SESSION.`);

  const columns = (await space.sql(
    "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'fresh'",
  )) as string[][];
  const tables = columns
    .filter(([table, column]) => table in PUBLIC_ROWS && !column.endsWith("_key"))
    .map(([table, column, type]) => `table ${table}.${column} is ${type}`);
  return [...lines, ...tables].map((line) => line.replace("  ", " "));
}
