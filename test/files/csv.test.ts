import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sql } from "../../sql/fragment.js";
import { useFolder } from "./folder.js";

const folder = useFolder();

function read(content: string | Uint8Array, settings = {}, names = ["id", "name"]) {
  folder.write("f.csv", content);
  return folder.rows("f.csv", names, settings);
}

const CLEAN = 'id,name\n007,"Zoë, €"\n7,O\'Neil\n';
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const windows = (text: string) => Buffer.from(text.replace("€", "\x80"), "latin1");
const filler = Array.from({ length: 30_000 }, (_, n) => `${n},x\n`).join("");

test.each(
  Object.entries({
    clean: CLEAN,
    "byte order mark": `\ufeff${CLEAN}`,
    "byte order mark and quoted header": `\ufeff${CLEAN.replace("id", '"id"')}`,
    CRLF: CLEAN.replaceAll("\n", "\r\n"),
    CR: CLEAN.replaceAll("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.trim(),
    "UTF-16 LE": utf16(`\ufeff${CLEAN}`),
    "UTF-16 BE with no mark": utf16(CLEAN).swap16(),
    "Windows-1252": windows(CLEAN),
    gzip: gzipSync(CLEAN),
    "gzipped UTF-16": gzipSync(utf16(CLEAN)),
    semicolons: "id;name\n007;Zoë, €\n7;O'Neil\n",
    tabs: "id\tname\n007\tZoë, €\n7\tO'Neil\n",
    pipes: "id|name\n007|Zoë, €\n7|O'Neil\n",
    "sep line": "sep=^\nid^name\n007^Zoë, €\n7^O'Neil\n",
    title: `Customers, by id, 2026\n\n${CLEAN}`,
    "title with its own line end": `Customers\n${CLEAN.replaceAll("\n", "\r\n")}`,
    "title that ends in CR": `Customers\rof 2026\r\n${CLEAN.replaceAll("\n", "\r\n")}`,
    "title with an open quote": `"Customers\n${CLEAN}`,
    "blank rows": `\n${CLEAN.replace("\n7", "\n\n  \n7")}\n`,
    "repeated header": CLEAN.replace("\n7", "\nid,name\n7"),
    "joined files, each with a byte order mark": `\ufeff${CLEAN.replace("\n7", '\n\ufeff"id",name\n7')}`,
    "joined UTF-16 files": utf16(`\ufeff${CLEAN.replace("\n7", '\n\ufeff"id",name\n7')}`),
    "Ctrl-Z on a last line": `${CLEAN}\x1a`,
    "Ctrl-Z after the last value": `${CLEAN.trim()}\x1a`,
    "gzip in two members, padded": Buffer.concat([gzipSync("id,"), gzipSync(CLEAN.slice(3)), Buffer.alloc(9)]),
    "gzipped UTF-16 with a title and semicolons": gzipSync(utf16("Kunden;\r\nID;Name\r\n007;Zoë, €\r\n7;O'Neil")),
    "trailing delimiters in the rows alone": CLEAN.replaceAll("\n", ",\n").replace(",\n", "\n"),
    "rows of delimiters": `${CLEAN},\n , \n`,
    "space before a quote": CLEAN.replace(',"', ', "'),
    "spaces around quotes": CLEAN.replace(',"', ',   "').replace('€"', '€"  '),
    "untidy header": CLEAN.replace("id,name", " ID , Name "),
    "trailing delimiters": CLEAN.replaceAll("\n", ",\n"),
    "trailing delimiter in the header alone": CLEAN.replace("\n", ",\n"),
    "unused columns with one name or none": ',id,x,X,name\n1,007,a,b,"Zoë, €"\n2,7,a,b,O\'Neil\n',
  }),
)("%s", async (_, content) => {
  expect(await read(content)).toEqual([
    ["007", "Zoë, €"],
    ["7", "O'Neil"],
  ]);
});

test("values far down stay as written", async () => {
  const rows = await read(`id,name\n${filler}#1,\\N\n007,"a ""b"",\nc"\n12e3,'d\n12000.0,e\\\n7.,5" f\n`);
  expect(rows).toHaveLength(30_005);
  expect(rows.filter(([, name]) => name !== "x")).toEqual([
    ["#1", "\\N"],
    ["007", 'a "b",\nc'],
    ["12000.0", "e\\"],
    ["12e3", "'d"],
    ["7.", '5" f'],
  ]);
});

test("Windows-1252 that shows only far down is read, with a warning", async () => {
  expect((await read(windows(`id,name\n${filler}z,é€\n`))).at(-1)).toEqual(["z", "é€"]);
  expect((await folder.open("f.csv", ["id"])).warnings).toEqual([expect.stringContaining("Windows-1252")]);
});

test("a row that only resembles a header of single letters is data", async () => {
  expect(await read("a,b\nB,A\n", {}, ["a", "b"])).toEqual([["B", "A"]]);
});

test("keys settle what the file cannot show", async () => {
  const cyrillic = Buffer.from("id,name\n1,\xdf\n", "latin1");
  expect(await read(cyrillic, { encoding: "cp1251" })).toEqual([["1", "Я"]]);
  expect(await read("id#name\n1#a,b\n", { delimiter: "#" })).toEqual([["1", "a,b"]]);
  expect(await read("id,name\nid,name\n1,a\n", { header_row: "2" })).toEqual([["1", "a"]]);
  expect(await read('id\tname\n1\t"Al" B\n', { quoted: "false", delimiter: "tab" })).toEqual([["1", '"Al" B']]);
});

test.each(["", "\n\n", "\ufeff", "id,name", "id,name\r\n"])("%j has no rows", async (content) => {
  expect(await read(content)).toEqual([]);
});

test.each([
  ["short row", 'id,name\n1,"a\nb"\n\n2\n', /f\.csv, line 5: the row has 1 field, but the header on line 1 has 2/],
  ["long row far down", `id,name\n${filler}1,a,b\n`, /line 30002: the row has 3 fields/],
  ["value under a trailing delimiter", "id,name,\n1,a,b\n", /line 2: the row has 3 fields/],
  ["delimiter in a value before an empty one", "id,name,x\n1,a,\n2,b, c,\n", /line 3: the row has 4 fields/],
  ["first row of that kind", "id,name,x\n2,b, c,\n1,a,\n", /line 2: the row has 4 fields/],
  ["value that looks like a header", "type,value\nid,7\nid,8\n", /line 2 seems to be the header/],
  ["second header in another order", "id,name\n1,a\nName,id\nb,2\n", /line 3: the row names the columns again/],
  ["gzip with a hole", Buffer.concat([gzipSync(CLEAN), Buffer.alloc(9), gzipSync("8,x\n")]), /line 4: the gzip data/],
  [
    "gzip with a changed value",
    windows(gzipSync(CLEAN, { level: 0 }).toString("latin1").replace("007", "008")),
    /f\.csv, line \d+: the gzip data/,
  ],
  [
    "bad byte below a byte order mark",
    Buffer.concat([Buffer.from(`\ufeff${CLEAN}`), windows("8,é\n")]),
    /line 4: it is not valid utf-8/,
  ],
  ["half character in UTF-16", utf16(`${CLEAN}8,\ud83d\n`), /it is not valid utf-16le/],
  ["file gzipped twice", gzipSync(gzipSync(CLEAN)), /f\.csv has zero bytes/],
  ["unclosed quote", 'id,name\n1,"a\n2,b\n', /line 2: a quoted value is never closed/],
  ["quote closed by a later row", 'id,name\n1,"a\n2,b\n3,"c"\n', /line 2: .* runs into line 4/],
  ["text after a quote", 'id,name\n1,"a\\"b"\n', /line 2: .* after its closing quote/],
  ["two encodings", Buffer.concat([Buffer.from(CLEAN), windows("8,é\n")]), /line 4: the file mixes UTF-8/],
  ["truncated gzip", gzipSync(`id,name\n${filler}`).subarray(0, -4), /f\.csv, line \d+: the gzip data is cut short/],
  [
    "wide last row",
    `id,name\n${filler}1,${"x".repeat(40 * 2 ** 20)}`,
    /line 30002: the row is over the limit of 8 MiB/,
  ],
  ["repeated column", "id,name,ID\n1,a,2\n", /f\.csv has more than one column named id/],
  ["workbook", "PK\x03\x04", /workbook or an archive/],
])("refuses a %s", async (_, content, message) => {
  await expect(read(content, {}, ["id"])).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(message),
  });
});

test("two stray quotes that make valid CSV are warned of", async () => {
  folder.write("f.csv", 'id,name\n1,"a\n2,b\n3,c"\n');
  expect((await folder.open("f.csv", ["id"])).warnings).toEqual([expect.stringContaining("f.csv, lines 2 to 4")]);
});

test("a file that breaks after it was opened is refused by name", async () => {
  folder.write("f.csv", CLEAN);
  const { relation } = await folder.open("f.csv", ["id"]);
  folder.write("f.csv", `${CLEAN}8\n`);
  const refused = { exitCode: 2, message: expect.stringMatching(/f\.csv.*Line: 4/) };
  await expect(folder.query(sql`SELECT id FROM ${relation}`)).rejects.toMatchObject(refused);
});

test("any values survive any dialect", async () => {
  const value = fc.string({ unit: fc.constantFrom(..."a0 ,;\t\"'\\#\n\ré".split("")), maxLength: 6 });
  const dialect = fc.tuple(
    fc.constantFrom(",", ";", "\t"),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("utf8", "utf16le"),
  );
  const property = fc.asyncProperty(
    fc.array(value, { maxLength: 9 }),
    dialect,
    async (values, [mark, end, encoding]) => {
      const field = (v: string) => (/["\r\n]/.test(v) || v.includes(mark) ? `"${v.replaceAll('"', '""')}"` : v);
      const text = [`id${mark}name`, ...values.map((v, n) => `${n}${mark}${field(v)}`)].join(end);
      expect(await read(Buffer.from(text, encoding))).toEqual(values.map((v, n) => [String(n), v || null]));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
