import { isBookkeeping } from "../../sql/clean/bookkeeping.js";
import type { Dialect } from "../../sql/dialect.js";
import { isTime } from "../../sql/dialect.js";
import { columnName, render, sql } from "../../sql/fragment.js";
import { some } from "../engine/phrases.js";
import type { Loading } from "./loaders.js";
import type { Sample, SampledColumn } from "./sample.js";
import { isAboutPeople } from "./shapes.js";
import { type Entry, scalar } from "./yaml.js";

// `key`, `revision` and `deleted`, for a table whose rows change.

const CHANGED_AT = "nexus_changed_at";

const isFilled = ({ values, cells }: SampledColumn): boolean => values.length === cells.length;

function areDistinct(columns: readonly (SampledColumn | undefined)[], { rows = 0 }: Sample): boolean {
  const told = Array.from({ length: rows }, (_, row) => JSON.stringify(columns.map((column) => column?.cells[row])));
  return new Set(told).size === rows;
}

/** A wrong key would drop links. One whose name is not the table's own must at least tell the sampled rows apart. */
function keyOf(sample: Sample, source: string, tellsApart: (column: SampledColumn) => boolean) {
  const ids = sample.columns.filter(({ kind, slug }) => kind !== "json" && /(^|_)(id|uuid|key)$/.test(slug));
  const isTheTables = ({ slug }: SampledColumn) =>
    new RegExp(`(^|_)${slug.replace(/_[a-z]+$/, "")}(e?s)?(_|$)`, "u").test(source);
  const own = ids.filter(({ name }) => !isBookkeeping(name) && name.toLowerCase() !== "_dlt_parent_id");
  return [
    ...own.filter(({ slug }) => slug === "id"),
    ...own.filter((column) => column.slug === "uuid" || isTheTables(column)),
    // Fivetran's key for a table that has none.
    ...ids.filter(({ slug }) => slug === "fivetran_id"),
    ...own.slice(0, 1).filter((column) => isFilled(column) && tellsApart(column)),
  ][0];
}

/** A version that is closed in place keeps its stamp, so the time of closing has to serve as one. */
function closingQuery({ origin, relation }: Sample, stamp: SampledColumn, end: SampledColumn, dialect: Dialect) {
  if (origin.kind !== "table" || !isTime(end.kind) || end.type !== stamp.type) return undefined;
  const [from, to] = [columnName(stamp), columnName(end)];
  const changedAt = sql`CASE WHEN ${to} > ${from} AND EXTRACT(YEAR FROM ${to}) < 2099 THEN ${to} ELSE ${from} END`;
  return `${render(sql`SELECT *, ${changedAt} AS`, dialect)} ${CHANGED_AT} FROM ${render(relation, dialect)}`;
}

interface Drafted {
  readonly source: string;
  /** The lines that name the table or file, and the stamp or vintage. */
  readonly origin: Entry;
  readonly stamp: Entry;
}

/** The `drafted` lines, and after them those that make the source keyed, where it looks so. */
export function draftChanges(sample: Sample, loading: Loading, drafted: Drafted, dialect: Dialect): Entry[] {
  const { loader, validity, deletions } = loading;
  const { source, origin } = drafted;
  const stamp = sample.columns.find(({ name }) => name === drafted.stamp.column);
  const isClosed = validity && deletions[0]?.slug !== "dbt_is_deleted";
  const deleted = isClosed ? validity.to : deletions[0];
  const logged = validity?.from ?? loading.revisions.find(isFilled);
  const tellsApart = (column: SampledColumn) =>
    deleted !== undefined && areDistinct([column, logged ?? loading.sequence ?? stamp, deleted], sample);
  const key = keyOf(sample, source, tellsApart);
  const query = key && isClosed && stamp ? closingQuery(sample, stamp, validity.to, dialect) : undefined;
  const reading: Entry[] = query
    ? [
        { yaml: `query: ${scalar(query)}`, reason: "A version that is closed later counts as loaded then." },
        { yaml: `ingested_at: ${CHANGED_AT}` },
      ]
    : [origin, drafted.stamp];
  if (query || (loading.isLate && stamp && loading.stamps.includes(stamp)))
    reading.push({ yaml: "lookback: 1d", reason: `${loader} rows can appear well after their stamp.` });
  if (!deleted && !(loader && key && isAboutPeople(sample))) return reading;

  const revision = logged ?? (key && !areDistinct([key], sample) ? loading.sequence : undefined);
  const line = (setting: string, column: SampledColumn | undefined, doubt?: string): Entry[] =>
    column ? [{ yaml: `${setting}: ${scalar(column.name)}`, off: !key, doubt }] : [];
  const others = deletions.filter((other) => other !== deleted && other.name !== "__op").map(({ name }) => name);
  const unseen =
    isClosed && !query
      ? `a record that is deleted keeps its old stamp, so no run sees that. Schedule \`nexus repair ${source}\`.`
      : loading.unseen?.replace("NAME", source);
  const keyDoubt = key
    ? `${key.name} is taken for the primary key: only the newest row of each links and gives traits. List all its columns if it has several.`
    : "these rows change, and nothing says which column is their primary key. Until you name it, deleted rows link too.";
  return [
    ...reading,
    { yaml: `key: ${key ? scalar(key.name) : "COLUMN"}`, off: !key, doubt: keyDoubt, ...(key && { column: key.name }) },
    ...line("revision", revision),
    ...line(
      "deleted",
      deleted,
      others.length > 0 ? `${some(others)} may mark deletions too. A query: can join them into one.` : undefined,
    ),
    ...(unseen ? [{ doubt: unseen }] : []),
  ];
}
