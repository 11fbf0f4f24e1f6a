import { failure, type NexusError } from "../../../adapters/errors.js";
import type { KnownAnswer } from "../../../sql/inspect/known-answers.js";
import type { Session } from "../session.js";

/** One thing that `nexus check` tries. It throws where that fails. */
export interface Trial {
  readonly name: string;
  readonly run: () => Promise<unknown>;
  /** For a fault that comes with none. */
  readonly remedy: string;
  /** The name of an earlier trial, without which this one says nothing. */
  readonly needs?: string;
}

export const NOT_AS_ASSUMED =
  "nexus could give wrong answers here, so do not run it yet. Look for a session or account setting that changes this, or report it with the output of: nexus check --show-sql";

export const unexpected = (message: string): NexusError => failure("check_failed", message, NOT_AS_ASSUMED);

export async function expectAnswer(session: Session, { name, select, answer }: KnownAnswer): Promise<void> {
  const row = await session.one({ name: "ask for a known answer", sql: select });
  const given = answer.map((_, place) => row.optionalText(`cell_${place}`));
  const wrong = answer.findIndex((cell, place) => cell !== given[place]);
  if (wrong >= 0)
    throw unexpected(
      `For ${name} the warehouse gave ${JSON.stringify(given[wrong])}, and not ${JSON.stringify(answer[wrong])}.`,
    );
}
