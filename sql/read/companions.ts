import { activity } from "../clean/flags.js";
import type { Slot } from "../clean/normalize.js";
import { admittedValue, normalize } from "../clean/normalize.js";
import { isUnavailable } from "../clean/unavailable.js";
import type { Sql } from "../fragment.js";
import { allOf, cast, listLines, nullOf, sql, text, word } from "../fragment.js";
import { epochMicros, jsonObject, md5, packed, textOf } from "../functions.js";
import type { SettingsByType } from "../settings.js";
import type { Companion, CompanionForm } from "./form.js";
import { COMPANIONS, optionalId, optionalText } from "./form.js";
import type { Cells } from "./record-store.js";
import { keyOf, offer } from "./record-store.js";
import type { Feed } from "./window.js";
import { occurredAtOf, STAMP } from "./window.js";

const slotOf = (type: string, value: string, as: string): Slot => ({ type: word(type), raw: word(value), as });

/** A companion table's rows name their identifiers. One that lacks what it needs is rejected. */
export function companionRecords(feed: Feed, { form, columns }: CompanionForm, rows: Sql, types: SettingsByType): Sql {
  const names = [...columns.keys()];
  const isValue = (name: string) => /identifier(_value)?$/.test(name);
  const read = (name: string) => (name.endsWith("_id") ? optionalId : optionalText);
  const cells = sql`
    SELECT
      ${listLines([...columns].map(([name, column]) => sql`${column && isValue(name) ? textOf(column) : read(name)(column)} AS ${word(name)}`))},
      ${occurredAtOf(feed)} AS occurred_at, ${STAMP} AS stamp
    FROM ${rows} AS offered_rows`;
  const [own, a, b] = [
    slotOf("identifier_type", "identifier_value", "own_value"),
    slotOf("entity_a_identifier_type", "entity_a_identifier", "a_value"),
    slotOf("entity_b_identifier_type", "entity_b_identifier", "b_value"),
  ];
  const shapes: Record<Companion, { kind: string; id: Sql; name: Sql; content: Sql; slots: Slot[]; cells: Cells }> = {
    events: { kind: "event", id: sql`event_id`, name: sql`event_name`, content: nullOf("text"), slots: [], cells: {} },
    traits: {
      kind: "trait",
      id: sql`entity_trait_id`,
      name: sql`trait_name`,
      content: sql`trait_value`,
      slots: [own],
      cells: {
        entity_type: sql`entity_type`,
        identifier_type: sql`identifier_type`,
        identifier_value: admittedValue(own),
        standalone_since: sql`CASE WHEN entity_trait_id IS NULL AND event_id IS NULL THEN stamp END`,
      },
    },
    relationships: {
      kind: "relationship",
      id: sql`relationship_declaration_id`,
      name: sql`relationship_type`,
      content: activity(sql`is_active`),
      slots: [a, b],
      cells: {
        entity_type: sql`entity_a_type`,
        identifier_type: sql`entity_a_identifier_type`,
        identifier_value: admittedValue(a),
        other_entity_type: sql`entity_b_type`,
        other_identifier_type: sql`entity_b_identifier_type`,
        other_identifier_value: admittedValue(b),
      },
    },
  };
  const shape = shapes[form];
  const needed = COMPANIONS[form].required.filter((name) => name !== "trait_value");
  const sound = allOf(needed.map((name) => sql`${word(name)} IS NOT NULL`));
  const payload = jsonObject(names.map((name) => [name, word(name)]));
  const natural = md5(packed([sql`event_id`, cast(epochMicros(sql`occurred_at`), "text"), ...needed.map(word)]));
  const id = sql`CASE WHEN ${sound} THEN COALESCE(${shape.id}, ${natural}) ELSE 'rejected ' || ${md5(payload)} END`;
  return sql`
    SELECT
      ${offer(feed, keyOf(feed, id), sql`TRUE`, {
        ...shape.cells,
        kind: sql`CASE WHEN ${sound} THEN ${text(shape.kind)} ELSE 'rejected' END`,
        event_id: sql`event_id`,
        name: sql`CASE WHEN ${sound} THEN ${shape.name} ELSE 'malformed' END`,
        content: sql`CASE WHEN ${sound} THEN ${shape.content} ELSE ${payload} END`,
      })}
    FROM (
      ${normalize(cells, types, shape.slots)}
    ) AS judged
    WHERE NOT ${isUnavailable(shape.content)}`;
}
