import { degrees, entitySizes } from "../../../sql/inspect/audit.js";
import { countRefusals } from "../../../sql/inspect/refused.js";
import { unfiltered } from "../../../sql/resolve/admit.js";
import { countMatches } from "../../../sql/resolve/match-links.js";
import { plainNodes } from "../../../sql/resolve/nodes.js";
import { linkMembers } from "../../../sql/resolve/pairs.js";
import { RUNS } from "../../../sql/store/ledger-tables.js";
import { MATCHED } from "../../../sql/store/match-tables.js";
import { STORED } from "../../../sql/store/overlay.js";
import { allStored, storedRows } from "../../../sql/store/rows.js";
import { DECISIONS, MAPPING, ROWS, SPELLINGS } from "../../../sql/store/tables.js";
import { counted } from "../phrases.js";
import type { Session } from "../session.js";
import { guardReadable } from "../store/guards.js";
import type { State } from "../store/state.js";
import { loadState } from "../store/state.js";
import { type Hub, type Links, readHubs, readWideLinks, type WideLink } from "./hubs.js";
import { type LedgerEntry, readLedger } from "./ledger.js";
import { type EntityToReview, readShared, readToReview, type SharedIdentifier } from "./limits.js";
import { type Blocked, type Refusal, readBlocked, readRefusals } from "./refused.js";
import { type LargeEntity, readLargest, readSizes, type SizeDistribution } from "./sizes.js";

export interface Audit {
  readonly warehouse: string;
  readonly run_id: number;
  readonly epoch: number | null;
  readonly totals: {
    readonly entities: number;
    readonly identifiers: number;
    readonly quarantined: number;
    readonly splits: number;
    /** Pairs that a limit refuses. */
    readonly refused_pairs: number;
    readonly to_review: number;
    readonly forgotten: number;
    /** Placeholders, and blocked or overlong values, each time that a run since the last rebuild read one. */
    readonly dropped_values: number;
  };
  readonly sizes: readonly SizeDistribution[];
  readonly largest: readonly LargeEntity[];
  readonly to_review: readonly EntityToReview[];
  readonly shared: readonly SharedIdentifier[];
  /** Each match rule, with how many pairs it makes. */
  readonly matches: readonly { readonly rule: string; readonly pairs: number }[];
  readonly hubs: readonly Hub[];
  readonly wide_links: readonly WideLink[];
  readonly blocked: readonly Blocked[];
  readonly quarantined: readonly Refusal[];
  readonly splits: readonly Refusal[];
  /** Latest first. */
  readonly runs: readonly LedgerEntry[];
  readonly warnings: readonly string[];
}

export const AUDIT_STEPS = { sizes: "Size entities", hubs: "Find hubs", refused: "List refusals" };
const SHOWN = 10;
const RUNS_SHOWN = 40;

export async function audit(session: Session): Promise<{ report: Audit; links: Links }> {
  const state = await loadState(session);
  guardReadable(session, state, [MAPPING, SPELLINGS, ROWS, DECISIONS, RUNS]);
  const { entities, identifiers } = state.totals;

  const { table, sizes, largest } = await session.step(
    AUDIT_STEPS.sizes,
    async () => {
      const held = await session.scratch("sizes", entitySizes);
      return { table: held, sizes: await readSizes(session, held), largest: await readLargest(session, held, SHOWN) };
    },
    () => counted(entities, "entity", "entities"),
  );
  const { links, ...connected } = await session.step(
    AUDIT_STEPS.hubs,
    async () => {
      const nodes = await session.scratch("nodes", plainNodes(allStored(STORED)));
      const members = await session.scratch("link members", linkMembers(unfiltered(storedRows(STORED))));
      const tables = { members, degree: await session.scratch("degrees", degrees(nodes, members)) };
      return {
        links: tables,
        hubs: await readHubs(session, state, tables, SHOWN),
        wide_links: await readWideLinks(session, state, SHOWN),
      };
    },
    ({ hubs }) => `${hubs.filter(({ unusual }) => unusual).length} unusual`,
  );
  const { counts, blocked, refusals, shared, review } = await session.step(
    AUDIT_STEPS.refused,
    async () => ({
      counts: await session.one(countRefusals),
      blocked: await readBlocked(session, state, table),
      refusals: await readRefusals(session, links.degree, SHOWN),
      shared: await readShared(session, state, SHOWN),
      review: await readToReview(session, state, SHOWN),
    }),
    (found) => `${found.counts.count("quarantined")} quarantined`,
  );
  const runs = await readLedger(session, state.lastRunId, RUNS_SHOWN);
  if ((await loadState(session)).lastRunId !== state.lastRunId)
    session.warn("A run committed during the audit, so its figures may disagree with each other.");

  const report = {
    warehouse: session.connection.label,
    run_id: state.lastRunId,
    epoch: state.epoch || null,
    totals: {
      entities,
      identifiers,
      quarantined: counts.count("quarantined"),
      splits: counts.count("splits"),
      refused_pairs: state.totals.refused_pairs,
      to_review: review.total,
      forgotten: counts.count("forgotten"),
      dropped_values: counts.count("dropped_values"),
    },
    sizes: sizes.toSorted((a, b) => b.entities - a.entities),
    largest,
    to_review: review.entities,
    shared,
    matches: await readMatches(session, state),
    ...connected,
    blocked,
    quarantined: refusals.filter(({ kind }) => kind === "quarantine"),
    splits: refusals.filter(({ kind }) => kind !== "quarantine"),
    runs,
    warnings: session.warnings,
  };
  return { report, links };
}

async function readMatches(session: Session, { rules, tables }: State): Promise<Audit["matches"]> {
  const found = tables.isEmpty(MATCHED) ? [] : await session.query(countMatches);
  return rules.policy.matches.map(({ name }, place) => ({
    rule: name,
    pairs: found.find((row) => row.count("rule_no") === place + 1)?.count("pairs") ?? 0,
  }));
}
