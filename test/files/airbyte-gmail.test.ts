import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { message } from "../scenarios/presets-records.js";
import { ROOT, Workspace } from "../support/cli.js";

test("the manual's query reads Gmail as Airbyte loads it", async () => {
  const manual = readFileSync(join(ROOT, "docs/presets.md"), "utf8");
  const workspace = new Workspace({ "nexus.yml": /```yaml\n([^`]*messages_details[^`]*)```/.exec(manual)[1] });
  const { payload } = JSON.parse(message("m1", { From: "ada@acme.test", To: "bo@acme.test" }));
  await workspace.sql(`
    CREATE SCHEMA airbyte;
    CREATE TABLE airbyte.messages_details AS
    SELECT id, '1700000000123' AS "internalDate", labels::JSON AS "labelIds", '${JSON.stringify(payload)}'::JSON AS payload,
      TIMESTAMPTZ '2024-01-01' AS _airbyte_extracted_at
    FROM (VALUES ('m1', '["SENT"]'), ('m2', '["DRAFT"]')) AS messages (id, labels)`);
  expect(await workspace.nexus().run({ incremental: true })).toMatchObject({ born: 3, warnings: [] });
  expect(await workspace.sql("SELECT event_id, CAST(occurred_at AS VARCHAR) FROM nexus_events")).toEqual([
    ["m1", "2023-11-14 22:13:20.123"],
  ]);
});
