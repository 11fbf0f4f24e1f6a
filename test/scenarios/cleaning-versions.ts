import { describe, expect, test } from "vitest";
import { incremental } from "../support/project.js";
import { expectSound, loaded, tablesHolding, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const OLDER = { cleaning: 1, sources: { s: { table: "s", identifiers: ["id", "email"] } } };
const MOVE = { epoch: true, keepIds: true };

export const cleaningVersionScenarios = (warehouse: TestWarehouse) =>
  describe("versions of cleaning", () => {
    test("a project keeps version 1 until its owner moves on, and the preview says what that does", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(warehouse, OLDER, {
        s: ["id email", ["7.0", "ann@x.test"], ["7", "a@x.test"], ["b", "*****"], ["c", "*****"], ['"d"', null]],
      });
      project.configure({ cleaning: undefined });
      await load("s", 2, ["e", "Ann <ann@x.test>"]);
      expect(await incremental(project)).toMatchObject({ entities: 5, dropped: { invalid: 0 } });
      expect(await project.nexus().status()).toMatchObject({ cleaning_version: 1, newest_cleaning_version: 2 });
      const quoted = (await project.nexus().lookup('id:"d"')).entity_id;

      project.configure({ identifiers: { email: { aliases: true } } });
      await expect(incremental(project)).rejects.toMatchObject(fault("rules_changed", /aliases/, /cleaning: 2/));
      project.configure({ identifiers: {}, cleaning: 2 });
      await expect(incremental(project)).rejects.toMatchObject(fault("rules_changed", /cleaning was 1/, /refresh/));
      expect(await project.nexus().fullRefresh({ keepIds: true })).toMatchObject({
        merges: { entities: 3, into: 1 },
        splits: { entities: 1, into: 2 },
      });

      await project.nexus().fullRefresh(MOVE);
      expect(await project.groups()).toEqual([
        ["email:a@x.test", "email:ann@x.test", "id:7", "id:e"],
        ...["id:b", "id:c", "id:d"].map((id) => [id]),
      ]);
      expect(await project.idOf("id:d"), "an id follows a value that is spelt anew").toBe(quoted);
      expect(await project.configure({ cleaning: undefined }).nexus().status()).toMatchObject({ cleaning_version: 2 });
      await expectSound(project);
    });

    test.for([{}, { keepHistory: true }])(
      "the move carries every forget, split and merge over: %j",
      { tags: "slow" },
      async (flags) => {
        const { project, load } = await loaded(warehouse, OLDER, {
          s: [
            "id email",
            ["a", "Ann <ann@x.test>"],
            ["b", "mailto:desk@x.test"],
            ["c", "mailto:desk@x.test"],
            ["1.0", null],
            ['"m"', null],
          ],
        });
        await project.nexus().forget("email:Ann <ann@x.test>", yes);
        await project.nexus().split({ identifier: "email:mailto:desk@x.test" }, yes);
        await project.nexus().merge("id:1.0", 'id:"m"', yes);
        await project
          .configure({ cleaning: 2 })
          .nexus()
          .fullRefresh({ ...MOVE, ...flags });
        await load("s", 2, ["d", "ann@x.test"], ["e", "desk@x.test"]);
        await incremental(project);
        expect((await project.groups()).filter((group) => group.length > 1)).toEqual([["id:1", "id:m"]]);
        expect(await tablesHolding(project, "ann@")).toEqual([]);
        await expectSound(project);
      },
    );
  });
