import { TO_PLAIN_ISO } from "../../sql/clean/times.js";
import {
  CHECKSUM_BITS,
  type ColumnKind,
  columnDefinitions,
  type Dialect,
  KEY_BITS,
  type NamePart,
  WHITESPACE,
} from "../../sql/dialect.js";
import { LATEST, wallClock } from "../../sql/stamp.js";
import { BLOCK_COMMENT, lineComment, withEscapes } from "../lexicon.js";
import { json } from "./json.js";
import { quoteName, quoteText } from "./quote.js";

const lexicon = {
  comment: [lineComment("--"), lineComment("#"), BLOCK_COMMENT].join("|"),
  quoted: ["'''", '"""', "'", '"', "`"].map(withEscapes).join("|"),
};

const types = { text: "STRING", integer: "INT64", boolean: "BOOL", timestamp: "TIMESTAMP" } as const;
const scalars = { ...types, float: "FLOAT64", date: "DATE" };

const MOST_CLUSTER_COLUMNS = 4;
/** A partition for each value, as far as one job may change them all. Higher values share one more. */
const RANGES = "GENERATE_ARRAY(0, 3900, 1)";
const SCRATCH_EXPIRY = "TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 48 HOUR)";

const rewrite: Dialect["rewrite"] = (value, ...rewrites) =>
  rewrites.reduce((text, [from, to]) => `REGEXP_REPLACE(${text}, ${quoteText(from)}, ${quoteText(to)})`, value);

function toText(value: string, kind: ColumnKind): string {
  const plain = `CAST(${value} AS STRING)`;
  // TO_JSON_STRING and FORMAT would spell NULL out.
  const unlessNull = (text: string) => `CASE WHEN ${value} IS NOT NULL THEN ${text} END`;
  switch (kind) {
    case "text":
      return `COLLATE(${plain}, '')`;
    case "json":
      return unlessNull(`TO_JSON_STRING(${value})`);
    case "decimal":
      return rewrite(plain, [String.raw`\.0*$|(\.[0-9]*[1-9])0+$`, "\\1"]);
    case "float":
      // A cast gives 1e+15. Adding 0 drops the sign of -0.
      return `IF(${value} = FLOOR(${value}) AND ABS(${value}) < 1e38, FORMAT('%.0f', ${value} + 0), ${plain})`;
    case "other":
      // A cast fails on GEOGRAPHY, and on BYTES that are not UTF-8.
      return unlessNull(`FORMAT('%t', ${value})`);
    default:
      return plain;
  }
}

export type TablePath = readonly [project: string, dataset: string, table: string];

export function tablePath(parts: readonly NamePart[], project: string, dataset: string): TablePath {
  // One pair of quotes may hold the whole path, and only a project's name can itself have dots.
  const names = parts.flatMap((part) => part.name.split("."));
  const [table = "", itsDataset = dataset] = names.splice(-2).reverse();
  return [names.join(".") || project, itsDataset, table];
}

export function bigqueryDialect(project: string, dataset: string): Dialect {
  const path = (...names: string[]) => names.map(quoteName).join(".");
  const ownTable = (name: string) => path(project, dataset, name);

  return {
    exactName: quoteName,
    ownName: quoteName,
    ownTable,
    scratchTable: ownTable,
    userTable: (parts) => path(...tablePath(parts, project, dataset)),
    lexicon,

    types,
    text: quoteText,
    timestamp(stamp, kind) {
      if (kind === "date") return `DATE '${stamp.slice(0, 10)}'`;
      return kind === "datetime" ? `DATETIME '${wallClock(stamp)}'` : `TIMESTAMP '${wallClock(stamp)}+00'`;
    },

    now: "CURRENT_TIMESTAMP()",
    epochMicros: (value) => `UNIX_MICROS(${value})`,
    fromMicros: (value) => `TIMESTAMP_MICROS(LEAST(${value}, ${LATEST}))`,
    toTimestamp: (value, kind) => (kind === "instant" ? value : `TIMESTAMP(${value}, 'UTC')`),
    tryTimestamp: (value) => `SAFE_CAST(TRIM(${rewrite(value, ...TO_PLAIN_ISO)}) AS TIMESTAMP)`,
    readsZoneNames: true,
    toText,
    fromText: (value, type) =>
      `SAFE_CAST(${value} AS ${typeof type === "string" ? scalars[type] : type.scale > 9 ? "BIGNUMERIC" : "NUMERIC"})`,

    trim: (value) => `TRIM(${value}, ${quoteText(WHITESPACE)})`,
    compose: (value) => `NORMALIZE(${value}, NFC)`,
    matches: (value, pattern) => `REGEXP_CONTAINS(${value}, ${quoteText(`^(?:${pattern})$`)})`,
    rewrite,
    replaceAll: (value, pattern, replacement) => `REGEXP_REPLACE(${value}, ${pattern}, ${quoteText(replacement)})`,
    position: (part, value) => `STRPOS(${value}, ${part})`,
    editDistance: (value, other) => `EDIT_DISTANCE(${value}, ${other})`,
    joined: (value, separator) => `STRING_AGG(${value}, ${quoteText(separator)})`,
    once: (value, expression) => expression(value),
    json,

    jsonObject: (members) =>
      `TO_JSON_STRING(STRUCT(${members.map(([name, value]) => `${value} AS ${quoteName(name)}`).join(", ")}))`,

    md5: (value) => `TO_HEX(MD5(${value}))`,
    sha256: (value) => `TO_HEX(SHA256(${value}))`,
    key: (value) => `(FARM_FINGERPRINT(${value}) & ${2n ** BigInt(KEY_BITS) - 1n})`,
    checksum: (values) => `(FARM_FINGERPRINT(TO_JSON_STRING([${values.join(", ")}])) & ${2 ** CHECKSUM_BITS - 1})`,

    maxStatementBytes: 1_000_000,
    // BigQuery fails a query at 500 iterations.
    maxRecursion: 490,
    listsRecursiveColumns: false,
    createTable(table, select) {
      const { name, partitionBy, clusterBy = [] } = table;
      return [
        `CREATE TABLE IF NOT EXISTS ${ownTable(name)} (${columnDefinitions(table, types)})`,
        ...(partitionBy ? [`PARTITION BY RANGE_BUCKET(${partitionBy}, ${RANGES})`] : []),
        ...(clusterBy.length > 0 ? [`CLUSTER BY ${clusterBy.slice(0, MOST_CLUSTER_COLUMNS).join(", ")}`] : []),
        ...(select ? ["AS", select] : []),
      ].join("\n");
    },
    // OR REPLACE lets a job that failed half-way be tried again.
    createScratch: (name, select) =>
      `CREATE OR REPLACE TABLE ${ownTable(name)}\nOPTIONS (expiration_timestamp = ${SCRATCH_EXPIRY}) AS\n${select}`,
    createView: (name, select) => `CREATE OR REPLACE VIEW ${ownTable(name)} AS\n${select}`,

    // A query names at most 1,000 tables, but a wildcard counts as one. Only constants on the suffix skip any.
    shards(prefix, suffixes, columns) {
      const wildcard = quoteName(`${tablePath(prefix, project, dataset).join(".")}*`);
      return `SELECT ${columns} FROM ${wildcard} WHERE _TABLE_SUFFIX IN (${suffixes.map(quoteText).join(", ")})`;
    },
    storesSteps: true,
  };
}
