import { BARE_VALUE, isAddress } from "../clean/addresses.js";
import { addressHash, identifierHash, keyHash } from "../clean/erasure.js";
import type { Attribution } from "../derive/sign-ins.js";
import type { Sql } from "../fragment.js";
import { anyOf, sameColumns, sql, subquery, text, unionAll, word } from "../fragment.js";
import { lower, matches, now } from "../functions.js";
import { columnsWith, distinctOf, where } from "../relations.js";
import { decision, isKind } from "../store/decisions.js";
import type { FactLayout } from "../store/facts.js";
import { matchColumn, storeOf } from "../store/facts.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { DECISIONS } from "../store/tables.js";
import { signedInRecords } from "./signed-in.js";
import { oddAddresses, targetsIn } from "./subjects.js";

interface Deciding {
  readonly salt: string;
  readonly runId: number;
  readonly cleaning: Sql;
  readonly facts: readonly FactLayout[];
  readonly wholeEntity: boolean;
  /** Only where there are `oddAddresses`: every stored `cell`. */
  readonly cells: Sql | undefined;
  /** Only where whole entities go, and some identifier is shared. */
  readonly attribution: Attribution | undefined;
}

/** The hashes that a forget leaves, but for the ids that it finds in rows. */
export function forgetDecisions(subjects: Sql, entities: Sql, deciding: Deciding): Sql {
  const { salt, runId, cleaning, facts, wholeEntity, cells, attribution } = deciding;
  // A former identifier may have been a typo for a stranger's, so what it does from now on is let in.
  const kept_out_until = sql`CASE WHEN is_former THEN ${now} END`;
  const claim = { request_id: sql`request_id`, target_id: sql`target_id`, reach: sql`reach`, kept_out_until };
  const ofIdentifiers = (["forget", "owner"] as const).map((kind) => {
    const salted_hash = identifierHash(salt, sql`identifier_type`, sql`identifier_value`);
    const subject = decision(kind, runId, { ...claim, identifier_type: sql`identifier_type`, cleaning, salted_hash });
    return sql`SELECT ${subject} FROM ${where(subjects, isKind(kind))} AS s`;
  });
  const ofText = (rows: Sql, written: Sql): Sql =>
    sql`SELECT DISTINCT ${decision("erased_text", runId, { ...claim, salted_hash: addressHash({ salt }, written) })} FROM ${rows} AS s`;
  const holdingOdd = (all: Sql): Sql => sql`
    (
      SELECT s.*, cell
      FROM ${where(all, sql`${isAddress(sql`cell`)} AND NOT ${matches(sql`cell`, BARE_VALUE)}`)} AS c
      CROSS JOIN ${oddAddresses(subjects)} AS s
      WHERE REPLACE(${lower(sql`cell`)}, ${lower(sql`identifier_value`)}, '') <> ${lower(sql`cell`)}
    )`;
  // A row that has only the person's identifiers will be known by those.
  const ofFacts = facts
    .filter(({ match }) => match.length > 0)
    .map((layout) => {
      const source = text(layout.name);
      const isForeign = layout.match.map(
        (_, index) =>
          sql`${word(matchColumn(index))} NOT IN (SELECT identifier_value FROM ${subjects} WHERE reach <> 'shared')`,
      );
      const pin = { source, request_id: sql`request_id`, reach: text(wholeEntity ? "whole" : "value") };
      return sql`
        SELECT DISTINCT ${decision("own_fact", runId, { ...pin, salted_hash: keyHash(salt, "record_key", source) })}
        FROM ${tableOf(storeOf(layout).table)} AS f
        JOIN ${entities} AS e ON e.entity_id = f.entity_id
        WHERE ${anyOf(isForeign)}`;
    });
  return unionAll([
    ...ofIdentifiers,
    ofText(where(targetsIn(subjects), isAddress(sql`identifier_value`)), sql`identifier_value`),
    ...(cells ? [ofText(holdingOdd(cells), sql`cell`)] : []),
    ...ofFacts,
    ...(attribution
      ? [sql`SELECT * FROM ${subquery(signedInRecords(entities, attribution, salt, runId))} AS pins`]
      : []),
  ]);
}

/** The decisions to store. A request that is repeated adds nothing, so that a growing list can be sent every day. */
export function newDecisions(decisions: Sql, allowReturn: boolean): Sql {
  const lasting = distinctOf(STORED.read(DECISIONS, sql`kept_out_until IS NULL`), ["salted_hash", "reach"]);
  return sql`
    SELECT ${columnsWith(columnsOf(DECISIONS), allowReturn ? { kept_out_until: now } : {})}
    FROM ${decisions} AS decided
    WHERE request_id IN (
      SELECT d.request_id
      FROM ${decisions} AS d
      LEFT JOIN ${lasting} AS earlier ON ${sameColumns("earlier", "d", ["salted_hash", "reach"])}
      WHERE earlier.salted_hash IS NULL
    )`;
}
