// The emulator translates to DuckDB, so what BigQuery's functions and literals mean is checked in Google's evaluator.
import fc from "fast-check";
import { afterAll, expect, inject, test } from "vitest";
import { bigqueryDialect } from "../../../adapters/bigquery/dialect.js";
import { timeFromText } from "../../../sql/clean/times.js";
import { render, type Sql, sql, text } from "../../../sql/fragment.js";
import { BAD_ZONES } from "../../scenarios/times.js";
import { AWKWARD_TEXTS, samples } from "./samples.js";
import { connectZetaSql } from "./zetasql.js";

const zetasql = await connectZetaSql(inject("zetasql"));
afterAll(() => zetasql.close());

const dialect = bigqueryDialect("p", "d");
const valueOf = async (value: Sql) => (await zetasql.evaluate(render(sql`SELECT ${value} AS value`, dialect))).value;

test.each(samples)("%s", async (_, expression, expected) => {
  expect(await valueOf(expression)).toBe(expected);
});

test.each([...BAD_ZONES.map((written) => [written, null]), ["2026-03-04 15:00+130", "2026-03-04 02:00:00+00"]])(
  "times in text: %s",
  async (written, time) => expect(await valueOf(sql`CAST(${timeFromText(text(written))} AS STRING)`)).toBe(time),
);

test("any text survives as a literal and as a name", async () => {
  const piece = fc.constantFrom("\\", "'", "`", '"', "\n", "\r", "u0041", "x41", "101", "{{projectId}}");
  const texts = fc.string({ unit: fc.oneof(piece, fc.string({ unit: "binary", maxLength: 1 })) });
  const roundTrip = fc.asyncProperty(texts, async (written) => {
    const value = written.replaceAll("\u0000", "");
    const row = await zetasql.evaluate(`SELECT ${dialect.text(value)} AS ${dialect.exactName(`c${value}`)}`);
    expect(row).toEqual({ [`c${value}`]: value });
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 300, examples: AWKWARD_TEXTS.map((value) => [value]) });
});

test("half of a surrogate pair becomes the replacement character", async () => {
  expect(await valueOf(text("a\ud83d"))).toBe("a\ufffd");
});

test("text loses its column's collation", async () => {
  const collated = "COLLATE('a', 'und:ci')";
  const select = `SELECT ${collated} = 'A' AS raw, ${dialect.toText(collated, "text")} = 'A' AS read`;
  expect(await zetasql.evaluate(select)).toEqual({ raw: "true", read: "false" });
});
