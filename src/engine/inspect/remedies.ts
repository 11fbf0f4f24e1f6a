import { scalar } from "../../init/yaml.js";
import type { Identifier } from "../clean/identifier.js";
import { commandOn, shellWord, spellEvent, spellIdentifier } from "../phrases.js";
import type { State } from "../store/state.js";

/** A command to run, or a line to put under `identifiers:` in the config. */
export interface Remedy {
  readonly kind: "command" | "config";
  readonly text: string;
  readonly effect: string;
}

export const identifierCommand = (verb: string, identifier: Identifier): string =>
  commandOn(verb, [spellIdentifier(identifier)]);

export const eventCommand = (verb: string, source: string, eventId: string): string =>
  `nexus ${verb} --event ${shellWord(spellEvent(source, eventId))}`;

export const command = (text: string, effect: string): Remedy => ({ kind: "command", text, effect });

/** None for a value with a `*`, which as a pattern would block other values too. */
export const blockLine = ({ type, value }: Identifier): Remedy[] =>
  value.includes("*")
    ? []
    : [{ kind: "config", text: `${scalar(type)}: {blocked: [${scalar(value)}]}`, effect: "drops it from new rows" }];

export const limitLine = (type: string, limit: number): Remedy => ({
  kind: "config",
  text: `${scalar(type)}: {max_links: ${limit}}`,
  effect: "quarantines any like it",
});

/** None after a plain run, where the next one starts afresh anyway. */
export const splitCommand = (state: State, identifier: Identifier): Remedy[] =>
  state.epoch > 0 ? [command(identifierCommand("split", identifier), "previews undoing its links")] : [];
