import { TO_PLAIN_ISO } from "../../sql/clean/times.js";
import {
  CHECKSUM_BITS,
  type ColumnKind,
  columnDefinitions,
  type Dialect,
  KEY_BITS,
  WHITESPACE,
} from "../../sql/dialect.js";
import { wallClock } from "../../sql/stamp.js";
import { BLOCK_COMMENT, between, lineComment, withEscapes } from "../lexicon.js";
import { compose } from "./compose.js";
import { json } from "./json.js";
import { quoteName, quoteText, storedName } from "./quote.js";
import { matches, rewrite } from "./regex.js";

const lexicon = {
  comment: [lineComment("--"), lineComment("//"), BLOCK_COMMENT].join("|"),
  quoted: [withEscapes("'"), between('"'), between(String.raw`\$\$`)].join("|"),
};

const types = { text: "VARCHAR", integer: "BIGINT", boolean: "BOOLEAN", timestamp: "TIMESTAMP_NTZ" } as const;
const scalars = { ...types, float: "DOUBLE", date: "DATE" };

// An account, database or schema may give new columns a collation under which `Ab` and `aB` are one identifier.
// No collation means code point order, and unlike 'utf8' it is accepted by every text function.
const NO_COLLATION = "DEFAULT_DDL_COLLATION = ''";

const asText = (value: string): string => `CAST(${value} AS VARCHAR)`;

/** A plain cast would drop the offset without converting. */
const inUtc = (instant: string): string => `CAST(CONVERT_TIMEZONE('UTC', ${instant}) AS TIMESTAMP_NTZ)`;

const cutToMicros = (time: string): string => `DATE_TRUNC('MICROSECOND', ${time})`;

const withoutTrailingZeros = (text: string): string => rewrite(text, ["([.][0-9]*[1-9])0+$", "\\1"], ["[.]0*$", ""]);

function toText(value: string, kind: ColumnKind): string {
  switch (kind) {
    case "text":
      return `COLLATE(${value}, '')`;
    case "json":
      return asText(`CAST(${value} AS VARIANT)`);
    case "decimal":
    case "datetime":
      return withoutTrailingZeros(asText(value));
    case "instant":
      return `(${toText(inUtc(value), "datetime")} || '+00')`;
    case "float": {
      const whole = asText(
        `CAST(CASE WHEN ${value} = FLOOR(${value}) AND ABS(${value}) < 1e36 THEN ${value} END AS NUMBER(37, 0))`,
      );
      return `COALESCE(${whole}, ${asText(value)})`;
    }
    default:
      return asText(value);
  }
}

/** Names are quoted so that reserved words work, and upper-case so that users can write them without quotes. */
const ownName = (name: string): string => quoteName(name.replace(/[a-z]+/g, (letters) => letters.toUpperCase()));

/** A temporary table hides a lasting one of the same name, and is listed with them; the prefix keeps them apart. */
const scratchTable = (name: string): string => ownName(`_${name}`);

/** `database` and `schema` are stored names. Time formats and the zone rely on the session's settings. */
export function snowflakeDialect(database: string, schema: string): Dialect {
  const home = [database, schema].map(quoteName);
  const ownTable = (name: string): string => [...home, ownName(name)].join(".");
  return {
    exactName: quoteName,
    ownName,
    ownTable,
    scratchTable,
    userTable: (parts) =>
      [...home.slice(0, Math.max(0, 3 - parts.length)), ...parts.map((part) => quoteName(storedName(part)))].join("."),
    lexicon,

    types,
    text: quoteText,
    timestamp(stamp, kind) {
      if (kind === "date") return `CAST('${stamp.slice(0, 10)}' AS DATE)`;
      if (kind === "instant") return `CAST('${wallClock(stamp)} +00:00' AS TIMESTAMP_TZ)`;
      return `CAST('${wallClock(stamp)}' AS TIMESTAMP_NTZ)`;
    },

    now: cutToMicros("SYSDATE()"),
    epochMicros: (value) => `DATE_PART(EPOCH_MICROSECOND, ${value})`,
    fromMicros: (value) => `TO_TIMESTAMP_NTZ(${value}, 6)`,
    toTimestamp(value, kind) {
      if (kind === "date") return `CAST(${value} AS TIMESTAMP_NTZ)`;
      return cutToMicros(kind === "instant" ? inUtc(value) : value);
    },
    tryTimestamp: (value) => inUtc(`TRY_CAST(TRIM(${rewrite(value, ...TO_PLAIN_ISO)}) AS TIMESTAMP_TZ)`),
    readsZoneNames: false,
    toText,
    fromText: (value, type) =>
      `TRY_CAST(${value} AS ${typeof type === "string" ? scalars[type] : `NUMBER(38, ${type.scale})`})`,

    trim: (value) => `TRIM(${asText(value)}, ${quoteText(WHITESPACE)})`,
    compose,
    matches,
    rewrite,
    replaceAll: (value, pattern, replacement) => `REGEXP_REPLACE(${value}, ${pattern}, ${quoteText(replacement)})`,
    position: (part, value) => `CHARINDEX(${part}, ${value})`,
    editDistance: (value, other) => `EDITDISTANCE(${value}, ${other})`,
    joined: (value, separator) => `LISTAGG(${value}, ${quoteText(separator)})`,
    once: (value, expression) => expression(value),
    json,

    jsonObject: (members) =>
      `TO_JSON(OBJECT_CONSTRUCT_KEEP_NULL(${members.map(([name, value]) => `${quoteText(name)}, ${value}`).join(", ")}))`,

    md5: (value) => `MD5(${value})`,
    sha256: (value) => `SHA2(${value}, 256)`,
    // HASH is quicker, but Snowflake does not promise that it stays the same.
    key: (value) => `CAST(MOD(MD5_NUMBER_LOWER64(${value}), ${2n ** BigInt(KEY_BITS)}) AS BIGINT)`,
    checksum: (values) => `BITAND(HASH(${values.join(", ")}), ${2 ** CHECKSUM_BITS - 1})`,

    maxStatementBytes: 1_000_000,
    // No cap is documented today, but accounts used to stop at 100 iterations.
    maxRecursion: 98,
    listsRecursiveColumns: true,
    // Tables get no clustering key: keeping one up costs credits, and pays only on tables of several terabytes.
    createTable(table, select) {
      const create = `CREATE TABLE IF NOT EXISTS ${ownTable(table.name)} (${columnDefinitions(table, types)}) ${NO_COLLATION}`;
      return select ? `${create} AS\n${select}` : create;
    },
    createScratch: (name, select) => `CREATE TEMPORARY TABLE ${scratchTable(name)} ${NO_COLLATION} AS\n${select}`,
    createView: (name, select) => `CREATE OR REPLACE VIEW ${ownTable(name)} COPY GRANTS AS\n${select}`,

    // A structured ARRAY, OBJECT or MAP looks like the plain type from here, but is never taken for it.
    storable: (value, { kind, type }) => (kind === "json" ? `CAST(${value} AS ${type})` : undefined),
  };
}
