import { z } from "zod";
import { bigquerySettings } from "./bigquery/settings.js";
import type { Connection, ConnectOptions } from "./connection.js";
import { duckdbSettings } from "./duckdb/settings.js";
import { postgresSettings } from "./postgres/settings.js";
import { snowflakeSettings } from "./snowflake/settings.js";

export const warehouseSettings = z.discriminatedUnion("type", [
  duckdbSettings,
  bigquerySettings,
  snowflakeSettings,
  postgresSettings,
]);
export type WarehouseSettings = z.output<typeof warehouseSettings>;

export const DEFAULT_WAREHOUSE_TYPE = "duckdb";
export const DEFAULT_WAREHOUSE_HINT = "By default DuckDB, in nexus.duckdb.";

/** Loads only the driver that is needed. */
export async function connect(settings: WarehouseSettings, options: ConnectOptions): Promise<Connection> {
  switch (settings.type) {
    case "duckdb":
      return (await import("./duckdb/connection.js")).connectDuckDb(settings, options);
    case "bigquery":
      return (await import("./bigquery/connection.js")).connectBigQuery(settings, options);
    case "snowflake":
      return (await import("./snowflake/connection.js")).connectSnowflake(settings, options);
    case "postgres":
      return (await import("./postgres/connection.js")).connectPostgres(settings, options);
  }
}
