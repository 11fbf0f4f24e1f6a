import type { Sql } from "../../../sql/fragment.js";
import {
  growSample,
  listHubs,
  listWideLinks,
  readSample,
  sampleCentres,
  usualDegrees,
} from "../../../sql/inspect/audit.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import { type Fields, groupRows } from "../fields.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import { blockLine, command, eventCommand, limitLine, type Remedy, splitCommand } from "./remedies.js";
import type { TypeCount } from "./sizes.js";

/** Scratch tables. */
export interface Links {
  readonly members: Sql;
  readonly degree: Sql;
}

export interface Hub extends Identifier {
  readonly entity_id: string;
  readonly neighbours: number;
  readonly links: number;
  readonly by_type: readonly TypeCount[];
  /** An autofilter dropped its links. */
  readonly filtered: boolean;
  /** It has far more neighbours than is usual for its type. */
  readonly unusual: boolean;
  readonly remedies: readonly Remedy[];
}

export interface WideLink {
  readonly source: string;
  readonly edge_id: string;
  /** The first of its `events`. */
  readonly event_id: string;
  readonly events: number;
  readonly identifiers: number;
  readonly remedies: readonly Remedy[];
}

export interface SampledNode extends Identifier {
  /** A lower bound. */
  readonly neighbours: number;
  readonly children: readonly SampledNode[];
}

const LOWEST_LIMIT = 10;
const TIMES_USUAL = 3;
const FALLBACK_LIMIT = 100;
/** How many identifiers a sample takes at each distance from its centre. */
const RINGS = [28, 36, 24, 16];

export async function readHubs(session: Session, state: State, links: Links, shown: number): Promise<Hub[]> {
  const found = await session.query(listHubs(links.degree, links.members, 2 * shown));
  const usual = await session.query(usualDegrees(links.degree));
  return groupRows(found, "identifier_id")
    .slice(0, shown)
    .map((rows) => {
      const [row] = rows;
      const [hub, neighbours] = [identifierOf(row), row.count("neighbours")];
      const ofType = usual.find((other) => other.text("identifier_type") === hub.type)?.count("usual") ?? 0;
      // Where a type has few identifiers, the hub itself is what is usual.
      const limit = ofType >= neighbours ? FALLBACK_LIMIT : Math.max(LOWEST_LIMIT, TIMES_USUAL * ofType);
      const unusual = neighbours > limit;
      return {
        ...hub,
        entity_id: row.text("entity_id"),
        neighbours,
        links: row.count("links"),
        by_type: rows.map((part) => ({ type: part.text("neighbour_type"), count: part.count("of_type") })),
        filtered: neighbours > (state.rules.autofilter ?? Number.POSITIVE_INFINITY),
        unusual,
        remedies: [...splitCommand(state, hub), ...blockLine(hub), ...(unusual ? [limitLine(hub.type, limit)] : [])],
      };
    });
}

export async function readWideLinks(session: Session, state: State, shown: number): Promise<WideLink[]> {
  return (await session.query(listWideLinks(shown))).map((row) => {
    const [source, eventId, events] = [row.text("source"), row.text("first_event"), row.count("events")];
    return {
      source,
      edge_id: row.text("edge_id"),
      event_id: eventId,
      events,
      identifiers: row.count("held"),
      remedies:
        events === 1 && state.epoch > 0
          ? [command(eventCommand("split", source, eventId), "previews undoing the link")]
          : [],
    };
  });
}

/** By entity id, a tree of the identifiers nearest to its best-connected one. */
export async function sampleEntities(
  session: Session,
  { degree, members }: Links,
  entityIds: readonly string[],
): Promise<Map<string, SampledNode>> {
  if (entityIds.length === 0) return new Map();
  let sample = await session.scratch("sample", sampleCentres(degree, entityIds));
  for (const [ring, most] of RINGS.entries())
    sample = await session.scratch("sample", growSample(sample, degree, members, ring + 1, most));
  const rows = await session.query(readSample(sample, degree));
  const under = (parent: string | null) => rows.filter((row) => row.optionalText("parent_id") === parent);
  const tree = (row: Fields): SampledNode => ({
    ...identifierOf(row),
    neighbours: row.count("at_least"),
    children: under(row.text("identifier_id")).map(tree),
  });
  return new Map(under(null).map((row) => [row.text("entity_id"), tree(row)]));
}
