import { expect, test } from "vitest";
import { refusal } from "../../adapters/errors.js";
import { loadConfig } from "../../src/config/load.js";
import { typedRules } from "../../src/engine/store/migrations/format-1-rules.js";
import { changedRules, parseRules } from "../../src/engine/store/rules.js";
import { Nexus } from "../../src/index.js";
import { openFixture } from "./fixture.js";

test("migrate needs no source, and says what it did", async () => {
  const space = openFixture();
  space.write("nexus.yml", "{}");
  expect(await space.cli(["migrate"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("from format 1 to 2"),
  });
  expect(await space.cli(["migrate"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Nothing to migrate"),
  });
  const undated = "SELECT count(*) FROM nexus_decisions WHERE decision_id IS NULL";
  expect(await space.sql(undated)).toEqual([["0"]]);
});

test("rules that were migrated without their config still agree with it", async () => {
  const space = openFixture();
  await new Nexus({ config: { warehouse: { type: "duckdb", path: space.path("nexus.duckdb") } } }).migrate();
  expect(await space.nexus().run()).toMatchObject({ outcome: "noop", warnings: [] });
});

test("a command that may not write names migrate", async () => {
  const space = openFixture();
  class Reader extends Nexus {
    protected override connect(readOnly: boolean) {
      return readOnly ? super.connect(true) : Promise.reject(refusal("permission_denied", "Denied."));
    }
  }
  await expect(new Reader({ config: space.path("nexus.yml") }).status()).rejects.toMatchObject({
    exitCode: 2,
    code: "format_outdated",
    suggestions: [expect.stringContaining("nexus migrate")],
  });
});

test("a rule whose names hold commas and keywords is carried over", () => {
  const identifiers = [{ column: "Mail, known as", type: "a, b: c", entity: "legal person" }];
  const config = loadConfig({ sources: { s: { table: "s", identifiers } } }, undefined);
  const stored = JSON.stringify({ sources: [["s", "identifiers: mail, known as as legal person a, b: c"]] });
  const rules = parseRules(typedRules(stored, config));
  expect([rules.sources.size, changedRules(config, rules)]).toEqual([1, []]);
});
