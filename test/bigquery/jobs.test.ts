import { describe, expect, test, vi } from "vitest";
import { sql, text } from "../../sql/fragment.js";
import { ATTEMPTS, connect, done, failed, notFound, ok, refused, running, type Script, statement } from "./server.js";

const changedOne = done({ numDmlAffectedRows: "1", totalBytesBilled: "10485760" });
const conflict = failed("invalidQuery", "Transaction is aborted due to concurrent update against table acme:ids.state");

test("a job carries its id, location, labels, cap and time limit, and no credentials", async () => {
  const settings = { maximum_bytes_billed: "2GiB", statement_timeout: "10m", labels: { team: "data" } };
  const { connection, sent, requests } = await connect({ insert: [changedOne] }, settings);
  await connection.execute({ name: "Stage: Web/EU", sql: sql`SELECT ${text("{{projectId}} O'Neil\n")}` });
  expect(sent("insert")[0].body).toEqual({
    jobReference: { projectId: "acme", location: "EU", jobId: expect.stringMatching(/^nexus_[\w-]+$/) },
    configuration: {
      labels: { team: "data", tool: "nexus", nexus_step: "stage_web_eu" },
      jobTimeoutMs: "600000",
      query: {
        query: String.raw`SELECT '{{projectId}} O\'Neil\n'`,
        useLegacySql: false,
        maximumBytesBilled: "2147483648",
        defaultDataset: { projectId: "acme", datasetId: "ids" },
      },
    },
  });
  for (const { headers } of requests) expect(headers).not.toHaveProperty("authorization");
});

test.each<[string, Script, { inserts: number; jobs: number }]>([
  ["a lost reply", { insert: ["hang up"], job: [changedOne] }, { inserts: 1, jobs: 1 }],
  [
    "a 503 for a job that was taken",
    { insert: [refused(503, "backendError")], job: [changedOne] },
    { inserts: 1, jobs: 1 },
  ],
  ["a proxy's page", { insert: [ok("<html>")], job: [changedOne] }, { inserts: 1, jobs: 1 }],
  ["a lost request", { insert: ["hang up", changedOne], job: [notFound] }, { inserts: 2, jobs: 1 }],
  ["a 409", { insert: ["hang up", refused(409, "duplicate")], job: [notFound, changedOne] }, { inserts: 2, jobs: 1 }],
  ["a 403 rate limit", { insert: [refused(403, "rateLimitExceeded"), changedOne] }, { inserts: 2, jobs: 1 }],
  ["a 400 rate limit", { insert: [refused(400, "jobRateLimitExceeded"), changedOne] }, { inserts: 2, jobs: 1 }],
  ["a 429", { insert: [refused(429, ""), changedOne] }, { inserts: 2, jobs: 1 }],
  [
    "an unfinished job",
    { insert: [running], results: ["hang up", ok({})], job: [running, "hang up", changedOne] },
    { inserts: 1, jobs: 1 },
  ],
  ["a job over its table's rate", { insert: [failed("rateLimitExceeded"), changedOne] }, { inserts: 2, jobs: 2 }],
  [
    "a job that BigQuery broke",
    { insert: [running], job: [failed("jobBackendError"), changedOne] },
    { inserts: 2, jobs: 2 },
  ],
  ["a table that another run just made", { insert: [failed("duplicate"), changedOne] }, { inserts: 2, jobs: 2 }],
  ["a conflict", { insert: [conflict, changedOne] }, { inserts: 2, jobs: 2 }],
])("a statement takes effect once after %s", async (_, script, expected) => {
  const { connection, jobIds, sent } = await connect(script);
  expect(await connection.execute(statement)).toBe(1);
  expect({ inserts: jobIds().length, jobs: new Set(jobIds()).size }).toEqual(expected);
  expect(connection.usage()).toMatchObject({ statements: expected.jobs, bytesBilled: 10_485_760 });
  for (const { url } of sent("job")) expect(url.searchParams.get("location")).toBe("EU");
});

test("a server that stays silent is asked about the job", async () => {
  const { connection, jobIds } = await connect(
    { insert: ["stay silent"], job: [changedOne] },
    {},
    { replyMillis: 1000 },
  );
  expect(await connection.execute(statement)).toBe(1);
  expect(jobIds()).toHaveLength(1);
});

test("a job that is done with an error fails, in BigQuery's words", async () => {
  const { connection, jobIds } = await connect({ insert: [running], job: [failed("invalidQuery", "Bad int64 value")] });
  await expect(connection.query(statement)).rejects.toThrow("Bad int64 value");
  expect(jobIds()).toHaveLength(1);
});

test.each<[string, Script]>([
  ["rate_limited", { insert: [failed("jobRateLimitExceeded")] }],
  ["rate_limited", { insert: [refused(400, "jobRateLimitExceeded")] }],
  ["warehouse_unreachable", { insert: ["hang up"], job: [notFound] }],
])("retries end with %s", async (code, script) => {
  const { connection, jobIds } = await connect(script);
  await expect(connection.execute(statement)).rejects.toMatchObject({ code, exitCode: 1 });
  expect(jobIds()).toHaveLength(ATTEMPTS);
});

test("an UPDATE that keeps losing changes no row, and other DML reports that nexus is busy", async () => {
  const { connection } = await connect({ insert: [conflict] });
  expect(await connection.execute(statement)).toBe(0);
  const erase = { name: "erase", sql: sql`DELETE FROM state WHERE TRUE` };
  await expect(connection.execute(erase)).rejects.toMatchObject({ exitCode: 75 });
});

describe("results", () => {
  const schema = {
    fields: [
      { name: "ID", type: "INTEGER" },
      { name: "note", type: "STRING" },
    ],
  };
  const row = (...values) => ({ f: values.map((v) => ({ v })) });

  test("come from every page, with integers in full", async () => {
    const { connection, sent } = await connect({
      insert: [done()],
      results: [
        ok({ schema, totalRows: "2", rows: [row("9007199254740993", null)], pageToken: "b" }),
        refused(503, "backendError"),
        ok({ totalRows: "2", pageToken: "c" }),
        ok({ totalRows: "2", rows: [row("2", "")] }),
      ],
    });
    expect(await connection.query(statement)).toEqual([
      { id: "9007199254740993", note: null },
      { id: "2", note: "" },
    ]);
    expect(sent("results").map(({ url }) => url.searchParams.get("pageToken"))).toEqual([null, "b", "b", "c"]);
  });

  test.each([
    ["that stop short", { schema, totalRows: "2", rows: [row("1", "a")] }],
    ["that are not ready", { jobComplete: false }],
  ])("%s are an error", async (_, page) => {
    const { connection } = await connect({ insert: [done()], results: [ok(page)] });
    await expect(connection.query(statement)).rejects.toThrow(/sent \d of the/);
  });
});

describe("stopping", () => {
  test("cancel stops every job in flight, and the connection goes on", async () => {
    const script: Script = { insert: [running, "stay silent", changedOne], results: ["stay silent"] };
    const { connection, sent, jobIds } = await connect(script);
    const outcomes = Promise.allSettled([connection.query(statement), connection.execute(statement)]);
    await vi.waitUntil(() => sent("results").length === 1 && jobIds().length === 2, 60_000);
    await connection.cancel();
    expect((await outcomes).map(({ reason }) => reason.message)).toEqual(Array(2).fill("The statement was cancelled."));
    expect(new Set(sent("cancel").map(({ url }) => url.pathname.split("/").at(-2)))).toEqual(new Set(jobIds()));
    expect(await connection.execute(statement)).toBe(1);
  });

  test("a job past its time limit is cancelled", async () => {
    const { connection, sent } = await connect({ insert: [running], job: [running] }, { statement_timeout: "1s" });
    await expect(connection.execute(statement)).rejects.toMatchObject({
      code: "timeout",
      suggestions: [expect.stringContaining("statement_timeout")],
    });
    expect(sent("cancel")).toHaveLength(1);
  });
});

describe("a commit", () => {
  const transaction = {
    fence: statement,
    fenced: sql`(SELECT holder FROM state) = 'me'`,
    statements: [{ name: "log", sql: sql`INSERT INTO log SELECT 1` }],
  };

  test("is one flat script, with each statement counted", async () => {
    const { connection, sent } = await connect({ insert: [done({ totalBytesBilled: "30" })] });
    expect(await connection.commit(transaction)).toBe("committed");
    expect(sent("insert").map(({ body }) => body.configuration.query.query.split(";\n"))).toEqual([
      [
        "BEGIN TRANSACTION",
        "UPDATE state SET holder = 'me' WHERE holder IS NULL",
        "SELECT IF((SELECT holder FROM state) = 'me', TRUE, ERROR('nexus_fenced_out'))",
        "INSERT INTO log SELECT 1",
        "COMMIT TRANSACTION",
      ],
    ]);
    expect(connection.usage()).toMatchObject({ statements: 5, bytesBilled: 30 });
  });

  const fencedOut = failed("invalidQuery", "Query error: nexus_fenced_out at [3:1]");

  test.each<[string, string, Script, number]>([
    ["committed", "its reply is lost", { insert: ["hang up"], job: [done()] }, 1],
    ["committed", "it first meets a heartbeat", { insert: [conflict, done()] }, 2],
    ["fenced_out", "the guard fails", { insert: [fencedOut] }, 1],
    ["fenced_out", "it loses to another commit", { insert: [conflict, fencedOut] }, 2],
    ["unknown", "no reply ever comes", { insert: ["hang up"], job: ["hang up"] }, 1],
    [
      "unknown",
      "a lost request is then refused",
      { insert: ["hang up", refused(403, "accessDenied")], job: [notFound] },
      1,
    ],
    ["unknown", "credentials lapse while it runs", { insert: [running], job: [refused(401, "authError")] }, 1],
    ["unknown", "BigQuery breaks, perhaps after COMMIT", { insert: [failed("jobInternalError")] }, 1],
    ["unknown", "someone stops it, perhaps after COMMIT", { insert: [failed("stopped")] }, 1],
  ])("is %s when %s", async (outcome, _, script, jobs) => {
    const { connection, jobIds } = await connect(script);
    expect(await connection.commit(transaction)).toBe(outcome);
    expect(new Set(jobIds()).size).toBe(jobs);
  });

  test.each<[string, Script, object]>([
    ["a statement fails", { insert: [failed("invalidQuery", "division by zero")] }, { message: "division by zero" }],
    ["it is refused", { insert: [refused(403, "accessDenied")] }, { code: "permission_denied" }],
    ["it keeps conflicting", { insert: [conflict] }, { exitCode: 75 }],
  ])("throws when %s", async (_, script, error) => {
    const { connection } = await connect(script);
    await expect(connection.commit(transaction)).rejects.toMatchObject(error);
  });

  test("is unknown when cancelled, since it may still finish", async () => {
    const { connection, sent } = await connect({ insert: [running], results: ["stay silent"] });
    const outcome = connection.commit(transaction);
    await vi.waitUntil(() => sent("results").length, 60_000);
    await connection.cancel();
    expect(await outcome).toBe("unknown");
    expect(sent("cancel")).toHaveLength(1);
  });
});
