// @module-tag slow
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Workspace } from "../support/cli.js";

test("a command in a warning, in JSON and on the audit page names the warehouse that it is for", async () => {
  const visits = (cookie: (n: number) => string, day: string) =>
    `cookie,user_id,_ingested_at\n${Array.from({ length: 25 }, (_, n) => `${cookie(n)},u${n},${day}\n`).join("")}`;
  const space = new Workspace({
    "nexus.yml":
      "targets: {prod: {path: prod.duckdb}}\nsources: {web: {file: '*.csv', identifiers: [cookie, user_id]}}",
    "1.csv": visits((n) => `c${n}`, "2024-01-01"),
  });
  await space.nexus({ target: "prod" }).run({ incremental: true });
  space.write(
    "2.csv",
    visits(() => "kiosk", "2024-01-02"),
  );
  const { stderr, document } = await space.json(["run", "--incremental", "--target", "prod"]);
  expect(stderr).toMatch(/nexus undo 2 --target prod$/m);
  expect(document.warnings).toEqual([expect.stringMatching(/nexus undo 2 --target prod$/)]);

  const audit = await space.json(["audit", "--html", "audit.html", "--target", "prod"]);
  const split = /nexus split cookie:kiosk[\w -]* --target prod/;
  expect(JSON.stringify(audit.document)).toMatch(split);
  expect(readFileSync(space.path("audit.html"), "utf8")).toMatch(split);
});

test("init takes no folder from a pipe", async () => {
  const space = new Workspace();
  await space.cli(["init"], {}, ["sh", "-c", 'echo y | "$@"', "sh"]);
  expect([existsSync(space.path("nexus.yml")), existsSync(space.path("y"))]).toEqual([true, false]);
});
