import { isBookkeeping } from "../../../sql/clean/bookkeeping.js";
import type { Column } from "../../../sql/dialect.js";
import type { FactShape } from "../../../sql/read/facts.js";
import { payloadOf, type StoredColumn } from "../../../sql/store/facts.js";
import type { FactConfig } from "../../config/model.js";
import { KEEP_ALL, refreshSteps } from "../phrases.js";
import { factRule } from "../store/config-rules.js";
import { freeSlug, shortHash } from "../store/names.js";
import type { StoredFact } from "../store/rules.js";
import type { State } from "../store/state.js";
import { ColumnFinder } from "./columns.js";
import { type FeedFault, feedFault } from "./faults.js";
import { keyShapeOf } from "./form.js";

const sameName = (a: Column) => (b: Column) => a.name.toLowerCase() === b.name.toLowerCase();

/** The columns that the config names. */
export const factColumns = (fact: FactConfig): (string | undefined)[] => [
  ...fact.key,
  fact.revision,
  ...fact.match.flatMap(({ column, country_column: country }) => [column, country]),
];

export function shapeOf(fact: FactConfig, finder: ColumnFinder): FactShape {
  for (const name of fact.personal) finder.required(name);
  return {
    ...keyShapeOf(fact, finder),
    match: fact.match.map((match) => ({
      ...match,
      source: finder.scalar(match.column),
      country: finder.named(match.country_column),
    })),
  };
}

const storedColumn = (column: Column): StoredColumn => ({
  ...column,
  physical: `${freeSlug(column.name).slice(0, 40)}_${shortHash(`${column.name} ${column.type}`).slice(0, 8)}`,
});

/** A column that the config gives a meaning always makes a difference. */
function ignoredColumns(fact: FactConfig, columns: readonly Column[], stamp: Column | undefined): string[] {
  const among = (names: readonly (string | undefined)[], { name }: Column) =>
    names.some((other) => other?.toLowerCase() === name.toLowerCase());
  const meant = [...factColumns(fact), fact.deleted, fact.occurredAt, stamp?.name];
  return columns
    .filter((column) => (isBookkeeping(column.name) || among(fact.ignore, column)) && !among(meant, column))
    .map(({ name }) => name);
}

/** Works out how each fact is stored, given how it has been. */
export class Layouts {
  private readonly slugs: Set<string>;

  constructor(private readonly state: State) {
    this.slugs = new Set(state.factSlugs.values());
  }

  private kept(fact: FactConfig): StoredFact | undefined {
    return this.state.rules.facts.get(fact.name);
  }

  columnNames(fact: FactConfig): string[] {
    return this.kept(fact)?.columns.map(({ name }) => name) ?? [];
  }

  /** New columns go at the end. */
  of(fact: FactConfig, columns: readonly Column[], stamp: Column | undefined): StoredFact {
    const before = this.kept(fact);
    const added = columns.filter((column) => !before?.columns.some(sameName(column))).map(storedColumn);
    const names = ignoredColumns(fact, [...(before?.columns ?? []), ...added], stamp);
    const ignored = names.length > 0 || before?.ignored ? names : undefined;
    if (before) {
      const earlierWidths =
        added.length > 0 ? [...before.earlierWidths, payloadOf(before).length] : before.earlierWidths;
      return { ...before, columns: [...before.columns, ...added], earlierWidths, ignored };
    }
    const slug = this.state.factSlugs.get(fact.name) ?? freeSlug(fact.name, this.slugs);
    this.slugs.add(slug);
    return {
      name: fact.name,
      slug,
      rule: factRule(fact),
      columns: added,
      stampColumn: stamp?.name ?? null,
      key: fact.key,
      stampIsRevision: fact.revision === undefined || fact.revision.toLowerCase() === stamp?.name.toLowerCase(),
      earlierWidths: [],
      match: fact.match,
      ignored,
    };
  }

  /** A column that is dropped or retyped would leave old and new rows meaning different things. */
  drift(fact: FactConfig, columns: readonly Column[]): FeedFault[] {
    const changes = (this.kept(fact)?.columns ?? []).flatMap((was) => {
      const is = columns.find(sameName(was));
      if (!is) return `column ${was.name} has been dropped`;
      return is.type === was.type ? [] : `column ${was.name} was ${was.type} and is now ${is.type}`;
    });
    if (changes.length === 0) return [];
    const remedies = [
      "Put the column back as it was, in the source or in a query: over it.",
      "Or give the fact a new name, which is read from its start and leaves ids alone.",
      ...refreshSteps("Or rebuild everything", KEEP_ALL),
    ];
    return [feedFault(fact, "schema_drift", `${changes.join("; ")}.`, ...remedies)];
  }
}
