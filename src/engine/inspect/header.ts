import type { Column } from "../../../sql/dialect.js";
import type { Session } from "../session.js";

/** A warehouse that stores plain names in upper case gives the same header as the others. */
export function headerOf({ connection: { dialect } }: Session, columns: readonly Column[]): Column[] {
  return columns.map((column) => {
    const lower = column.name.toLowerCase();
    const isPlain = dialect.ownName(lower) === dialect.exactName(column.name);
    return isPlain && !columns.some(({ name }) => name === lower) ? { ...column, name: lower } : column;
  });
}
