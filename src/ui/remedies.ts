import { NexusError } from "../../adapters/errors.js";
import { shellWord } from "../engine/phrases.js";

/** The flags that chose a warehouse. */
export interface Scope {
  readonly config: string | undefined;
  readonly target: string | undefined;
}

const ARROW = "→ ";
/** A command that writes. It ends its remedy, or stands before a comment. */
const COMMAND = /(^|: |→ )nexus (run|full-refresh|repair|undo|merge|split|lift|forget)\b.*?(?= {2}# [\w :]+$|$)/;

export const remedyLines = (suggestions: readonly string[]): string[] =>
  suggestions.map((suggestion) => `  ${ARROW}${suggestion}`);

/** Typed without the same flags, a remedy would mend another warehouse. */
export function inScope(remedy: string, scope: Scope): string {
  const flags = (["config", "target"] as const)
    .flatMap((name) => (scope[name] === undefined ? [] : ` --${name} ${shellWord(scope[name])}`))
    .join("");
  return remedy.replace(COMMAND, (command) => (command.endsWith(flags) ? command : command + flags));
}

export const errorInScope = ({ exitCode, code, message, suggestions }: NexusError, scope: Scope): NexusError =>
  new NexusError(
    exitCode,
    code,
    message,
    suggestions.map((remedy) => inScope(remedy, scope)),
  );

export const remediesInScope = (lines: readonly string[], scope: Scope): string[] =>
  lines.map((line) => (line.trimStart().startsWith(ARROW) ? inScope(line, scope) : line));

/** The keys of a result whose text may hold a command, and those under which the user's own columns stand. */
const ADVICE = ["suggestions", "remedy", "text", "warnings"];
const USERS_OWN = ["columns", "profile"];

function valueInScope(value: unknown, scope: Scope, key = ""): unknown {
  if (typeof value === "string") return ADVICE.includes(key) ? inScope(value, scope) : value;
  if (Array.isArray(value)) return value.map((item) => valueInScope(item, scope, key));
  if (typeof value !== "object" || value === null || USERS_OWN.includes(key)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, valueInScope(item, scope, name)]));
}

export const resultInScope = <T>(result: T, scope: Scope): T => valueInScope(result, scope) as T;
