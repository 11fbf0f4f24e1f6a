// @module-tag slow
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Workspace } from "../support/cli.js";

const NASTY = "</title><script>alert('${x}')</script>\u001b[2J";
// Any other rule would remove the escape character.
const RULES = "identifiers:\n  device: {normalize: none}\n";
const CONFIG = "sources:\n  web: {file: web.csv, vintage: 2024-01-01, identifiers: [device, email]}\n";
const ROWS = `event_id,device,email\ne1,${NASTY},a@x.test\ne2,${NASTY},b@x.test\ne3,other,c@x.test\n`;

async function project() {
  const workspace = new Workspace({ "nexus.yml": CONFIG + RULES, "web.csv": ROWS });
  await workspace.nexus().run({ incremental: true });
  return workspace;
}

test("explain prints a chain, and exits 3 where there is none", async () => {
  const workspace = await project();
  const { code, stdout } = await workspace.cli(["explain", "email:a@x.test", "email:b@x.test"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/by 2 links:.*a@x.test.*web:e1.*\\u001b.*web:e2.*b@x.test/s);
  expect(await workspace.json(["explain", "email:a@x.test", "email:c@x.test"])).toMatchObject({
    code: 3,
    document: { connected: false, path: [] },
  });
});

test("audit keeps data as text, in the terminal, the page and the config line", async () => {
  const workspace = await project();
  const { code, stdout } = await workspace.cli(["audit", "--html", "audit.html"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Best-connected.*\\u001b.*Wrote audit.html/s);
  const page = readFileSync(workspace.path("audit.html"), "utf8");
  expect(page).toContain("&#60;script&#62;");
  for (const unsafe of ["<script", "\u001b", "src=", "href=", "url("]) expect(page).not.toContain(unsafe);

  const line = (await workspace.nexus().audit()).hubs[0].remedies.find(({ kind }) => kind === "config").text;
  expect(parse(line)).toEqual({ device: { blocked: [NASTY] } });
  workspace.write("nexus.yml", `${CONFIG}identifiers:\n  ${line.replace("{", "{normalize: none, ")}\n`);
  expect((await workspace.nexus().audit()).blocked).toMatchObject([{ absorbed: 1 }]);

  for (const file of ["nexus.duckdb", "nexus.yml", "web.csv"])
    await expect(workspace.nexus().audit({ html: workspace.path(file) })).rejects.toMatchObject({
      code: "protected_file",
      suggestions: ["Name another file with --html."],
    });
});
