import { z } from "zod";
import { countSetting, nameSetting } from "../settings.js";

export const duckdbSettings = z.strictObject({
  type: z.literal("duckdb").default("duckdb"),
  path: nameSetting.default("nexus.duckdb").describe("The database file."),
  schema: nameSetting
    .refine(
      (name) => !/^(information_schema|pg_catalog)$/i.test(name),
      "is one of DuckDB's own schemas, which cannot hold tables. Choose another, such as identity",
    )
    .default("main")
    .describe("Where nexus keeps its tables."),
  memory_limit: nameSetting
    .pipe(z.string().regex(/^\d+(\.\d+)? *[KMGT]i?B$/i, "must be a size with a unit, such as 512MB or 4GB"))
    .optional()
    .describe(
      "A hard limit, beyond which DuckDB spills to disk. By default a run keeps to 1.2 GB for each thread where it can.",
    ),
  threads: countSetting.optional(),
  setup_sql: z
    .array(nameSetting)
    .optional()
    .describe("Statements to run on each connection, such as ATTACH, LOAD and CREATE SECRET."),
});

export type DuckDbSettings = z.output<typeof duckdbSettings>;
