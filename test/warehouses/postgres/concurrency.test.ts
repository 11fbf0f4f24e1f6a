// What only a real server shows. These tests start one of their own, since they cut it off and kill it.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sql } from "../../../sql/fragment.js";
import { Nexus } from "../../../src/index.js";
import { Workspace } from "../../support/cli.js";
import { pausedAt } from "../../support/faults.js";
import { PLANTED, patched } from "../../support/project.js";
import { chain, World } from "../../support/world.js";
import { proxyTo } from "./proxy.js";
import { administer, startServer } from "./server.js";
import { postgresAt } from "./warehouse.js";

const RUN = { incremental: true };

describe.skipIf(process.env.PGHOST)("on a server of its own", () => {
  let server;
  beforeAll(async () => {
    server = await startServer();
  });
  afterAll(() => server.remove());

  /** After one run, with a batch waiting that merges its two entities. */
  async function waiting() {
    const world = await World.create(postgresAt(server.url));
    await world.step([["id:a"], ["id:b"]]);
    await world.tick().deliver([["id:a", "id:b"], ...chain(20)]);
    return world;
  }
  const runs = (world: World) => world.count("nexus_runs");
  const expireLease = (world: World) => world.execute("UPDATE {nexus_state} SET lease_expires_micros = 1");
  const through = (world: World, url: string) =>
    new Nexus({ config: { ...world.config, warehouse: { ...world.settings, url } } as any });

  /** Waits until a session of nexus's is in the middle of such a statement. */
  async function reached(statement: string) {
    const find = `SELECT pid FROM pg_stat_activity WHERE application_name = 'nexus' AND state = 'active' AND query LIKE '%${statement}%'`;
    await expect.poll(async () => (await administer(server.url, find)).length, { timeout: 60_000 }).toBe(1);
    return (await administer(server.url, find))[0].pid;
  }
  const sleeping = { name: PLANTED, sql: sql`SELECT pg_sleep(120)` };
  const sleepsInCommit = (connection) =>
    patched(connection, {
      commit: (commit) => connection.commit({ ...commit, statements: [...commit.statements, sleeping] }),
    });

  test("of eight processes that race, one commits each batch, the first one too", async () => {
    const world = await World.create(postgresAt(server.url));
    const workspace = new Workspace({ "nexus.yml": JSON.stringify({ ...world.config, warehouse: world.settings }) });
    for (const batch of [1, 2, 3]) {
      await world.tick().deliver([[`id:a${batch}`, "id:hub"], [`id:b${batch}`]]);
      const results = await Promise.all(Array.from({ length: 8 }, () => workspace.json(["run", "--incremental"])));
      const ends = results.map(({ code, document }) => `${code} ${document.outcome ?? document.error.message}`);
      expect(ends.filter((end) => !/^(0 noop|75 )/.test(end))).toEqual(["0 committed"]);
      await world.checkRun(results.find(({ document }) => document.outcome === "committed").document);
      expect(await runs(world)).toBe(batch);
    }
    expect((await world.nexus().verify()).problems).toEqual([]);
  });

  test("a run that stalls past its lease is fenced out", async () => {
    const world = await waiting();
    const overtake = async () => {
      await expect(world.nexus().run(RUN)).rejects.toMatchObject({ exitCode: 75 });
      await expireLease(world);
      await world.run();
    };
    await expect(world.nexus(pausedAt("commit", overtake)).run(RUN)).rejects.toMatchObject({
      exitCode: 75,
      message: expect.stringContaining("took over the lease"),
    });
    expect([await runs(world), (await world.nexus().verify()).problems]).toEqual([2, []]);
  });

  test("a run that takes a lapsed lease waits for the commit that is under way, and then gives way", async () => {
    const world = await waiting();
    let rival: Promise<unknown>;
    const url = await proxyTo(server.url, {
      request(bytes, _, socket) {
        if (!bytes.includes("COMMIT\0")) return;
        rival = world
          .nexus()
          .run(RUN)
          .catch((error) => error);
        void reached("lease_token IS NULL").then(() => socket.write(bytes));
        return false;
      },
    });
    const lapses = pausedAt("commit", () => expireLease(world));
    class Stalling extends Nexus {
      protected override connect = async (readOnly: boolean) => lapses(await super.connect(readOnly));
    }
    await world.checkRun(
      await new Stalling({ config: { ...world.config, warehouse: { ...world.settings, url } } as any }).run(RUN),
    );
    expect([await rival, await runs(world)]).toMatchObject([{ exitCode: 75 }, 2]);
  });

  test.each([
    ["half way through the commit", 'INSERT INTO "nexus_test_\\w+"."nexus_runs"', false, "warehouse_unreachable"],
    ["before COMMIT arrives", "COMMIT\0", false, "commit_failed"],
    ["before COMMIT is answered", "COMMIT\0", true, undefined],
  ])(
    "a connection that is cut %s leaves the old state or the new, and nexus says which",
    async (_, place, arrives, code) => {
      const world = await waiting();
      const before = await world.mapping();
      const url = await proxyTo(server.url, {
        request(bytes, client) {
          if (!new RegExp(place).test(String(bytes))) return;
          client.destroy();
          return arrives;
        },
      });
      const run = through(world, url).run(RUN);
      if (code) {
        await expect(run).rejects.toMatchObject({ code, message: expect.stringContaining("nothing was committed") });
        expect([await world.mapping(), await runs(world)]).toEqual([before, 1]);
        await world.run();
      } else await world.checkRun(await run);
      expect(await runs(world)).toBe(2);
    },
  );

  test("a server that is killed in the middle of a commit comes back with the old state", async () => {
    const world = await waiting();
    const before = await world.mapping();
    const run = world
      .nexus(sleepsInCommit)
      .run(RUN)
      .catch((error) => error);
    await reached("pg_sleep");
    await server.kill();
    expect(await run).toMatchObject({ code: "warehouse_unreachable", exitCode: 1 });
    await server.start();
    // The test's own connection learns of it.
    await runs(world).catch(() => undefined);
    expect([await world.mapping(), await runs(world)]).toEqual([before, 1]);
    await expect(world.nexus().run(RUN)).rejects.toMatchObject({ exitCode: 75 });
    await expireLease(world);
    await world.run();
  });

  test("an interruption cancels the statement on the server, and frees the lease", async () => {
    const world = await waiting();
    const stop = new AbortController();
    const run = world
      .nexus(sleepsInCommit, { signal: stop.signal })
      .run(RUN)
      .catch((error) => error);
    await reached("pg_sleep");
    stop.abort();
    expect([await run, await runs(world)]).toMatchObject([{ code: "interrupted" }, 1]);
    await world.run();
  });

  test("a heartbeat does not wait for a long statement", async () => {
    const { connection } = await waiting();
    const long = connection.query(sleeping).catch(() => "cancelled");
    await reached("pg_sleep");
    expect(await connection.query({ name: "", sql: sql`SELECT 1 AS n`, isUpkeep: true })).toEqual([{ n: "1" }]);
    await connection.cancel();
    expect(await long).toBe("cancelled");
  });
});
