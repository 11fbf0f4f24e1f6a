import { groupBy } from "../../../sql/group.js";
import { describeRelation } from "../columns.js";
import { quoteName } from "../quote.js";
import { checkNames, PATH_COLUMN, type Scan, type SourceFile } from "./file.js";
import { fileArguments, pathList } from "./find.js";
import type { Reading } from "./reading.js";

/** Files share a scan only where their schemas agree: DuckDB would cast the others to the types of the first. */
export async function scanParquet({ driver, source }: Reading, files: readonly SourceFile[]): Promise<Scan[]> {
  const fields = "struct_pack(name, type, converted_type, logical_type, scale, precision, num_children)";
  const listed = await driver.runAndReadAll(
    `SELECT file_name, to_json(list(${fields} ORDER BY column_id)) FROM parquet_schema(${pathList(files)}) GROUP BY ALL`,
  );
  const schemas = new Map(listed.getRows().map(([path, schema]) => [path, String(schema)]));
  const schemaOf = (file: SourceFile) => schemas.get(file.path) ?? "[]";
  const scans: Scan[] = [];
  for (const alike of groupBy(files, schemaOf)) {
    const from = `read_parquet(${fileArguments(alike)})`;
    const described = (await describeRelation(driver, from)).filter(({ name }) => name !== PATH_COLUMN);
    // DuckDB adds a number to a name that is repeated.
    const stored = new Set((JSON.parse(schemaOf(alike[0])) as { name: string }[]).map(({ name }) => name));
    checkNames(
      alike[0],
      described.map(({ name }) => (stored.has(name) ? name : name.replace(/_\d+$/, ""))),
      source,
    );
    scans.push({
      files: alike,
      from,
      columns: described.map(({ name, kind }) => ({ name: name.trim(), kind, value: quoteName(name) })),
    });
  }
  return scans;
}
