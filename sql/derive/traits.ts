import { ERASED } from "../clean/addresses.js";
import { JUNK } from "../clean/no-value.js";
import { normalize, problemOf } from "../clean/normalize.js";
import { believedMicros } from "../clean/revision.js";
import { fitted } from "../clean/typed.js";
import type { DateOrder } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { cast, integer, lines, list, sql, subquery, text, unionAll } from "../fragment.js";
import { epochMicros, lower, matches } from "../functions.js";
import { groupBy } from "../group.js";
import { isCopy } from "../read/records.js";
import { firstPer, where } from "../relations.js";
import { defaultSettings, OTHER_TYPES } from "../settings.js";
import type { ProfileRules, TraitRule } from "../store/profile-rules.js";
import { ofSources } from "../store/source-versions.js";
import { believedTime, mappedRows, settledRecords, withEntity } from "./attribution.js";
import type { Attribution, EntityFilter } from "./sign-ins.js";

// The candidates for each trait of a profile, and which of them wins.

export const CANDIDATE = [
  "entity_id",
  "name",
  "content",
  "source",
  "occurred_at",
  "rank_no",
  "time_order",
  "stamp_order",
];

const isNamed = (rules: readonly { readonly name: string }[]): Sql =>
  rules.length > 0
    ? sql`${lower(sql`name`)} IN (${list(rules.map(({ name }) => text(name.toLowerCase())))})`
    : sql`FALSE`;

const picking = ({ traits }: ProfileRules, pick: TraitRule["pick"]) => traits.filter((rule) => rule.pick === pick);

/** Only these need all of an entity's candidates, and not just its last winner and the new ones. */
export const countsCandidates = (rules: ProfileRules): boolean => picking(rules, "most_frequent").length > 0;

/** The records that are no junk. An erased value stays, or the one that it replaced would come back. */
function withoutJunk(records: Sql, { junkTypes }: ProfileRules): Sql {
  const isErased = sql`content IN ('', ${text(ERASED)})`;
  const isReal = sql`content IS NOT NULL AND NOT ${matches(lower(sql`content`), JUNK)}`;
  if (junkTypes.length === 0) return where(records, sql`${isErased} OR (${isReal})`);
  const isTyped = isNamed(junkTypes.map(([name]) => ({ name })));
  const slot = {
    type: sql`CASE WHEN ${isTyped} THEN name END`,
    raw: sql`CASE WHEN ${isTyped} THEN content END`,
    as: "cleaned",
  };
  const types = new Map([[OTHER_TYPES, defaultSettings(1)], ...junkTypes]);
  const judged = normalize(sql`SELECT * FROM ${records} AS x`, types, [slot]);
  return where(
    subquery(judged),
    sql`${isErased} OR (${isReal} AND COALESCE(${problemOf(slot)}, 'untyped') = 'untyped')`,
  );
}

/** `content` in the form of its trait's type, or NULL where it does not fit. */
function fittedContent({ traits, dateOrders }: ProfileRules): Sql {
  const orders = groupBy(dateOrders, ([, order]) => order);
  const branches = groupBy(traits, ({ type }) => type).flatMap((alike) => {
    const [{ type }] = alike;
    const when = (test: Sql, order?: DateOrder) => sql`WHEN ${test} THEN ${fitted(sql`content`, type, order)}`;
    const ordered = (type === "date" || type === "timestamp" ? orders : []).map((sources) =>
      when(sql`${isNamed(alike)} AND ${ofSources(sources.map(([source]) => source))}`, sources[0][1]),
    );
    return type === "text" ? [] : [...ordered, when(isNamed(alike))];
  });
  return branches.length > 0 ? sql`CASE WHEN content = '' THEN '' ${lines(branches)} ELSE content END` : sql`content`;
}

const isSaid = ({ traits }: ProfileRules): Sql =>
  sql`kind = 'trait' AND NOT ${isCopy} AND NOT ${isNamed(traits.filter((rule) => rule.fromIdentifier))}`;

/** Of some records, the `name` of each that is passed over for its type. Absent where no trait has one. */
export function misfitTraits(records: Sql, rules: ProfileRules): Sql | undefined {
  const typed = rules.traits.filter(({ type }) => type !== "text");
  const said = withoutJunk(where(records, sql`${isSaid(rules)} AND ${isNamed(typed)}`), rules);
  return typed.length > 0
    ? sql`SELECT 'Trait' AS label, name FROM ${said} AS x WHERE ${fittedContent(rules)} IS NULL`
    : undefined;
}

function fromRecords(attribution: Attribution, rules: ProfileRules, scope: EntityFilter): Sql {
  const counting = where(
    settledRecords(attribution),
    sql`${isSaid(rules)} AND (is_latest OR standalone_since IS NOT NULL)`,
  );
  const said = withoutJunk(withEntity(counting, "", "entity_id", attribution, scope), rules);
  const believed = believedTime(attribution, believedMicros);
  const since = sql`CASE WHEN ${isNamed(picking(rules, "earliest"))} THEN standalone_since END`;
  return sql`
    SELECT
      entity_id, name, content, source, ${believed} AS believed, COALESCE(${since}, stamp) AS stamp,
      COALESCE(${epochMicros(since)}, ${believedMicros}) AS loaded
    FROM ${said} AS x`;
}

function fromIdentifiers(attribution: Attribution, name: string, type: string, scope: EntityFilter): Sql {
  const loaded = epochMicros(sql`_ingested_at`);
  const rows = mappedRows(
    attribution.tables,
    sql`${lower(sql`r.identifier_type`)} = ${text(type)} AND ${scope(sql`m.entity_id`)}`,
  );
  return sql`
    SELECT
      entity_id, ${text(name)} AS name, identifier_value AS content, source, ${believedTime(attribution, loaded)} AS believed,
      _ingested_at AS stamp, ${loaded} AS loaded
    FROM ${subquery(rows)} AS r`;
}

/** With the columns of CANDIDATE. Business time decides, so a backfill never overwrites a newer value. */
export function traitCandidates(attribution: Attribution, rules: ProfileRules, scope: EntityFilter): Sql {
  const offered = [
    fromRecords(attribution, rules, scope),
    ...rules.traits.flatMap(({ name, fromIdentifier: type }) =>
      type ? fromIdentifiers(attribution, name, type, scope) : [],
    ),
  ];
  const preferred = rules.traits.flatMap((rule) =>
    rule.prefer.map(
      (source, place) =>
        sql`WHEN ${isNamed([rule])} AND source = ${text(source)} THEN ${integer(place - rule.prefer.length)}`,
    ),
  );
  const sign = sql`CASE WHEN ${isNamed(picking(rules, "earliest"))} THEN 1 ELSE -1 END`;
  return sql`
    SELECT
      entity_id, name, ${fittedContent(rules)} AS content, source, COALESCE(believed, stamp) AS occurred_at,
      ${cast(preferred.length > 0 ? sql`CASE ${lines(preferred)} ELSE 0 END` : sql`0`, "integer")} AS rank_no,
      ${sign} * COALESCE(${epochMicros(sql`believed`)}, loaded) AS time_order, ${sign} * loaded AS stamp_order
    FROM ${subquery(unionAll(offered))} AS offered`;
}

/** Ties go to the smaller value. */
export function winningTraits(candidates: Sql, rules: ProfileRules): Sql {
  const fitting = where(candidates, sql`content IS NOT NULL`);
  const times = sql`COUNT(*) OVER (PARTITION BY entity_id, name, rank_no, content)`;
  const counted = sql`(SELECT c.*, CASE WHEN ${isNamed(picking(rules, "most_frequent"))} THEN ${times} ELSE 0 END AS times FROM ${fitting} AS c)`;
  const order = sql`time_order, stamp_order, content, source, occurred_at`;
  return countsCandidates(rules)
    ? firstPer(counted, { per: sql`entity_id, name`, order: sql`rank_no, times DESC, ${order}` })
    : firstPer(fitting, { per: sql`entity_id, name`, order: sql`rank_no, ${order}` });
}
