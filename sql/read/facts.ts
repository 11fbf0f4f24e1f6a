import { admittedValue, normalize } from "../clean/normalize.js";
import { withCountry } from "../clean/v2-phone.js";
import type { Column } from "../dialect.js";
import { columnName, integer, list, listLines, nullOf, type Sql, sql, word, words } from "../fragment.js";
import { textOf } from "../functions.js";
import type { SettingsByType } from "../settings.js";
import { type FactLayout, type Match, matchColumn } from "../store/facts.js";
import { isSound } from "../store/versions.js";
import type { KeyShape } from "./form.js";
import { keyCells } from "./keys.js";
import { cellAt } from "./stored-cells.js";
import { type Feed, occurredAtOf, STAMP } from "./window.js";

/** The columns of a fact's source that have a meaning to nexus. */
export interface FactShape extends KeyShape {
  readonly match: readonly (Match & { readonly source: Column; readonly country: Column | undefined })[];
}

const MEANINGS = ["record_key", "key_text", "revision", "is_deleted", "occurred_at", "stamp"];

/** A window's rows as the keyed merge takes them. */
export function offerFacts(feed: Feed, shape: FactShape, layout: FactLayout, rows: Sql, types: SettingsByType): Sql {
  const sourceColumn = (name: string): Sql => {
    const column = feed.columns.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (!column) throw new Error(`the stored column ${name} is not in the source`);
    return columnName(column);
  };
  const cells = sql`
    SELECT
      ${listLines([
        ...layout.columns.map(({ name, physical }) => sql`${sourceColumn(name)} AS ${word(physical)}`),
        ...shape.match.map(
          ({ source, country }, index) =>
            sql`${country ? withCountry(textOf(source), textOf(country)) : textOf(source)} AS raw_${integer(index)}`,
        ),
        ...Object.entries(keyCells(feed, shape)).map(([name, cell]) => sql`${cell} AS ${word(name)}`),
        sql`${occurredAtOf(feed)} AS occurred_at`,
        sql`${STAMP} AS stamp`,
      ])}
    FROM ${rows} AS offered_rows`;
  return withMatches(cells, layout, types);
}

/** Cleans the identifiers of `cells`, which has each as `raw_<index>`. */
function withMatches(cells: Sql, layout: FactLayout, types: SettingsByType): Sql {
  const slots = layout.match.map(({ type }, index) => ({
    type,
    raw: sql`raw_${integer(index)}`,
    as: `value_${index}`,
  }));
  return sql`
    SELECT
      ${listLines([
        words([...layout.columns.map(({ physical }) => physical), ...MEANINGS]),
        ...slots.map((slot, index) => sql`${admittedValue(slot)} AS ${word(matchColumn(index))}`),
      ])}
    FROM (
      ${normalize(cells, types, slots)}
    ) AS judged`;
}

/** The sound stored versions of some keys, with a `cellAt` for each of `columns`. */
export function storedFactCells(held: Sql, layout: FactLayout, columns: readonly Column[], probeKeys: Sql): Sql {
  const cells = columns.map((column, place) => {
    const stored = layout.columns.find(({ name }) => name.toLowerCase() === column.name.toLowerCase());
    return sql`${stored ? word(stored.physical) : nullOf({ native: column.type })} AS ${cellAt(place)}`;
  });
  return sql`SELECT record_key, revision, stamp, ${list(cells)} FROM ${held} AS held_rows WHERE ${isSound} AND probe_key IN (${probeKeys})`;
}
