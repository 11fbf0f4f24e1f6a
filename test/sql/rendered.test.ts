import { expect, test } from "vitest";
import { duckdbDialect } from "../../adapters/duckdb/dialect.js";
import { render, type Statement } from "../../sql/fragment.js";
import { watching } from "../support/project.js";
import { duckdb } from "../support/warehouse.js";
import { World } from "../support/world.js";

// ordinary-run.sql is for reviewers. After a deliberate change: npx vitest run test/sql -u

/** What an ordinary run sends: a second one, with a wide and a long source, that has a merge in it. */
async function ordinaryRun() {
  const world = await World.create(duckdb, { identifiers: { email: { blocked: ["noreply@*"] } } }, ["crm"]);
  await world.createTable("web", { anonymous_id: "text", email: "text", _ingested_at: "timestamp" });
  world.config.sources.web = { table: "web", identifiers: ["anonymous_id", "email"] };
  await world.deliver([["email:a@x.test"], ["user_id:1"]], { source: "crm" });
  await world.insert("web", [{ anonymous_id: "c1", _ingested_at: world.clock }]);
  await world.nexus().run({ incremental: true });
  await world.tick().deliver([["email:a@x.test", "user_id:1"]], { source: "crm" });
  await world.insert("web", [{ anonymous_id: "c2", email: "b@x.test", _ingested_at: world.clock }]);

  const sent: Statement[] = [];
  const result = await world.nexus(watching((statement) => sent.push(statement))).run({ incremental: true });
  expect(result).toMatchObject({ born: 1, merged: 1 });

  const [[token, startedAt]] = await world.read("nexus_runs", ["run_token", "started_at"], "run_id = 2");
  const checksums = (await world.read("nexus_run_sources", ["behind_checksum"])).flat();
  const mask = (text: string) =>
    checksums
      .reduce((masked, checksum) => masked.replaceAll(`'${checksum}'`, "'<checksum>'"), text)
      .replace(new RegExp(token, "gi"), "<token>")
      .replace(new RegExp(startedAt.slice(0, -1).replace("T", "[T ]"), "g"), "<clock>");
  return { sent, mask };
}

test("the SQL of an ordinary run is as reviewed", async () => {
  const { sent, mask } = await ordinaryRun();
  const script = sent.map(({ name, sql }) => `-- ${name}\n${render(sql, duckdbDialect)};\n`).join("\n");
  await expect(mask(script)).toMatchFileSnapshot("ordinary-run.sql");
});
