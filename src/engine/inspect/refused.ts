import type { Sql } from "../../../sql/fragment.js";
import { findAbsorbed, listRefusals } from "../../../sql/inspect/refused.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import { Fields, groupRows } from "../fields.js";
import { spellEvent, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import { command, eventCommand, identifierCommand, type Remedy, splitCommand } from "./remedies.js";

export interface Blocked {
  readonly type: string;
  readonly pattern: string;
  /** Identifiers that were absorbed before the pattern blocked them. */
  readonly absorbed: number;
  /** Those in the largest entities. */
  readonly examples: readonly (Identifier & {
    readonly entity_id: string;
    readonly entity_size: number;
    readonly remedies: readonly Remedy[];
  })[];
}

export interface Refusal {
  /** `quarantine`, `split` or `split_event`. */
  readonly kind: string;
  /** `type:value`, or `source:event_id`. */
  readonly subject: string;
  readonly run_id: number;
  /** When it was quarantined. */
  readonly neighbours: number | null;
  readonly refused_links: number;
  /** Links from before a quarantine, which still hold. */
  readonly kept_links: number;
  /** The first refused links. */
  readonly examples: readonly { readonly source: string; readonly event_id: string }[];
  readonly remedies: readonly Remedy[];
}

const EXAMPLES = 3;

export async function readBlocked(session: Session, state: State, sizes: Sql): Promise<Blocked[]> {
  const patterns = [...session.config.identifiers].flatMap(([type, settings]) =>
    settings.blocked.map((pattern) => ({ type, pattern, settings })),
  );
  const found = patterns.length > 0 ? await session.query(findAbsorbed(patterns, sizes, EXAMPLES)) : [];
  const undo = (identifier: Identifier) =>
    state.epoch > 0 ? splitCommand(state, identifier) : [command("nexus run", "rebuilds without it")];
  return patterns
    .map(({ type, pattern }, index) => {
      const rows = found.filter((row) => row.count("pattern_no") === index);
      const examples = rows.map((row) => ({
        ...identifierOf(row),
        entity_id: row.text("entity_id"),
        entity_size: row.count("held"),
        remedies: row.count("held") > 1 ? undo(identifierOf(row)) : [],
      }));
      return { type, pattern, absorbed: rows[0]?.count("absorbed") ?? 0, examples };
    })
    .sort((a, b) => b.absorbed - a.absorbed);
}

/** What a decision is about, and the command that takes it back. */
function subjectOf(decision: Fields): { subject: string; lift: string } {
  if (decision.text("kind") === "split_event") {
    const [source, eventId] = [decision.text("source"), decision.text("event_id")];
    return { subject: spellEvent(source, eventId), lift: eventCommand("lift", source, eventId) };
  }
  const identifier = identifierOf(decision);
  return { subject: spellIdentifier(identifier), lift: identifierCommand("lift", identifier) };
}

export async function readRefusals(session: Session, degree: Sql, shown: number): Promise<Refusal[]> {
  return groupRows(await session.query(listRefusals(degree, shown, EXAMPLES)), "decision_no").map((rows) => {
    const [row] = rows;
    const [kind, kept] = [row.text("kind"), row.count("kept_links")];
    const { subject, lift } = subjectOf(row);
    return {
      kind,
      subject,
      run_id: row.count("run_id"),
      neighbours: row.optionalCount("neighbours"),
      refused_links: row.count("links_refused"),
      kept_links: kept,
      examples: rows
        .filter((example) => example.count("links_refused") > 0)
        .map((example) => ({ source: example.text("example_source"), event_id: example.text("example_event") })),
      remedies: [
        ...(kept > 0 ? [command("nexus split --quarantined", "previews undoing the earlier links")] : []),
        command(lift, "previews letting it link again"),
      ],
    };
  });
}
