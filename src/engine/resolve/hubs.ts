import type { Sql } from "../../../sql/fragment.js";
import { listHubsFound } from "../../../sql/resolve/hubs.js";
import type { Policy } from "../../../sql/settings.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import { counted, formatCount, spellIdentifier } from "../phrases.js";
import { Session } from "../session.js";

/** An identifier with more neighbours than this in one batch draws a warning. */
export const HUB_NEIGHBOURS = 50;
const HUBS_NAMED = 20;

export function hubAdvice({ limits }: Policy, { type }: Identifier): string {
  const remedy = `list it under identifiers.${type}.blocked, or set max_links there.`;
  if (limits.length === 0) return `If it is shared or junk it merges strangers: ${remedy}`;
  return `Limits keep apart those who have a limited type. If it joins others, such as guests, ${remedy}`;
}

/** `hubs` has a type, a value and `neighbours`. */
export async function warnOfHubs(session: Session, hubs: Sql, advice: (hub: Identifier) => string): Promise<void> {
  const named = await session.query(listHubsFound(hubs, HUBS_NAMED));
  for (const row of named) {
    const [hub, neighbours] = [identifierOf(row), formatCount(row.count("neighbours"))];
    session.warn(`${spellIdentifier(hub)} has at least ${neighbours} neighbours in this batch. ${advice(hub)}`);
  }
  const unnamed = (named[0]?.count("hub_count") ?? 0) - named.length;
  if (unnamed > 0)
    session.warn(
      `${counted(unnamed, "more identifier has", "more identifiers have")} too many neighbours in this batch.`,
    );
}
