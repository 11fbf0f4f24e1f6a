import type { Sql } from "../../../sql/fragment.js";
import { groupBy } from "../../../sql/group.js";
import { labelsOf, listWronglyApart, listWronglyJoined } from "../../../sql/inspect/evaluate.js";
import { graphWithin, type Resolved } from "../../../sql/inspect/explain.js";
import { fittingStatements } from "../../../sql/values.js";
import { identifierOf } from "../clean/identifier.js";
import type { Fields } from "../fields.js";
import { spellEvent, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import { findPath, type Hop } from "./path.js";

/** An entity that holds several people. */
export interface WronglyJoined {
  readonly entity_id: string;
  /** How many people. */
  readonly labels: number;
  /** How many pairs of its identifiers are wrong. */
  readonly pairs: number;
  /** A `type:value` of each of two people, with nobody's labelled identifier on the chain between them. */
  readonly from: string;
  readonly from_label: string;
  readonly to: string;
  readonly to_label: string;
  /** Those of that chain. Empty where it is too long to find. */
  readonly sources: readonly string[];
  /** The match rules on that chain. */
  readonly rules: readonly string[];
  /** Its first links, as `split --event` takes them. */
  readonly events: readonly string[];
}

/** A person who is in several entities. */
export interface WronglyApart {
  readonly label: string;
  /** How many entities. Each unknown identifier is one. */
  readonly entities: number;
  readonly pairs: number;
  /** A `type:value` from each of two of them. An unknown one has no id. */
  readonly from: string;
  readonly from_entity_id: string | null;
  readonly to: string;
  readonly to_entity_id: string | null;
}

/** The worst cases, and how many there are in all. */
interface Cases<Case> {
  readonly worst: Case[];
  readonly count: number;
}

/** Each wrongly joined entity costs a search. */
const SHOWN = 10;
const EVENTS_SHOWN = 5;

const spelled = (row: Fields): string => spellIdentifier(identifierOf(row));
const inTwos = (rows: readonly Fields[]) =>
  groupBy(rows, (_, index) => String(index >> 1)).map(([one, other = one]) => [one, other] as const);

export async function findWronglyApart(session: Session, placed: Sql): Promise<Cases<WronglyApart>> {
  const rows = await session.query(listWronglyApart(placed, SHOWN));
  const worst = inTwos(rows).map(([one, other]) => ({
    label: one.text("true_label"),
    entities: one.count("parts"),
    pairs: one.count("twice_wrong") / 2,
    from: spelled(one),
    from_entity_id: one.optionalText("entity_id"),
    to: spelled(other),
    to_entity_id: other.optionalText("entity_id"),
  }));
  return { worst, count: rows[0]?.count("all_cases") ?? 0 };
}

/**
 * The stretch of a path on which it first passes from one person to another. The links before and after it are right,
 * so their sources are not to blame: ann ─web─ ann ─crm─ (no label) ─crm─ bob ─web─ bob gives the two of crm.
 */
async function crossing(session: Session, placed: Sql, entityId: string, label: string, path: readonly Hop[]) {
  const exits = path.map(([, { type, value }]) => [entityId, type, value]);
  const labels = path.map((): string | undefined => undefined);
  const parts = fittingStatements(exits, session.connection.dialect, (part) => labelsOf(placed, part));
  for (const { offset, statement } of parts)
    for (const row of await session.query(statement))
      labels[offset + row.count("list_position")] = row.text("true_label");
  const end = labels.findIndex((other) => other !== undefined && other !== label);
  return { hops: path.slice(labels.lastIndexOf(label, end) + 1, end + 1), reaches: labels[end] };
}

export async function findWronglyJoined(
  session: Session,
  placed: Sql,
  scored: Resolved,
): Promise<Cases<WronglyJoined>> {
  const rows = await session.query(listWronglyJoined(placed, SHOWN));
  const worst: WronglyJoined[] = [];
  for (const [one, other] of inTwos(rows)) {
    const [id, label] = [one.text("entity_id"), one.text("true_label")];
    const [from, to] = [identifierOf(one), identifierOf(other)];
    const path = await findPath(session, graphWithin(id, from, to, scored));
    const { hops = [], reaches } = typeof path === "string" ? {} : await crossing(session, placed, id, label, path);
    worst.push({
      entity_id: id,
      labels: one.count("parts"),
      pairs: one.count("twice_wrong") / 2,
      from: spellIdentifier(hops[0]?.[0] ?? from),
      from_label: label,
      to: spellIdentifier(hops.at(-1)?.[1] ?? to),
      to_label: reaches ?? other.text("true_label"),
      sources: [...new Set(hops.flat().map(({ source }) => source))],
      rules: [...new Set(hops.flatMap(([{ rule }]) => rule ?? []))],
      events: hops.slice(0, EVENTS_SHOWN).map(([{ source, eventId }]) => spellEvent(source, eventId)),
    });
  }
  return { worst, count: rows[0]?.count("all_cases") ?? 0 };
}
