import { type Column, isTime } from "../dialect.js";
import { anyOf, columnName, type Sql, sql, timestamp } from "../fragment.js";
import { addMicros, EARLIEST, type Stamp, stampFromMicros } from "../stamp.js";

/** The column that a source's table is split up by. */
export interface Partition {
  readonly column: Column;
  /** Whether the warehouse refuses a query that has no test on it. */
  readonly isRequired: boolean;
  /** How many microseconds it can lie before a row's stamp. NULL where nothing is known, and no partition may be skipped. */
  readonly slack: bigint | null;
}

/** A test on the bare column, where one is of use or is needed. Rows that are still being streamed in have a NULL there. */
export function partitionTests({ column, isRequired, slack }: Partition, from: Stamp | null): Sql[] {
  const [name, { kind }] = [columnName(column), column];
  const start = from && slack !== null ? addMicros(from, -slack) : undefined;
  if (!isRequired && !(start && isTime(kind))) return [];
  const least = isTime(kind) ? timestamp(start ?? stampFromMicros(EARLIEST), kind) : sql`-9223372036854775808`;
  return [anyOf([sql`${name} >= ${least}`, sql`${name} IS NULL`])];
}
