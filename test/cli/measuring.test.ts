import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeRun } from "../../src/ui/run.js";
import { Workspace } from "../support/cli.js";

const SOURCES = "sources:\n  web: {file: web.csv, vintage: 2024-01-01, identifiers: [user_id, device]}\n";
const LIMIT = "identifiers: {user_id: {max_per_entity: 1}}\n";

const shop = (config = "") =>
  new Workspace({
    "nexus.yml": SOURCES + config,
    "web.csv": "user_id,device,occurred_at\nu1,d1,2023-01-01\nu2,d2,2023-01-01\nu2,d1,2023-01-02\n",
    "labels.csv": "Label;Type;Value\nann;user_id;u1\nann;device;d1\nbob;user_id;u2\nbob;device;d2\n",
  });

test("evaluate exits 3 below a minimum, and shows the mistakes", async () => {
  const { code, stdout } = await shop().cli([
    "evaluate",
    "--labels",
    "labels.csv",
    "--preview",
    "--min-precision",
    "0.9",
  ]);
  expect(code).toBe(3);
  expect(stdout).toMatch(/Precision +0.3333 .*device:d1 \(ann\) +user_id:u2 \(bob\) +web:.*below --min-precision 0.9/s);
});

test("a minimum outside 0 to 1, and a diff that has no safe place, are refused before any work", async () => {
  const space = shop();
  for (const minRecall of [95, -1, Number.NaN])
    await expect(space.nexus().evaluate({ labels: "x", minRecall })).rejects.toThrow(
      "--min-recall must be a number from 0 to 1",
    );
  await expect(space.nexus().fullRefresh({ diff: space.path("web.csv") })).rejects.toThrow("is read by web");
  await expect(space.nexus().fullRefresh({ diff: space.path("diff.xlsx") })).rejects.toMatchObject({
    suggestions: ["End the name after --diff in .csv, .jsonl or .parquet."],
  });
});

test("a limit is tried, applied, overruled by a merge and restored", { tags: "slow" }, async () => {
  const space = shop("fail_if: {entity_size: 3}\n");
  expect((await space.json(["run", "--incremental"])).document.error.code).toBe("threshold_exceeded");
  expect((await space.cli(["run", "--incremental", "--accept-thresholds"])).code).toBe(0);
  expect((await space.cli(["evaluate", "--labels", "labels.csv", "--min-recall", ""])).code).toBe(2);

  space.write("nexus.yml", `${SOURCES}${LIMIT}fail_if: {fused: 1}\n`);
  const preview = await space.cli(["full-refresh", "--diff", "diff.jsonl"]);
  expect(preview.code).toBe(2);
  expect(preview.stdout).toMatch(
    / 2 +4 +user_id:u1, user_id:u2\n.*1 entity would split into 2\.\nWrote 4 identifiers/s,
  );
  expect(readFileSync(space.path("diff.jsonl"), "utf8").trim().split("\n")).toHaveLength(4);
  expect(describeRun(await space.nexus().fullRefresh({ epoch: true }))[0]).toMatch(/1 pair refused by limits\.$/);

  const pair = ["user_id:u1", "user_id:u2", "--yes"];
  expect((await space.cli(["merge", ...pair])).stderr).toMatch(/fail_if.fused is 1/);
  expect((await space.cli(["merge", ...pair, "--accept-thresholds"])).stdout).toMatch(/1 merged/);
  expect((await space.cli(["merge", ...pair])).stdout).toMatch(/^Nothing to merge/);
  expect((await space.cli(["lift", ...pair])).stdout).toMatch(/1 entity split off/);
  expect((await space.json(["split", "user_id:u1", "device:d1", "--yes"])).document.kind).toBe("split");
  expect(
    (await space.nexus().resolve(["user_id:u1", "device:d1"])).filter((id, at, ids) => ids.indexOf(id) === at),
  ).toHaveLength(2);
});
