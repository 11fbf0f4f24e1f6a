import {
  boolean,
  integer,
  nothing,
  nullOf,
  type Sql,
  sameColumns,
  sql,
  subquery,
  text,
  word,
  words,
} from "../fragment.js";
import { key, md5, packed } from "../functions.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { Policy } from "../settings.js";
import { noRows, tableOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { IDENTIFIER, LOG, MAPPING } from "../store/tables.js";
import type { Undoing } from "./former-ids.js";
import { claimsAfterUndo } from "./former-ids.js";
import { heirsAndSurvivors } from "./heirs.js";
import { membersOf } from "./scope.js";

// A move is one identifier whose entity changes: the identifier, identifier_key, entity_id, entity_key,
// previous_entity_id and reason, with `is_new` where entity_id starts here and `retires` where previous_entity_id ends.

const identifier = words(IDENTIFIER);
const prefix = sql`CASE entity_type WHEN 'person' THEN 'per' WHEN 'group' THEN 'grp' ELSE entity_type END || '_'`;

/** Which ids there were before a run. */
export interface Prior {
  /** The ids that components may inherit, by identifier. By default those of the mapping. */
  readonly claims?: Sql | undefined;
  /** The mapping that a new epoch replaces, for `previous_entity_id`. */
  readonly former?: Sql | undefined;
  /** Only where cleaning changes, and `former` is therefore cleaned anew: that mapping as it was stored, */
  readonly formerlySpelt?: Sql | undefined;
  /** and with all the ids of each identifier that had several spellings. */
  readonly formerIds?: Sql | undefined;
  /** Whether the log has told of `former`, and so must tell of what leaves it. */
  readonly isLogged?: boolean;
  /** Only for an undo. */
  readonly undoing?: Undoing | undefined;
  /** In a forget no entity merges: what is left of one that ends is a device that it shared with a stranger. */
  readonly isErasing?: boolean;
  /** A table of the ids that must not be minted. It may narrow itself to the `wanted_id`s of `founders`. */
  readonly taken: Sql;
  /** Keeps a derived id apart from those that other runs derived. */
  readonly salt: number;
}

/** Within an epoch, the log remembers every id that was issued. */
export const priorInEpoch = (epoch: number, runId: number): Prior => ({
  taken: where(
    tableOf(LOG),
    sql`epoch = ${integer(epoch)} AND entity_key IN (SELECT ${key(sql`wanted_id`)} FROM founders)`,
  ),
  salt: runId,
});

/** A new epoch gives every id afresh, unless some are `kept`. Those never go to a stranger. */
export const priorOfEpoch = (former: Sql | undefined, kept: Sql | undefined, runId: number): Prior => ({
  former,
  claims: kept,
  taken: kept ?? subquery(noRows(MAPPING)),
  salt: kept ? runId : 0,
});

/** Each component's identifiers. Those of a contracted entity are read from the mapping, and only if it has a rival. */
function componentMembers(labelled: Sql, tables: Tables): Sql {
  const columns = words(["component", ...IDENTIFIER, "identifier_key"]);
  if (tables.isEmpty(MAPPING)) return sql`members AS (SELECT ${columns}, entity_id FROM ${labelled} AS l)`;
  const known = distinctOf(where(sql`labelled`, sql`entity_id IS NOT NULL`), [
    "component",
    "entity_id",
    "entity_key",
    "is_contracted",
  ]);
  return sql`
    labelled AS ${labelled},
    rivals AS (
      SELECT component, entity_id, entity_key
      FROM (SELECT k.*, COUNT(*) OVER (PARTITION BY component) AS entities FROM ${known} AS k) AS counted
      WHERE entities > 1 AND is_contracted
    ),
    members AS (
      SELECT ${columns}, entity_id FROM labelled WHERE entity_id IS NULL OR NOT ${isIn("entity_id", sql`rivals`)}
      UNION ALL
      SELECT ${columns}, entity_id FROM ${subquery(membersOf(tables, sql`rivals`, sql`, e.component`))} AS whole
    )`;
}

/**
 * Gives each founder the id of the formula, or another where that one is taken or wanted twice. The other is a hash of
 * text with no dash in it, so it can never be what the formula gives a later entity.
 */
const mint = ({ taken, salt }: Prior): Sql => sql`
  SELECT
    f.component,
    CASE
      WHEN t.entity_id IS NULL AND ROW_NUMBER() OVER (PARTITION BY f.wanted_id ORDER BY ${identifier}) = 1 THEN f.wanted_id
      ELSE ${prefix} || ${md5(sql`${md5(packed(IDENTIFIER.map(word)))} || ${text(`#${salt}`)}`)}
    END AS entity_id,
    TRUE AS is_new
  FROM founders AS f
  LEFT JOIN ${distinctOf(taken, ["entity_id"])} AS t ON t.entity_id = f.wanted_id`;

/** The members of reopened entities that no row carries any longer. */
const removals = (reopened: Sql): Sql => sql`
  UNION ALL
  SELECT
    r.entity_type, r.identifier_type, r.identifier_value, r.identifier_key, ${nullOf("text")}, ${nullOf("integer")},
    r.entity_id, 'removed', FALSE, h.entity_id IS NULL
  FROM ${reopened} AS r
  LEFT JOIN members AS m ON ${sameColumns("m", "r", IDENTIFIER)}
  LEFT JOIN heirs AS h ON h.entity_id = r.entity_id
  WHERE m.component IS NULL`;

/**
 * The moves that give each component its id:
 *
 * 1. Each old id picks its heir among the components.
 * 2. Each component picks its survivor among the ids that chose it.
 * 3. The other components get an id minted from their smallest identifier, their founder.
 *
 * So where A = {a, b} and B = {c} become {a} and {b, c}, A picks {a}, B picks {b, c}, and b moves as `split`.
 */
export function movesOf(
  labelled: Sql,
  tables: Tables,
  prior: Prior & Pick<Policy, "priority"> & { readonly past: Sql | undefined },
  reopened: Sql | undefined,
): Sql {
  const { claims, former, priority, undoing, past } = prior;
  const claimed = claims
    ? sql`(SELECT m.component, c.* FROM members AS m JOIN ${claims} AS c ON ${sameColumns("c", "m", IDENTIFIER)})`
    : where(sql`members`, tables.isEmpty(MAPPING) ? sql`FALSE` : sql`entity_id IS NOT NULL`);
  const unnamed = sql`(SELECT m.* FROM members AS m LEFT JOIN survivors AS s ON s.component = m.component WHERE s.component IS NULL)`;
  return sql`
    WITH ${componentMembers(labelled, tables)},
    ${undoing && past ? claimsAfterUndo(undoing, past, tables) : nothing}
    ${heirsAndSurvivors(past ? sql`claims` : claimed, tables, { priority, former: claims ?? reopened, hasFavours: past !== undefined })},
    founders AS (
      SELECT component, ${identifier}, ${prefix} || ${md5(sql`identifier_type || '-' || identifier_value`)} AS wanted_id
      FROM ${firstPer(unnamed, { per: sql`component`, order: sql`identifier_type, identifier_value` })} AS smallest
    ),
    ids AS (
      SELECT component, entity_id, ${key(sql`entity_id`)} AS entity_key, is_new
      FROM (
        ${mint(prior)}
        UNION ALL
        SELECT component, entity_id, ${past ? sql`is_retired` : boolean(claims !== undefined)} FROM survivors
      ) AS given
    )
    SELECT
      m.entity_type, m.identifier_type, m.identifier_value, m.identifier_key, i.entity_id, i.entity_key,
      ${former ? sql`NULLIF(f.entity_id, i.entity_id)` : sql`m.entity_id`} AS previous_entity_id,
      CASE
        WHEN m.entity_id IS NULL THEN CASE WHEN i.is_new THEN 'born' ELSE 'accreted' END
        WHEN h.component = m.component THEN ${text(prior.isErasing ? "split" : "repointed")}
        ELSE 'split'
      END AS reason,
      i.is_new, COALESCE(h.component = m.component, FALSE) AS retires
    FROM members AS m
    JOIN ids AS i ON i.component = m.component
    LEFT JOIN heirs AS h ON h.entity_id = m.entity_id
    ${former ? sql`LEFT JOIN ${former} AS f ON ${sameColumns("f", "m", IDENTIFIER)}` : nothing}
    WHERE COALESCE(m.entity_id <> i.entity_id, TRUE)
    ${reopened ? removals(reopened) : nothing}`;
}
