import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/folder.js";
import { incremental, patched } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

function labelFile(rows: string[], header = "type,value,label") {
  const path = join(scratchFolder(), "labels.csv");
  writeFileSync(path, [header, ...rows, ""].join("\n"));
  return path;
}

/** As a warehouse that cannot read local files, whichever this is. */
const withoutFiles = (connection) => patched(connection, { openFiles: undefined });

export const evaluationScenarios = (warehouse: TestWarehouse) =>
  describe("evaluate", () => {
    test("scores pairs, and blames only the source between two people @tour", async () => {
      const world = await World.create(warehouse, {}, ["src", "crm"]);
      await world.deliver([
        ["cookie:a", "email:ann@x.test"],
        ["cookie:b", "email:bob@x.test"],
        ["cookie:c"],
        ["email:cy@x.test"],
      ]);
      await world.deliver([["email:ann@x.test", "email:bob@x.test"]], { source: "crm" });
      await incremental(world);
      const labels = labelFile([
        "cookie,a,Ann Lee",
        "Email, ANN@x.test,Ann\u00a0Lee ",
        "email,ann@x.test,Ann Lee",
        "cookie,b,bob",
        "email,bob@x.test,bob",
        "cookie,c,0",
        "email,cy@x.test,0",
        "emial,cy@y.test,0",
        "cookie,null,bob",
        "cookie,x,N/A",
        "cookie,y,",
      ]);

      const result = await world.nexus(withoutFiles).evaluate({ labels, minPrecision: 0.5, minRecall: 0.4 });
      expect(result).toEqual({
        ok: false,
        preview: false,
        run_id: 1,
        precision: 2 / 6,
        recall: 2 / 5,
        f1: 4 / 11,
        identifiers: 7,
        labels: 3,
        unknown: 1,
        skipped: 3,
        pairs: { labelled: 5, joined: 6, correct: 2 },
        wrongly_joined: [
          {
            entity_id: await world.idOf("cookie:a"),
            labels: 2,
            pairs: 4,
            from: "email:ann@x.test",
            from_label: "Ann Lee",
            to: "email:bob@x.test",
            to_label: "bob",
            sources: ["crm"],
            rules: [],
            events: ["crm:e5"],
          },
        ],
        wrongly_joined_count: 1,
        wrongly_apart: [
          {
            label: "0",
            entities: 3,
            pairs: 3,
            from: "cookie:c",
            from_entity_id: await world.idOf("cookie:c"),
            to: "email:cy@x.test",
            to_entity_id: await world.idOf("email:cy@x.test"),
          },
        ],
        wrongly_apart_count: 1,
        below: [{ score: "precision", minimum: 0.5 }],
        warnings: [
          `${labels}: skipped 2 rows with no label, such as "cookie:x".`,
          `${labels}: skipped 1 row whose value is empty or a placeholder, such as "cookie:null".`,
          "No entity has any of the labelled identifiers of type emial. Did you mean email?",
        ],
      });
    });

    test("a preview scores a table on an empty warehouse, and under changed rules, and commits nothing", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await world.deliver([
        ["user_id:u1", "device:d1"],
        ["user_id:u2", "device:d2"],
      ]);
      await world.tick().deliver([["user_id:u2", "device:d1"]], { occurred: world.clock });
      await world.createTable("truth", { type: "text", value: "text", label: "integer" });
      await world.insert(
        "truth",
        [1, 2].flatMap((n) => [
          { type: "user_id", value: `u${n}`, label: n },
          { type: "device", value: `d${n}`, label: n },
        ]),
      );
      const evaluate = (preview: boolean) => world.nexus().evaluate({ labels: "truth", preview });

      await expect(evaluate(false)).rejects.toMatchObject(fault("nothing_resolved", /Nothing/, /--preview/));
      expect(await evaluate(true)).toMatchObject({
        run_id: 0,
        precision: 1 / 3,
        wrongly_joined: [{ events: ["src:e3"] }],
      });
      await incremental(world);
      world.configure({ identifiers: { user_id: { max_per_entity: 1 } } });
      expect(await evaluate(true)).toMatchObject({ run_id: 1, f1: 1, warnings: [] });
      expect(await world.groups()).toHaveLength(1);
    });

    test("an identifier is a person's unless the labels say otherwise, and no pairs give no NaN", async () => {
      const world = await World.create(warehouse, { identifiers: { card: { temporal: true } } });
      await world.deliver([["id:a"], ["id:b"]]);
      await world.deliver([["id:a", "id:b"]], { entity: "group" });
      await incremental(world);
      const evaluate = (rows: string[], header?: string) => world.nexus().evaluate({ labels: labelFile(rows, header) });

      expect(await evaluate(["id,a,x", "id,b,X", "card,1,x"])).toMatchObject({
        precision: 1,
        recall: 1,
        f1: 1,
        skipped: 1,
        warnings: [/temporal/, /only in letter case/, /precision is 1/, /recall is 1/].map((text) =>
          expect.stringMatching(text),
        ),
      });
      const typed = await evaluate(
        ["id,a,x,group", "id,b,x,Group", "id,a,x,", "id,b,y,person"],
        "type,value,label,entity_type",
      );
      expect(typed).toMatchObject({ labels: 3, pairs: { labelled: 1, joined: 1, correct: 1 } });
    });

    test("labels that cannot be scored are refused, with the place", async () => {
      const world = await World.create(warehouse);
      const refuses = (labels: string, message: RegExp, wrap?) =>
        expect(world.nexus(wrap).evaluate({ labels, preview: true })).rejects.toMatchObject(
          fault("invalid_labels", message),
        );

      await refuses(
        labelFile(["email,Ann@x.test,ann", "email,ann@x.test,bob"]),
        /labels.csv gives 1 identifier.*\nemail:ann@x.test \(written "Ann@x.test" and "ann@x.test"\) is both "ann" and "bob"/,
      );
      await refuses(labelFile([]), /labels.csv has no labels\./);
      await refuses(labelFile([",a,x"]), /only 1 row with no type, such as ":a"/);
      await refuses(labelFile(["id,a,x"], "type,value,lable"), /no column label. Did you mean lable/);
      await refuses("nowhere.csv", /There is no file nowhere.csv/);
      await refuses("nowhere", /Could not read the table nowhere/);
      await refuses(labelFile(Array(100_001).fill("id,a,x")), /takes a file of 100,000 labels/, withoutFiles);
    });
  });
