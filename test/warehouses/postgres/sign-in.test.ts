import { describe, expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../support/cli.js";
import { poolerTo, proxyTo, withOtherKey } from "./proxy.js";
import { administer } from "./server.js";
import { url } from "./warehouse.js";

const PASSWORD = "hunter2secret";
const SOURCES = { people: { table: "raw.people", identifiers: ["email"], vintage: "2024-01-01" } };

const workspaceFor = (address: string | undefined) =>
  new Workspace({
    "nexus.yml": JSON.stringify({
      warehouse: { type: "postgres", url: address, schema: "identity" },
      sources: SOURCES,
    }),
  });

function changed(parts: Record<string, string>) {
  return Object.assign(new URL(url), parts).href;
}

/** All that the commands print. */
async function outputOf(address: string) {
  const { code, stdout, stderr } = await workspaceFor(address).cli(["run", "--incremental", "--show-sql"]);
  expect(stdout + stderr).not.toMatch(new RegExp(`hunter2|secret|${new URL(url).password}|\\n +at `));
  return `${code} ${stderr}`;
}

describe.skipIf(!url)("signing in", () => {
  test.each([
    [() => changed({ password: PASSWORD }), /^1 .*did not let nexus sign in.*Check the user and the password/s],
    [() => changed({ password: "" }), /^1 .*did not let nexus sign in/s],
    [() => changed({ pathname: "/nowhere" }), /^1 .*has no database nowhere/s],
    [() => changed({ pathname: "/classlist" }), /^1 .*has no database classlist/s],
    [() => changed({ search: "sslrootcert=absent.pem" }), /^1 .*certificate file.*absolute path/s],
    [() => changed({ search: "sslmode=require" }), /^1 .*did not agree on encryption.*sslmode/s],
    [() => url.replace(/:\w+@/, ":hunter2/secret@"), /^2 .*warehouse.url must look like.*%2F/s],
    [() => url.replace(/:\w+@/, ":hunter2#secret@"), /^2 .*warehouse.url must look like/s],
    [() => proxyTo(url, { request: (_, client) => !client.destroy() }), /^1 .*Could not reach Postgres at 127.0.0.1/s],
    [() => poolerTo(url), /^2 .*is a pooler.*session mode/s],
    [
      () =>
        proxyTo(url, {
          reply: (bytes) =>
            Buffer.from(bytes.toString("latin1").replace(/1[6-9]00\d\d(?=....UTF8)/s, "150018"), "latin1"),
        }),
      /^2 .*is Postgres 15, and nexus needs 16/s,
    ],
  ])("a fault is named with its remedy, and never with the password: %#", async (address, expected) => {
    expect(await outputOf(await address())).toMatch(expected);
  });

  test("check names each missing grant, and its remedies are enough for a run", async () => {
    const database = changed({ pathname: "/granted" });
    await administer(url, "CREATE DATABASE granted");
    await administer(
      url,
      `CREATE ROLE runner LOGIN PASSWORD '${PASSWORD}'; REVOKE ALL ON DATABASE granted FROM PUBLIC`,
    );
    await administer(database, "CREATE SCHEMA raw; CREATE TABLE raw.people AS SELECT 'a@x.test' AS email");
    onTestFinished(async () => {
      await administer(url, "DROP DATABASE granted WITH (FORCE)");
      await administer(url, "DROP ROLE runner");
    });
    const nexus = workspaceFor(changed({ pathname: "/granted", username: "runner", password: PASSWORD })).nexus();
    const applied = new Set<string>();
    for (let round = 0; round < 5; round++) {
      const remedies = (await nexus.check()).checks.flatMap(({ suggestions = [] }) => suggestions);
      for (const grant of remedies.map((remedy) => remedy.replace(/.*: /, "")).filter((one) => !applied.has(one))) {
        applied.add(grant);
        await administer(database, `SET search_path = raw; ${grant}`);
      }
    }
    expect([...applied].sort()).toEqual([
      'CREATE SCHEMA "identity" AUTHORIZATION "runner"',
      'GRANT CONNECT ON DATABASE "granted" TO "runner"',
      'GRANT SELECT ON "people" TO "runner"',
      'GRANT TEMPORARY ON DATABASE "granted" TO "runner"',
      'GRANT USAGE ON SCHEMA "raw" TO "runner"',
    ]);
    expect((await nexus.run({ incremental: true })).born).toBe(1);
  });

  test("the PG variables and a pooler in session mode work, and only a run creates the schema", async () => {
    const database = changed({ pathname: "/plain" });
    await administer(url, "CREATE DATABASE plain");
    await administer(database, "CREATE SCHEMA raw; CREATE TABLE raw.people AS SELECT 'a@x.test' AS email");
    const { hostname, port, username, password } = new URL(await proxyTo(url, { reply: withOtherKey }));
    const env = { PGHOST: hostname, PGPORT: port, PGUSER: username, PGPASSWORD: password, PGDATABASE: "plain" };
    const workspace = workspaceFor(undefined);
    for (const command of [["check"], ["run", "--incremental", "--dry-run"]])
      expect((await workspace.cli(command, env)).code).toBe(0);
    expect(await administer(database, "SELECT 1 FROM pg_namespace WHERE nspname = 'identity'")).toEqual([]);
    expect((await workspace.json(["run", "--incremental"], env)).document).toMatchObject({ born: 1 });
  });
});
