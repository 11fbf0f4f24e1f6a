import { CHECKSUM_BITS } from "../dialect.js";
import { integer, nullOf, type Sql, sameByKey, sameColumns, sql, word, words } from "../fragment.js";
import { checksum, key } from "../functions.js";
import { tableOf } from "../store/literals.js";
import { IDENTIFIER, MAPPING } from "../store/tables.js";

const identifier = words(IDENTIFIER);
const lasting = sql`COALESCE(unlinked, '') <> 'temporal'`;

/** The key of the identifier in the current row. It leaves out the entity type, which a look-up may not know. */
export const identifierKey = key(sql`identifier_type || ':' || identifier_value`);

// An identifier's number is its hash, then its rank among the batch's identifiers that share that hash. So the numbers
// are exact, come in a fixed hash order, and need no sort of the whole table.
export const RANKS = integer(2 ** CHECKSUM_BITS);
const firstNumber = (alias: string): Sql =>
  sql`${checksum(IDENTIFIER.map((name) => sql`${word(alias)}.${word(name)}`))} * ${RANKS}`;

const numbered = (distinctIdentifiers: Sql): Sql => sql`
  SELECT
    hashed.*, ${identifierKey} AS identifier_key,
    first_no + ROW_NUMBER() OVER (PARTITION BY first_no ORDER BY ${identifier}) - 1 AS identifier_id
  FROM (
    SELECT seen.*, ${firstNumber("seen")} AS first_no
    FROM (
      ${distinctIdentifiers}
    ) AS seen
  ) AS hashed`;

/** Adds `identifier_id` to rows. The hash gives it, so only the few identifiers that came second to one are looked up. */
export const withNumbers = (rows: Sql, nodes: Sql): Sql => sql`
  (
    SELECT r.*, COALESCE(n.identifier_id, ${firstNumber("r")}) AS identifier_id
    FROM ${rows} AS r
    LEFT JOIN (SELECT * FROM ${nodes} WHERE MOD(identifier_id, ${RANKS}) > 0) AS n ON ${sameColumns("n", "r", IDENTIFIER)}
  )`;

/** Each identifier is its own node, as when nothing is known yet. */
export const plainNodes = (rows: Sql): Sql => sql`
  SELECT
    ${identifier}, identifier_key, identifier_id, identifier_id AS node,
    ${nullOf("text")} AS entity_id, ${nullOf("integer")} AS entity_key, FALSE AS reobserved
  FROM (
    ${numbered(sql`SELECT DISTINCT ${identifier} FROM ${rows} AS admitted WHERE ${lasting}`)}
  ) AS numbered`;

/** The known identifiers of one entity share a node, so its old links are never read. */
export const contractedNodes = (rows: Sql): Sql => sql`
  WITH numbered AS (
    ${numbered(sql`SELECT ${identifier}, MAX(times_offered) > 0 AS was_offered FROM ${rows} AS admitted WHERE ${lasting} GROUP BY ${identifier}`)}
  ),
  known AS (
    SELECT n.identifier_id, m.entity_id, m.entity_key, MIN(n.identifier_id) OVER (PARTITION BY m.entity_id) AS node
    FROM ${tableOf(MAPPING)} AS m
    JOIN numbered AS n ON ${sameByKey("n", "m", "identifier_key", IDENTIFIER)}
  )
  SELECT
    n.entity_type, n.identifier_type, n.identifier_value, n.identifier_key, n.identifier_id,
    COALESCE(k.node, n.identifier_id) AS node,
    k.entity_id, k.entity_key, k.entity_id IS NOT NULL AND n.was_offered AS reobserved
  FROM numbered AS n
  LEFT JOIN known AS k ON k.identifier_id = n.identifier_id`;

/** Rewrites edges between identifiers as edges between their nodes. */
export const contractEdges = (edges: Sql, nodes: Sql): Sql => sql`
  SELECT DISTINCT LEAST(a.node, b.node) AS low, GREATEST(a.node, b.node) AS high
  FROM (
    ${edges}
  ) AS e
  JOIN ${nodes} AS a ON a.identifier_id = e.low
  JOIN ${nodes} AS b ON b.identifier_id = e.high
  WHERE a.node <> b.node`;
