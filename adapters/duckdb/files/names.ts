import { refusal } from "../../errors.js";
import type { FileSource } from "../../files.js";
import type { Scan, ScanColumn } from "./file.js";
import { columnKey } from "./file.js";

/** `User Id`, `user-id` and `UserID` are all `userid`. */
export const looseKey = (name: string): string => columnKey(name).replace(/[-_\s]/g, "");

/** Where a scan has no column of a configured name, the one that is only spelt otherwise takes that name. */
export function asConfigured(scan: Scan, { requiredColumns, expectedColumns = [] }: FileSource): Scan {
  const wanted = [...expectedColumns, ...requiredColumns];
  const keys = new Set(wanted.map(columnKey));
  const names = new Map<ScanColumn, string>();
  for (const name of wanted.filter(
    (one) => !scan.columns.some((column) => columnKey(column.name) === columnKey(one)),
  )) {
    const [column, rival] = scan.columns.filter(
      (one) => looseKey(one.name) === looseKey(name) && !keys.has(columnKey(one.name)),
    );
    if (column && rival)
      throw refusal(
        "duplicate_column",
        `${scan.files[0]?.name} has no column ${name}, and both "${column.name}" and "${rival.name}" could be it.`,
        "Write the one that you mean in the config, just as the file has it.",
      );
    if (column && !names.has(column)) names.set(column, name);
  }
  return { ...scan, columns: scan.columns.map((column) => ({ ...column, name: names.get(column) ?? column.name })) };
}
