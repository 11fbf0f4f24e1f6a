import { expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { jsonSchema } from "../../src/config/schema.js";
import { Workspace } from "../support/cli.js";

function load(yaml: string, env = {}, target?: string) {
  for (const [name, value] of Object.entries<string>(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return loadConfig(new Workspace({ "nexus.yml": yaml }).path("nexus.yml"), target);
}

const SHOP =
  "sources: {crm: {table: t, identifiers: [email], traits: [name]}}\nfacts: {orders: {table: o, key: id, match: [email]}}\n";
const NAMED = "sources: {a: {table: t, identifiers: [id], traits: [name, born]}}\nmatches:\n";

test.each([
  ["sources:\n  web:\n    table: t\n    ingestd_at: x", /line 4: sources.web.ingestd_at .* nearest is ingested_at/],
  ["sources:\n  web:\n    table: t\n    identifiers:\n      - {column: a, typ: b}", /line 5: .* nearest is type/],
  ["targets:\n  prod: {pth: x}", /line 2: targets.prod.pth .* nearest is path/],
  ["sources:\n  web: {table: t, file: f.csv}", /line 2: sources.web needs exactly one of/],
  ["identifiers:\n  user_id: {max_per_entity: 0}", /line 2: identifiers.user_id.max_per_entity must be 1 or more/],
  ["identifiers:\n  card: {temporal: true, max_per_entity: 1}", /line 2: .* does not apply to a temporal/],
  ["priority: [email, Email]", /line 1: priority\[1\] lists email twice/],
  ["priority: [card]\nidentifiers: {card: {temporal: true}}", /line 1: .* temporal and never links/],
  ["sources: {a: {table: t, identifiers: [email]}}\npriority: [emial]", /line 2: .* Did you mean email/],
  ["sources: {a: {table: t, identifiers: [email]}}\npriority: [account]", /line 2: .* It leaves out email/],
  [
    "sources: {a: {table: t, identifiers: [user_id, email]}}\npriority: [uid, email]\nidentifiers: {user_id: {max_per_entity: 1}}",
    /line 2: .*lists uid.* leaves out user_id/,
  ],
  ["identifiers:\n  phone: {country: Atlantis}", /line 2: identifiers.phone.country /],
  ["identifiers:\n  phone: {country: GB, country_code: 1}", /line 2: .* Keep one/],
  ["identifiers:\n  id: {aliases: true}", /line 2: .* only with normalize: email/],
  ["identifiers:\n  digest: {hash_of: phone}", /line 2: .* must name a type that has normalize: email/],
  ["cleaning: 1\nidentifiers:\n  phone: {country: GB}", /line 3: .* needs cleaning version 2/],
  ['identifiers:\n  email: {aliases: true, blocked: ["*+test@gmail.com"]}', /line 2: .* would block far more/],
  ['identifiers:\n  email: {aliases: true, blocked: ["*.*@gmail.com"]}', /line 2: .* would block far more/],
  ["sources:\n  a: {file: f.csv, vintage: auto, traits_table: t}", /line 2: .* cannot take vintage: auto/],
  ["cleaning: 3", /line 1: cleaning /],
  ["sources: {a: {table: t, identifiers: [{column: id, country_column: c}]}}", /line 1: .* only to a phone/],
  [`${NAMED}  - {name: r, similar: [name]}`, /line 3: matches\[0\].same /],
  [`${NAMED}  - {name: r, same: []}`, /line 3: matches\[0\].same /],
  [`${NAMED}  - {name: r, same: [bron]}`, /line 3: matches\[0\].same\[0\] names bron.* Did you mean born/],
  [`${NAMED}  - {name: r, same: [born], similar: [born]}`, /line 3: .* names born twice/],
  [`${NAMED}  - {name: r, same: [born]}\n  - {name: r, same: [name]}`, /line 4: .* an earlier rule too/],
  [`${SHOP}traits:\n  name: {prefer: [crn]}`, /line 4: traits.name.prefer\[0\] names crn, .* Did you mean crm/],
  [`${SHOP}traits:\n  nmae: {pick: earliest}`, /line 4: traits.nmae is no source's trait/],
  [`${SHOP}traits:\n  main: {from_identifier: mail}`, /line 4: .* names mail, which no source gives/],
  [`${SHOP}metrics:\n  m: {fact: order, count: true}`, /line 4: metrics.m.fact .* Did you mean orders/],
  [`${SHOP}metrics:\n  m: {fact: orders, min: a, max: a}`, /line 4: metrics.m needs exactly one of/],
  [`${SHOP}metrics:\n  Name: {fact: orders, count: true}`, /line 4: metrics.Name is named like a trait/],
  ["lookback: 5", /line 1: lookback must be a duration with a unit/],
  ["lookback: 1h\nlookback: 2h", /line 2, is not valid YAML/],
  ["\nwarehouse: {path: ${NEXUS_UNSET}}", /line 2: warehouse.path uses NEXUS_UNSET, which is not set/],
  ["warehouse: {path: ${NEXUS_UNSET-x}}", /line 1: .* a form that nexus does not expand/],
  ['warehouse: {path: "${NEXUS_UNSET:-${HOME}}"}', /line 1: .* a form that nexus does not expand/],
  ["sources:\n  ${HOME}: {table: t}", /line 2: variables expand in values, not in keys/],
])("%j is refused with its line", (yaml, message) => {
  expect(() => load(yaml)).toThrow(expect.objectContaining({ exitCode: 2, message: expect.stringMatching(message) }));
});

test.each(["*hunter2", ">hunter2", "|hunter2", '"hunter2'])(
  "a secret that is no YAML, %s, is not repeated",
  (secret) => {
    expect(() => load(`warehouse:\n  type: snowflake\n  token: ${secret}\n`)).toThrow(
      expect.objectContaining({ message: expect.stringMatching(/^(?!.*hunter2).*line \d, is not valid YAML/s) }),
    );
  },
);

test("a key with nothing after it is absent, unless it names something", () => {
  expect(load("warehouse:\n  schema:\nfail_if:\n  fused:\n").warehouse).toMatchObject({ schema: "main" });
  expect(() => load("sources:\n  web:\n")).toThrow(/sources.web needs exactly one of/);
});

test("without a priority, the limited types rank in the order of the config", () => {
  const { policy } = load("identifiers: {email: {max_per_entity: 5}, phone: {}, User_ID: {max_per_entity: 1}}");
  expect(policy.priority).toEqual(["email", "user_id"]);
});

test("values stay as they were written", () => {
  const { identifiers } = load("identifiers: {code: {blocked: [007, 12e3, 1.10, 0x1F, true, null]}}");
  expect(identifiers.get("code").blocked).toEqual(["007", "12e3", "1.10", "0x1F", "true", "null"]);
});

test("variables expand to text, never to YAML", () => {
  const yaml = "warehouse: {path: ${DB}, threads: ${EMPTY:-3}, schema: $${DB}} # ${NEXUS_UNSET}";
  expect(load(yaml, { DB: "a, b: #c}", EMPTY: "" }).warehouse).toMatchObject({
    path: "a, b: #c}",
    threads: 3,
    schema: "${DB}",
  });
});

test("an error never repeats a variable's value", () => {
  expect(() => load("lookback: ${SECRET}", { SECRET: "hunter2" })).toThrow(/^(?!.*hunter2).*lookback must be/s);
});

test("a target replaces the warehouse, and only its own variables have to be set", () => {
  const yaml = "warehouse: {schema: dev}\ntargets:\n  test: {path: t.duckdb}\n  prod: {path: ${NEXUS_UNSET}}";
  expect(load(yaml).warehouse).toMatchObject({ path: "nexus.duckdb", schema: "dev" });
  expect(load(yaml, {}, "test").warehouse).toMatchObject({ path: "t.duckdb", schema: "main" });
  expect(() => load(yaml, {}, "prod")).toThrow(/NEXUS_UNSET/);
  expect(() => load(yaml, {}, "prd")).toThrow(/no target named prd. Did you mean prod\?/);
});

test("the shipped JSON Schema is the config's", async () => {
  await expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot("../../nexus.schema.json");
});
