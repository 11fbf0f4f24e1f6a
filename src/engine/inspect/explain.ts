import { failure, refusal } from "../../../adapters/errors.js";
import { graphWithin } from "../../../sql/inspect/explain.js";
import { findHolders } from "../../../sql/inspect/lookup.js";
import { settingsOf } from "../../../sql/settings.js";
import type { Stamp } from "../../../sql/stamp.js";
import { tableOf } from "../../../sql/store/literals.js";
import { DECISIONS, MAPPING, ROWS, SPELLINGS } from "../../../sql/store/tables.js";
import { type Identifier, readIdentifier, whyUnknown } from "../clean/identifier.js";
import { counted, KEEP_IDS, refreshSteps, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import { firstRunAdvice } from "../store/first-run.js";
import { guardCheckpoint, guardReadable } from "../store/guards.js";
import { loadState, type State } from "../store/state.js";
import { findBarriers, type Reason } from "./barriers.js";
import { findPath, type Hop, SURE_LENGTH } from "./path.js";
import { identifierCommand } from "./remedies.js";

export interface PathStep {
  readonly source: string;
  readonly event_id: string;
  readonly edge_id: string;
  readonly occurred_at: Stamp | null;
  /** `type:value` */
  readonly from: string;
  readonly to: string;
  /** Differs from `event_id` where rows of several events share a long-form edge, and in a match. */
  readonly to_event_id: string;
  /** Only a match may have its two rows in two sources. */
  readonly to_source: string;
  /** The match rule that joins them, if one does. */
  readonly rule: string | null;
}

export interface Explanation {
  readonly connected: boolean;
  readonly from: string;
  readonly to: string;
  readonly from_entity_id: string | null;
  readonly to_entity_id: string | null;
  readonly run_id: number;
  readonly path: readonly PathStep[];
  /** Why the two are not connected. */
  readonly reasons: readonly Reason[];
}

type Answer = Omit<Explanation, "from" | "to" | "run_id">;

const STEP = "Search";
const NO: Answer = { connected: false, from_entity_id: null, to_entity_id: null, path: [], reasons: [] };

const stepOf = ([entry, exit]: Hop): PathStep => ({
  source: entry.source,
  event_id: entry.eventId,
  edge_id: entry.edgeId,
  occurred_at: entry.occurredAt,
  from: spellIdentifier(entry),
  to: spellIdentifier(exit),
  to_event_id: exit.eventId,
  to_source: exit.source,
  rule: entry.rule,
});

/** An identifier with its entity of each entity type, or else the reason that it has none. */
async function locate(session: Session, state: State, argument: string) {
  const identifier = await readIdentifier(session, argument);
  const { type, value, problem } = identifier;
  const rows = state.lastRunId === 0 ? [] : await session.query(findHolders(tableOf(MAPPING), type, value));
  const entities = new Map(rows.map((row) => [row.text("entity_type"), row.text("entity_id")]));
  const subject = spellIdentifier(identifier);
  const reason: Reason =
    settingsOf(session.config.identifiers, type).temporal && !problem
      ? {
          code: "temporal",
          subject,
          message: `${subject} is temporal: it changes hands, so it never links.`,
          suggestions: [`To see who holds it: ${identifierCommand("lookup", identifier)}`],
        }
      : {
          code: "unknown",
          subject,
          message: `No entity has ${subject}.`,
          suggestions: [
            state.lastRunId === 0 ? firstRunAdvice(session.config, state) : whyUnknown(state, type, problem),
          ],
        };
  return { ...identifier, entities, reasons: entities.size > 0 ? [] : [reason] };
}

type Located = Awaited<ReturnType<typeof locate>>;

async function chainWithin(session: Session, state: State, id: string, from: Identifier, to: Identifier) {
  if (spellIdentifier(from) === spellIdentifier(to)) return [];
  const path = await findPath(session, graphWithin(id, from, to, { tables: state.tables, policy: state.rules.policy }));
  if (typeof path !== "string") return path.map(stepOf);
  const both = `${spellIdentifier(from)} and ${spellIdentifier(to)} are both in ${id}`;
  if (path === "too_far") {
    throw refusal(
      "path_too_long",
      `${both}, but more than ${counted(SURE_LENGTH, "link")} apart, over links that keep branching. The search stops there, to bound its cost.`,
      "Explain two identifiers that are closer together. `nexus audit` names the best-connected ones.",
    );
  }
  await guardCheckpoint(session, state, true);
  throw failure(
    "state_damaged",
    `${both}, but no stored rows connect them.`,
    "Check the tables with: nexus verify",
    ...refreshSteps("Or rebuild them", KEEP_IDS),
  );
}

async function answer(session: Session, state: State, from: Located, to: Located): Promise<Answer> {
  const pairs = [...from.entities].flatMap(([entityType, fromId]) => {
    const toId = to.entities.get(entityType);
    return toId === undefined ? [] : [{ entityType, fromId, toId }];
  });
  const pair = pairs.find(({ fromId, toId }) => fromId === toId) ?? pairs[0];
  const [fromId = null] = pair ? [pair.fromId] : from.entities.values();
  const [toId = null] = pair ? [pair.toId] : to.entities.values();
  const base = { ...NO, from_entity_id: fromId, to_entity_id: toId };
  if (fromId === null || toId === null) return { ...base, reasons: [...from.reasons, ...to.reasons] };
  if (!pair) {
    const [one, other] = [from, to].map(({ entities }) => [...entities.keys()].join(" and "));
    const message = `Links never cross entity types, and these are ${one}, and ${other}.`;
    return { ...base, reasons: [{ code: "entity_types", subject: null, message, suggestions: [] }] };
  }
  if (fromId === toId) return { ...base, connected: true, path: await chainWithin(session, state, fromId, from, to) };
  const reasons = await findBarriers(session, state, pairs);
  await guardCheckpoint(session, state, true);
  return { ...base, reasons };
}

export async function explain(session: Session, first: string, second: string): Promise<Explanation> {
  const state = await loadState(session);
  if (state.lastRunId > 0) guardReadable(session, state, [MAPPING, SPELLINGS, ROWS, DECISIONS]);
  const from = await locate(session, state, first);
  const to = await locate(session, state, second);
  session.plan([STEP]);
  const { connected, ...rest } = await session.step(
    STEP,
    () => answer(session, state, from, to),
    (found) => (found.connected ? counted(found.path.length, "link") : "not connected"),
  );
  return { connected, from: spellIdentifier(from), to: spellIdentifier(to), run_id: state.lastRunId, ...rest };
}
