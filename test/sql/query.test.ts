import { expect, test } from "vitest";
import { bigqueryDialect } from "../../adapters/bigquery/dialect.js";
import { duckdbDialect as duckdb } from "../../adapters/duckdb/dialect.js";
import { snowflakeDialect } from "../../adapters/snowflake/dialect.js";
import type { Dialect } from "../../sql/dialect.js";
import { render } from "../../sql/fragment.js";
import { configuredQuery } from "../../sql/query.js";

const [bigquery, snowflake] = [bigqueryDialect("p", "d"), snowflakeDialect("D", "S")];
const ALL = [duckdb, bigquery, snowflake];
const sent = (query: string, dialect: Dialect) => render(configuredQuery(query), dialect).slice(2, -2);

test.each([
  [`-- web events; tests are left out;\n-- ${"-".repeat(70)}\nSELECT 1`, "", ALL],
  ["SELECT 1", ";; -- that's all\n/* done; */ ;", ALL],
  ["-- it's\nSELECT '; -- it''s'", ";", ALL],
  ["SELECT 'a; -- b'", "", ALL],
  ['SELECT 1 AS "a; -- b"', "", ALL],
  ["SELECT 1; SELECT 2", ";", ALL],
  [String.raw`SELECT 'C:\', e'\'', $a$ ' $$; $a$`, "; -- it's", [duckdb]],
  [String.raw`SELECT 'it\'s'`, "; -- it's", [bigquery, snowflake]],
  ["# it's\nSELECT '''it's''' AS `'`", "; # done", [bigquery]],
  ["// it's\nSELECT $$it's$$", "; // done", [snowflake]],
])("of the query %j, the ending %j is left out", (body, ending, dialects) => {
  for (const dialect of dialects) expect(sent(body + ending, dialect)).toBe(body);
});

test.each(["-", "; --\n", "/* ", "'\\", "$a", "$a$ $b", " "])("a query of 100,000 times %j is read at once", (part) => {
  const started = performance.now();
  for (const dialect of ALL) sent(`; ${part.repeat(100_000)}\nSELECT 1`, dialect);
  expect(performance.now() - started).toBeLessThan(5000);
});
