import { describe, expect, test } from "vitest";
import { failEverywhere, leased, pausedAt } from "../support/faults.js";
import { patched, type Wrap } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

const run = (world: World, wrap?: Wrap, hooks = {}) => world.nexus(wrap, hooks).run({ incremental: true });
const expireLease = (world: World) => world.execute("UPDATE {nexus_state} SET lease_expires_micros = 1 WHERE TRUE");

/** One run in, with a birth, an accretion and a merge waiting. */
async function withBatchWaiting(warehouse: TestWarehouse) {
  const world = await World.create(warehouse);
  await world.step([["id:a", "id:b"], ["id:c"]]);
  await world.tick().deliver([["id:b", "id:c", "id:d"], ["id:e"]]);
  return world;
}

export const atomicityScenarios = (warehouse: TestWarehouse) =>
  describe("atomicity", () => {
    test("a failure at any statement of a run leaves the old state, and the next run needs no help", {
      tags: "slow",
    }, async () => {
      const world = await withBatchWaiting(warehouse);
      const result = await failEverywhere(
        (wrap) => run(world, wrap),
        async () => {
          await world.expectUnchanged();
          expect([await world.count("nexus_entity_identifiers"), await world.count("nexus_runs")]).toEqual([3, 1]);
        },
      );
      expect(await world.checkRun(result)).toMatchObject({ run_id: 2, merged: 1 });
      expect(await world.connection.listTables()).not.toContainEqual(expect.stringContaining("_tmp_"));
    });

    test("so does a failure at any statement of a full refresh", { tags: "slow" }, async () => {
      const world = await withBatchWaiting(warehouse);
      const result = await failEverywhere(
        (wrap) => world.nexus(wrap).fullRefresh({ epoch: true }),
        () => world.expectUnchanged(),
      );
      expect(result).toMatchObject({ run_id: 2, epoch: 2, identifiers: 5 });
    });

    test.each(["create nexus_resolution_log", "create nexus_watermarks", "amend state"])(
      "a first run that dies at %s is finished by the next",
      async (name) => {
        const world = await World.create(warehouse);
        await world.deliver([["id:a"]]);
        await expect(
          run(
            world,
            pausedAt(name, () => Promise.reject(new Error("injected"))),
          ),
        ).rejects.toMatchObject({ exitCode: 1 });
        expect(await world.run()).toMatchObject({ run_id: 1, epoch: 1 });
      },
    );

    test("of two overlapping runs one commits and the other is told to wait", async () => {
      const world = await withBatchWaiting(warehouse);
      const second = async () => {
        expect((await world.nexus().status()).lease).toMatchObject({
          owner: expect.stringContaining(`pid ${process.pid}`),
        });
        await expect(run(world, leased)).rejects.toMatchObject({ exitCode: 75 });
      };
      await world.checkRun(await run(world, pausedAt("nodes", second)));
      expect((await world.nexus().status()).lease).toBeNull();
    });

    test("a run that read the state before another committed does not absorb the batch again", async () => {
      const world = await withBatchWaiting(warehouse);
      const overtake = async () => world.checkRun(await run(world, leased));
      await expect(run(world, pausedAt("take lease", overtake))).rejects.toMatchObject({ exitCode: 75 });
      await world.expectUnchanged();
    });

    test.each(["create nexus_state", "take lease"])("two first runs that meet at %s leave one state", async (name) => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a"]]);
      const overtake = async () => world.checkRun(await run(world, leased));
      await expect(run(world, pausedAt(name, overtake))).rejects.toMatchObject({ exitCode: 75 });
      await world.expectUnchanged();
      expect(await world.count("nexus_state")).toBe(1);
    });

    test("a stalled run that wakes after losing its lease commits nothing", async () => {
      const world = await withBatchWaiting(warehouse);
      const takeOver = async () => {
        await expireLease(world);
        await world.checkRun(await run(world, leased));
      };
      await expect(run(world, pausedAt("commit", takeOver))).rejects.toMatchObject({ exitCode: 75 });
      await world.expectUnchanged();
      expect(await world.count("nexus_runs")).toBe(2);
    });

    test("a dead run's lease keeps others out until it expires, and its scratch tables are swept", async () => {
      const world = await withBatchWaiting(warehouse);
      const dying: Wrap = (connection) =>
        patched(leased(connection), {
          execute: (statement) =>
            ["nodes", "free lease"].includes(statement.name)
              ? Promise.reject(new Error("dead"))
              : connection.execute(statement),
          dropScratch: async () => {},
        });
      await expect(run(world, dying)).rejects.toMatchObject({ exitCode: 1 });
      await expect(run(world, leased)).rejects.toMatchObject(fault("busy", /in progress/, /expires at/));
      await expireLease(world);
      await world.checkRun(await run(world, leased));
      expect(await world.connection.listTables()).not.toContainEqual(expect.stringContaining("_tmp_"));
    });

    test("a lost reply to the commit is settled from the ledger @tour", async () => {
      const world = await withBatchWaiting(warehouse);
      let inFlight;
      const neverArrives: Wrap = (connection) =>
        patched(leased(connection), { commit: async (transaction) => ((inFlight = transaction), "unknown") });
      await expect(run(world, neverArrives)).rejects.toMatchObject(fault("commit_failed", /nothing was committed/));
      // Having said so, nexus must not be proved wrong by the commit arriving late.
      const late = { ...inFlight, statements: inFlight.statements.slice(-1) };
      expect(await world.connection.commit(late)).toBe("fenced_out");
      await world.expectUnchanged();

      const losesReply: Wrap = (connection) =>
        patched(leased(connection), {
          commit: async (transaction) => (await connection.commit(transaction), "unknown"),
        });
      expect(await world.checkRun(await run(world, losesReply))).toMatchObject({ outcome: "committed" });
    });

    test("where the ledger cannot be read either, the outcome is reported as unknown", async () => {
      const world = await withBatchWaiting(warehouse);
      let offline = false;
      const cutOff: Wrap = (connection) =>
        patched(leased(connection), {
          commit: async (transaction) => (await connection.commit(transaction), (offline = true), "unknown"),
          query: (statement) => (offline ? Promise.reject(new Error("offline")) : connection.query(statement)),
        });
      await expect(run(world, cutOff)).rejects.toMatchObject(fault("unknown_outcome", /run 2/, /nexus status/));
      expect(await run(world, leased)).toMatchObject({ outcome: "noop", last_run_id: 2 });
    });

    test("an interruption commits nothing and frees the lease", async () => {
      const world = await withBatchWaiting(warehouse);
      const stop = new AbortController();
      await expect(
        run(
          world,
          pausedAt("nodes", async () => stop.abort()),
          { signal: stop.signal },
        ),
      ).rejects.toMatchObject(fault("interrupted"));
      await world.expectUnchanged();
      await world.checkRun(await run(world, leased));
    });
  });
