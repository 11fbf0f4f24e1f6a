import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { FILE_MODIFIED_COLUMN } from "../../adapters/files.js";
import { wouldMatch } from "../../adapters/local.js";
import { sql, word } from "../../sql/fragment.js";
import { connectIn, useFolder } from "./folder.js";

const folder = useFolder();
const refused = (message: RegExp) => ({ exitCode: 2, message: expect.stringMatching(message) });

afterEach(() => vi.unstubAllEnvs());

test("unlike files match by column name, and each row has its own file's time", async () => {
  const files = {
    "a.csv": "id,été\n1,a\n",
    "a[2].csv": "id,été\n2,b\n",
    "id=9/b.csv": Buffer.from("ÉTÉ;extra;ID\nc;x;3\n", "utf16le"),
    "id=9/deep/c.tsv.gz": gzipSync("été\tid\nd\t4\n"),
    "d.jsonl": '{"id":5,"été":"e"}',
    "e\\'*.jsonl": '{"été":"f","Id":6}',
    "header.csv": "id,été\n",
    _SUCCESS: "",
    ".a.csv.crc": "not data",
  };
  for (const [n, [name, content]] of Object.entries(files).entries()) {
    utimesSync(folder.write(`mixed/${name}`, content), 0, 1_700_000_000.5 + n);
  }
  const { relation, columns } = await folder.open("mixed/**", ["id", "été"]);
  expect(columns.map(({ name }) => name.toLowerCase()).sort()).toEqual(["extra", "id", "été"]);
  const rows = await folder.query(sql`SELECT id, "été", ${word(FILE_MODIFIED_COLUMN)} FROM ${relation} ORDER BY 1`);
  const expected = ["a", "b", "c", "d", "e", "f"].map((name, n) => [`${n + 1}`, name, `2023-11-14 22:13:2${n}.5`]);
  expect(rows.map((row) => Object.values(row))).toEqual(expected);
});

test("a file that lacks a column which the others have is refused by name", async () => {
  folder.write("gap/a.csv", "id,email\n1,a\n");
  folder.write("gap/b.csv", "id,mail\n2,b\n");
  await expect(folder.open("gap/*.csv", ["id", "email"])).rejects.toMatchObject(refused(/email .* gap\/b\.csv,/));
  expect((await folder.open("gap/*.csv", ["id", "phone"])).columns).toHaveLength(3);
});

test("a JSON Lines file that never has a key gives NULL and a warning", async () => {
  folder.write("sparse/a.jsonl", '{"id":"1","email":"a"}\n');
  folder.write("sparse/b.jsonl", '{"id":"2"}\n');
  expect((await folder.open("sparse/*.jsonl", ["id", "email"])).warnings).toEqual([
    expect.stringMatching(/email .* sparse\/b\.jsonl/),
  ]);
  expect(await folder.rows("sparse/*.jsonl", ["id", "email"])).toEqual([
    ["1", "a"],
    ["2", null],
  ]);
});

test("globs follow links, and refuse a broken one", async () => {
  folder.write("links/2026/a1.csv", "id\n1\n");
  folder.write("links/2026/c1.csv", "id\n3\n");
  symlinkSync(dirname(folder.write("elsewhere/b2.csv", "id\n2\n")), join(folder.directory, "links/linked"));
  symlinkSync("..", join(folder.directory, "links/2026/cycle"));
  expect(await folder.rows("links/**/[a-b]?.csv", ["id"])).toEqual([["1"], ["2"]]);
  expect(await folder.rows("links/2*/[!a]*", ["id"])).toEqual([["3"]]);
  symlinkSync("gone", join(folder.directory, "links/gone.csv"));
  await expect(folder.open("links/**", ["id"])).rejects.toMatchObject(refused(/gone\.csv/));
});

test.each([
  ["export (1)*.csv", "export (1) b.csv", "export 1 b.csv"],
  ["{a,b}?.csv", "{a,b}1.csv", "a1.csv"],
  ["!a+|$*.csv", "!a+|$1.csv", "b.csv"],
  ["day-?.csv", "day-𠮷.csv", "day-12.csv"],
  ["[\\]*.csv", "\\a.csv", "]a.csv"],
  ["[!a]*.csv", "b.csv", ".b.csv"],
])("%s matches %s and not %s", (pattern, name, other) => {
  expect([name, other].map((file) => wouldMatch(`/in/${pattern}`, `/in/${file}`))).toEqual([true, false]);
});

test("a thousand files", { tags: "slow" }, async () => {
  for (let n = 0; n < 1100; n++) folder.write(`many/${n}.csv`, `id,name\n${n},x\n`);
  expect(new Set((await folder.rows("many/*.csv", ["id"])).flat()).size).toBe(1100);
  folder.write("many/1005.csv", "id,name\n1005\n");
  await expect(folder.open("many/100?.csv", ["id"])).rejects.toMatchObject(refused(/^many\/1005\.csv, line 2/));
});

test.each([
  ["nowhere/*.csv", /No file matches nowhere\/\*\.csv/],
  ["odd/b.csv", /No file matches/],
  ["odd", /odd is a folder/],
  ["odd/a.dat", /a\.dat does not show its format/],
])("refuses %s", async (pattern, message) => {
  folder.write("odd/a.dat", "id\n1\n");
  await expect(folder.open(pattern, ["id"])).rejects.toMatchObject(refused(message));
  expect(await folder.rows("odd/a.dat", ["id"], { format: "csv" })).toEqual([["1"]]);
});

test("copies go on close, and those of a killed run go later", async () => {
  const temporary = join(folder.directory, "tmp");
  const abandoned = join(temporary, "nexus-files-elsewhere-1-abc");
  mkdirSync(abandoned, { recursive: true });
  utimesSync(abandoned, 0, 0);
  vi.stubEnv("TMPDIR", temporary);
  folder.write("packed.csv.gz", gzipSync("id\n1\n"));
  const connection = await connectIn(folder.directory);
  await connection.openFiles!({ pattern: "packed.csv.gz", requiredColumns: ["id"] });
  expect(existsSync(abandoned)).toBe(false);
  expect(readdirSync(temporary)).toHaveLength(1);
  await connection.close();
  expect(readdirSync(temporary)).toEqual([]);
  rmSync(temporary, { recursive: true });
});
