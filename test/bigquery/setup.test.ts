import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createClient } from "../../adapters/bigquery/client.js";
import { explainFault, faultOf } from "../../adapters/bigquery/faults.js";
import { bigquerySettings } from "../../adapters/bigquery/settings.js";
import { scratchFolder } from "../support/folder.js";
import { connect, done, failed, ok, refused, type Script, serve, statement } from "./server.js";

const base = { type: "bigquery", project: "acme", dataset: "ids" };
const withRemedy = (code: string, remedy: string) => ({ code, suggestions: [expect.stringContaining(remedy)] });

afterEach(() => vi.unstubAllEnvs());

function folderWithKey(content: string | undefined): string {
  const folder = scratchFolder();
  if (content) writeFileSync(join(folder, "key.json"), content);
  return folder;
}

test.each<[string, string, Script]>([
  ["sign_in_failed", "gcloud auth", { dataset: [refused(401, "authError")] }],
  ["permission_denied", "roles/bigquery.dataEditor on dataset ids", { dataset: [refused(403, "accessDenied")] }],
  ["permission_denied", "roles/bigquery.jobUser on project acme", { insert: [refused(403, "accessDenied")] }],
  ["schema_missing", "bq mk", { dataset: [refused(404, "notFound", "Not found: Dataset acme:ids")] }],
  [
    "schema_missing",
    "same location",
    { insert: [failed("notFound", "Not found: Dataset acme:raw was not found in location EU")] },
  ],
  ["cost_cap", "maximum_bytes_billed", { insert: [failed("bytesBilledLimitExceeded")] }],
  ["billing_disabled", "Enable billing", { insert: [failed("billingNotEnabled")] }],
  ["api_disabled", "gcloud services enable", { dataset: [refused(403, "accessNotConfigured")] }],
  ["quota_exceeded", "refill", { insert: [failed("quotaExceeded")] }],
  ["too_large", "--until", { insert: [failed("resourcesExceeded")] }],
  [
    "partition_filter",
    "query:",
    { insert: [failed("invalidQuery", "Cannot query over table 't' without a filter over column(s) 'day'")] },
  ],
  ["dataset_collation", "DEFAULT COLLATE ''", { dataset: [ok({ defaultCollation: "und:ci" })] }],
  ["dataset_expiry", "default_table_expiration_days", { dataset: [ok({ defaultTableExpirationMs: "5184000000" })] }],
  ["wrong_location", "to US", { dataset: [ok({ location: "US" })] }],
])("%s names its remedy: %s", async (code, remedy, script) => {
  const attempt = connect(script, { location: "eu" }).then(({ connection }) => connection.execute(statement));
  await expect(attempt).rejects.toMatchObject(withRemedy(code, remedy));
});

test("a dataset whose tables expire can still be read", async () => {
  const { connection } = await connect({ dataset: [ok({ defaultTableExpirationMs: "1" })] }, {}, { readOnly: true });
  expect(connection.label).toBe("BigQuery dataset acme.ids");
});

describe("credentials", () => {
  const SECRET = "hunter2";

  test.each([
    ["cannot be read", undefined],
    ["is not a Google credentials file", `{"private_key": ${SECRET}}`],
    ["damaged private key", JSON.stringify({ type: "service_account", private_key: SECRET })],
  ])("a key file: %s, and none of it is shown", async (problem, content) => {
    const settings = bigquerySettings.parse({ ...base, key_file: "key.json" });
    const error = await createClient(settings, folderWithKey(content)).catch((thrown) => thrown);
    expect(error).toMatchObject(withRemedy("sign_in_failed", "key_file"));
    expect(error.message).toContain(problem);
    expect(error.message).not.toContain(SECRET);
  });

  test("a key in the place of its path is not shown", async () => {
    const settings = bigquerySettings.parse({ ...base, key_file: SECRET.repeat(40) });
    await expect(createClient(settings, folderWithKey(undefined))).rejects.toMatchObject({
      message: expect.stringMatching(/^warehouse.key_file holds a key(?!.*hunter2)/),
    });
  });

  test("a refusal by the token service is a fault of the credentials", async () => {
    const { endpoint } = await serve({ insert: [{ status: 400, body: { error: "invalid_grant" } }] });
    const key = { type: "authorized_user", client_id: "a", client_secret: SECRET, refresh_token: SECRET };
    const settings = bigquerySettings.parse({ ...base, key_file: "key.json" });
    const client = await createClient(settings, folderWithKey(JSON.stringify(key)));
    const auth = await client.authClient.getClient();
    const refusal = await auth.transporter
      .request({ url: `${endpoint}/token`, method: "POST" })
      .catch((error) => error);
    expect(explainFault(faultOf(refusal), settings)).toMatchObject({
      code: "sign_in_failed",
      message: expect.stringContaining("invalid_grant"),
    });
  });

  test("ask for Drive as well, which a table over a sheet needs", async () => {
    const key = { type: "authorized_user", client_id: "a", client_secret: SECRET, refresh_token: SECRET };
    const client = await createClient(
      bigquerySettings.parse({ ...base, key_file: "key.json" }),
      folderWithKey(JSON.stringify(key)),
    );
    expect(client.authClient.scopes).toEqual(
      ["bigquery", "drive.readonly"].map((name) => `https://www.googleapis.com/auth/${name}`),
    );
  });

  test("are not looked for when an endpoint is set", async () => {
    const elsewhere = await serve({});
    vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", join(folderWithKey(undefined), "key.json"));
    vi.stubEnv("BIGQUERY_EMULATOR_HOST", elsewhere.endpoint);
    const { connection } = await connect({ insert: [done()] });
    expect(await connection.execute(statement)).toBe(0);
    expect(elsewhere.requests).toEqual([]);
  });

  test("do not follow BIGQUERY_EMULATOR_HOST", async () => {
    vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", join(folderWithKey(undefined), "key.json"));
    const settings = bigquerySettings.parse(base);
    await expect(createClient(settings, ".")).rejects.toThrow("GOOGLE_APPLICATION_CREDENTIALS names, cannot be read");
    vi.stubEnv("BIGQUERY_EMULATOR_HOST", (await serve({})).endpoint);
    await expect(createClient(settings, ".")).rejects.toMatchObject(withRemedy("emulator_variable", "endpoint"));
  });
});

test.each([
  { project: "Acme Data" },
  { dataset: "acme.ids" },
  { maximum_bytes_billed: "1000" },
  { maximum_bytes_billed: "plenty" },
  { statement_timeout: "0" },
  { labels: { Team: "data" } },
  { labels: { team: "Data Eng" } },
  { key_file: '{"private_key": "x"}' },
  { endpoint: "localhost:9050" },
  { key_file: "key.json", endpoint: "http://127.0.0.1:9050" },
])("settings refuse %j", (wrong) => {
  const { error } = bigquerySettings.safeParse({ ...base, ...wrong });
  expect(error?.issues.map(({ path }) => path[0])).toEqual([Object.keys(wrong)[0]]);
});
