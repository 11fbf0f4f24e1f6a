import { refusal } from "../../../adapters/errors.js";
import type { Session } from "../session.js";

/** Exactly one of these. */
export interface Subject {
  /** `type:value` */
  readonly identifier?: string | undefined;
  /** Beside `identifier`, for a decision about the two. */
  readonly other?: string | undefined;
  /** `source:event_id` */
  readonly event?: string | undefined;
  /** Every identifier that is in quarantine. */
  readonly quarantined?: boolean | undefined;
}

export interface OperationOptions {
  /** Without this, nothing is written and the result is a preview. */
  readonly yes?: boolean | undefined;
  /** Kept in the ledger. */
  readonly reason?: string | undefined;
}

export function guardSubject({ identifier, other, event, quarantined }: Subject): void {
  const named = [identifier !== undefined, event !== undefined, quarantined === true];
  if (named.filter(Boolean).length === 1 && (other === undefined || identifier !== undefined)) return;
  throw refusal(
    "usage",
    "Name exactly one of TYPE:VALUE, --event and --quarantined.",
    "`nexus audit` and `nexus explain` help to find which.",
  );
}

/** A source's name may itself hold a colon, so the known names are tried first. */
export function readEvent(session: Session, written: string): { source: string; eventId: string } {
  const source =
    session.config.sources.find(({ source: name }) => written.startsWith(`${name}:`))?.source ?? written.split(":")[0];
  const eventId = written.slice((source?.length ?? 0) + 1).trim();
  if (!source || !eventId)
    throw refusal("usage", `"${written}" is not an event.`, "Write it as SOURCE:ID, as `nexus explain` shows it.");
  return { source, eventId };
}
