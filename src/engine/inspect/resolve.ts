import { timestamp } from "../../../sql/fragment.js";
import { now } from "../../../sql/functions.js";
import { resolveIdentifiers } from "../../../sql/inspect/resolve.js";
import type { Stamp } from "../../../sql/stamp.js";
import { MAPPING, VALIDITY } from "../../../sql/store/tables.js";
import { fittingStatements } from "../../../sql/values.js";
import { splitIdentifier } from "../clean/identifier.js";
import type { Session } from "../session.js";
import { guardReadable } from "../store/guards.js";
import { loadState } from "../store/state.js";

/** The entity id that `lookup` would give for each `type:value`, or NULL where it would find none. */
export async function resolveAll(
  session: Session,
  identifiers: readonly string[],
  at: Stamp | undefined,
): Promise<(string | null)[]> {
  const written = identifiers.map((argument) => splitIdentifier(argument)).map(({ type, value }) => [type, value]);
  const entityIds = identifiers.map((): string | null => null);
  const state = await loadState(session);
  if (state.lastRunId === 0 || written.length === 0) return entityIds;
  guardReadable(session, state, [MAPPING, VALIDITY]);
  const parts = fittingStatements(written, session.connection.dialect, (part) =>
    resolveIdentifiers(part, session.config.identifiers, at ? timestamp(at) : now),
  );
  for (const { offset, statement } of parts) {
    for (const row of await session.query(statement))
      entityIds[offset + row.count("list_position")] = row.text("entity_id");
  }
  return entityIds;
}
