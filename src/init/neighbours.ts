import { groupBy } from "../../sql/group.js";
import { countNeighbours, type Layout } from "../../sql/inspect/sample.js";
import type { Session } from "../engine/session.js";
import type { Sample, SampledColumn } from "./sample.js";

const COUNTED_ROWS = 1_000_000;

/** How the values of one type stand beside those of another. Beside its own type, a value counts itself. */
export interface Neighbours {
  readonly type: string;
  readonly other: string;
  readonly seen: number;
  /** Those of `seen` that stand beside several. */
  readonly crowded: number;
  readonly most: number;
}

export interface Findings {
  /** In lower case. In long form, those with the most values come first. */
  readonly types: readonly string[];
  readonly rows: number;
  /** Whether there may be more rows than those. */
  readonly isPartial: boolean;
  readonly neighbours: readonly Neighbours[];
}

interface Member {
  readonly link: string;
  readonly type: string;
  readonly value: string;
}

function sampledMembers(layout: Layout<SampledColumn>): Member[] {
  const member = (link: unknown[], type: string | null | undefined, value: string | null) =>
    type && value ? [{ link: JSON.stringify(link), type: type.toLowerCase(), value: value.toLowerCase() }] : [];
  if ("slots" in layout)
    return layout.slots.flatMap(({ column, type, role }) =>
      column.cells.flatMap((value, row) => member([row, role], type, value)),
    );
  const { edge, entity, type, value } = layout;
  return value.cells.flatMap((cell, row) => member([edge.cells[row] ?? row, entity.cells[row]], type.cells[row], cell));
}

function countInSample(members: readonly Member[]): Neighbours[] {
  const pairs = groupBy(members, ({ link }) => link).flatMap((link) =>
    link.flatMap((own) => link.map((other) => ({ own, other }))),
  );
  return groupBy(pairs, ({ own, other }) => JSON.stringify([own.type, other.type]))
    .map((alike) => {
      const sizes = groupBy(alike, ({ own }) => own.value).map(
        (of) => new Set(of.map(({ other }) => other.value)).size,
      );
      const [{ own, other }] = alike;
      const crowded = sizes.filter((size) => size > 1).length;
      return { type: own.type, other: other.type, seen: sizes.length, crowded, most: Math.max(...sizes) };
    })
    .sort((a, b) => b.seen - a.seen);
}

async function count(
  session: Session,
  sample: Sample,
  layout: Layout<SampledColumn>,
): Promise<Omit<Findings, "types">> {
  // Where the warehouse would bill for a count, the sample has to do.
  if (session.connection.preview)
    return { rows: sample.rows ?? 0, isPartial: true, neighbours: countInSample(sampledMembers(layout)) };
  const found = await session.query(countNeighbours(sample.relation, layout, session.config.identifiers, COUNTED_ROWS));
  const rows = found[0]?.count("checked") ?? 0;
  const neighbours = found.map((row) => ({
    type: row.text("own_type"),
    other: row.text("other_type"),
    seen: row.count("seen"),
    crowded: row.count("crowded"),
    most: row.count("most"),
  }));
  return { rows, isPartial: rows === COUNTED_ROWS, neighbours };
}

export async function findNeighbours(
  session: Session,
  sample: Sample,
  layout: Layout<SampledColumn>,
): Promise<Findings> {
  const counts = await count(session, sample, layout);
  const named: readonly { readonly type: string }[] = "slots" in layout ? layout.slots : counts.neighbours;
  return { ...counts, types: [...new Set(named.map(({ type }) => type.toLowerCase()))] };
}
