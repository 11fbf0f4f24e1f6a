import { refusal } from "../../../adapters/errors.js";
import type { Erasure } from "../../../sql/clean/erasure.js";
import type { FactRows } from "../../../sql/derive/erase-facts.js";
import { factMentions, scrubbedFacts } from "../../../sql/derive/erase-facts.js";
import { factClaims, isNamed } from "../../../sql/derive/fact-owners.js";
import { Tables } from "../../../sql/store/overlay.js";
import { some } from "../phrases.js";
import type { Scrubbed } from "../read/erase.js";
import { Session } from "../session.js";

/** `tables` has the mapping that says who is a stranger. */
export async function scrubFacts(
  session: Session,
  erasure: Erasure,
  rows: Omit<FactRows, "personal">,
  tables: Tables,
): Promise<Scrubbed> {
  const { layout, versions } = rows;
  const personal = session.config.facts.find(({ name }) => name === layout.name)?.personal ?? [];
  const unknown = personal.filter((name) => !layout.columns.some(isNamed(name)));
  if (unknown.length > 0) {
    throw refusal(
      "missing_column",
      `facts.${layout.name}.personal names ${some(unknown)}, and the stored fact has no such column. Its columns are ${some(
        layout.columns.map(({ name }) => name),
        25,
      )}.`,
      "Correct the name in the config. If the column is new, absorb it first with: nexus run --incremental",
    );
  }
  const claims = await session.scratch("claims on facts", factClaims(erasure, layout, versions, tables));
  const mentions = await session.scratch("mentions in facts", factMentions(erasure, layout, versions, claims));
  return { claims, mentions, versions: scrubbedFacts(erasure, { ...rows, personal }, { claims, mentions }) };
}
