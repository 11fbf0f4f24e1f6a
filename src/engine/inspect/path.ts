import type { Sql } from "../../../sql/fragment.js";
import { edgesOf, endsOf, readPath } from "../../../sql/inspect/explain.js";
import {
  bestMeeting,
  countCutShort,
  countJoined,
  cutShort,
  edgesAfter,
  measureSearch,
  pathEdges,
  shorten,
  spread,
  startSearch,
  traceBack,
} from "../../../sql/inspect/paths.js";
import { ruleOfSource, THEN_EVENT } from "../../../sql/resolve/match-links.js";
import type { Stamp } from "../../../sql/stamp.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import type { Fields } from "../fields.js";
import { counted } from "../phrases.js";
import type { Session } from "../session.js";

export interface PathRow extends Identifier {
  readonly source: string;
  readonly edgeId: string;
  readonly eventId: string;
  readonly occurredAt: Stamp | null;
  readonly unlinked: string | null;
  /** The match rule that makes the link, if one does. */
  readonly rule: string | null;
}

/** A link, as the row by which the path enters it and the row by which it leaves. */
export type Hop = readonly [PathRow, PathRow];
type Miss = "no_path" | "too_far";

// Steps per statement. Most paths are short, and are found before any effort goes into shortening the graph.
const FIRST_LOOK = [3, 5];
const FULL_SEARCH = [4, 8, ...Array.from({ length: 40 }, () => 12)];
const MOST_ROUNDS = 12;
/** A round that joins fewer edges saves less than it costs. */
const WORTH_A_ROUND = 24;

/** A step crosses at least half a link, from each end, so a path of this many links is always found. */
export const SURE_LENGTH = FULL_SEARCH.reduce((sum, steps) => sum + steps);

async function search(session: Session, edges: Sql, ends: Sql, schedule: readonly number[]): Promise<Sql | Miss> {
  let reached = startSearch(ends);
  for (const steps of schedule) {
    reached = await session.scratch("search", spread(reached, edges, steps));
    const row = await session.one(measureSearch(reached));
    const [best, fronts] = [row.optionalCount("best"), row.optionalCount("fronts")];
    if (fronts === null) return best === null ? "no_path" : reached;
    if (best !== null && best <= fronts) return reached;
    session.progress(`more than ${counted(Math.floor(fronts / 2), "link")} apart`);
  }
  return "too_far";
}

/** A shortest path through a graph of sql/inspect/explain.ts, in a bounded number of statements. */
export async function findPath(session: Session, select: Sql): Promise<Hop[] | Miss> {
  const graph = await session.scratch("graph", select);
  const ends = endsOf(graph);
  const rounds: Sql[] = [];
  let edges = edgesOf(graph);
  let reached = await search(session, edges, ends, FIRST_LOOK);
  if (reached === "too_far") {
    while (rounds.length < MOST_ROUNDS) {
      const round = await session.scratch("shorten", shorten(edges, ends, rounds.length));
      rounds.push(round);
      edges = edgesAfter(round);
      if ((await session.one(countJoined(round))).count("joined") < WORTH_A_ROUND) break;
    }
    reached = await search(session, edges, ends, FULL_SEARCH);
  }
  if (typeof reached === "string") return reached;

  const traces: Sql[] = [];
  for (let start = bestMeeting(reached); ; ) {
    const trace = await session.scratch("trace", traceBack(reached, edges, start));
    traces.push(trace);
    if ((await session.one(countCutShort(trace))).count("unfinished") === 0) break;
    start = cutShort(trace);
  }
  return inOrder(await session.query(readPath(graph, pathEdges(traces, rounds))));
}

function pathRow(row: Fields): PathRow {
  const rule = ruleOfSource(row.text("source")) ?? null;
  const [source = "", ...event] = rule
    ? row.text("event_id").split(THEN_EVENT)
    : [row.text("source"), row.text("event_id")];
  return {
    ...identifierOf(row),
    source,
    edgeId: row.text("edge_id"),
    eventId: event.join(THEN_EVENT),
    occurredAt: row.optionalStamp("occurred_at"),
    unlinked: row.optionalText("unlinked"),
    rule,
  };
}

/** Each row of the path shares its link with one other row, and its node with at most one. */
function inOrder(rows: readonly Fields[]): Hop[] {
  const touching = new Map<string, Fields[]>();
  for (const row of rows)
    for (const end of [row.text("low"), row.text("high")]) touching.set(end, [...(touching.get(end) ?? []), row]);
  const across = (row: Fields, end: string) => touching.get(row.text(end))?.find((other) => other !== row);

  const hops: Hop[] = [];
  for (let entry = rows.find((row) => row.optionalCount("side") === 0); entry; ) {
    const exit = across(entry, "low");
    if (!exit) break;
    hops.push([pathRow(entry), pathRow(exit)]);
    entry = across(exit, "high");
  }
  if (hops.length === 0 || hops.length * 2 !== rows.length) throw new Error("the path's rows do not join up");
  return hops;
}
