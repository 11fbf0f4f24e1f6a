import { groupBy } from "../../../sql/group.js";
import { refusal } from "../../errors.js";
import { FILE_MODIFIED_COLUMN, type FileSource } from "../../files.js";
import { duckdbDialect } from "../dialect.js";
import { quoteName, quoteText } from "../quote.js";
import { columnKey, PATH_COLUMN, type Scan, type ScanColumn } from "./file.js";

const NAMED_FILES = 5;

/** Such a file's rows would be absorbed without that column, for good. */
function checkRequired(scans: readonly Scan[], source: FileSource, warnings: Set<string>): void {
  for (const key of source.requiredColumns.map(columnKey)) {
    const lacking = scans.filter((scan) => !scan.columns.some(({ name }) => columnKey(name) === key));
    if (lacking.length === scans.length || lacking.every((scan) => scan.files.length === 0)) continue;
    const names = lacking.flatMap((scan) => scan.files.map((file) => file.name)).sort();
    const more = names.length > NAMED_FILES ? ` and ${names.length - NAMED_FILES} more` : "";
    const message = `Column ${key} is missing from ${names.slice(0, NAMED_FILES).join(", ")}${more}, though other files under ${source.pattern} have it.`;
    if (lacking.every((scan) => scan.sparse)) {
      warnings.add(`${message} It is taken as NULL there.`);
      continue;
    }
    throw refusal(
      "missing_column",
      message,
      "Add the column there, even if empty, or narrow the glob and list those files as a source of their own.",
    );
  }
}

/** One bracketed query over all scans, with columns matched by name. */
export function unionOf(scans: readonly Scan[], source: FileSource, warnings: Set<string>): string {
  checkRequired(scans, source, warnings);
  if (scans.length === 0) {
    const names = groupBy([...(source.expectedColumns ?? []), ...source.requiredColumns], columnKey);
    const columns = names.map(([name]) => `CAST(NULL AS VARCHAR) AS ${quoteName(name)}`);
    return `(SELECT ${[...columns, `CAST(NULL AS TIMESTAMP) AS ${FILE_MODIFIED_COLUMN}`].join(", ")} WHERE FALSE)`;
  }
  const namesakes = groupBy(
    scans.flatMap((scan) => scan.columns),
    ({ name }) => columnKey(name),
  );
  const byKey = new Map(namesakes.map((group) => [columnKey(group[0].name), unify(group)]));
  const selects = scans.map(({ files, from, columns }) => {
    const named = columns.flatMap(({ name, kind, value }) => {
      const key = columnKey(name);
      const shared = byKey.get(key);
      if (!shared || key === FILE_MODIFIED_COLUMN) return [];
      return [
        `${shared.asText && kind !== "text" ? duckdbDialect.toText(value, kind) : value} AS ${quoteName(shared.name)}`,
      ];
    });
    const position = `list_position([${files.map((file) => quoteText(file.path)).join(", ")}], ${PATH_COLUMN})`;
    const modified =
      files.length === 0
        ? "CAST(NULL AS TIMESTAMP)"
        : `make_timestamp([${files.map((file) => file.modifiedMicros).join(", ")}][${position}])`;
    return `SELECT ${[...named, `${modified} AS ${FILE_MODIFIED_COLUMN}`].join(", ")} FROM ${from}`;
  });
  return balancedUnion(selects);
}

/**
 * One spelling serves all files, since DuckDB ignores letter case only in ASCII. Unlike kinds meet as text:
 * DuckDB would round a long integer to a float, and print a float as 7.0.
 */
function unify(namesakes: readonly [ScanColumn, ...ScanColumn[]]): { name: string; asText: boolean } {
  const kinds = new Set(namesakes.map(({ kind }) => (kind === "date" || kind === "instant" ? "datetime" : kind)));
  return { name: namesakes[0].name, asText: kinds.size > 1 };
}

/** A chain of a thousand unions would pass DuckDB's limit on depth. */
function balancedUnion(selects: readonly string[]): string {
  if (selects.length === 1) return `(${selects.join()})`;
  const half = selects.length >> 1;
  return `(${balancedUnion(selects.slice(0, half))} UNION ALL BY NAME ${balancedUnion(selects.slice(half))})`;
}
