import { type Sql, sameColumns, sql, text } from "../fragment.js";
import { distinctOf, where } from "../relations.js";
import { decided, decision } from "../store/decisions.js";
import { STORED } from "../store/overlay.js";
import { isEvent, storedRows } from "../store/rows.js";
import { TYPE_AND_VALUE } from "../store/tables.js";

export const rowsOfEvent = (source: string, eventId: string): Sql =>
  where(storedRows(STORED), isEvent(source, eventId));

export const quarantinedIdentifiers = distinctOf(decided(STORED, "quarantine"), TYPE_AND_VALUE);

/** The decisions that split those of `identifiers` that are not split already. */
export function splitIdentifiers(identifiers: Sql, cleaning: Sql, runId: number): Sql {
  const subject = { identifier_type: sql`identifier_type`, identifier_value: sql`identifier_value` };
  return sql`
    SELECT ${decision("split", runId, { ...subject, cleaning })}
    FROM (
      SELECT i.*
      FROM ${identifiers} AS i
      LEFT JOIN ${decided(STORED, "split")} AS d ON ${sameColumns("d", "i", TYPE_AND_VALUE)}
      WHERE d.kind IS NULL
    ) AS unsplit`;
}

export const splitEvent = (source: string, eventId: string, runId: number): Sql => sql`
  SELECT ${decision("split_event", runId, { source: text(source), event_id: text(eventId) })}
  FROM (SELECT COUNT(*) AS earlier FROM ${decided(STORED, "split_event")} AS d WHERE ${isEvent(source, eventId)}) AS known
  WHERE earlier = 0`;
