import { EXIT, NexusError } from "../../adapters/errors.js";
import { measureEntities } from "../../sql/inspect/sample.js";
import { MAPPING } from "../../sql/store/tables.js";
import { refresh } from "../engine/operations/refresh.js";
import { counted, formatCount } from "../engine/phrases.js";
import { workOut } from "../engine/pipeline.js";
import type { Session } from "../engine/session.js";
import { loadState } from "../engine/store/state.js";
import type { Findings } from "./neighbours.js";
import type { Rules } from "./rules.js";
import type { Entry } from "./yaml.js";

// `fail_if`. Only entity_size can stop a first load, which has no earlier entities to fuse or merge.

const FUSED = 20;
const ENTITY_SIZE = 1000;
const FEWEST_MERGED = 1000;
const UNMEASURED_MERGED = 5000;

interface FirstLoad {
  readonly entities: number;
  readonly largest: number;
}

/** Resolves the config's sources and writes nothing. No count of neighbours could tell how long a chain grows. */
export async function tryFirstLoad(session: Session): Promise<FirstLoad | undefined> {
  try {
    return await session.quietly(async () => {
      const { base, gather } = await refresh(session, { kind: "plain" }).plan(await loadState(session));
      if (!gather) return undefined;
      const { tables } = await workOut(session, base, await gather());
      const row = await session.one(measureEntities(tables.read(MAPPING)));
      return { entities: row.count("entities"), largest: row.count("largest") };
    });
  } catch (error) {
    // The draft is still worth having, and its first run will say what is wrong.
    if (error instanceof NexusError && error.exitCode === EXIT.refused) return undefined;
    throw error;
  }
}

/** Up to one significant digit. */
function roundUp(count: number): number {
  const unit = 10 ** Math.floor(Math.log10(count));
  return Math.ceil(count / unit) * unit;
}

function sizeEntry({ neighbours }: Findings, { limited }: Rules, load: FirstLoad | undefined): Entry {
  const entry = (most: number) => ({ yaml: `  entity_size: ${most}` });
  if (!load) {
    const reason = "Not measured. After a run, set it well above the largest entity that `nexus audit` shows.";
    return { ...entry(ENTITY_SIZE), off: true, reason };
  }
  const largest = `largest entity has ${counted(load.largest, "identifier")}`;
  const [hub] = neighbours.filter(({ other }) => !limited.includes(other)).sort((a, b) => b.most - a.most);
  if (load.largest > ENTITY_SIZE && hub && hub.most >= ENTITY_SIZE) {
    const doubt = `this will STOP the first load, whose ${largest}: one ${hub.type} stands beside ${counted(hub.most, `${hub.other} value`)}. The run will name it. List it under identifiers.${hub.type}.blocked, or raise this if it is real.`;
    return { ...entry(ENTITY_SIZE), doubt };
  }
  const doubt =
    load.largest > ENTITY_SIZE
      ? "that is a lot for one person. After the first run, `nexus audit` shows it."
      : undefined;
  const most = roundUp(Math.max(ENTITY_SIZE, 2 * load.largest));
  return { ...entry(most), reason: `Room to grow: the first load's ${largest}.`, doubt };
}

export function draftThresholds(findings: Findings, rules: Rules, load?: FirstLoad): Entry[] {
  const merged = load ? roundUp(Math.max(FEWEST_MERGED, load.entities / 10)) : UNMEASURED_MERGED;
  return [
    { yaml: "fail_if:", reason: "A run that goes past one of these commits nothing, and names what is to blame." },
    {
      yaml: `  fused: ${FUSED}`,
      reason: "One person seldom joins this many earlier entities in a run, but a bad row can.",
    },
    sizeEntry(findings, rules, load),
    {
      yaml: `  merged: ${merged}`,
      reason: load
        ? `A tenth of all entities, but no fewer than ${formatCount(FEWEST_MERGED)}: the first load makes ${formatCount(load.entities)}.`
        : "The most entities that one run may retire. Keep it well above an ordinary run's count.",
    },
  ];
}
