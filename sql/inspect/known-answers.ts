import { timeFromText } from "../clean/times.js";
import { boolean, cast, integer, list, type Sql, sql, subquery, text, timestamp, unionAll } from "../fragment.js";
import {
  compose,
  editDistance,
  epochMicros,
  fromText,
  jsonObject,
  key,
  lower,
  matches,
  md5,
  packed,
  replace,
  sha256,
  textOfValue,
  trim,
} from "../functions.js";
import { eachElement, member, parseJson, scalar } from "../json.js";
import { firstPer } from "../relations.js";
import { contractRound } from "../resolve/components.js";
import { stampFromMicros } from "../stamp.js";
import { selectValues } from "../values.js";

// What nexus assumes of a warehouse's SQL, each with an answer that was worked out elsewhere.

export interface KnownAnswer {
  readonly name: string;
  /** A SELECT of one row. */
  readonly select: Sql;
  /** Its cells, as text. */
  readonly answer: readonly (string | null)[];
}

type Case = readonly [expression: Sql, answer: string | null];

const known = (name: string, cases: readonly Case[], from = sql``): KnownAnswer => ({
  name,
  select: sql`SELECT ${list(cases.map(([cell], place) => sql`${cell} AS cell_${integer(place)}`))} ${from}`,
  answer: cases.map(([, answer]) => answer),
});

const rowsOf = (...values: string[]): Sql =>
  sql`${subquery(unionAll(values.map((value) => sql`SELECT ${text(value)} AS v`)))}`;

const AWKWARD = `it's "a" \\ \\n %_ $1 {x} -- \n é 日本 😀`;
const MICROS = "1709528767123456";
const microsOfText = (written: string): Sql => epochMicros(timeFromText(text(written)));
const DOCUMENT = parseJson(text('{"a": [{"b": "é\\""}, {"b": 2}]}'));

export const KNOWN_ANSWERS: readonly KnownAnswer[] = [
  known("text in quotes", [
    [text(AWKWARD), AWKWARD],
    [sql`LENGTH(${text("é😀")})`, "2"],
  ]),
  known(
    "order and equality of text",
    [
      [sql`MIN(v)`, "B"],
      [sql`MAX(v)`, "é"],
      [sql`COUNT(DISTINCT v)`, "6"],
    ],
    sql`FROM ${rowsOf("a", "a ", "B", "b", "é", "z")} AS texts`,
  ),
  known("lower case", [[lower(text("ÉЖA")), "éжa"]]),
  known("trimming", [[trim(text("\u00a0\t a b\n\ufeff")), "a b"]]),
  known("Unicode normal form", [
    [compose(text("plain")), "plain"],
    [compose(text("Jose\u0301 a\u0302\u0323 \u1112\u1161\u11ab")), "Jos\u00e9 \u1ead \ud55c"],
  ]),
  known("patterns", [
    [matches(text("ab1"), "[a-z]+[0-9]"), "true"],
    [matches(text("ab1x"), "[a-z]+[0-9]"), "false"],
    [replace(text("a1 é22"), "([^0-9 ])([0-9]+)", "\\2\\1"), "1a 22é"],
  ]),
  known("hashes", [
    [md5(text("é")), "66ddcd97cfdeabb2f6fb8a999b4bc76f"],
    [sha256(text("é")), "4a99557e4033c3539de2eb65472017cad5f9557f7a0625a09f1c3f6e2ba69c4c"],
    [sql`${key(text("a"))} >= 0 AND ${key(text("a"))} <> ${key(text("b"))}`, "true"],
    [packed([text("ab"), text(null)]), "2:ab."],
  ]),
  known("times", [
    [epochMicros(timestamp(stampFromMicros(BigInt(MICROS)))), MICROS],
    [microsOfText("2024-03-04T07:06:07.123456+02:00"), MICROS],
    [microsOfText(MICROS), MICROS],
    [microsOfText("2024-02-30"), null],
  ]),
  known("numbers", [
    [sql`${fromText(text("9007199254740993"), "integer")} + 1`, "9007199254740994"],
    [fromText(text("n/a"), "integer"), null],
    [
      textOfValue(sql`${fromText(text("0.1"), { scale: 9 })} + ${fromText(text("0.2"), { scale: 9 })}`, "decimal"),
      "0.3",
    ],
    [cast(boolean(true), "text"), "true"],
  ]),
  known(
    "JSON",
    [
      [sql`COUNT(*)`, "2"],
      [sql`MAX(${scalar(sql`item`, "b")})`, 'é"'],
      [sql`MAX(${scalar(parseJson(text("{oops")), "a")})`, null],
      [sql`MAX(${jsonObject([["a", text("b")]])})`, '{"a":"b"}'],
    ],
    sql`FROM ${subquery(eachElement(sql`SELECT ${DOCUMENT} AS doc`, sql`1 AS one`, member(sql`doc`, "a")))} AS items`,
  ),
  known(
    "lists",
    [
      [sql`COUNT(*)`, "3"],
      [sql`MAX(v)`, "c;,%"],
    ],
    sql`FROM ${subquery(selectValues(["v"], [["a"], [null], ["c;,%"]]))} AS listed`,
  ),
  known(
    "first row of a group",
    [
      [sql`COUNT(*)`, "2"],
      [sql`MIN(v)`, "ab"],
    ],
    sql`FROM ${firstPer(rowsOf("aa", "ab", "bb"), { per: sql`SUBSTR(v, 1, 1)`, order: sql`v DESC` })} AS firsts`,
  ),
];

export const EDIT_DISTANCE = known("edit distance", [[editDistance(text("kitten"), text("sitting")), "3"]]);

/** A chain that one round must take whole. The table has the labels of `links` nodes, all with the root 0. */
export const chainRound = (links: number): Sql =>
  contractRound(
    unionAll(
      Array.from(
        { length: links },
        (_, low) => sql`SELECT ${cast(integer(low), "integer")} AS low, ${cast(integer(low + 1), "integer")} AS high`,
      ),
    ),
    undefined,
    links,
  );

export const chainAnswer = (round: Sql, links: number): KnownAnswer =>
  known(
    "recursion",
    [
      [sql`COUNT(*)`, String(links)],
      [sql`MAX(low)`, "0"],
    ],
    sql`FROM ${round}`,
  );
