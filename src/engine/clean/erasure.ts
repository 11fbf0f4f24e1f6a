import type { Erasure } from "../../../sql/clean/erasure.js";
import { tableOf } from "../../../sql/store/literals.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import type { State } from "../store/state.js";

/** What keeps forgotten values out, once any have been forgotten. */
export const erasureOf = ({ rules, tables }: State): Erasure | undefined =>
  rules.salt !== null && !tables.isEmpty(DECISIONS) ? { salt: rules.salt, decided: tableOf(DECISIONS) } : undefined;
