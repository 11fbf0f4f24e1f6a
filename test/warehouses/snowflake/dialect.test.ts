import { createHash } from "node:crypto";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Connection } from "../../../adapters/connection.js";
import { snowflakeDialect } from "../../../adapters/snowflake/dialect.js";
import { unicodeTables } from "../../../adapters/snowflake/unicode.js";
import { timeOf } from "../../../sql/clean/times.js";
import { type DateOrder, KEY_BITS, WHITESPACE } from "../../../sql/dialect.js";
import {
  columnName,
  integer,
  list,
  ownTable,
  type Sql,
  sql,
  text,
  timestamp,
  unionAll,
  userTable,
} from "../../../sql/fragment.js";
import {
  checksum,
  compose,
  createScratch,
  epochMicros,
  key,
  matches,
  now,
  remove,
  textOf,
  trim,
} from "../../../sql/functions.js";
import { addMicros, parseStamp, stampFromMicros } from "../../../sql/stamp.js";
import { connectTo, LAST_NANOS, snowflake } from "./warehouse.js";

let schema: Awaited<ReturnType<typeof snowflake.create>>;
let db: Connection;
let tables = 0;

beforeAll(async () => {
  schema = await snowflake.create();
  db = await connectTo(schema.settings);
});

afterAll(async () => {
  await db.close();
  await schema.remove();
});

const raw = (written: string): Sql => ({ render: () => written });
const run = (statement: Sql) => db.execute({ name: "test", sql: statement });
const select = (query: Sql) => db.query({ name: "test", sql: query });
const valueOf = async (value: Sql) => (await select(sql`SELECT ${value} AS answer`))[0].answer;
const asStamp = (micros: string | null) => (micros === null ? null : stampFromMicros(BigInt(micros)));

/** A user's table with these values, in order, in a column of this type. */
async function columnOf(type: string, values: Sql[]) {
  const table = ownTable(`source_${++tables}`);
  await run(sql`CREATE TABLE ${table} (place BIGINT, cell ${raw(type)})`);
  await run(sql`INSERT INTO ${table} ${unionAll(values.map((value, i) => sql`SELECT ${integer(i)}, ${value}`))}`);
  const column = (await db.describe(table))[1];
  const each = async (value: Sql) =>
    (await select(sql`SELECT ${value} AS answer FROM ${table} ORDER BY place`)).map((row) => row.answer);
  const times = async (order?: DateOrder) => (await each(epochMicros(timeOf(column, order)))).map(asStamp);
  return { column, each, times };
}

describe("stamps", () => {
  const WATERMARK = parseStamp("2024-03-10T10:00:00.123456Z")!;

  // fakesnow keeps nanoseconds only in a TIMESTAMP(9). In the others it cuts them as it stores them.
  test.each([
    ["TIMESTAMP(9)", "datetime", "2024-03-10 10:00", ""],
    ["TIMESTAMP_NTZ", "datetime", "2024-03-10 10:00", ""],
    ["TIMESTAMP_TZ", "instant", "2024-03-10 15:30", "+05:30"],
    ["TIMESTAMP_LTZ", "instant", "2024-03-10 02:00", "-08:00"],
  ] as const)(
    "%s is cut to the microsecond in UTC, and its bare column filters alike",
    async (type, kind, minute, zone) => {
      const fractions = [`123455${LAST_NANOS}`, "123456000", `123456${LAST_NANOS}`, "123457000"];
      const { column, each, times } = await columnOf(
        type,
        fractions.map((nanos) => text(`${minute}:00.${nanos}${zone}`)),
      );
      expect(column.kind).toBe(kind);
      expect(await times()).toEqual([addMicros(WATERMARK, -1n), WATERMARK, WATERMARK, addMicros(WATERMARK, 1n)]);
      const bare = columnName(column);
      const within = sql`${bare} >= ${timestamp(WATERMARK, kind)} AND ${bare} < ${timestamp(addMicros(WATERMARK, 1n), kind)}`;
      expect(await each(within)).toEqual(["false", "true", "true", "false"]);
    },
  );

  test("the nanoseconds of a TIMESTAMP(9) are really there to be cut", async () => {
    const { column, each } = await columnOf("TIMESTAMP(9)", [text("2024-03-10 10:00:00.123456999")]);
    expect(await each(textOf(column))).toEqual(["2024-03-10 10:00:00.123456999"]);
  });

  test("a date is its midnight", async () => {
    const { column, each, times } = await columnOf("DATE", [text("2024-03-09"), text("2024-03-10")]);
    expect(await times()).toEqual(["2024-03-09T00:00:00.000000Z", "2024-03-10T00:00:00.000000Z"]);
    expect(await each(sql`${columnName(column)} >= ${timestamp(WATERMARK, "date")}`)).toEqual(["false", "true"]);
  });

  test("text is read in each spelling, and what is no time gives NULL", async () => {
    const cases = {
      "2024-03-04": "2024-03-04T00:00:00",
      "2024/3/4": "2024-03-04T00:00:00",
      " 2024-03-04 05:06 ": "2024-03-04T05:06:00",
      "2024-03-04T05:06Z": "2024-03-04T05:06:00",
      "2024-03-04T05:06+02": "2024-03-04T03:06:00",
      "2024-03-04t05:06:07z": "2024-03-04T05:06:07",
      "2024-03-04 05:06:07 UTC": "2024-03-04T05:06:07",
      "2024-03-04T05:06:07,5+05:30": "2024-03-03T23:36:07.5",
      "2024-03-04 05:06:07 -0800": "2024-03-04T13:06:07",
      "2024-03-04 05:06:07 -08": "2024-03-04T13:06:07",
      "2024-03-04T05:06:07.999999999999-0100": "2024-03-04T06:06:07.999999",
      "20240304": "2024-03-04T00:00:00",
      "20240304050607": "2024-03-04T05:06:07",
      "20240304T050607.5+0100": "2024-03-04T04:06:07.5",
      "202403040506": null,
      "0000000000": null,
      "999999999": "2001-09-09T01:46:39",
      "1709528767": "2024-03-04T05:06:07",
      "1709528767.25": "2024-03-04T05:06:07.25",
      "999999999123": "2001-09-09T01:46:39.123",
      "1709528767123": "2024-03-04T05:06:07.123",
      "1709528767123457": "2024-03-04T05:06:07.123457",
      "1709528767123456999": "2024-03-04T05:06:07.123456",
      "17095287671": null,
      "20241304": null,
      "2024-02-30": null,
      "2024-03-04 25:00": null,
      "03/04/2024": null,
      "5": null,
      "": null,
      yesterday: null,
    };
    const { times } = await columnOf("VARCHAR", Object.keys(cases).map(text));
    const read = await times();
    expect(Object.keys(cases).map((written, i) => [written, read[i]])).toEqual(
      Object.entries(cases).map(([written, time]) => [written, time && parseStamp(time)]),
    );
  });

  test("a date with the year last follows the order given", async () => {
    const { times } = await columnOf("VARCHAR", ["03/04/2024", "13.4.2024 05:06", "2024-03-04"].map(text));
    expect(await times("dmy")).toEqual(["2024-04-03", "2024-04-13 05:06", "2024-03-04"].map(parseStamp));
    expect(await times("mdy")).toEqual([parseStamp("2024-03-04"), null, parseStamp("2024-03-04")]);
  });

  test("integers are epoch times or yyyymmdd", async () => {
    const { times } = await columnOf("BIGINT", [20240304, 1709528767, 1709528767123456999n, -1].map(integer));
    expect(await times()).toEqual([
      ...["2024-03-04", "2024-03-04 05:06:07", "2024-03-04 05:06:07.123456"].map(parseStamp),
      null,
    ]);
  });

  test("the clock is in UTC", async () => {
    const skewMillis = Number(await valueOf(epochMicros(now))) / 1000 - Date.now();
    expect(Math.abs(skewMillis)).toBeLessThan(600_000);
  });
});

describe("values", () => {
  test.each([
    ["NUMBER(38, 0)", "integer", ["9007199254740993", "-70"], ["9007199254740993", "-70"]],
    ["NUMBER(10, 3)", "decimal", ["100", "1.5", "0.05", "0"], ["100", "1.5", "0.05", "0"]],
    ["FLOAT", "float", ["14155550123", "1.5", "1e20"], ["14155550123", "1.5", "100000000000000000000"]],
    ["BOOLEAN", "boolean", ["TRUE", "NULL"], ["true", null]],
    ["DATE", "date", ["'2024-03-04'"], ["2024-03-04"]],
    ["TIMESTAMP_NTZ", "datetime", ["'2024-03-04 05:06:00'"], ["2024-03-04 05:06:00"]],
    ["TIMESTAMP_TZ", "instant", ["'2024-03-04 05:06:00.50+01:00'"], ["2024-03-04 04:06:00.5+00"]],
    ["VARCHAR", "text", ["'007'", "'NULL'", "NULL"], ["007", "NULL", null]],
  ])("%s becomes the text that it does on DuckDB", async (type, kind, written, expected) => {
    const { column, each } = await columnOf(type, written.map(raw));
    expect(column.kind).toBe(kind);
    expect(await each(textOf(column))).toEqual(expected);
    await run(sql`CREATE TABLE ${ownTable(`copy_${tables}`)} (cell ${raw(column.type)})`);
  });

  test.each([
    "it's",
    "back\\slash\\",
    "\\u0041 \\n",
    "a\nb\r\t\v\u0001",
    "$name $$ :x ?",
    "Zoë 日本 😀\u2028",
    "-- /* ;",
  ])("%j survives a round trip", async (written) => expect(await valueOf(text(written))).toBe(written));

  test("trimming, matching and removing", async () => {
    expect(await valueOf(trim(text(`${WHITESPACE}v a u${WHITESPACE}`)))).toBe("v a u");
    expect(await valueOf(matches(text("nullable"), "null|none"))).toBe("false");
    expect(await valueOf(matches(text("[a]"), "null|\\[a\\]"))).toBe("true");
    expect(await valueOf(remove(text("+1 (415) 5"), "[^0-9]"))).toBe("14155");
  });

  test("a key is the low bits of the MD5", async () => {
    // The example in Snowflake's manual, which also checks the function that the launcher supplies.
    expect(await valueOf(sql`MD5_NUMBER_LOWER64('Snowflake')`)).toBe("9203306159527282910");
    const digest = BigInt(`0x${createHash("md5").update("email:zoë").digest("hex")}`);
    expect(await valueOf(key(text("email:zoë")))).toBe(String(BigInt.asUintN(KEY_BITS, digest)));
  });

  test("a checksum tells NULL's place", async () => {
    const sums = [await valueOf(checksum([text("a"), text(null)])), await valueOf(checksum([text(null), text("a")]))];
    expect(new Set(sums).size).toBe(2);
    expect(sums.map(Number).every((sum) => sum >= 0 && sum < 2 ** 31)).toBe(true);
  });
});

describe("composition", () => {
  const nfc = (value: string) => value.normalize("NFC");
  const nfd = (value: string) => value.normalize("NFD");
  const hex = (value: string) => Array.from(value, (character) => character.codePointAt(0)!.toString(16)).join(" ");
  const between = (first: number, last: number) =>
    Array.from({ length: last - first + 1 }, (_, i) => String.fromCodePoint(first + i));

  // Found without the adapter's tables. The later marks are those of Unicode 16 and 17.
  const LATER_MARKS = ["\u0897", ...between(0x1acf, 0x1aff)];
  const plane = [...between(1, 0xabff), ...between(0xe000, 0xffff)].filter((c) => !LATER_MARKS.includes(c));
  const isMark = (c: string) => nfd(c) === c && nfd(`\u0345${c}\u0334`) !== `\u0345${c}\u0334`;
  const marks = plane.filter(isMark);
  const composites = plane.filter((c) => nfd(c) !== c);
  const astral = between(0x10000, 0x2ffff).filter((c) => nfd(c) !== c || isMark(c));

  async function composed(values: string[]) {
    const table = ownTable(`source_${++tables}`);
    await run(sql`CREATE TABLE ${table} (place BIGINT, cell VARCHAR)`);
    await run(sql`INSERT INTO ${table} VALUES ${list(values.map((value, i) => sql`(${integer(i)}, ${text(value)})`))}`);
    const rows = await select(sql`SELECT ${compose(sql`cell`)} AS answer FROM ${table} ORDER BY place`);
    return rows.map((row) => row.answer!);
  }

  async function expectNormalForm(values: string[]) {
    const answers = await composed(values);
    const wrong = values.flatMap((value, i) => (answers[i] === nfc(value) ? [] : [[value, answers[i]].map(hex)]));
    expect(wrong.slice(0, 10)).toEqual([]);
  }

  /** Characters, whole or in parts, with marks after them. Those that mean something in the SQL are among them. */
  function samples(characters: string[], marksToAdd: string[]) {
    const awkward = fc.constantFrom(...Array.from(",|;\u037e\\1[]^-' \n\r😀aeou"));
    const jamo = fc.constantFrom(...Array.from("\u1100\u1112\u1113\u1161\u1175\u1176\u11a7\u11a8\u11c2\u11c3가각히힣"));
    const whole = fc.oneof(fc.constantFrom(...characters), fc.constantFrom(...composites.filter((c) => c === nfc(c))));
    const joining = [...new Set(composites.flatMap((c) => Array.from(nfd(c)).slice(1)))];
    const mark = fc.oneof(fc.constantFrom(...marksToAdd), fc.constantFrom(...joining));
    const cluster = fc
      .tuple(fc.oneof(whole, whole.map(nfd), awkward, jamo), fc.array(mark, { maxLength: 3 }))
      .chain(([start, added]) => {
        const [base, ...rest] = [...Array.from(start), ...added];
        return fc.shuffledSubarray(rest, { minLength: rest.length }).map((order) => base + order.join(""));
      });
    return fc.sample(fc.string({ unit: fc.oneof(cluster, cluster, mark), maxLength: 4 }), { seed: 15, numRuns: 2000 });
  }

  test("every character of the plane that decomposes: whole, in parts, and with its last mark apart", async () => {
    const lastApart = (c: string) => nfc(Array.from(nfd(c)).slice(0, -1).join("")) + Array.from(nfd(c)).at(-1);
    await expectNormalForm([...new Set(composites.flatMap((c) => [c, `${c}\u0334`, nfd(c), lastApart(c)]))]);
  });

  test("every mark finds its place among the classes", async () => {
    await expectNormalForm([
      marks.join(""),
      marks.toReversed().join(""),
      ...marks.map((mark) => `a\u0345${mark}\u0334`),
    ]);
  });

  test("every Hangul syllable, and no other run of jamo", async () => {
    const syllables = between(0xac00, 0xd7a3).join("").match(/.{28}/g)!;
    const edges = Array.from(
      "\u10ff\u1100\u1112\u1113\u1160\u1161\u1175\u1176\u11a7\u11a8\u11c2\u11c3\uabe4가각히힣\ud7a4",
    );
    await expectNormalForm([...syllables.map(nfd), ...edges.flatMap((a) => edges.map((b) => a + b))]);
  });

  test("any mixture within the plane is as Node has it", () => expectNormalForm(samples(composites, marks)));

  test("beyond the plane, nothing is joined that normal form C keeps apart, and what is in it stays", async () => {
    const values = samples(astral, [...astral.filter(isMark), ...LATER_MARKS]);
    expect((await composed(values)).map(nfc)).toEqual(values.map(nfc));
    await expectNormalForm(values.map(nfc));
  });

  test("NULL stays, and only values too long to be identifiers are passed over", async () => {
    expect(await valueOf(compose(text(null)))).toBeNull();
    const longest = "e\u0301".repeat(1024);
    expect(await composed([longest, `${longest}e`])).toEqual([nfc(longest), `${longest}e`]);
  });

  test("text with no mark takes the short way", async () => {
    const isPassedOver = (value: string) =>
      valueOf({ render: (dialect) => /^CASE WHEN (.*?) THEN /.exec(compose(text(value)).render(dialect))![1] });
    expect(await isPassedOver("a-z\n^] Zoë Việt Ελλάδα Йорк שלום محمد が 한국 日本 😀")).toBe("true");
    expect(await isPassedOver("Zoe\u0308")).toBe("false");
  });

  test("the tables are the same under every Node, and small", () => {
    expect(createHash("md5").update(JSON.stringify(unicodeTables())).digest("hex")).toBe(
      "83d85ebaca6c2afdac1f4f905e96e227",
    );
    expect(Buffer.byteLength(snowflakeDialect("D", "S").compose("cell"))).toBeLessThan(20_000);
  });
});

describe("names", () => {
  test("users' tables are found as they were created", async () => {
    await run(sql`CREATE TABLE plain_events (Email VARCHAR)`);
    await run(sql`CREATE TABLE "Quoted events" ("eMail ""x""" VARCHAR)`);
    const [plain] = await db.describe(userTable([{ name: "plain_events", quoted: false }]));
    const quotedTable = userTable([{ name: "Quoted events", quoted: true }]);
    const [quoted] = await db.describe(quotedTable);
    expect([plain.name, quoted.name]).toEqual(["EMAIL", 'eMail "x"']);
    expect(await select(sql`SELECT ${textOf(quoted)} FROM ${quotedTable}`)).toEqual([]);
  });

  test("only lasting nexus tables are listed", async () => {
    await run(sql`CREATE TABLE ${ownTable("nexus_listed")} (a BIGINT)`);
    await run(sql`CREATE TABLE nexusxother (a BIGINT)`);
    await run(createScratch("nexus_tmp_step", sql`SELECT 1 AS a`));
    expect(await db.listTables()).toEqual(["nexus_listed"]);
  });
});
