import { refusal } from "../../../adapters/errors.js";
import { normalizeArgument } from "../../../sql/clean/identifier.js";
import type { Problem } from "../../../sql/clean/normalize.js";
import type { Identifier } from "../../../sql/store/rows.js";
import { didYouMean, sameName } from "../../config/names.js";
import type { Fields } from "../fields.js";
import { some } from "../phrases.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";

export type { Identifier };

/** Splits `type:value` at the first colon. `place` says where it was written. */
export function splitIdentifier(argument: string, place = ""): Identifier {
  const colon = argument.indexOf(":");
  const type = argument.slice(0, Math.max(colon, 0)).trim();
  if (type !== "") return { type, value: argument.slice(colon + 1) };
  throw refusal("usage", `${place}"${argument}" is not an identifier.`, IDENTIFIER_HINT);
}

export const IDENTIFIER_HINT = "Write it as type:value, such as email:ada@example.com.";

/** Normalises `type:value` like source data. */
export async function readIdentifier(
  session: Session,
  argument: string,
): Promise<Identifier & { problem: Problem | null }> {
  const { type, value: written } = splitIdentifier(argument);
  const row = await session.one(normalizeArgument(type, written, session.config.identifiers));
  return { type, value: row.text("identifier_value"), problem: row.optionalText("problem") as Problem | null };
}

export const identifierOf = (row: Fields): Identifier => ({
  type: row.text("identifier_type"),
  value: row.text("identifier_value"),
});

const WHY_NEVER: Readonly<Record<Problem, string>> = {
  placeholder: "It is a placeholder, which is never an identifier.",
  invalid: "It is masked, or not a valid value of its type. docs/values.md has the rules.",
  blocked: "It is blocked in the config.",
  too_long: "It is too long to be an identifier.",
  untyped: "It has no type.",
  forgotten: "It has been forgotten.",
};

/** The likeliest reason that no entity has an identifier. */
export function whyUnknown(state: State, type: string, problem: Problem | null): string {
  if (problem) return WHY_NEVER[problem];
  // The rules know a type in lower case, and a wide source says how it is really spelt.
  const spelt = [...state.rules.sources.values()].flatMap(({ identifiers = [] }) => identifiers.map((one) => one.type));
  const types = [...state.rules.identifiers.keys()].map((key) => spelt.find((one) => sameName(one, key)) ?? key).sort();
  if (types.length === 0) return "No source has given an identifier yet. Check that the sources hold rows.";
  return types.includes(type)
    ? "`nexus status` shows whether rows are waiting."
    : `The types seen so far are ${some(types)}.${didYouMean(type, types)}`;
}
