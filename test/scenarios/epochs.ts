import { describe, expect, test } from "vitest";
import { failAt } from "../support/faults.js";
import { mint } from "../support/model.js";
import { day, incremental } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

export const epochScenarios = (warehouse: TestWarehouse) =>
  describe("epochs and guards", () => {
    test("a full refresh is previewed, keeps the log, and records old and new ids", { tags: "slow" }, async () => {
      const world = await World.create(warehouse);
      await world.step([["id:m"], ["id:z"]]);
      await world.step([["id:a", "id:m"]]);
      const idChanges = { former_ids: 2, ids_retired: 1, identifiers_renumbered: 2, identifiers_dropped: 0 };
      expect(await world.nexus().fullRefresh()).toMatchObject({ outcome: "dry_run", epoch: 2, id_changes: idChanges });
      // A caller in JavaScript may pass a run's options, and a rebuild from part of the rows would drop the rest.
      expect(await world.nexus().fullRefresh({ until: day(1) } as object)).toMatchObject({ id_changes: idChanges });
      await world.expectUnchanged();
      expect(await world.fullRefresh({ reason: "it's time" })).toMatchObject({
        epoch: 2,
        run_id: 3,
        id_changes: idChanges,
      });
      expect(await world.nexus().lookup(mint("id:m"))).toMatchObject({
        entity_id: mint("id:a"),
        retired_id: mint("id:m"),
      });
      await world.step([["id:z", "id:y"]]);
      expect(
        await world.read("nexus_runs", ["run_id", "epoch", "kind", "stamp_from", "stamp_to", "reason"], "run_id > 2"),
      ).toEqual([
        ["3", "2", "full_refresh", day(2), day(3), "it's time"],
        ["4", "2", "incremental", day(4), day(4), null],
      ]);
      expect((await world.nexus().verify()).problems).toEqual([]);
    });

    test("a device that an autofilter drops takes nobody's name, and is in no edge", async () => {
      const world = await World.create(warehouse, { edge_quality: { autofilter: 2 } });
      await world.createTable("visits", { email: "text", device: "text", name: "text", _ingested_at: "timestamp" });
      const names = ["al", "bo", "cy"];
      await world.insert(
        "visits",
        names.map((name) => ({ email: `${name}@x.test`, device: "kiosk", name, _ingested_at: day(1) })),
      );
      world.configure({ sources: { visits: { table: "visits", identifiers: ["email", "device"], traits: ["name"] } } });
      await world.nexus().run();
      expect((await world.read("nexus_resolved_entity_traits", ["trait_value"])).flat()).toEqual(names);
      expect((await world.nexus().lookup("device:kiosk")).traits).toEqual([]);
      expect(await world.count("nexus_entity_identifiers_edges")).toBe(0);
    });

    test("plain runs rebuild with no log, filter hubs, and do not mix with epochs", { tags: "slow" }, async () => {
      const world = await World.create(warehouse, { edge_quality: { autofilter: 2 } });
      await world.deliver([
        ["id:hub", "id:a"],
        ["id:hub", "id:b", "id:c"],
        ["id:x", "id:y"],
      ]);
      await expect(incremental(world)).rejects.toMatchObject(fault("autofilter_not_incremental"));
      await expect(world.nexus().fullRefresh({ epoch: true })).rejects.toMatchObject(
        fault("autofilter_not_incremental"),
      );
      await world.nexus().run();
      expect(await world.nexus().run()).toMatchObject({
        outcome: "committed",
        epoch: null,
        id_changes: { ids_retired: 0 },
      });
      expect(await world.groups()).toEqual([["id:a"], ["id:b", "id:c"], ["id:hub"], ["id:x", "id:y"]]);
      expect(await world.count("nexus_resolution_log")).toBe(0);
      expect((await world.nexus().verify()).problems).toEqual([]);

      world.configure({ edge_quality: undefined });
      await expect(incremental(world)).rejects.toMatchObject(fault("no_epoch", /plain/, /full-refresh --epoch/));
      expect(await world.nexus().fullRefresh({ epoch: true })).toMatchObject({ epoch: 1, entities: 2 });
      await expect(world.nexus().run()).rejects.toMatchObject(fault("epoch_exists", /epoch 1/, /--incremental/));
      expect(await world.configure({ incremental: true }).nexus().run()).toMatchObject({ outcome: "noop" });
    });

    test("rules that shaped absorbed data are guarded, and others may change", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:A"], ["id:junk"]]);
      world.configure({ identifiers: { id: { normalize: "lower" } } });
      await expect(incremental(world)).rejects.toMatchObject(
        fault("rules_changed", /identifiers.id was \(normalize: id\)/, /full-refresh/),
      );
      world.configure({ identifiers: { id: { blocked: ["junk"] }, unseen: { normalize: "lower" } } });
      await world.tick().deliver([["id:junk", "id:A"]]);
      expect(await incremental(world)).toMatchObject({ merged: 0, dropped: { blocked: 1 } });
      world.configure({ sources: { src: { table: "src", identifiers: ["identifier_value"] } } });
      await expect(incremental(world)).rejects.toMatchObject(fault("rules_changed", /sources.src was \(long form\)/));
    });

    test("stored times and traits cannot be read another way without a full refresh", { tags: "slow" }, async () => {
      const world = await World.create(warehouse);
      await world.createTable("dated", { event_id: "text", happened: "text", _ingested_at: "timestamp" });
      await world.insert("dated", [{ event_id: "e1", happened: "03/04/2024", _ingested_at: day(1) }]);
      await world.deliver([["id:a"]]);
      const dated = { table: "dated", occurred_at: "happened", date_order: "dmy" };
      const reading = ({ wide = {}, events = {}, fact = {} }) =>
        world.configure({
          sources: {
            wide: { ...dated, identifiers: ["event_id"], traits: ["happened"], ...wide },
            src: { table: "src", events_table: { ...dated, ...events } },
          },
          facts: { sales: { ...dated, key: "event_id", ...fact } },
        });
      await incremental(reading({}));
      for (const [change, message] of [
        [{ wide: { date_order: "mdy" } }, /sources.wide.date_order was \(dmy\) and is now \(mdy\)/],
        [{ events: { date_order: "mdy" } }, /sources.src.events.date_order/],
        [{ fact: { date_order: "mdy" } }, /facts.sales.date_order/],
        [{ wide: { traits: [{ column: "event_id", name: "happened" }] } }, /column of happened for person was/],
        [{ wide: { valid_to: "happened" } }, /valid_to: happened/],
        [{ events: { occurred_at: "_ingested_at" } }, /sources.src.events was/],
      ] as const) {
        await expect(incremental(reading(change))).rejects.toMatchObject(fault("rules_changed", message));
      }
      await reading({ wide: { date_order: "mdy" } })
        .nexus()
        .fullRefresh({ epoch: true });
      expect(await world.read("nexus_events", ["occurred_at"], "source = 'wide'")).toEqual([[day(64)]]);
      expect(await incremental(world)).toMatchObject({ outcome: "noop" });
    });

    test("a source whose identifier columns were empty cannot be corrected past its history", async () => {
      const world = await World.create(warehouse, {}, []);
      await world.createTable("wide", { wrong: "text", email: "text", _ingested_at: "timestamp" });
      await world.insert("wide", [{ email: "a@x.test", _ingested_at: day(1) }]);
      const reading = (column: string) =>
        world.configure({
          identifiers: { emial: { blocked: ["a@*"] } },
          sources: { wide: { table: "wide", identifiers: [column] } },
        });
      await incremental(reading("wrong"));
      await expect(incremental(reading("email"))).rejects.toMatchObject(fault("rules_changed"));
      expect(await world.nexus().fullRefresh({ epoch: true })).toMatchObject({
        born: 1,
        warnings: [expect.stringMatching(/emial.*Did you mean email/)],
      });
    });

    test.each(["nexus_resolution_log", "nexus_state", "nexus_resolved_person_identifiers"])(
      "another tool's %s is left alone",
      async (name) => {
        const world = await World.create(warehouse);
        await world.deliver([["id:a"]]);
        await world.createTable(name, { theirs: "text" });
        await expect(world.nexus().fullRefresh({ epoch: true })).rejects.toMatchObject(
          fault("foreign_table", new RegExp(name)),
        );
        expect(await world.connection.listTables()).toEqual([name]);
      },
    );

    test("a lost log stops everything until the loss is accepted", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"]]);
      await world.execute("DELETE FROM {nexus_resolution_log} WHERE TRUE");
      await expect(incremental(world)).rejects.toMatchObject(fault("log_missing", /has 0 rows/));
      await world.execute("DROP TABLE {nexus_resolution_log}");
      await expect(world.nexus().fullRefresh({ epoch: true })).rejects.toMatchObject(
        fault("log_missing", /missing/, /--accept-lost-log/),
      );
      expect(await world.nexus().fullRefresh({ epoch: true, acceptLostLog: true })).toMatchObject({ epoch: 2 });
      expect((await world.nexus().verify()).problems).toEqual([]);
    });

    test("an emptied mapping is refused, and a full refresh takes the old ids from the log", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:m"]]);
      await world.step([["id:a", "id:m"]]);
      await world.execute("DELETE FROM {nexus_resolved_identifiers} WHERE TRUE");
      await expect(incremental(world)).rejects.toMatchObject(fault("state_damaged", /nexus_resolved_identifiers/));
      await world.fullRefresh();
    });

    test("a newer format is refused by every command", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"]]);
      await world.execute("UPDATE {nexus_state} SET format_version = 99 WHERE TRUE");
      const nexus = world.nexus();
      for (const command of [
        () => incremental(world),
        () => nexus.status(),
        () => nexus.lookup("id:a"),
        () => nexus.verify(),
      ]) {
        await expect(command()).rejects.toMatchObject(fault("format_too_new", /99/, /Upgrade/));
      }
    });

    test("a first run with no rows leaves empty tables and no epoch", async () => {
      const world = await World.create(warehouse);
      expect(await world.run()).toMatchObject({ outcome: "noop", epoch: null });
      expect(await world.count("nexus_resolved_person_identifiers")).toBe(0);
      expect(await world.step([["id:a"]])).toMatchObject({ epoch: 1, run_id: 1 });
    });

    test("ids carry over from dbt-nexus's tables, raw values and all @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["email:a@x.test", "id:b", "id:c"], ["id:z"], ["id:y"]]);
      await world.deliver([["domain:x.test"]], { entity: "group" });
      const columns = { identifier_type: "text", identifier_value: "text" } as const;
      const row = (column: string, id: string, identifier: string) => ({
        [column]: id,
        identifier_type: identifier.split(":")[0],
        identifier_value: identifier.split(":")[1],
      });
      await world.createTable("people", { person_id: "text", ...columns });
      await world.createTable("firms", { group_id: "text", ...columns });
      // Their id for y is the one that the formula gives z.
      const theirs = [
        ["old-1", "email:A@x.test"],
        ["old-2", "id:b"],
        ["old-2", "id:c"],
        ["old-3", "id:c "],
        [mint("id:z"), "id:y"],
      ];
      await world.insert(
        "people",
        theirs.map(([id, identifier]) => row("person_id", id, identifier)),
      );
      await world.insert("firms", [row("group_id", "firm", "domain:x.test")]);
      await expect(world.nexus().fullRefresh({ epoch: true, keepIdsFrom: ["src"] })).rejects.toMatchObject(
        fault("invalid_mapping_table", /entity_id/),
      );
      await world.nexus().fullRefresh({ epoch: true, keepIdsFrom: ["people", "firms"] });

      expect([
        await world.idOf("email:a@x.test"),
        await world.idOf("id:y"),
        await world.idOf("domain:x.test", "group"),
      ]).toEqual(["old-2", mint("id:z"), "firm"]);
      expect(await world.idOf("id:z")).not.toBe(mint("id:z"));
      for (const id of ["old-1", "old-3"]) expect(await world.nexus().lookup(id)).toMatchObject({ entity_id: "old-2" });
      expect((await world.nexus().verify()).problems).toEqual([]);
    });

    test("a newer format is named even where the rest of its state cannot be read @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a"]]);
      await incremental(world);
      await world.execute("UPDATE {nexus_state} SET format_version = 99 WHERE TRUE");
      await expect(world.nexus(failAt(1)).status()).rejects.toMatchObject(fault("format_too_new"));
    });
  });
