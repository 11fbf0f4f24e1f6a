import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/folder.js";
import { mint } from "../support/model.js";
import { incremental } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

const HEADER = "entity_type,identifier_type,identifier_value,previous_entity_id,entity_id";
const linesOf = (path: string) => readFileSync(path, "utf8").split("\n").slice(0, -1);

export const previewScenarios = (warehouse: TestWarehouse) =>
  describe("the preview of a full refresh", () => {
    test("shows what merges and splits, whichever ids change, and writes their identifiers @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([
        ["user_id:a", "device:kiosk"],
        ["user_id:b", "device:kiosk"],
        ["user_id:c"],
        ["user_id:d"],
        ["user_id:e"],
      ]);
      await incremental(world);
      const before = await world.mapping();
      // e only gains an identifier, which changes its id.
      await world.tick().deliver([
        ["user_id:c", "user_id:d", "note:=1"],
        ["user_id:e", "cookie:k"],
      ]);
      world.configure({ identifiers: { device: { blocked: ["kiosk"] } } });

      const diff = join(scratchFolder(), "diff.csv");
      const [shared, joined] = [mint("device:kiosk"), mint("note:=1")];
      const { merges, splits, ...result } = await world.nexus().fullRefresh({ diff });
      expect(merges).toEqual({
        entities: 2,
        into: 1,
        largest: [{ entity_id: joined, entities: 2, identifiers: 3, examples: ["user_id:c", "user_id:d"] }],
      });
      expect(splits).toEqual({
        entities: 1,
        into: 2,
        largest: [{ entity_id: shared, entities: 2, identifiers: 3, examples: ["user_id:a", "user_id:b"] }],
      });
      expect(result).toMatchObject({ outcome: "dry_run", diff: { file: diff, format: "csv", rows: 6 } });
      const [header, ...rows] = linesOf(diff);
      expect([header, ...rows.sort()]).toEqual([
        HEADER,
        `person,device,kiosk,${shared},`,
        `person,note,"'=1",,${joined}`,
        `person,user_id,a,${shared},${mint("user_id:a")}`,
        `person,user_id,b,${shared},${mint("user_id:b")}`,
        `person,user_id,c,${mint("user_id:c")},${joined}`,
        `person,user_id,d,${mint("user_id:d")},${joined}`,
      ]);
      expect(await world.mapping()).toEqual(before);
    });

    test("a refresh that commits compares groupings only for a diff, which may be empty", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await world.deliver([["user_id:a"], ["user_id:b"]]);
      const diff = join(scratchFolder(), "diff.csv");
      await world.nexus().fullRefresh({ epoch: true, diff });
      expect(linesOf(diff)).toEqual([HEADER]);

      const sent: string[] = [];
      await world.nexus(undefined, { onSql: (name) => sent.push(name) }).fullRefresh({ epoch: true });
      expect(sent.filter((name) => /regrouped|growth/.test(name))).toEqual([]);

      await world.tick().deliver([["user_id:a", "user_id:b"]]);
      const result = await world.nexus().fullRefresh({ epoch: true, keepIds: true, diff });
      expect(result).toMatchObject({ outcome: "committed", merges: { entities: 2, into: 1 }, splits: { entities: 0 } });
      const kept = String(await world.idOf("user_id:a"));
      expect(linesOf(diff).slice(1).sort()).toEqual(
        ["a", "b"].map((u) => `person,user_id,${u},${mint(`user_id:${u}`)},${kept}`),
      );
    });
  });
