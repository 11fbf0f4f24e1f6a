import prettyMillis from "pretty-ms";
import type { StampRange } from "../../sql/stamp.js";
import type { Fields } from "./fields.js";

const numbers = new Intl.NumberFormat("en-US");

export const formatCount = (count: number): string => numbers.format(count);

/** `2`, `3–4` */
export const formatRange = (from: number, to: number): string =>
  from === to ? formatCount(to) : `${formatCount(from)}–${formatCount(to)}`;

/** `1 row`, `2,000 rows` */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** `a, b, c and 4 more` */
export function some(names: readonly string[], shown = 10): string {
  const rest = names.length - shown;
  return names.slice(0, shown).join(", ") + (rest > 0 ? ` and ${formatCount(rest)} more` : "");
}

/** `45s`, `3h 20m`, `12d 4h` */
export function formatSpan(seconds: number): string {
  const step = seconds >= 86_400 ? 3600 : seconds >= 3600 ? 60 : 1;
  return seconds >= 1 ? prettyMillis(Math.floor(seconds / step) * step * 1000, { hideYear: true }) : "0s";
}

export const KEEP_IDS = "--keep-ids";
export const KEEP_ALL = "--keep-ids --keep-history";

/** A full refresh may change ids and drop links, so its preview always comes first. */
export function refreshCommands(flags = ""): [preview: string, refresh: string] {
  return [`nexus full-refresh ${flags}`.trim(), `nexus full-refresh --epoch ${flags}`.trim()];
}

/** The two as remedies. `purpose` starts the first. */
export function refreshSteps(purpose: string, flags?: string): string[] {
  const [preview, refresh] = refreshCommands(flags);
  return [`${purpose}. To see what that would do: ${preview}`, `And then: ${refresh}`];
}

/** The same in one sentence, to follow a comma. */
export function refreshAdvice(flags: string): string {
  const [preview, refresh] = refreshCommands(flags);
  return `see what a rebuild would do with \`${preview}\`, and then run: ${refresh}`;
}

/** An argument as it must be typed in a shell. */
export const shellWord = (text: string): string =>
  /^[\w@.:+/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** A command on some `type:value`s. Without the `--`, a type that starts with a dash would be read as a flag. */
export const commandOn = (verb: string, identifiers: readonly string[]): string =>
  [
    "nexus",
    verb,
    ...(identifiers.some((name) => name.startsWith("-")) ? ["--"] : []),
    ...identifiers.map(shellWord),
  ].join(" ");

export function repairCommand({ source }: { readonly source: string }, range?: StampRange): string {
  const bound = (flag: string, stamp: string | null | undefined) =>
    stamp ? ` ${flag} ${stamp.replace(".000000", "")}` : "";
  return `nexus repair ${shellWord(source)}${bound("--from", range?.from)}${bound("--to", range?.to)}`;
}

/** `type:value`, as commands take it. */
export const spellIdentifier = ({ type, value }: { readonly type: string; readonly value: string }): string =>
  `${type}:${value}`;

/** The one or two identifiers that a stored decision is about. */
export const spellDecided = (decision: Fields): string[] =>
  ["", "other_"].flatMap((end) => {
    const [type, value] = ["type", "value"].map((part) => decision.optionalText(`${end}identifier_${part}`));
    return type && value ? spellIdentifier({ type, value }) : [];
  });

/** `source:event_id`, as `--event` takes it. */
export const spellEvent = (source: string, eventId: string): string => `${source}:${eventId}`;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
