import { listTypes } from "../../../sql/derive/match-types.js";
import type { Match } from "../../../sql/store/facts.js";
import type { Tables } from "../../../sql/store/overlay.js";
import { feedTitle } from "../../config/model.js";
import { nearest, sameName } from "../../config/names.js";
import type { Delta } from "../resolve/delta.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import type { FactMerge } from "./facts.js";

type Typed = Pick<Match, "entity" | "type">;

const isAmong = (known: readonly Typed[], match: Typed): boolean =>
  known.some(({ entity, type }) => sameName(entity, match.entity) && sameName(type, match.type));

function describeUnknown(match: Match, known: readonly Typed[]): string {
  const start = `match column ${match.column} finds nobody, since no source has given a ${match.entity} identifier of type ${match.type}.`;
  const type = nearest(
    match.type,
    known.map((other) => other.type),
  );
  const entities = known.filter((other) => other.type === type).map(({ entity }) => entity);
  const entity = nearest(match.entity, entities);
  if (type === undefined || entity === undefined) return start;
  const keys = `column: ${match.column}, type: ${type}${sameName(entity, "person") ? "" : `, entity: ${entity}`}`;
  return `${start} The nearest type is ${type}. If that is meant, write {${keys}}.`;
}

/** A match under a type that nothing has would find nobody, silently. */
export async function warnOfUnknownTypes(
  session: Session,
  base: State,
  delta: Delta,
  tables: Tables,
  facts: readonly FactMerge[],
): Promise<void> {
  const declared = session.config.sources.flatMap(({ identifiers }) => identifiers ?? []);
  const seen = delta.intake?.batch?.seen;
  const inBatch = [...(seen?.entityTypes ?? [])].flatMap((entity) =>
    [...(seen?.identifierTypes ?? [])].map((type) => ({ entity, type })),
  );
  // Asking costs a statement, so a stored fact is checked only when a run leaves rows of it unmatched.
  const doubtful = facts
    .flatMap(({ layout: { name, match }, result }) => {
      if (!base.rules.facts.has(name)) return match.map((entry) => ({ name, entry }));
      return match
        .filter((entry) => result.unmatched > 0 && !isAmong(inBatch, entry))
        .map((entry) => ({ name, entry }));
    })
    .filter(({ entry }) => !isAmong(declared, entry));
  if (doubtful.length === 0) return;

  const stored = await session.query(listTypes(tables));
  const known = [
    ...declared,
    ...stored.map((row) => ({ entity: row.text("entity_type"), type: row.text("identifier_type") })),
  ];
  for (const { name, entry } of doubtful.filter((match) => !isAmong(known, match.entry)))
    session.warn(`${feedTitle({ kind: "fact", name })}: ${describeUnknown(entry, known)}`);
}
