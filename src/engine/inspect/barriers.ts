import {
  countHoldings,
  filteredAmong,
  findDecisions,
  graphBetween,
  type Resolved,
} from "../../../sql/inspect/explain.js";
import { listHubsFound } from "../../../sql/resolve/hubs.js";
import { APART } from "../../../sql/resolve/limits.js";
import { mayRefuse } from "../../../sql/settings.js";
import { identifierOf } from "../clean/identifier.js";
import type { Fields } from "../fields.js";
import { commandOn, counted, spellEvent, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import { findPath, type Hop, type PathRow, SURE_LENGTH } from "./path.js";
import { eventCommand, identifierCommand } from "./remedies.js";

export interface Reason {
  /** `quarantine`, `split`, `split_event`, `limit`, `autofilter`, `temporal`, `unknown`, `entity_types`, `no_link` or `more`. */
  readonly code: string;
  /** `type:value`, or `source:event_id`. */
  readonly subject: string | null;
  readonly message: string;
  readonly suggestions: readonly string[];
}

interface EntityPair {
  readonly entityType: string;
  readonly fromId: string;
  readonly toId: string;
}

const LINKS_NAMED = 20;

const note = (code: string, message: string): Reason => ({ code, subject: null, message, suggestions: [] });

function reasonsFor(row: PathRow, decisions: readonly Fields[]): Reason[] {
  const [identifier, event] = [spellIdentifier(row), spellEvent(row.source, row.eventId)];
  return decisions.flatMap((decision): Reason[] => {
    const [code, when] = [decision.text("kind"), `in run ${decision.count("run_id")}`];
    const has = (column: string, value: string) => decision.optionalText(column) === value;
    if (code === "split_event") {
      if (!has("source", row.source) || !has("event_id", row.eventId)) return [];
      const suggestions = [`To undo that: ${eventCommand("lift", row.source, row.eventId)}`];
      return [{ code, subject: event, message: `The event ${event} was split ${when}.`, suggestions }];
    }
    if (!has("identifier_type", row.type) || !has("identifier_value", row.value)) return [];
    const what =
      code === "quarantine"
        ? `quarantined ${when}, with ${counted(decision.count("neighbours"), "neighbour")}`
        : `split ${when}`;
    const message = `${identifier} was ${what}, so it does not link in ${event}.`;
    return [{ code, subject: identifier, message, suggestions: [`To undo that: ${identifierCommand("lift", row)}`] }];
  });
}

/** A row that is new to an edge is also refused where all that the edge held is quarantined. */
function reasonsAt(hop: Hop, decisions: readonly Fields[]): Reason[] {
  return hop.flatMap((row, side) => {
    if (row.unlinked === null || row.unlinked === "filtered") return [];
    const own = reasonsFor(row, decisions);
    if (own.length > 0) return own;
    const across = reasonsFor(hop[side === 0 ? 1 : 0], decisions).filter(({ code }) => code !== "split_event");
    if (across.length > 0) return across;
    const message = `${spellIdentifier(row)} was refused in ${spellEvent(row.source, row.eventId)}, as ${row.unlinked}.`;
    const code = row.unlinked === "quarantined" ? "quarantine" : "split";
    return [
      { code, subject: spellIdentifier(row), message, suggestions: ["`nexus decisions` lists what must not link."] },
    ];
  });
}

async function filterReasons(session: Session, entityType: string, rows: readonly PathRow[], limit: number) {
  const hubs = await session.query(listHubsFound(filteredAmong(entityType, rows, limit), rows.length));
  return hubs.map((hub): Reason => {
    const subject = spellIdentifier(identifierOf(hub));
    return {
      code: "autofilter",
      subject,
      message: `${subject} has more than ${counted(limit, "neighbour")}, so edge_quality.autofilter dropped its links.`,
      suggestions: ["To keep them, raise edge_quality.autofilter and run again."],
    };
  });
}

const resolvedIn = ({ tables, rules }: State): Resolved => ({ tables, policy: rules.policy });

/** Why two rows that both link are in two entities. */
function limitReason([entry, exit]: Hop, holdings: readonly Fields[]): Reason[] {
  const [one, other] = [spellIdentifier(entry), spellIdentifier(exit)];
  const heldBy = (name: string) => holdings.filter((row) => row.text("asked") === name);
  const clashes = heldBy(one).flatMap((ours) =>
    heldBy(other)
      .filter((theirs) => theirs.text("limit_key") === ours.text("limit_key"))
      .map((theirs) => ({ ours, theirs, total: ours.count("held") + theirs.count("held") }))
      .filter(({ total }) => total > ours.count("most")),
  );
  const [event, otherEvent] = [entry, exit].map(({ source, eventId }) => spellEvent(source, eventId));
  const how = entry.rule
    ? `match by rule ${entry.rule}, in ${event} and ${otherEvent}`
    : `are seen together in ${event}`;
  const refused = `${one} and ${other} ${how}, but that link is refused`;
  return clashes.slice(0, 1).map(({ ours, theirs, total }) => {
    const [key, examples] = [ours.text("limit_key"), [ours.text("example"), theirs.text("example")]];
    const [why, remedy] = key.startsWith(APART)
      ? [`a decision keeps ${examples.join(" and ")} apart`, `To undo that: ${commandOn("lift", examples)}`]
      : [
          `the entity would hold ${total} values of ${key}, such as ${examples.join(" and ")}, and max_per_entity is ${ours.count("most")}`,
          `If they are one after all: ${commandOn("merge", examples)}`,
        ];
    return { code: "limit", subject: other, message: `${refused}: ${why}.`, suggestions: [remedy] };
  });
}

async function limitReasons(session: Session, state: State, entityType: string, hops: readonly Hop[]) {
  const linking = hops.filter((hop) => hop.every(({ unlinked }) => unlinked === null));
  if (linking.length === 0 || !mayRefuse(state.rules.policy)) return [];
  const holdings = await session.query(countHoldings(entityType, linking.flat(), resolvedIn(state)));
  const reasons = linking.flatMap((hop) => limitReason(hop, holdings));
  return reasons.length > 0
    ? reasons
    : [note("limit", "They meet only in the rows of a third entity, and a limit keeps each out of that.")];
}

async function nameBarriers(session: Session, state: State, entityType: string, path: readonly Hop[]) {
  const { autofilter } = state.rules;
  const named = path.slice(0, LINKS_NAMED);
  const decisions = await session.query(findDecisions(entityType, named.flat()));
  const reasons = [
    ...named.flatMap((hop) => reasonsAt(hop, decisions)),
    ...(await limitReasons(session, state, entityType, named)),
    ...(autofilter === null ? [] : await filterReasons(session, entityType, named.flat(), autofilter)),
    ...(path.length > named.length ? [note("more", "More refused links lie further along the way.")] : []),
  ];
  return reasons.filter(
    (reason, at) => at === reasons.findIndex(({ code, subject }) => code === reason.code && subject === reason.subject),
  );
}

/** What stands on the way between two entities that has the fewest refused links. */
export async function findBarriers(session: Session, state: State, pairs: readonly EntityPair[]): Promise<Reason[]> {
  for (const { entityType, fromId, toId } of pairs) {
    const path = await findPath(
      session,
      graphBetween(entityType, fromId, toId, resolvedIn(state), state.rules.autofilter !== null),
    );
    if (path === "too_far")
      return [note("more", `No way of up to ${counted(SURE_LENGTH, "refused link")} joins them. A longer one may.`)];
    if (path !== "no_path") return nameBarriers(session, state, entityType, path);
  }
  return [note("no_link", "No stored rows join them, and no limit, quarantine or split stands between them.")];
}
