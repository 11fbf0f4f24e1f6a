import { expect, test } from "vitest";
import { bigqueryDialect } from "../../adapters/bigquery/dialect.js";
import { duckdbDialect } from "../../adapters/duckdb/dialect.js";
import { postgresDialect } from "../../adapters/postgres/dialect.js";
import { snowflakeDialect } from "../../adapters/snowflake/dialect.js";
import { SAMPLE_ARGUMENTS } from "./samples.js";

// dialects.txt is for reviewers. After a deliberate change: npx vitest run test/sql -u
const DIALECTS = {
  DuckDB: duckdbDialect,
  BigQuery: bigqueryDialect("acme", "identity"),
  Snowflake: snowflakeDialect("ACME", "IDENTITY"),
  Postgres: postgresDialect({ schema: "identity", extensions: "public", casing: "pg_c_utf8" }),
};

/** Each member by its path, such as `json.parse`. */
const membersOf = (object, prefix = "") =>
  Object.entries(object).flatMap(([name, member]) =>
    typeof member === "object" ? membersOf(member, `${prefix}${name}.`) : [[prefix + name, member]],
  );

const members = Object.entries(DIALECTS).map(
  ([name, dialect]) => [name, new Map<string, any>(membersOf(dialect))] as const,
);
const paths = [...new Set(members.flatMap(([, ofDialect]) => [...ofDialect.keys()]))].sort();
const isFunction = (path) => members.some(([, ofDialect]) => typeof ofDialect.get(path) === "function");

/** Characters that cannot be seen are escaped, so that a change to one shows. */
const visible = (text: string) =>
  text.replace(/[^\n -~]/g, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);

function sample(path: string, args?: unknown[]) {
  const heading = args ? `${path}(${args.map((arg) => JSON.stringify(arg)).join(", ")})` : path;
  const answers = members.map(([name, ofDialect]) => {
    const answer = args ? ofDialect.get(path)?.(...args) : ofDialect.get(path);
    const text = typeof answer === "string" ? answer : JSON.stringify(answer ?? null);
    return `  ${name.padEnd(10)} ${text.replaceAll("\n", "\n".padEnd(14))}`;
  });
  return visible([heading, ...answers, ""].join("\n"));
}

test("every function of a dialect has sample arguments, and nothing else has", () => {
  const sampled = Object.keys(SAMPLE_ARGUMENTS).filter((path) => SAMPLE_ARGUMENTS[path].length > 0);
  expect(sampled.sort(), "the members in samples.ts").toEqual(paths.filter(isFunction));
});

test("what each dialect does is as reviewed", async () => {
  const samples = paths.flatMap((path) => SAMPLE_ARGUMENTS[path]?.map((args) => sample(path, args)) ?? sample(path));
  await expect(samples.join("\n")).toMatchFileSnapshot("dialects.txt");
});
