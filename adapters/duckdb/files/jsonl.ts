import { groupBy } from "../../../sql/group.js";
import { messageOf, refusal } from "../../errors.js";
import { quoteText } from "../quote.js";
import { brokenRow, checkNames, columnKey, MAX_ROW_BYTES, PATH_COLUMN, type Scan, type SourceFile } from "./file.js";
import { fileArguments } from "./find.js";
import { linesOf, statedEncoding } from "./lines.js";
import { accepted, probe, type Reading } from "./reading.js";

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
/** How DuckDB prints the numbers that it may have spelled anew, such as 12e3, 1.50 and -0. */
const RESPELLED = String.raw`-?\d+[.e][\d.e+-]+|0`;
/** The row with each number in quotes. The last 0 lets the last match end, so that none starts inside a string. */
const NUMBERS_QUOTED = String.raw`regexp_replace('[' || json || ',0]', '((?:${STRING}|[^"\d-])*)(-Inf\w*|-?\d[\d.eE+-]*)', '\1"\2"', 'g')`;

const readObjects = (files: readonly SourceFile[]): string =>
  `read_ndjson_objects(${fileArguments(files)}, compression = 'uncompressed', maximum_object_size = ${MAX_ROW_BYTES})`;

async function* tidyRows(reading: Reading, file: SourceFile): AsyncIterable<string> {
  const remedy = "Mend or remove the line. JSON Lines has one whole object on each line, with no array around them.";
  for await (const batch of linesOf(reading, file)) {
    const rows = batch.map(({ number, text }) => ({ number, text: text.trim() })).filter(({ text }) => text !== "");
    for (const { number, text } of rows) {
      if (!text.startsWith("{")) throw brokenRow(file, number, "it is not a JSON object", remedy);
      try {
        // DuckDB also takes these words, which Python writes.
        JSON.parse(text.replace(/NaN|Infinity/g, (word) => "1".repeat(word.length)));
      } catch (error) {
        // The rest of the message may quote the row's values.
        const position = /at position \d+/.exec(messageOf(error))?.[0];
        throw brokenRow(file, number, `it is not valid JSON${position ? ` ${position}` : ""}`, remedy);
      }
      if (hasHalfCharacter(text)) throw brokenRow(file, number, "a \\u escape is half of a character", remedy);
    }
    yield rows.map(({ text }) => `${text}\n`).join("");
  }
}

const hasHalfCharacter = (text: string): boolean =>
  /\\ud[89a-f]/i.test(text.replace(/\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w/gi, ""));

/** Reads every row of these files and notes each file's keys. False where a line is not an object. */
async function noteKeys(reading: Reading, files: readonly SourceFile[], noted: Map<SourceFile, string[]>) {
  const { source } = reading;
  const required = `[${source.requiredColumns.map(quoteText).join(", ")}]::VARCHAR[]`;
  const needed = `list_filter(keys, lambda k: list_contains(${required}, lower(trim(k))))`;
  const shapes = `SELECT DISTINCT ${PATH_COLUMN} AS path, json ^@ '{' AS whole, json_keys(json) AS keys FROM ${readObjects(files)}`;
  const rows = await probe(
    reading,
    `SELECT path, bool_and(whole), to_json(list(DISTINCT key ORDER BY key)), to_json(list(DISTINCT needed))
     FROM (SELECT path, whole, ${needed} AS needed, unnest(list_append(keys, '')) AS key FROM (${shapes})) GROUP BY path`,
  );
  if (!rows || rows.some(([, whole]) => !whole)) return false;
  const byPath = new Map(rows.map(([path, , ...lists]) => [path, lists.map(String)]));
  for (const file of files) {
    const [all = "[]", together = "[]"] = byPath.get(file.path) ?? [];
    for (const keys of JSON.parse(together) as string[][]) checkNames(file, keys, source);
    const keys = (JSON.parse(all) as string[]).filter((key) => key.trim() !== "");
    if (keys.length > 0) noted.set(file, keys);
  }
  return true;
}

function scanOf(files: readonly SourceFile[], keys: readonly string[]): Scan {
  const pointer = (key: string, root = "") => quoteText(`${root}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`);
  const values = keys.map((key, index) => {
    const parsed = `parsed[${index + 1}]`;
    const spelled = `json_extract_string(${NUMBERS_QUOTED}, ${pointer(key, "/0")})`;
    return { key, value: `CASE WHEN regexp_full_match(${parsed}, '${RESPELLED}') THEN ${spelled} ELSE ${parsed} END` };
  });
  const parsed = `json_extract_string(json, [${keys.map((key) => pointer(key)).join(", ")}])`;
  return {
    files,
    from: `(SELECT *, ${parsed} AS parsed FROM ${readObjects(files)})`,
    columns: groupBy(values, ({ key }) => columnKey(key)).map((spellings) => ({
      name: spellings[0].key.trim(),
      kind: "text",
      value: `COALESCE(${spellings.map((spelling) => spelling.value).join(", ")})`,
    })),
  };
}

export async function scanJsonLines(reading: Reading, files: readonly SourceFile[]): Promise<Scan[]> {
  const noted = new Map<SourceFile, string[]>();
  const copies: SourceFile[] = [];
  const inUtf8 = files.filter((file) => (statedEncoding(reading, file) ?? "utf-8") === "utf-8");
  const clean = await accepted(inUtf8, (some) => noteKeys(reading, some, noted));
  for (const file of files.filter((one) => !clean.has(one))) {
    copies.push(await reading.copies.write(file, tidyRows(reading, file), reading.signal));
  }
  if (copies.length > 0 && !(await noteKeys(reading, copies, noted))) {
    const message = `DuckDB cannot read ${reading.source.pattern} as JSON Lines.`;
    throw refusal("broken_file", message, "Look for a line that is very long or very deeply nested.");
  }
  // Files that have the same required keys share a scan, however their other keys vary.
  const required = reading.source.requiredColumns.map(columnKey);
  const requiredAmong = (keys: string[]) => required.filter((key) => keys.some((k) => columnKey(k) === key));
  return groupBy([...noted], ([, keys]) => requiredAmong(keys).join()).map((group) => {
    const keys = [...new Set(group.flatMap(([, own]) => own))];
    checkNames(group[0][0], [...new Set(keys.map(columnKey))], reading.source);
    return scanOf(
      group.map(([file]) => file),
      keys,
    );
  });
}
