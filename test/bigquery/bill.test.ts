import { expect, test } from "vitest";
import { sql } from "../../sql/fragment.js";
import { shortHash } from "../../src/engine/store/names.js";
import { Nexus } from "../../src/index.js";
import { connect, done, failed, ok, serve, statement } from "./server.js";

const MIB = 1024 ** 2;
const billed = (mebibytes: number) => done({ totalBytesBilled: String(mebibytes * MIB) });
const weighed = (mebibytes: number, more = {}) =>
  done({
    totalBytesProcessed: String(mebibytes * MIB),
    totalBytesProcessedAccuracy: "PRECISE",
    referencedTables: [{}],
    ...more,
  });
const withStatistics = (statistics) => ok({ status: { state: "DONE" }, statistics });
const secured = withStatistics({ rowLevelSecurityStatistics: { rowLevelSecurityApplied: true }, query: {} });
const CAP = { maximum_bytes_per_run: "100MiB" };
const transaction = { fence: statement, fenced: sql`TRUE`, statements: [statement] };

test("each job may bill what the run has left, and only upkeep is sent after that", async () => {
  const { connection, sent } = await connect(
    { insert: [billed(60), billed(35), billed(10)] },
    { ...CAP, maximum_bytes_billed: "80MiB" },
  );
  await connection.execute(statement);
  await connection.execute(statement);
  await expect(connection.execute(statement)).rejects.toMatchObject({
    code: "cost_cap",
    message: expect.stringContaining("has billed 95 MiB"),
  });
  await connection.execute({ ...statement, isUpkeep: true });
  expect(sent("insert").map(({ body }) => body.configuration.query.maximumBytesBilled / MIB)).toEqual([80, 40, 80]);
});

test.each([
  [CAP, "maximum_bytes_per_run"],
  [{ ...CAP, maximum_bytes_billed: "50MiB" }, "maximum_bytes_billed"],
])("a refused job names the cap that it met: %j", async (caps, key) => {
  const { connection } = await connect({ insert: [failed("bytesBilledLimitExceeded")] }, caps);
  await expect(connection.execute(statement)).rejects.toMatchObject({
    code: "cost_cap",
    message: expect.stringContaining(key),
  });
});

test("a commit is weighed first, and sent only if all of it fits", async () => {
  const { connection, sent } = await connect(
    { insert: [weighed(50), weighed(50), weighed(1), weighed(1), billed(40)] },
    CAP,
  );
  await expect(connection.commit(transaction)).rejects.toMatchObject({ code: "cost_cap" });
  expect(await connection.commit(transaction)).toBe("committed");
  const real = sent("insert").filter(({ body }) => !body.configuration.dryRun);
  expect(real.map(({ body }) => body.configuration.query.scriptOptions)).toEqual([
    { statementByteBudget: String(100 * MIB) },
  ]);
});

test.each([
  ["row-level security", secured, null],
  ["a query with no bill", done({ statementType: "SELECT" }), null],
  ["a view with no bill", done({ statementType: "CREATE_VIEW" }), 10 * MIB],
])("a bill that is withheld is unknown, and not 0: %s", async (_, reply, bytesBilled) => {
  const { connection } = await connect({ insert: [reply, billed(10)] });
  await connection.execute(statement);
  await connection.execute(statement);
  expect(connection.usage()).toMatchObject({ bytesBilled, isBillWithheld: bytesBilled === null });
});

test("a cap cannot be kept once a bill is withheld", async () => {
  const { connection } = await connect({ insert: [secured] }, CAP);
  await connection.execute(statement);
  await expect(connection.execute(statement)).rejects.toMatchObject({
    code: "cost_cap",
    message: expect.stringContaining("withheld"),
  });
});

test("masking is noticed", async () => {
  const masked = withStatistics({
    dataMaskingStatistics: { dataMaskingApplied: true },
    query: { totalBytesBilled: "0" },
  });
  const { connection } = await connect({ insert: [billed(0), masked] });
  await connection.execute(statement);
  expect(connection.usage().maskedReads).toBe(0);
  await connection.execute(statement);
  expect(connection.usage().maskedReads).toBe(1);
});

const fields = (types: Record<string, string>) => Object.entries(types).map(([name, type]) => ({ name, type }));
const table = (types: Record<string, string>, more = {}) =>
  ok({ type: "TABLE", schema: { fields: fields(types) }, ...more });
const rows = (...values: string[][]) => ({ rows: values.map((row) => ({ f: row.map((v) => ({ v })) })) });

test("the first run of a Segment table is estimated, and a later one skips partitions by the time of loading", async () => {
  const tracks = table(
    { id: "STRING", user_id: "STRING", secret: "STRING", loaded_at: "TIMESTAMP" },
    { timePartitioning: { type: "DAY" } },
  );
  const estimate = async (script) => {
    const server = await serve(script);
    const warehouse = { type: "bigquery", project: "acme", dataset: "ids", endpoint: server.endpoint } as const;
    const app = { preset: "segment", schema: "shop", tables: ["tracks"], identifiers: ["user_id"], traits: [] };
    const config = { warehouse, sources: { app } } as any;
    const result = await new Nexus({ config }).estimate({ incremental: true });
    expect(server.sent("insert").every(({ body }) => body.configuration.dryRun)).toBe(true);
    return { ...result, queries: server.sent("insert").map(({ body }) => body.configuration.query.query) };
  };

  const first = await estimate({ tables: [ok({})], table: [tracks], insert: [weighed(30)] });
  expect(first.parts[0]).toEqual({ name: "Source app.tracks", bytes: 60 * MIB });
  expect(first.estimated_bytes).toBe(first.parts.reduce((sum, { bytes }) => sum + bytes, 0));
  expect(first.queries.join()).not.toContain("secret");

  const unknown = await estimate({
    tables: [ok({})],
    table: [tracks],
    insert: [weighed(0, { totalBytesProcessedAccuracy: "LOWER_BOUND" })],
  });
  expect(unknown).toMatchObject({
    estimated_bytes: null,
    idle_bytes: null,
    warnings: expect.arrayContaining([expect.stringContaining("no estimate")]),
  });

  const origin = shortHash(JSON.stringify(["table", "shop.tracks", false, "loaded_at", null, [[], []]]));
  const read = (run: string, watermark: string) => [run, "source", "app.tracks", watermark, origin];
  const later = await estimate({
    tables: [
      ok({
        tables: ["nexus_state", "nexus_run_sources", "nexus_spellings"].map((tableId) => ({
          tableReference: { tableId },
        })),
      }),
    ],
    table: [
      table({ format_version: "INTEGER", last_run_id: "INTEGER", rebuilt_run_id: "INTEGER" }),
      table({ run_id: "INTEGER", kind: "STRING", source: "STRING", watermark: "TIMESTAMP", origin: "STRING" }),
      tracks,
    ],
    rows: [
      ok(rows(["2", "10", "1"])),
      ok({ ...rows(read("10", "1.7066592E9")), pageToken: "more" }),
      ok(rows(read("9", "1.7E9"))),
    ],
    insert: [weighed(500), weighed(1), weighed(900)],
  });
  expect(later.queries[1]).toContain(
    "(`_PARTITIONTIME` >= TIMESTAMP '2024-01-22 18:00:00.000000+00' OR `_PARTITIONTIME` IS NULL)",
  );
  expect(later.parts.slice(0, 3).map(({ bytes }) => bytes / MIB)).toEqual([20, 500, 0]);
});
