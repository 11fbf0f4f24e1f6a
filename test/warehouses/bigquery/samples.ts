// What the dialect's SQL must give, on the emulator and in ZetaSQL's evaluator alike.
import { readTime } from "../../../sql/clean/times.js";
import { type ColumnKind, type DateOrder, KEY_BITS, WHITESPACE } from "../../../sql/dialect.js";
import { cast, type Sql, sql, text } from "../../../sql/fragment.js";
import { checksum, compose, epochMicros, key, matches, md5, remove, trim } from "../../../sql/functions.js";
import { microsOf, parseStamp, type Stamp } from "../../../sql/stamp.js";

export type Sample = [name: string, expression: Sql, expected: string | null];

const micros = (iso: string | null) => iso && String(microsOf(parseStamp(iso) as Stamp));
const asText = (value: Sql, kind: ColumnKind): Sql => ({ render: (d) => d.toText(value.render(d), kind) });
const asTime = (value: Sql, kind: ColumnKind, order?: DateOrder): Sql =>
  epochMicros({ render: (d) => readTime(d, value.render(d), kind, order) });

const TIMES: [written: string, iso: string | null, order?: DateOrder][] = [
  ["2024-03-04", "2024-03-04"],
  [" 2024-03-04T05:06:07Z ", "2024-03-04T05:06:07"],
  ["2024-03-04 05:06", "2024-03-04T05:06:00"],
  ["2024-03-04T05:06+02:00", "2024-03-04T03:06:00"],
  ["2024-03-04T05:06:07.123456789Z", "2024-03-04T05:06:07.123456"],
  ["2024-03-04T05:06:07.5-0530", "2024-03-04T10:36:07.5"],
  ["2024-03-04 05:06:07 +01:00", "2024-03-04T04:06:07"],
  ["2024-03-04 05:06:07+01", "2024-03-04T04:06:07"],
  ["2024-03-04 05:06:07 UTC", "2024-03-04T05:06:07"],
  ["2024/03/04 05:06:07", "2024-03-04T05:06:07"],
  ["2024/3/4 5:06 Europe/Paris", "2024-03-04T04:06:00"],
  ["Mon, 4 March 2024 5:06:07 PM +0100", "2024-03-04T16:06:07"],
  ["20240304", "2024-03-04"],
  ["999999999", "2001-09-09T01:46:39"],
  ["1709528767", "2024-03-04T05:06:07"],
  ["1709528767.25", "2024-03-04T05:06:07.25"],
  ["1709528767123", "2024-03-04T05:06:07.123"],
  ["1709528767123456", "2024-03-04T05:06:07.123456"],
  ["1709528767123456789", "2024-03-04T05:06:07.123456"],
  ["9999999999999999999", "2286-11-20T17:46:39.999999"],
  ["03/04/2024", "2024-04-03", "dmy"],
  ["3.4.2024 5:06", "2024-03-04T05:06:00", "mdy"],
  ["03/04/2024", null],
  ["13/13/2024", null, "dmy"],
  ...[
    "2024-02-30",
    "20241304",
    "17095287671",
    "202603041000",
    "0000000000",
    "0000-00-00",
    "42",
    "yesterday",
    "infinity",
    "",
  ].map((bad): [string, null] => [bad, null]),
];

export const samples: Sample[] = [
  ...TIMES.map(
    ([written, iso, order]): Sample => [
      `time "${written}" ${order ?? ""}`,
      asTime(text(written), "text", order),
      micros(iso),
    ],
  ),
  ["time of an integer", asTime(sql`1709528767`, "integer"), micros("2024-03-04T05:06:07")],
  ["time of a float", asTime(sql`1709528767123.0`, "float"), micros("2024-03-04T05:06:07.123")],
  ["time of a DATETIME", asTime(sql`DATETIME '2024-03-04 05:06:07'`, "datetime"), micros("2024-03-04T05:06:07")],
  ["time of a DATE", asTime(sql`DATE '2024-03-04'`, "date"), micros("2024-03-04")],
  ["text of a large float", asText(sql`1e15`, "float"), "1000000000000000"],
  ["text of a fraction", asText(sql`1.5`, "float"), "1.5"],
  ["text of a whole NUMERIC", asText(sql`NUMERIC '1200.00'`, "decimal"), "1200"],
  ["text of a NUMERIC", asText(sql`NUMERIC '12.50'`, "decimal"), "12.5"],
  ["text of a 64-bit integer", asText(sql`9007199254740993`, "integer"), "9007199254740993"],
  ["text of a STRUCT", asText(sql`STRUCT(1 AS a)`, "json"), '{"a":1}'],
  ["text of NULL JSON", asText(sql`CAST(NULL AS JSON)`, "json"), null],
  ["text of a TIME", asText(sql`TIME '05:06:07'`, "other"), "05:06:07"],
  ["trim", trim(text(`${WHITESPACE}a b${WHITESPACE}`)), "a b"],
  ["compose", compose(text("e\u0301")), "\u00e9"],
  ["matches the whole value", matches(text("ab"), "a|b"), "false"],
  ["matches past no line break", matches(text("a\n"), "a"), "false"],
  ["removes every match", remove(text("+1 (23) 4"), "[^0-9]"), "1234"],
  ["md5", md5(text("email-alice@bs.test")), "840d16ccb0ca0348891ce697d95c7b45"],
  // FARM_FINGERPRINT('1footrue') is -1541654101129638711 in BigQuery's reference.
  ["key", cast(key(text("1footrue")), "text"), String(BigInt.asUintN(KEY_BITS, -1541654101129638711n))],
  [
    "checksum tells NULL's place",
    sql`${checksum([text("a"), text(null)])} = ${checksum([text(null), text("a")])}`,
    "false",
  ],
];

export const AWKWARD_TEXTS = [
  "O'Brien ''twice'' \"double\" `tick` '''",
  "back\\slash \\n \\d \\' ends in \\",
  "line\nbreak\r\n\ttab \u0007 \u0085 \u2028",
  "Zoë 北京 🙂 \u00a0\ufeff",
  "{{projectId}} ${x} @param ? -- /* ; #",
];
