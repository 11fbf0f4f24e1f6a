import { refusal } from "../../../adapters/errors.js";
import { SPELLINGS } from "../../../sql/store/tables.js";
import type { Config } from "../../config/model.js";
import { didYouMean } from "../../config/names.js";
import { mistypedRanks } from "../../config/policy.js";
import { some } from "../phrases.js";
import type { Session } from "../session.js";
import type { Seen } from "../store/rules.js";
import type { State } from "../store/state.js";

/** Holds the types that a batch brings against those that the config names. */
export function checkTypes(session: Session, base: State, seen: Seen): void {
  const declared = session.config.sources.flatMap(({ identifiers }) => identifiers ?? []).map(({ type }) => type);
  const types = new Set([...seen.identifierTypes, ...declared]);
  const folded = [...types].map((type) => type.toLowerCase());
  guardPriority(session.config, [...folded, ...base.rules.identifiers.keys()]);
  warnOfSpellings(session, "Identifier", types);
  if (base.tables.isEmpty(SPELLINGS)) warnOfRanks(session, folded);
  warnOfIdleRules(session, folded);
  warnOfSpellings(session, "Entity", seen.entityTypes);
}

function warnOfSpellings(session: Session, kind: string, types: ReadonlySet<string>): void {
  const spellings = new Map<string, string>();
  for (const type of [...types].sort()) {
    const other = spellings.get(type.toLowerCase());
    if (other) session.warn(`${kind} types ${other} and ${type} differ only in letter case, and are kept apart.`);
    spellings.set(type.toLowerCase(), type);
  }
}

/** A rule under a mistyped name would block nothing, silently. */
function warnOfIdleRules(session: Session, types: readonly string[]): void {
  const { configuredTypes } = session.config;
  const unruled = types.filter((type) => !configuredTypes.includes(type));
  for (const type of configuredTypes.filter((ruled) => !types.includes(ruled))) {
    const guess = didYouMean(type, unruled);
    if (guess) session.warn(`The rules under identifiers.${type} match no identifier type in this batch.${guess}`);
  }
}

/** A type that was meant to be strongest would rank last. */
function guardPriority({ policy, configuredTypes }: Config, types: readonly string[]): void {
  const faults = mistypedRanks(policy.priority, configuredTypes, types);
  if (faults.length === 0) return;
  const message = faults.map(([, fault]) => `priority ${fault}.`).join("\n");
  throw refusal("config_invalid", message, "Correct priority in the config, and run again.");
}

/** Both may be meant, so they are said only when a policy is first applied. */
function warnOfRanks(session: Session, types: readonly string[]): void {
  const { priority, limits } = session.config.policy;
  const unranked = limits.map(({ type }) => type).filter((type) => !priority.includes(type));
  if (unranked.length > 0) {
    session.warn(
      `priority leaves out ${some(unranked)}, which has a max_per_entity. It ranks last, so a row that carries it goes to whoever has the row's other identifiers.`,
    );
  }
  const [absent, rest] = [
    priority.filter((type) => !types.includes(type)),
    types.filter((type) => !priority.includes(type)),
  ];
  if (absent.length > 0 && rest.length > 0)
    session.warn(
      `priority lists ${some(absent)}, which no source has given, and leaves out ${some([...new Set(rest)].sort())}.`,
    );
}
