import type { Sql } from "../../../sql/fragment.js";
import type { Prior } from "../../../sql/resolve/ids.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Identifier } from "../clean/identifier.js";
import type { Batch } from "../read/batch.js";
import type { FactOffer, Intake } from "../read/intake.js";
import type { Moves } from "./ids.js";
import type { Scope } from "./scope.js";

/** What a forget did about one request. */
export interface Receipt {
  /** `type:value`, as it was given. */
  readonly request: string;
  /** Whether nexus held anything of it. It is kept out either way. */
  readonly found: boolean;
  /** Those that go. */
  readonly identifiers: readonly Identifier[];
  /** The sources and facts to erase it from upstream. */
  readonly sources: readonly string[];
  /** Under `--whole-entity`, whether its entity may be two people, and whether it was therefore left as it is. */
  readonly shared: boolean;
  readonly skipped: boolean;
}

/** What an operation has gathered. */
export interface Delta {
  /** With the operation's own changes, such as a new decision. */
  readonly tables: Tables;
  /** The identifier rows that are new, or that a decision bears on. */
  readonly batch?: Batch | undefined;
  /** The type and value of each identifier that may have lost a link. Their entities are reopened. */
  readonly loosened?: Sql | undefined;
  /** How many stored rows stop counting. */
  readonly withdrawnRows?: number;
  /** Only where the operation changes that. */
  readonly hasPairDecisions?: boolean;
  /** Whether it makes a decision about a pair, which must not contradict another. */
  readonly isDeciding?: boolean;
  /** By default, the ids of the current epoch. */
  readonly prior?: Prior | undefined;
  readonly offers?: readonly FactOffer[];
  /** Only where sources were read. */
  readonly intake?: Intake;
  /** Only for a forget. */
  readonly receipts?: readonly Receipt[];
}

/** What a run does to identity. */
export interface Resolution extends Moves {
  readonly scope: Scope;
  readonly quarantined: number;
}
