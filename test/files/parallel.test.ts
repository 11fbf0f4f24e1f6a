// @module-tag slow
import { expect, test } from "vitest";
import { connect, warehouseSettings } from "../../adapters/index.js";
import { Nexus } from "../../src/index.js";
import { Workspace } from "../support/cli.js";

const config = (warehouse = "{}") =>
  `warehouse: ${warehouse}\nincremental: true\nsources: {web: {query: "FROM 'web.csv'", vintage: 2024-01-01, identifiers: [a]}}`;

async function resolved() {
  const space = new Workspace({ "nexus.yml": config(), "web.csv": "a\nx\n" });
  await space.nexus().run();
  return space;
}

const hold = (space: Workspace, readOnly: boolean) =>
  connect(warehouseSettings.parse({ type: "duckdb" }), { directory: space.folder, readOnly });

test("reads run beside a read that stays open, each with its own schema and folder", async () => {
  const space = await resolved();
  space.write("other/nexus.yml", config("{path: ../nexus.duckdb, schema: other}"));
  space.write("other/web.csv", "a\np\nq\n");
  const other = new Nexus({ config: space.path("other/nexus.yml") });
  const held = await hold(space, true);
  const answers = await Promise.all(Array.from({ length: 10 }, (_, n) => (n % 2 ? other : space.nexus()).status()));
  await held.close();
  expect(answers.map(({ entities, sources }) => `${entities} ${sources[0].pending_rows}`)).toEqual(
    answers.map((_, n) => (n % 2 ? "0 2" : "1 0")),
  );
});

test("a write gets its turn among look-ups that never pause, and none of them fails", async () => {
  const space = await resolved();
  const nexus = space.nexus();
  const untilRebuilt = async () => {
    while ((await nexus.lookup("a:x")).run_id === 1);
  };
  const readers = [untilRebuilt(), untilRebuilt(), untilRebuilt()];
  expect(await nexus.fullRefresh({ epoch: true })).toMatchObject({ run_id: 2 });
  await Promise.all(readers);
});

test("behind a write, a second one is busy, and a read waits until it is interrupted or the write ends", async () => {
  const space = await resolved();
  const held = await hold(space, false);
  const stop = new AbortController();
  const [patient, stopped] = [space.nexus().lookup("a:x"), space.nexus({ signal: stop.signal }).lookup("a:x")];
  await expect(space.nexus().run()).rejects.toMatchObject({ code: "busy" });
  stop.abort();
  await expect(stopped).rejects.toMatchObject({ code: "interrupted" });
  await held.close();
  expect(await patient).toMatchObject({ run_id: 1 });
});
