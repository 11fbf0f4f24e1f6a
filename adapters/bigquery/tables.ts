import type { Partitioning, Row, TableFacts } from "../connection.js";
import type { Api, Request } from "./api.js";
import { columnOf } from "./columns.js";
import type { TablePath } from "./dialect.js";
import { hasStatus } from "./faults.js";
import type { DataPage, Table } from "./resources.js";

// What the free calls tell of a table.

const HOUR = 3_600_000_000n;
const SPANS: Readonly<Record<string, bigint>> = {
  HOUR,
  DAY: 24n * HOUR,
  MONTH: 31n * 24n * HOUR,
  YEAR: 366n * 24n * HOUR,
};

function requestFor(table: TablePath): Request {
  const [project = "", dataset, name] = table.map(encodeURIComponent);
  return { project, path: `datasets/${dataset}/tables/${name}` };
}

/** Wildcard tables, and those with row or column policies, can be queried but not listed. A query words any real fault. */
function unlessOutOfReach(error: unknown): undefined {
  if ([400, 403, 404].some((status) => hasStatus(error, status))) return undefined;
  throw error;
}

async function storedTable(api: Api, table: TablePath, signal: AbortSignal): Promise<Table | undefined> {
  const found = await api.insist<Table>(requestFor(table), signal).catch(unlessOutOfReach);
  return found?.type === "TABLE" && !table[2].endsWith("*") ? found : undefined;
}

function partitioningOf({ timePartitioning: byTime, rangePartitioning, ...table }: Table): Partitioning | undefined {
  const isRequired = table.requirePartitionFilter ?? byTime?.requirePartitionFilter ?? false;
  const name = (byTime ?? rangePartitioning)?.field?.toLowerCase();
  const field = table.schema?.fields?.find((one) => one.name.toLowerCase() === name);
  if (field) return { column: columnOf(field), isRequired };
  const column = columnOf({ name: "_PARTITIONTIME", type: "TIMESTAMP" });
  return byTime && { column, isRequired, loadSpan: SPANS[byTime.type ?? "DAY"] ?? 0n };
}

export async function describeTable(api: Api, table: TablePath, signal: AbortSignal): Promise<TableFacts | undefined> {
  const found = await storedTable(api, table, signal);
  return found && { columns: (found.schema?.fields ?? []).map(columnOf), partitioning: partitioningOf(found) };
}

/** A query is billed for whole columns whatever its LIMIT, while listing a table's rows is free. A time comes as seconds since 1970. */
export async function previewTable(
  api: Api,
  table: TablePath,
  limit: number,
  signal: AbortSignal,
): Promise<Row[] | undefined> {
  const found = await storedTable(api, table, signal);
  if (!found) return undefined;
  const { project, path } = requestFor(table);
  const keys = (found.schema?.fields ?? []).map((field) => field.name.toLowerCase());
  const scalar = (value: unknown) => (typeof value === "string" ? value : null);
  const rows: Row[] = [];
  let pageToken: string | undefined;
  do {
    const qs = { maxResults: Math.min(limit - rows.length, 100_000), ...(pageToken && { pageToken }) };
    const page = await api.insist<DataPage>({ project, path: `${path}/data`, qs }, signal).catch(unlessOutOfReach);
    if (!page) return undefined;
    for (const { f } of page.rows ?? []) rows.push(Object.fromEntries(keys.map((key, i) => [key, scalar(f[i]?.v)])));
    pageToken = page.pageToken;
  } while (pageToken && rows.length < limit);
  return rows;
}
