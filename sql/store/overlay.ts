import type { TableDefinition } from "../dialect.js";
import { type Sql, type Statement, sql, subquery, unionAll, word } from "../fragment.js";
import { isIn } from "../relations.js";
import { overlay, selectFrom, statementsOf, type TableChange } from "./change.js";
import { cellsOf, columnsOf, noRows, tableOf } from "./literals.js";

/** nexus's tables as they will be once some changes are committed. A run reads them so before it has written anything. */
export class Tables {
  constructor(
    /** How many rows a stored table holds, where that is known. One that does not exist holds none. */
    private readonly storedCount: (table: TableDefinition) => number | undefined = () => undefined,
    private readonly changes: readonly TableChange[] = [],
  ) {}

  with(...changes: readonly TableChange[]): Tables {
    return changes.reduce((tables: Tables, { remove, add, ...change }) => {
      const removesNothing = tables.isEmpty(change.table) || (remove !== "all" && remove?.count === 0);
      const effective = {
        ...change,
        remove: removesNothing ? undefined : remove,
        add: add?.count === 0 ? undefined : add,
      };
      const hasEffect = effective.remove ?? effective.add ?? effective.edit;
      return hasEffect ? new Tables(tables.storedCount, [...tables.changes, effective]) : tables;
    }, this);
  }

  /** NaN where it is not known. */
  count(table: TableDefinition): number {
    const size = (rows: { count?: number | undefined } | undefined): number => (rows ? (rows.count ?? Number.NaN) : 0);
    return this.changesTo(table).reduce(
      (count, { remove, add }) => (remove === "all" ? 0 : count - size(remove)) + size(add),
      this.storedCount(table) ?? Number.NaN,
    );
  }

  isEmpty(table: TableDefinition): boolean {
    return this.count(table) === 0;
  }

  /**
   * A table's rows. The filter is applied to each part first, so that a warehouse can skip what it does not need.
   * `held` is the table as it is stored, where the commit will give it more columns.
   */
  read(table: TableDefinition, filter = sql`TRUE`, held = table): Sql {
    const own = Object.fromEntries(columnsOf(held).map((name) => [name, word(name)]));
    const from = held === table ? tableOf(table) : sql`(SELECT ${cellsOf(table, own)} FROM ${tableOf(table)})`;
    const stored = this.storedCount(table) === 0 ? [] : [selectFrom(table, from, filter)];
    const selects = this.changesTo(table).reduce((before, change) => overlay(before, change, filter), stored);
    return subquery(selects.length > 0 ? unionAll(selects) : noRows(table));
  }

  /** SELECTs of a column of the rows that are added and removed. Each change must have it. */
  changed(table: TableDefinition, column: string): Sql[] {
    return this.changesTo(table)
      .flatMap(({ remove, add }) => [remove === "all" ? undefined : remove, add])
      .flatMap((part) => (part ? sql`SELECT ${word(column)} FROM ${part.rows} AS changed_rows` : []));
  }

  /** Tables of the rows that are added. */
  added(table: TableDefinition): Sql[] {
    return this.changesTo(table).flatMap(({ add }) => (add ? subquery(selectFrom(table, add.rows)) : []));
  }

  /** Tables of the rows that are removed one by one, and of any others that share their narrowest column. */
  removed(table: TableDefinition, held = table): Sql[] {
    return this.changesTo(table).flatMap(({ remove }) =>
      remove && remove !== "all" ? this.beforeRemovals().read(table, isIn(remove.on[0], remove.rows), held) : [],
    );
  }

  /** With `rows` in the place of all that a table holds. */
  only(table: TableDefinition, rows: Sql): Tables {
    return this.with({ table, remove: "all", add: { rows } });
  }

  /** With the removed rows still in, which is quicker to search where a few too many do no harm. */
  beforeRemovals(): Tables {
    const additions = this.changes.map(({ remove, ...change }) => (remove === "all" ? { ...change, remove } : change));
    return new Tables(this.storedCount, additions);
  }

  /** The commit's. */
  statements(): Statement[] {
    return this.changes.flatMap(statementsOf);
  }

  private changesTo({ name }: TableDefinition): TableChange[] {
    return this.changes.filter(({ table }) => table.name === name);
  }
}

/** The tables as they are, for views and for commands that change nothing. */
export const STORED = new Tables();
