import { activity } from "../clean/flags.js";
import { isUnavailable } from "../clean/unavailable.js";
import { anyOf, integer, nullOf, type Sql, sql, text } from "../fragment.js";
import { countWhere, jsonObject, md5, packed, present, textOf, trim } from "../functions.js";
import type { Question } from "../question.js";
import { question } from "../question.js";
import type { Party, SettingsByType } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";
import { CHANGE_COUNTS } from "../store/versions.js";
import { companionRecords } from "./companions.js";
import { optionalText, type SourceForm, type WideForm } from "./form.js";
import { keyOf, offer } from "./record-store.js";
import { edgeOf, valueCell, wideCells } from "./wide.js";
import { type Feed, STAMP } from "./window.js";

// The records that sources offer.

/** Where two columns say the same of one subject, only the first does, so that no row gives a version twice. */
function unlessRepeated(subjects: readonly unknown[], values: readonly Sql[]): Sql[] {
  const keys = subjects.map((subject) => JSON.stringify(subject));
  return values.map((value, place) => {
    const earlier = values.slice(0, place).filter((_, other) => keys[other] === keys[place]);
    const isRepeat = anyOf(earlier.map((other) => sql`${trim(other)} = ${trim(value)}`));
    return earlier.length > 0 ? sql`CASE WHEN ${isRepeat} THEN NULL ELSE ${value} END` : value;
  });
}

/** What the traits of one source row share. */
export const rowOfTrait = sql`SUBSTR(record_key, 1, 32)`;

/** Whether a trait is one of the copies that match rules keep. */
export const isCopy = sql`LENGTH(record_key) > 32`;

/** Traits and declarations point at the row's links, so they go wherever a merge or a split takes those. */
function wideRecords(feed: Feed, form: WideForm, rows: Sql): Sql {
  const { traits, relationships, record } = form;
  const has = (party: Party): Sql =>
    anyOf(
      form.identifiers.flatMap(({ entity, role }, slot) =>
        entity === party.entity && role === party.role ? sql`${valueCell(slot)} IS NOT NULL` : [],
      ),
    );
  const slot = (kind: string, name: string | null, from?: Party, to?: Party): Sql =>
    sql`${text(kind)} AS slot_kind, ${text(name)} AS slot_name, ${text(from?.entity ?? null)} AS a_entity, ${text(from?.role ?? null)} AS a_role, ${text(to?.entity ?? null)} AS b_entity, ${text(to?.role ?? null)} AS b_role`;
  const extra = [
    ...traits.map(({ column }, index) => sql`${textOf(column)} AS trait_${integer(index)}`),
    ...relationships.map(({ isActive }, index) => sql`${optionalText(isActive)} AS active_${integer(index)}`),
    sql`${optionalText(record?.id)} AS record_id`,
    sql`${record ? textOf(record.payload) : nullOf("text")} AS payload`,
  ];
  const said = unlessRepeated(
    traits.map(({ name, entity, role }) => [name, entity, role]),
    traits.map((trait, index) => sql`CASE WHEN ${has(trait)} THEN trait_${integer(index)} END`),
  );
  // Match rules compare whole rows. One with no id has its traits stored apart, so it keeps a copy that stays together.
  const copies = traits.flatMap((trait, index) =>
    !form.keys && form.compared?.includes(trait.name.toLowerCase())
      ? { trait, value: said[index] ?? nullOf("text") }
      : [],
  );
  const values = [
    nullOf("text"),
    ...said,
    ...unlessRepeated(
      relationships.map(({ type, from, to }) => [type, from, to]),
      relationships.map(
        ({ from, to }, index) =>
          sql`CASE WHEN ${has(from)} AND ${has(to)} THEN ${activity(sql`active_${integer(index)}`)} END`,
      ),
    ),
    ...copies.map(({ value }) => sql`CASE WHEN given_id IS NULL THEN ${value} END`),
  ];
  // A cell is trimmed once it is picked: a trim for each of hundreds of columns takes seconds to plan.
  const slotValue = sql`CASE WHEN slot = 0 THEN payload ELSE ${present(sql`slot_cell`)} END`;
  // Rows with no id of their own are not versions of each other, so one that lacks a trait must not withdraw it.
  const ownKey = sql`CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN ${packed([sql`slot_name`, sql`a_entity`, sql`a_role`])} ELSE '' END`;
  // A rejected row has a key of its own, so that it neither replaces a sound version nor is replaced.
  const id = sql`CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || ${ownKey} ELSE 'rejected ' || ${md5(sql`COALESCE(payload, '')`)} END`;
  const ofCopy = sql`${keyOf(feed, sql`event_id || ${packed(copies.map(({ value }) => value))}`)} || ${ownKey}`;
  const unkeyed =
    copies.length > 0
      ? sql`CASE WHEN slot < ${integer(values.length - copies.length)} THEN ${keyOf(feed, id)} ELSE ${ofCopy} END`
      : keyOf(feed, id);
  return sql`
    SELECT
      ${offer(feed, form.keys ? sql`record_version` : unkeyed, record ? sql`FALSE` : sql`slot = 0`, {
        kind: sql`CASE WHEN reason IS NOT NULL THEN 'rejected' WHEN event_id IS NULL THEN 'withdrawn' ELSE slot_kind END`,
        event_id: sql`event_id`,
        name: sql`COALESCE(reason, slot_name, event_name)`,
        content: sql`slot_value`,
        edge_id: edgeOf(sql`a_role`),
        entity_type: sql`a_entity`,
        other_edge_id: sql`CASE WHEN b_entity IS NOT NULL THEN ${edgeOf(sql`b_role`)} END`,
        other_entity_type: sql`b_entity`,
        ...(!form.keys && { standalone_since: sql`CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN stamp END` }),
      })}
    FROM (
      SELECT picked.*, ${slotValue} AS slot_value
      FROM (
        SELECT wide_rows.*, slots.*, ${bySlot(values)} AS slot_cell
        FROM (
          ${wideCells(feed, form, rows, extra)}
        ) AS wide_rows
        ${crossSlots([
          slot("event", null),
          ...traits.map((trait) => slot("trait", trait.name, trait)),
          ...relationships.map(({ type, from, to }) => slot("relationship", type, from, to)),
          ...copies.map(({ trait }) => slot("trait", trait.name, trait)),
        ])}
      ) AS picked
    ) AS unpivoted
    WHERE slot = 0 OR (slot_value IS NOT NULL AND NOT ${isUnavailable(sql`slot_value`)} AND reason IS NULL AND event_id IS NOT NULL)`;
}

/** The rows of a keyed source that the merge has set aside, whole. */
export function rejectedRecords(feed: Feed, rows: Sql): Sql {
  const payload = jsonObject(feed.columns.map((column) => [column.name, textOf(column)]));
  const cells = { kind: sql`'rejected'`, name: sql`reason`, content: sql`payload`, occurred_at: nullOf("timestamp") };
  return sql`
    SELECT
      ${offer(feed, keyOf(feed, sql`'rejected ' || ${md5(sql`payload`)}`), sql`TRUE`, cells)}
    FROM (SELECT ${STAMP} AS stamp, _nexus_rejection AS reason, ${payload} AS payload FROM ${rows} AS rejected_rows) AS rejected`;
}

/** A long-form identifier table gives no records: its events are read off its rows. */
export function offerRecords(feed: Feed, form: SourceForm, rows: Sql, types: SettingsByType): Sql[] {
  if (form.form === "long") return [];
  return [form.form === "wide" ? wideRecords(feed, form, rows) : companionRecords(feed, form, rows, types)];
}

export const tallyRecords = (versions: Sql, limit: number): Question =>
  question(
    "tally records",
    {
      source: sql`source`,
      kind: sql`kind`,
      label: sql`CASE WHEN kind IN ('trait', 'rejected') THEN name END`,
      new_rows: countWhere(sql`change_made = 'new'`),
      ...Object.fromEntries(Object.entries(CHANGE_COUNTS).map(([name, count]) => [name, sql`SUM(${count}) OVER ()`])),
    },
    sql`
      FROM ${versions}
      WHERE change_made IS NOT NULL
      GROUP BY source, kind, label
      ORDER BY kind, label NULLS FIRST, source
      LIMIT ${integer(limit)}`,
  );
