import {
  CHECKSUM_BITS,
  type ColumnKind,
  columnDefinitions,
  type Dialect,
  KEY_BITS,
  WHITESPACE,
} from "../../sql/dialect.js";
import { wallClock } from "../../sql/stamp.js";
import { POSTGRES_LEXICON } from "../lexicon.js";
import { json } from "./json.js";
import { quoteName, quoteText } from "./quote.js";

const types = { text: "VARCHAR", integer: "BIGINT", boolean: "BOOLEAN", timestamp: "TIMESTAMP" } as const;
const scalars = { ...types, float: "DOUBLE", date: "DATE" };

const whitespace = `[${Array.from(WHITESPACE, (space) => `\\x{${space.charCodeAt(0).toString(16)}}`).join("")}]+`;

function toText(value: string, kind: ColumnKind): string {
  const plain = `CAST(${value} AS VARCHAR)`;
  switch (kind) {
    case "text":
      return `(${plain} COLLATE "binary")`;
    case "json":
      return `CAST(to_json(${value}) AS VARCHAR)`;
    case "decimal":
      return `regexp_replace(${plain}, '\\.0*$|(\\.[0-9]*[1-9])0+$', '\\1')`;
    case "float":
      return `COALESCE(CASE WHEN ${value} = floor(${value}) THEN CAST(TRY_CAST(${value} AS HUGEINT) AS VARCHAR) END, ${plain})`;
    default:
      return plain;
  }
}

/** nexus's tables stay unqualified, and the search path finds them: its views then survive renaming the file. */
export const duckdbDialect: Dialect = {
  exactName: quoteName,
  ownName: quoteName,
  ownTable: quoteName,
  scratchTable: quoteName,
  userTable: (parts) => parts.map((part) => quoteName(part.name)).join("."),
  lexicon: POSTGRES_LEXICON,

  types,
  text: quoteText,
  timestamp(stamp, kind) {
    if (kind === "date") return `DATE '${stamp.slice(0, 10)}'`;
    return kind === "instant" ? `TIMESTAMPTZ '${wallClock(stamp)}+00'` : `TIMESTAMP '${wallClock(stamp)}'`;
  },

  now: "CAST(now() AS TIMESTAMP)",
  epochMicros: (value) => `epoch_us(${value})`,
  fromMicros: (value) => `make_timestamp(${value})`,
  toTimestamp(value, kind) {
    // A cast rounds nanoseconds, which could put a watermark past its own row.
    const cut = `WHEN typeof(${value}) = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns(${value}) // 1000) `;
    return `CASE WHEN NOT isfinite(${value}) THEN NULL ${kind === "datetime" ? cut : ""}ELSE TRY_CAST(${value} AS TIMESTAMP) END`;
  },
  // A cast to TIMESTAMP is quicker, but drops the offset.
  tryTimestamp: (value, zone) =>
    zone === "utc" ? `TRY_CAST(${value} AS TIMESTAMP)` : `make_timestamp(epoch_us(TRY_CAST(${value} AS TIMESTAMPTZ)))`,
  readsZoneNames: false,
  toText,
  fromText: (value, type) =>
    `TRY_CAST(${value} AS ${typeof type === "string" ? scalars[type] : `DECIMAL(38, ${type.scale})`})`,

  // ASCII with printable ends is by far the commonest case, and testing for it is five times quicker than trimming.
  trim: (value) =>
    `CASE WHEN strlen(${value}) = length(${value}) AND ${value} >= '!' AND (${value})[-1] >= '!' THEN ${value} ` +
    `ELSE regexp_replace(${value}, '^${whitespace}|${whitespace}$', '', 'g') END`,
  compose: (value) => `nfc_normalize(${value})`,
  matches: (value, pattern) => `regexp_full_match(${value}, ${quoteText(pattern)})`,
  rewrite: (value, ...rewrites) =>
    rewrites.reduce((text, [from, to]) => `regexp_replace(${text}, ${quoteText(from)}, ${quoteText(to)}, 'g')`, value),
  replaceAll: (value, pattern, replacement) => `regexp_replace(${value}, ${pattern}, ${quoteText(replacement)}, 'g')`,
  position: (part, value) => `strpos(${value}, ${part})`,
  editDistance: (value, other) => `levenshtein(${value}, ${other})`,
  joined: (value, separator) => `string_agg(${value}, ${quoteText(separator)})`,
  once: (value, expression) => `list_transform([${value}], lambda _nexus_once: ${expression("_nexus_once")})[1]`,
  json,

  jsonObject: (members) =>
    `CAST(json_object(${members.map(([name, value]) => `${quoteText(name)}, ${value}`).join(", ")}) AS VARCHAR)`,

  md5: (value) => `md5(${value})`,
  sha256: (value) => `sha256(${value})`,
  // hash() is quicker, but changes between DuckDB versions.
  key: (value) => `CAST(md5_number(${value}) >> ${128 - KEY_BITS} AS BIGINT)`,
  checksum: (values) => `CAST(hash(hash(${values.join(", ")})) >> ${64 - CHECKSUM_BITS} AS BIGINT)`,

  maxStatementBytes: Number.MAX_SAFE_INTEGER,
  maxRecursion: Number.MAX_SAFE_INTEGER,
  listsRecursiveColumns: true,
  createTable(table, select) {
    return `CREATE TABLE IF NOT EXISTS ${quoteName(table.name)} ${select ? `AS\n${select}` : `(${columnDefinitions(table, types)})`}`;
  },
  createScratch: (name, select) => `CREATE TEMP TABLE ${quoteName(name)} AS\n${select}`,
  createView: (name, select) => `CREATE OR REPLACE VIEW ${quoteName(name)} AS\n${select}`,
};
