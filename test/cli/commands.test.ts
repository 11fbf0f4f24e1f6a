import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/commands/index.js";
import { init } from "../../src/index.js";
import { ROOT, Workspace } from "../support/cli.js";

function demo() {
  const space = new Workspace();
  init({ directory: space.folder, demo: true });
  return space;
}

test("the demo project runs from another folder, in a far time zone", async () => {
  const space = new Workspace();
  expect(await space.cli(["init", "shop", "--demo"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("cd shop"),
  });
  const args = ["run", "--incremental", "--until", "2026-03-02T18:00", "--config", "shop/nexus.yml"];
  expect(await space.json(args, { TZ: "Pacific/Kiritimati" })).toMatchObject({
    code: 0,
    document: {
      outcome: "committed",
      run_id: 1,
      epoch: 1,
      born: 5,
      warnings: [],
      sources: [
        { name: "web", watermark: "2026-03-02T18:00:00.000000Z" },
        { name: "crm", watermark: "2026-03-02T00:00:00.000000Z" },
        { name: "cards", watermark: "2026-03-02T18:00:00.000000Z" },
        { name: "orders", watermark: "2026-03-02T18:00:00.000000Z" },
      ],
    },
  });
  expect(await space.sql("SELECT count(*) FROM nexus_resolved_identifiers", "shop/nexus.duckdb")).toEqual([["10"]]);
});

test("the demo's tablet stays two people's, and each visit goes by the sign-ins around it", {
  tags: "slow",
}, async () => {
  const space = demo();
  expect(await space.nexus().run({ incremental: true })).toMatchObject({ entities: 6, refused: 1, warnings: [] });
  const visits = await space.sql(`
    SELECT event_id || ' ' || identifier_value || ' ' || attributed_by
    FROM nexus_entity_participants JOIN nexus_resolved_identifiers USING (entity_id)
    WHERE identifier_type = 'user_id' AND event_id IN ('e12', 'e14', 'e15', 'e17') ORDER BY event_id`);
  expect(visits.flat()).toEqual(["e12 u-101 next", "e14 u-101 previous", "e15 u-100 next", "e17 u-100 previous"]);
});

test("init writes a config that loads, and never overwrites it", async () => {
  const space = new Workspace();
  init({ directory: space.folder });
  await expect(space.nexus().run()).rejects.toMatchObject({ code: "no_sources" });
  space.write("nexus.yml", "lookback: 2h");
  expect(() => init({ directory: space.folder })).toThrow(/already exists/);
  expect(readFileSync(space.path("nexus.yml"), "utf8")).toBe("lookback: 2h");
});

test("a refusal exits 2 and a no exits 3, each with one JSON document", async () => {
  const space = demo();
  await space.nexus().run({ incremental: true });
  const error = (code: string) => ({ code, message: expect.any(String), suggestions: [expect.any(String)] });
  for (const [args, code, document] of [
    [["undo", "last"], 2, { error: { ...error("usage"), message: expect.stringContaining("not a run's number") } }],
    [["runn"], 2, { error: { ...error("usage"), message: expect.stringContaining("Did you mean run?") } }],
    [["changes"], 2, { error: { ...error("usage"), message: "Missing required flag --since" } }],
    [["full-refresh"], 2, { error: error("confirmation_required"), id_changes: { former_ids: 6, ids_retired: 0 } }],
    [["lookup", "email:nobody@example.com"], 3, { error: error("not_found") }],
    [
      ["status", "--check"],
      3,
      { ok: false, epoch: 1, problems: ["web", "cards", "orders"].map((source) => ({ source })) },
    ],
    [["--version"], 0, { version: JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version }],
  ] as const) {
    expect(await space.json([...args]), args.join(" ")).toMatchObject({ code, document });
  }
});

test("a remedy is aimed at the warehouse that needs it", { tags: "slow" }, async () => {
  const space = demo();
  const config = readFileSync(space.path("nexus.yml"), "utf8");
  space.write("nexus.yml", `${config}\ntargets: {dev: {path: dev.duckdb}}\n`);
  await space.nexus({ target: "dev" }).run({ incremental: true });
  expect((await space.cli(["run", "--target", "dev"])).stderr).toMatch(
    /: nexus full-refresh --epoch[-\w ]* --target dev$/m,
  );
  await space.sql("DELETE FROM nexus_resolved_identifiers", "dev.duckdb");
  expect((await space.cli(["verify", "--target", "dev"])).stdout).toMatch(
    /: nexus full-refresh --epoch[-\w ]* --target dev$/m,
  );
});

test("changes stream as JSON Lines, and a closed pipe is no error", { tags: "slow" }, async () => {
  const space = demo();
  await space.nexus().run({ incremental: true });
  const args = ["changes", "--since", "0", "--jsonl"];
  const lines = (await space.cli(args)).stdout.trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual((await space.nexus().changes(0)).changes);
  expect(lines).toHaveLength(6);

  const { child, ended } = space.start(args);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

test("the feed of profiles streams as one JSON document, also an empty one", { tags: "slow" }, async () => {
  const space = demo();
  await space.nexus().run({ incremental: true });
  for (const since of [0, 1]) {
    const { stdout } = await space.cli(["changes", "--profiles", "--since", String(since), "--json"]);
    expect(JSON.parse(stdout)).toEqual(await space.nexus().changes(since, { profiles: true }));
    expect(JSON.parse(stdout).changes).toHaveLength(since === 0 ? 6 : 0);
  }
});

test("every command has worked examples, which its help shows", async () => {
  for (const [name, { examples }] of Object.entries(COMMANDS))
    expect(JSON.stringify(examples), name).toContain(`nexus ${name}`);
  const { code, stdout } = await new Workspace().cli(["help", "run"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/EXAMPLES[\s\S]*\$ nexus run --incremental --quiet/);
});
