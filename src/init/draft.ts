import { basename, dirname, resolve } from "node:path";
import { type NexusError, refusal } from "../../adapters/errors.js";
import { expand, wouldMatch } from "../../adapters/local.js";
import type { Layout } from "../../sql/inspect/sample.js";
import type { Config, Origin } from "../config/model.js";
import { parseTableName, sameName } from "../config/names.js";
import { EXTENSION, namesFile, pathFrom } from "../config/paths.js";
import { some } from "../engine/phrases.js";
import { ColumnFinder } from "../engine/read/columns.js";
import { LONG_FORM } from "../engine/read/form.js";
import type { Session } from "../engine/session.js";
import { draftChanges } from "./changes.js";
import { guessIdentifiers, hasOwnIdentifier, identifierEntry } from "./identifiers.js";
import { loadingOf } from "./loaders.js";
import { type Findings, findNeighbours } from "./neighbours.js";
import type { Guess } from "./recognize.js";
import { draftRules, type Rules } from "./rules.js";
import { openOrRefuse, type Sample, type SampledColumn, slugOf, takeSample } from "./sample.js";
import { eventIdEntries, isWorthRanking, presetOf, traitEntries } from "./shapes.js";
import { draftThresholds } from "./thresholds.js";
import { draftTimes } from "./times.js";
import { doubtsOf, type Entry, renderEntries, renderSource, scalar } from "./yaml.js";

export interface DraftedSource {
  /** No source of the config has it yet. */
  readonly name: string;
  /** Indented to stand under `sources:`. */
  readonly yaml: string;
  /** What to check before the first run. Each is a comment in `yaml` too. */
  readonly doubts: readonly string[];
  readonly policy: DraftedPolicy;
}

/** The top-level keys that go with a source. They are in no config until the user, or a new project, takes them. */
interface DraftedPolicy {
  /** `priority`, limits under `identifiers`, and `fail_if`, where the config lacks them. It may be empty. */
  readonly yaml: string;
  /** Each is a comment in `yaml` too. */
  readonly doubts: readonly string[];
  /** Whether `yaml` has a key that rows already absorbed could follow only through a full refresh. */
  readonly needs_refresh: boolean;
}

interface Draft {
  readonly source: Omit<DraftedSource, "policy">;
  readonly findings: Findings;
}

function originOf(from: string, directory: string): Origin {
  if (namesFile(from)) return { kind: "file", written: pathFrom(directory, from), options: {} };
  const parts = parseTableName(from);
  if (parts) return { kind: "table", written: from, parts };
  throw refusal(
    "usage",
    `--from ${JSON.stringify(from)} is neither a file nor a table's name.`,
    "For example: --from contacts.csv, or --from raw.web_events",
  );
}

function nameFor(origin: Origin, taken: readonly string[]): string {
  const { written } = origin;
  const own =
    origin.kind === "table"
      ? [origin.parts.at(-1)?.name ?? ""]
      : [basename(written).replace(EXTENSION, ""), basename(dirname(written))];
  const stem = own.map((part) => slugOf(part.replace(/\[.*?\]/g, ""))).find(Boolean) ?? "source";
  let name = stem;
  for (let n = 2; taken.some((other) => other.toLowerCase() === name); n++) name = `${stem}_${n}`;
  return name;
}

/** Not a refusal: a second source on the same rows may take other columns, as for another entity type. */
function repeatDoubts({ sources, directory }: Config, origin: Origin): Entry[] {
  const tableOf = (one: Origin): string => (one.kind === "table" ? one.parts.map(({ name }) => name).join(".") : "");
  const files = origin.kind === "file" ? expand(resolve(directory, origin.written)) : [];
  const overlaps = (other: Origin): boolean =>
    other.kind === "file"
      ? files.some((file) => wouldMatch(resolve(directory, other.written), file))
      : other.kind === origin.kind && sameName(tableOf(other), tableOf(origin));
  const readers = new Set(sources.filter((feed) => overlaps(feed.origin)).map(({ source }) => source));
  if (readers.size === 0) return [];
  const what = files.length > 1 ? "at least one of these files" : `this ${origin.kind}`;
  return [{ doubt: `${what} is read already by ${some([...readers], 5)}. A second source stores those rows twice.` }];
}

const presetLine = (preset: string): string =>
  `This looks like ${preset} data, which \`preset: ${preset}\` reads with no columns to list.`;

function nothingFound(sample: Sample, from: string, guesses: readonly Guess[]): NexusError {
  const names = sample.columns.map(({ name }) => name);
  const preset = presetOf(sample);
  const byHand = "Run `nexus init` without --from, and list the columns under identifiers: yourself.";
  if (names.length === 0)
    return refusal("no_identifiers", `${from} is empty.`, "Name a file that has a header and some rows.");
  if (sample.origin.kind === "file" && names.some((name) => /^[\d\s.+-]+$|\w@\w+\./.test(name)))
    return refusal(
      "no_header",
      `The first line of ${from} looks like data, not like column names.`,
      "Add a line that names the columns, and try again.",
    );
  return refusal(
    "no_identifiers",
    `No column of ${from} is clearly a person's identifier. Its columns are ${some(names, 25)}.`,
    ...(preset ? [presetLine(preset)] : []),
    ...guesses.flatMap(({ doubt }) => doubt ?? []),
    byHand,
  );
}

function draftColumns(sample: Sample, name: string, from: string): { entries: Entry[]; layout: Layout<SampledColumn> } {
  const finder = new ColumnFinder(sample.columns);
  const [edge, entity, type, value] = LONG_FORM.map((wanted) =>
    sample.columns.find((column) => column === finder.peek(wanted)),
  );
  if (edge && entity && type && value) {
    const doubt = "this is taken for long form, so it lists no identifiers: rows that share an edge_id link.";
    return { entries: [{ doubt }], layout: { edge, entity, type, value } };
  }
  const guesses = guessIdentifiers(sample, name);
  if (guesses.every(({ off }) => off)) throw nothingFound(sample, from, guesses);
  const entries = [
    ...eventIdEntries(sample, guesses),
    { yaml: "identifiers:" },
    ...guesses.map(identifierEntry),
    ...(hasOwnIdentifier(guesses) ? traitEntries(sample, guesses) : []),
  ];
  return { entries, layout: { slots: guesses.filter(({ off }) => !off) } };
}

function sampleDoubts(sample: Sample): Entry[] {
  const preset = presetOf(sample);
  const unseen = sample.rows === undefined ? "sampling it would be billed as a full scan" : "it has no rows";
  return [
    ...(sample.rows ? [] : [{ doubt: `${unseen}, so these guesses go by column names alone.` }]),
    ...(preset ? [{ doubt: presetLine(preset).replace(/^T/, "t") }] : []),
  ];
}

/** `from` is a table, or a path from the working folder. The draft is for a config in `directory`. */
export async function draftFrom(session: Session, from: string, directory: string): Promise<Draft> {
  const { config } = session;
  const origin = originOf(from, config.directory);
  const name = nameFor(
    origin,
    config.sources.map((source) => source.name),
  );
  const sample = await takeSample(session, name, origin);
  const columns = draftColumns(sample, name, from);
  const loading = loadingOf(sample);
  const [stamp, ...times] = await draftTimes(session, sample, loading);
  const named = { yaml: `${origin.kind}: ${scalar(originOf(from, directory).written)}` };
  const entries: Entry[] = [
    ...repeatDoubts(config, origin),
    ...sampleDoubts(sample),
    ...draftChanges(sample, loading, { source: name, origin: named, stamp }, session.connection.dialect),
    ...times,
    ...columns.entries,
  ];
  // A run refuses files that lack or repeat a column that it needs, so the draft does too.
  const needed = entries.flatMap(({ column, off }) => (off ? [] : (column ?? [])));
  if (origin.kind === "file") await openOrRefuse(session, name, origin, needed);
  const findings = await findNeighbours(session, sample, columns.layout);
  return {
    source: { name, yaml: renderSource(name, entries), doubts: doubtsOf(entries) },
    findings: { ...findings, types: findings.types.filter((type) => isWorthRanking(sample, type)) },
  };
}

/** For a config that exists, and so may have shaped data already. */
export async function draftSource(session: Session, from: string, directory: string): Promise<DraftedSource> {
  const { source, findings } = await draftFrom(session, from, directory);
  const { config } = session;
  const hasThresholds = Object.values(config.failIf).some((most) => most !== undefined);
  const rules = draftRules(config, findings);
  return { ...source, policy: policyOf(config, rules, hasThresholds ? [] : draftThresholds(findings, rules)) };
}

export function policyOf(
  { sources }: Config,
  { priority, limits }: Rules,
  thresholds: readonly Entry[],
): DraftedPolicy {
  const heading = limits.length > 0 ? [{ yaml: "identifiers:", off: limits.every(({ off }) => off) }] : [];
  const entries = [...priority, ...heading, ...limits, ...thresholds];
  return {
    yaml: renderEntries(entries),
    doubts: doubtsOf(entries),
    needs_refresh: sources.length > 0 && [...priority, ...limits].some(({ yaml }) => yaml),
  };
}
