import type { Column } from "../dialect.js";
import type { Sql, View } from "../fragment.js";
import { columnName, listLines, ownName, sql, word } from "../fragment.js";
import type { FactLayout } from "../store/facts.js";
import { storeOf, viewName } from "../store/facts.js";
import { tableOf } from "../store/literals.js";
import { isVisible } from "../store/versions.js";

/** `versions` is the fact's store, or some of its rows. */
export function factView(layout: FactLayout, versions = tableOf(storeOf(layout).table)): View {
  const own = layout.columns.map((column) => sql`${word(column.physical)} AS ${shownAs(layout, column)}`);
  return {
    name: viewName(layout.slug),
    select: sql`
      SELECT
        ${listLines([...own, sql`entity_id`, sql`matched_by`])}
      FROM ${versions} AS versions
      WHERE ${isVisible}`,
  };
}

/** A column's name in the fact's view. */
export function shownAs({ columns }: FactLayout, column: Column): Sql {
  const taken = new Set(columns.map(({ name }) => name.toLowerCase()));
  const aside = (name: string): string => (taken.has(name) ? aside(`source_${name}`) : name);
  const name = column.name.toLowerCase();
  return ["entity_id", "matched_by"].includes(name) ? ownName(aside(name)) : columnName(column);
}
