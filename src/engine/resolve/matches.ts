import type { Sql } from "../../../sql/fragment.js";
import { sql, subquery } from "../../../sql/fragment.js";
import { countRows, where } from "../../../sql/relations.js";
import type { Matching } from "../../../sql/resolve/candidates.js";
import { candidatesOf, formerCandidates, touchedSubjects, traitsOf } from "../../../sql/resolve/candidates.js";
import {
  endsOfPairs,
  formerPairs,
  groupMembers,
  listTooLarge,
  MATCH,
  matchesBeyond,
  pairsOfMembers,
} from "../../../sql/resolve/matches.js";
import type { MatchRule, Policy } from "../../../sql/settings.js";
import type { TableChange } from "../../../sql/store/change.js";
import { CANDIDATES, MATCHED } from "../../../sql/store/match-tables.js";
import { Tables } from "../../../sql/store/overlay.js";
import { MAPPING } from "../../../sql/store/tables.js";
import type { Config } from "../../config/model.js";
import { sourcesReusingIds } from "../../config/model.js";
import { Fields } from "../fields.js";
import { counted, formatCount, some } from "../phrases.js";
import { Session } from "../session.js";
import type { StoredRules } from "../store/rules.js";
import { hasTraitTables, matchTypesFor } from "../store/rules.js";

/** What a run does to the pairs of the match rules. */
export interface Matches {
  readonly tables: Tables;
  /** Each is absent where it has no rows. The pairs that are new, and the identifiers that have lost one. */
  readonly gained?: Sql | undefined;
  readonly loosened?: Sql | undefined;
  readonly gainedCount: number;
}

export function matchingOf(config: Config, rules: StoredRules, policy: Policy): Matching {
  const traits = traitsOf(policy.matches);
  const giving = config.sources.filter((source) =>
    source.traits.some(({ name }) => traits.includes(name.toLowerCase())),
  );
  return {
    policy,
    types: matchTypesFor(config, rules),
    reusesIds: sourcesReusingIds(giving),
    hasTraitTables: hasTraitTables(config, rules),
  };
}

/** Brings the candidates and their pairs up to date with the changes in `before`, or works them all out where nothing is known. */
export async function matchRecords(
  session: Session,
  matching: Matching,
  before: Tables,
  runId: number,
): Promise<Matches> {
  const rules = matching.policy.matches;
  const subjects = before.isEmpty(MAPPING) ? undefined : touchedSubjects(before, matching);
  if (rules.length === 0 || !(subjects ?? before.isEmpty(MAPPING))) return { tables: before, gainedCount: 0 };

  session.progress("match rules");
  const touched = subjects && (await session.scratch("touched subjects", subjects));
  const added = await session.scratch("candidates", candidatesOf(matching, before, touched, runId));
  const removed = touched && (await session.scratch("former candidates", formerCandidates(before, touched)));
  const turnover = removed && { added, removed };
  const candidates = (counts?: Fields): TableChange => ({
    table: CANDIDATES,
    remove: touched ? { rows: touched, on: ["about_key", "about"], count: counts?.count("removed") } : "all",
    add: { rows: added, count: counts?.count("added") },
  });
  const members = await session.scratch("group members", groupMembers(rules, before.with(candidates()), turnover));
  const pairs = await session.scratch("matched pairs", pairsOfMembers(rules, members));
  const former = turnover && (await session.scratch("former pairs", formerPairs(before, members, turnover)));
  const [gained, lost] = former ? [matchesBeyond(pairs, former), matchesBeyond(former, pairs)] : [pairs];
  const found = await session.one(
    countRows({
      added,
      pairs,
      gained,
      crowded: where(members, sql`is_too_large`),
      ...(removed && former && lost && { removed, former, lost }),
    }),
  );
  if (found.count("crowded") > 0) await warnOfLargeGroups(session, rules, members);
  return {
    tables: before.with(candidates(found), {
      table: MATCHED,
      remove: former ? { rows: former, on: MATCH, count: found.count("former") } : "all",
      add: { rows: pairs, count: found.count("pairs") },
    }),
    gained: found.count("gained") > 0 ? gained : undefined,
    loosened: lost && found.count("lost") > 0 ? subquery(endsOfPairs(lost, before)) : undefined,
    gainedCount: found.count("gained"),
  };
}

async function warnOfLargeGroups(session: Session, rules: readonly MatchRule[], members: Sql): Promise<void> {
  for (const row of await session.query(listTooLarge(members))) {
    const rule = rules[row.count("rule_no") - 1];
    if (!rule) continue;
    session.warn(
      `Match rule ${rule.name}: ${counted(row.count("group_count"), "group matches", "groups match")} nothing, since more than ${counted(rule.max_group, "row")} agree on ${some(rule.same)}. ` +
        `The largest has ${formatCount(row.count("group_size"))}, with ${JSON.stringify(row.text("same_values").slice(0, 80))}. ` +
        "If that is a real value, add a trait under same:, or raise max_group.",
    );
  }
}
