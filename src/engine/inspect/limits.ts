import { listShared, listToReview } from "../../../sql/inspect/limits.js";
import { strongestType } from "../../../sql/settings.js";
import { REFUSED } from "../../../sql/store/tables.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import { groupRows } from "../fields.js";
import { commandOn, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import { command, type Remedy } from "./remedies.js";

/** The weaker end of pairs that a limit refuses. */
export interface SharedIdentifier extends Identifier {
  /** The entity that has it. */
  readonly entity_id: string;
  readonly refused_pairs: number;
  /** The first of their stronger ends, as `type:value`. */
  readonly refused: readonly string[];
  readonly remedies: readonly Remedy[];
}

/** An entity with several values of the strongest type, which may be several people. */
export interface EntityToReview {
  readonly entity_id: string;
  readonly type: string;
  readonly count: number;
  /** The first of them. */
  readonly values: readonly string[];
  readonly remedies: readonly Remedy[];
}

const EXAMPLES = 3;

export async function readShared(session: Session, { tables }: State, shown: number): Promise<SharedIdentifier[]> {
  if (tables.isEmpty(REFUSED)) return [];
  return groupRows(await session.query(listShared(shown, EXAMPLES)), "identifier_id").map((rows) => {
    const [row] = rows;
    const ends = [row.text("claimant"), spellIdentifier(identifierOf(row))];
    return {
      ...identifierOf(row),
      entity_id: row.text("entity_id"),
      refused_pairs: row.count("refused_pairs"),
      refused: rows.map((claim) => claim.text("claimant")),
      remedies: [command(commandOn("explain", ends), "names the limit")],
    };
  });
}

export async function readToReview(session: Session, state: State, shown: number) {
  const type = strongestType(state.rules.policy);
  const found = await session.query(listToReview(type, shown, EXAMPLES));
  const entities = groupRows(found, "entity_id").map((rows): EntityToReview => {
    const two = rows.slice(0, 2).map((row) => spellIdentifier(identifierOf(row)));
    return {
      entity_id: rows[0].text("entity_id"),
      type,
      count: rows[0].count("held"),
      values: rows.map((row) => row.text("identifier_value")),
      remedies: [
        command(commandOn("explain", two), "shows what joins them"),
        ...(state.epoch > 0 ? [command(commandOn("split", two), "previews keeping them apart")] : []),
      ],
    };
  });
  return { entities, total: found[0]?.count("total") ?? 0 };
}
