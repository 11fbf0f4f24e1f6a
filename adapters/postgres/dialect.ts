import { CUT_TO_MICROS } from "../../sql/clean/times.js";
import { CHECKSUM_BITS, type ColumnKind, type Dialect, KEY_BITS, WHITESPACE } from "../../sql/dialect.js";
import { LATEST, wallClock } from "../../sql/stamp.js";
import { POSTGRES_LEXICON } from "../lexicon.js";
import { once, tryCast } from "./casts.js";
import type { Catalog } from "./catalog.js";
import { json } from "./json.js";
import { fittedName, quoteName, quoteText, storedName } from "./quote.js";
import { pattern, rewrite } from "./regex.js";
import { BY_CODE_POINT, TYPES, tablesIn } from "./tables.js";

const scalars = { ...TYPES, float: "double precision", date: "date" };

const byCodePoint = (text: string): string => `(${text} ${BY_CODE_POINT})`;
const asText = (value: string): string => `CAST(${value} AS text)`;
const inUtc = (instant: string): string => `(${instant} AT TIME ZONE 'UTC')`;

function plainText(value: string, kind: ColumnKind): string {
  switch (kind) {
    case "json":
      return asText(`to_jsonb(${value})`);
    case "decimal":
      return asText(`trim_scale(${value})`);
    case "float":
      // A cast straight to numeric keeps only 15 digits.
      return `CASE WHEN ${value} = floor(${value}) AND abs(${value}) < 1e38 THEN ${asText(`CAST(${asText(value)} AS numeric)`)} ELSE ${asText(value)} END`;
    default:
      return asText(value);
  }
}

const scratchTable = (name: string): string => `pg_temp.${quoteName(fittedName(name))}`;

/** Times as text rely on the session's settings. */
export function postgresDialect({ schema, extensions, casing }: Catalog): Dialect {
  return {
    ...tablesIn(schema),
    exactName: quoteName,
    ownName: quoteName,
    scratchTable,
    userTable: (parts) => parts.map((part) => quoteName(storedName(part))).join("."),
    lexicon: POSTGRES_LEXICON,

    types: TYPES,
    text: (text) => byCodePoint(quoteText(text)),
    timestamp(stamp, kind) {
      if (kind === "date") return `DATE '${stamp.slice(0, 10)}'`;
      return kind === "instant" ? `TIMESTAMPTZ '${wallClock(stamp)}+00'` : `TIMESTAMP '${wallClock(stamp)}'`;
    },

    now: inUtc("now()"),
    epochMicros: (value) => `CAST(extract(epoch FROM ${value}) * 1000000 AS bigint)`,
    // An interval times a number is worked out in floating point.
    fromMicros: (value) =>
      once(
        value,
        (micros) =>
          `(TIMESTAMP 'epoch' + CAST(CASE WHEN ${micros} > ${LATEST} THEN ${LATEST} ELSE ${micros} END || ' microseconds' AS interval))`,
      ),
    toTimestamp: (value, kind) =>
      `CASE WHEN isfinite(${value}) THEN ${kind === "instant" ? inUtc(value) : `CAST(${value} AS timestamp)`} END`,
    tryTimestamp: (value, zone) =>
      zone === "utc"
        ? tryCast(rewrite(value, CUT_TO_MICROS), "timestamp")
        : inUtc(tryCast(rewrite(value, CUT_TO_MICROS), "timestamptz")),
    readsZoneNames: false,
    toText: (value, kind) => byCodePoint(plainText(value, kind)),
    fromText: (value, type) => tryCast(value, typeof type === "string" ? scalars[type] : `numeric(38, ${type.scale})`),

    trim: (value) => `btrim(${value}, ${quoteText(WHITESPACE)})`,
    compose: (value) => `normalize(${value}, NFC)`,
    matches: (value, written) => `((${value}) ~ ${pattern(`^(?:${written})$`)})`,
    rewrite,
    replaceAll: (value, written, replacement) => `regexp_replace(${value}, ${written}, ${quoteText(replacement)}, 'g')`,
    position: (part, value) => `strpos(${value}, ${part})`,
    editDistance: (value, other) => `${quoteName(extensions)}.levenshtein(${value}, ${other})`,
    joined: (value, separator) => `string_agg(${value}, ${quoteText(separator)})`,
    once,
    json,

    // json_build_object takes at most 50 members.
    jsonObject(members) {
      const written = members.map(
        ([name, value]) =>
          `${quoteText(`${JSON.stringify(name)}:`)} || COALESCE(${asText(`to_json(${asText(value)})`)}, 'null')`,
      );
      return byCodePoint(`('{' || array_to_string(ARRAY[${written.join(", ")}], ',') || '}')`);
    },

    md5: (value) => byCodePoint(`md5(${value})`),
    sha256: (value) => byCodePoint(`encode(sha256(convert_to(${value}, 'UTF8')), 'hex')`),
    // hashtext is quicker, but is not promised to stay the same.
    key: (value) => `CAST(CAST('x' || md5(${value}) AS bit(${KEY_BITS})) AS bigint)`,
    checksum: (values) => `(hashtextextended(${asText(`ARRAY[${values.join(", ")}]`)}, 0) & ${2 ** CHECKSUM_BITS - 1})`,

    maxStatementBytes: 100_000_000,
    maxRecursion: 2 ** 31 - 1,
    listsRecursiveColumns: true,
    createScratch: (name, select) => `CREATE TEMPORARY TABLE ${scratchTable(name)} AS\n${select}`,

    // "C" knows only ASCII. ICU would give İ a second character, and a word's last Σ a form of its own.
    lower: (value) => byCodePoint(`lower(translate(${value}, 'İΣ', 'iσ') COLLATE ${quoteName(casing)})`),
    qualify: (table, test) =>
      `SELECT (_nexus_row).* FROM (SELECT candidates AS _nexus_row, ${test} AS _nexus_passes FROM ${table} AS candidates) AS tested WHERE _nexus_passes`,
    storesSteps: true,
    positionType: "integer",
    // The count has every row worked out before the next step starts, so two steps' patterns do not crowd each other out.
    computed: (select) =>
      `WITH worked AS MATERIALIZED (${select}) SELECT * FROM worked WHERE (SELECT count(*) FROM worked) > 0`,
    storable(value, { kind, type }) {
      const stored = `CAST(${type === "jsonb" ? `to_jsonb(${value})` : value} AS ${type})`;
      return kind === "text" ? byCodePoint(stored) : stored;
    },
  };
}
