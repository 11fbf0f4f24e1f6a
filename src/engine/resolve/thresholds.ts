import { refusal } from "../../../adapters/errors.js";
import { anyOf } from "../../../sql/fragment.js";
import { where } from "../../../sql/relations.js";
import { arrivingRows, blamedRows } from "../../../sql/resolve/blame.js";
import { growthOf, IS_PAST, measureGrowth, membersOfGainers, membersOfRebuild } from "../../../sql/resolve/growth.js";
import { matchRows, ruleOfSource } from "../../../sql/resolve/match-links.js";
import { MAPPING } from "../../../sql/store/tables.js";
import { counted, formatCount, shellWord, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import type { RunKind } from "../store/guards.js";
import { nextRunId, type State } from "../store/state.js";
import { type Blame, findBlame } from "./blame.js";
import type { Delta, Resolution } from "./delta.js";

/** Without `fail_if.fused`, a run that fuses more than this draws a warning. */
const USUAL_FUSED = 20;

const DEEDS = {
  fused: (figure: number) => `${counted(figure, "earlier entity", "earlier entities")} into one`,
  entity_size: (figure: number) => `an entity to ${counted(figure, "identifier")}`,
  merged: (figure: number) => `${counted(figure, "entity", "entities")} by merging`,
};
const VERBS = { fused: ["fuse", "fused"], entity_size: ["grow", "grew"], merged: ["retire", "retired"] } as const;
const THRESHOLDS = ["fused", "entity_size", "merged"] as const;

interface Breach {
  readonly name: (typeof THRESHOLDS)[number];
  readonly figure: number;
  readonly most: number;
  /** Whether `fail_if` sets it. */
  readonly isSet: boolean;
}

interface Excess {
  readonly breaches: readonly Breach[];
  readonly blame: Blame | undefined;
}

interface Judged {
  readonly kind: RunKind;
  readonly acceptThresholds?: boolean | undefined;
}

const canBeUndone = (kind: RunKind): boolean => kind === "incremental" || kind === "repair";

/** The thresholds that a run passes, if any. The tally has most figures, so only the others cost a statement. */
export async function findExcess(
  session: Session,
  kind: RunKind,
  base: State,
  { batch, prior }: Delta,
  resolution: Resolution | undefined,
): Promise<Excess | undefined> {
  // Taking links away must always be possible.
  if (!batch || !resolution?.moved || kind === "split" || kind === "forget" || kind === "undo") return undefined;
  const { fused, entitySize, merged } = session.config.failIf;
  const set = { fused, entity_size: entitySize, merged };
  const bounds = { ...set, fused: fused ?? (canBeUndone(kind) ? USUAL_FUSED : undefined) };

  const { table: moves, tables } = resolution;
  const isRebuild = base.tables.isEmpty(MAPPING);
  const members = isRebuild ? membersOfRebuild(moves, prior?.former) : membersOfGainers(moves, tables);
  const growth = growthOf(members, isRebuild);
  const figures =
    entitySize !== undefined || (prior?.former && (fused ?? merged) !== undefined)
      ? (await session.one(measureGrowth(growth))).counts(THRESHOLDS)
      : { fused: resolution.fused, entity_size: 0, merged: resolution.counts.merged };
  const breaches = THRESHOLDS.flatMap((name): Breach[] => {
    const [figure, most] = [figures[name], bounds[name]];
    return most !== undefined && figure > most ? [{ name, figure, most, isSet: set[name] !== undefined }] : [];
  });
  if (breaches.length === 0) return undefined;

  const entities = where(growth, anyOf(breaches.map(({ name, most }) => IS_PAST[name](most))));
  const joinsEntities = breaches.some(({ name }) => name !== "entity_size");
  const { matches, policy } = resolution.scope;
  const arriving = arrivingRows(batch.rows, matches?.gained && matchRows(matches.gained, policy, tables), tables);
  return { breaches, blame: await findBlame(session, blamedRows(members, entities, arriving, joinsEntities)) };
}

function describe({ breaches, blame }: Excess, runId?: number): string[] {
  const sentences = breaches.map(({ name, figure, most, isSet }) => {
    const [would, did] = VERBS[name];
    const deed = `${runId === undefined ? `This run would ${would}` : `Run ${runId} ${did}`} ${DEEDS[name](figure)}`;
    return isSet ? `${deed}, and fail_if.${name} is ${formatCount(most)}.` : `${deed}.`;
  });
  return [...sentences, ...(blame?.sentences ?? [])];
}

function remedies(session: Session, kind: RunKind, { source, hub }: Blame): string[] {
  if (kind === "merge" || kind === "lift") return [];
  const rule = ruleOfSource(source);
  if (rule)
    return [`If those are strangers, make the match rule ${rule} stricter, or mend the traits that it compares.`];
  const others = new Set(session.config.sources.map((feed) => feed.source).filter((name) => name !== source));
  const selection = shellWord([...others].join(",")).replace(/^'([\w,]+)'$/, "$1");
  return [
    hub
      ? `If ${spellIdentifier(hub)} is shared or junk, list it under identifiers.${hub.type}.blocked, or set max_links there.`
      : `If those rows are wrong, as when a load has shifted columns, mend or delete them in ${source}.`,
    ...(kind === "incremental" && others.size > 0
      ? [`To absorb the other sources meanwhile: nexus run --incremental --select ${selection}`]
      : []),
    ...(kind === "full_refresh" ? ["To list the entities that would merge, preview with --diff FILE."] : []),
  ];
}

const isRefused = ({ acceptThresholds }: Judged, { breaches }: Excess): boolean =>
  !acceptThresholds && breaches.some(({ isSet }) => isSet);

export function guardThresholds(session: Session, run: Judged, excess: Excess): void {
  if (!isRefused(run, excess)) return;
  throw refusal(
    "threshold_exceeded",
    [...describe(excess), "Nothing was committed."].join("\n"),
    ...(excess.blame ? remedies(session, run.kind, excess.blame) : []),
    "If this is right, add --accept-thresholds to let this one run through, or raise fail_if in the config.",
  );
}

export function warnOfPreview(session: Session, run: Judged, excess: Excess): void {
  const outlook = isRefused(run, excess) ? ["It will be refused without --accept-thresholds."] : [];
  session.warn([...describe(excess), ...outlook].join(" "));
}

export function warnOfCommit(session: Session, { kind }: Judged, base: State, excess: Excess): void {
  const runId = nextRunId(base);
  const advice = [
    ...(excess.breaches.some(({ isSet }) => isSet) ? [] : ["Set fail_if.fused to stop such a run before it commits."]),
    ...(canBeUndone(kind) ? [`To take it back: nexus undo ${runId}`] : []),
  ];
  session.warn([...describe(excess, runId), ...advice].join(" "));
}
