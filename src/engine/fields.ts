import type { Row } from "../../adapters/connection.js";
import { groupBy } from "../../sql/group.js";
import { type Stamp, stampFromMicros } from "../../sql/stamp.js";

/** Typed access to a row, whose values all arrive as text. */
export class Fields {
  constructor(private readonly row: Row) {}

  optionalText(name: string): string | null {
    return this.row[name] ?? null;
  }

  text(name: string): string {
    const value = this.optionalText(name);
    if (value === null) throw new Error(`the warehouse gave no value for ${name}`);
    return value;
  }

  optionalCount(name: string): number | null {
    const value = this.optionalText(name);
    return value === null ? null : Number(value);
  }

  /** The sum of no rows is 0. */
  count(name: string): number {
    return this.optionalCount(name) ?? 0;
  }

  counts<Name extends string>(names: readonly Name[]): Record<Name, number> {
    return Object.fromEntries(names.map((name) => [name, this.count(name)])) as Record<Name, number>;
  }

  /** From epoch microseconds. */
  optionalStamp(name: string): Stamp | null {
    return this.optionalText(name) === null ? null : this.stamp(name);
  }

  stamp(name: string): Stamp {
    return stampFromMicros(BigInt(this.text(name)));
  }
}

export const groupRows = (rows: readonly Fields[], column: string): [Fields, ...Fields[]][] =>
  groupBy(rows, (row) => row.text(column));

export function sortRows(rows: readonly Fields[], ...columns: string[]): Fields[] {
  const keyOf = (row: Fields): string => columns.map((column) => row.optionalText(column)).join("\0");
  return rows.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}
