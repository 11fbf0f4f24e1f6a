import { type EntityLimit, settingsOf } from "../../sql/settings.js";
import type { Config } from "../config/model.js";
import { counted, formatCount, some } from "../engine/phrases.js";
import type { Findings, Neighbours } from "./neighbours.js";
import { MEANINGS, type Meaning, meaningOf } from "./recognize.js";
import { type Entry, scalar } from "./yaml.js";

// `priority` and `max_per_entity`. What the config has settled already stays as it is.

interface Limit extends Entry, EntityLimit {}

export interface Rules {
  readonly priority: readonly Entry[];
  /** Indented to stand under `identifiers:`, strongest first. */
  readonly limits: readonly Limit[];
  /** The types that have a limit, with the draft or without. */
  readonly limited: readonly string[];
}

const MOST_TYPES = 30;
const GENEROUS_EMAILS = 5;
/** Beyond this share, several accounts for one address are a habit, and not a slip or a couple. */
const USUAL_SHARE = 0.1;
const FEWEST_FOR_A_HABIT = 3;

const PLURALS: Readonly<Record<Meaning, string>> = {
  account: "account ids",
  contact: "contact ids",
  address: "emails or domains",
  phone: "phones",
  unknown: "other types",
  device: "devices",
  event: "per-event ids",
};

const rankOf = (type: string): number => MEANINGS.indexOf(meaningOf(type));

/** Among equals, the usual name comes before its variants. */
const byStrength = (a: string, b: string): number =>
  rankOf(a) - rankOf(b) || Number(/^(user_id|email)$/.test(b)) - Number(/^(user_id|email)$/.test(a));

/** Each new type goes before the first weaker one, so that an order which the user chose stands. */
function ranked(listed: readonly string[], types: readonly string[]): string[] {
  const order = [...listed];
  for (const type of types.filter((name) => !listed.includes(name))) {
    const place = order.findIndex((other) => byStrength(type, other) < 0);
    order.splice(place < 0 ? order.length : place, 0, type);
  }
  return order;
}

function priorityEntries({ policy: { priority: listed }, sources }: Config, order: readonly string[]): Entry[] {
  const added = order.filter((type) => !listed.includes(type));
  // Unlisted types come last and tie, which may be just where these belong.
  const isImplied = listed.every((type, place) => order[place] === type) && new Set(added.map(rankOf)).size <= 1;
  if (isImplied) return [];
  const meanings = [...new Set(order.map((type) => PLURALS[meaningOf(type)]))];
  const unknown = added.filter((type) => meaningOf(type) === "unknown");
  const reason =
    listed.length > 0
      ? `With ${some(added)}, which would otherwise rank last.`
      : `The weakest link gives way to a limit. Strongest first: ${meanings.join(", ")}.`;
  const unseen = sources.flatMap(({ name, identifiers, companion }) => (identifiers || companion ? [] : name));
  const doubt = [
    ...(unknown.length > 0 ? [`nothing says how strong these are, so move them if need be: ${some(unknown)}.`] : []),
    ...(unseen.length > 0
      ? [`any other type that ${some(unseen)} gives in long form ranks last, unless you add it.`]
      : []),
  ].join(" And ");
  return [{ yaml: `priority: [${order.map(scalar).join(", ")}]`, reason, doubt: doubt || undefined }];
}

function describe({ type, other, seen, crowded }: Neighbours): string {
  const partners = type === other ? "another in one link" : `more than one ${other}`;
  return `${formatCount(crowded)} of ${counted(seen, `${type} value`)} ${crowded === 1 ? "stands" : "stand"} beside ${partners}`;
}

/** A type that only its owner uses, and that usually stands beside several of these. */
const habitOf = (type: string, { neighbours }: Findings): Neighbours | undefined =>
  neighbours.find(
    (found) =>
      found.other === type &&
      found.crowded > USUAL_SHARE * found.seen &&
      (found.type === type ||
        (found.crowded >= FEWEST_FOR_A_HABIT && ["account", "address"].includes(meaningOf(found.type)))),
  );

/** The type with the most values that would join several of these. */
const mostShared = (type: string, { neighbours }: Findings): Neighbours | undefined =>
  neighbours
    .filter((found) => found.other === type && found.crowded > 0 && byStrength(type, found.type) < 0)
    .sort((a, b) => b.crowded - a.crowded)[0];

function accountLimit(type: string, findings: Findings, { sources }: Config): Limit {
  const limit = { type, most: 1 };
  if (!findings.neighbours.some((found) => found.type === type))
    return { ...limit, off: true, doubt: `no ${type} was seen. Turn this on if nobody has two.` };
  const habit = habitOf(type, findings);
  if (habit) {
    const doubt = `${describe(habit)}, so one person may have several. Turn this on if nobody does.`;
    return { ...limit, off: true, doubt };
  }
  const shared = mostShared(type, findings);
  const rows = `${findings.isPartial ? "the first " : ""}${counted(findings.rows, "row")}`;
  const reason = shared
    ? `Keeps two apart. In ${rows}, ${describe(shared)}.`
    : `Keeps two apart if they ever share a weaker identifier. In ${rows}, none do.`;
  const hasAliases = type === "user_id" && sources.some(({ preset }) => preset?.name === "segment");
  const doubt = "this also refuses Segment's alias calls between two user ids. Leave it out if you send those.";
  return { ...limit, reason, doubt: hasAliases ? doubt : undefined };
}

/** With no account to go by, this at least stops a shared device or phone from gathering a crowd. */
function emailLimit(findings: Findings): Limit[] {
  const shared = mostShared("email", findings);
  const owned = findings.neighbours.filter(({ type, other }) => other === "email" && byStrength(type, other) <= 0);
  if (!shared || owned.some(({ most }) => most > GENEROUS_EMAILS)) return [];
  const reason = `Generous, as one person may have several: ${describe(shared)}.`;
  return [{ type: "email", most: GENEROUS_EMAILS, reason }];
}

/** A source that goes against a limit that is set already. */
function conflicts({ policy }: Config, findings: Findings): Entry[] {
  return policy.limits.flatMap(({ type, most }) => {
    const habit = habitOf(type, findings);
    if (!habit || habit.most <= most) return [];
    const doubt = `the limit on ${type} will refuse links of this source, where ${describe(habit)}. If they are right, give it trusted: true.`;
    return [{ doubt }];
  });
}

export function draftRules(config: Config, findings: Findings): Rules {
  const { policy, sources } = config;
  const links = (type: string) => !settingsOf(config.identifiers, type).temporal;
  const declared = sources.flatMap(({ identifiers = [] }) => identifiers.map(({ type }) => type.toLowerCase()));
  const own = findings.types.filter(links).slice(0, MOST_TYPES);
  // Where there is a policy, it has settled the types that the config knows already.
  const known = policy.priority.length > 0 ? [...policy.priority, ...declared] : [];
  const open = own.filter((type) => !known.includes(type));
  const order = ranked(policy.priority, [...new Set([...declared.filter(links), ...open])]);

  const set = policy.limits.map(({ type }) => type);
  const unlimited = order.filter((type) => open.includes(type) && !set.includes(type));
  const accounts = unlimited
    .filter((type) => meaningOf(type) === "account")
    .map((type) => accountLimit(type, findings, config));
  const guarded = [...set, ...accounts.flatMap(({ type, off }) => (off ? [] : type))];
  const guardsEmail = findings.neighbours.some(({ type, other }) => type === "email" && guarded.includes(other));
  const emails = unlimited.includes("email") && !guardsEmail ? emailLimit(findings) : [];
  const limits = [...accounts, ...emails].map((limit) => ({
    ...limit,
    yaml: `  ${scalar(limit.type)}: {max_per_entity: ${limit.most}}`,
  }));
  return {
    priority: [...conflicts(config, findings), ...(open.length > 0 ? priorityEntries(config, order) : [])],
    limits,
    limited: [...guarded, ...emails.map(({ type }) => type)],
  };
}
