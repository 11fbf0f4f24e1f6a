import { z } from "zod";
import { durationSetting, nameSetting } from "../settings.js";

/** A password with a bare / ? or # would be read as part of the host or the database, which messages name. */
const isAddress = (url: string): boolean =>
  /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/.test(url) && URL.canParse(url.replace(/@(?=\/|$)/, "@host"));

export const postgresSettings = z.strictObject({
  type: z.literal("postgres"),
  url: nameSetting
    .refine(
      isAddress,
      "must look like postgres://user:password@host:5432/database. In a password, write @ / ? # and % as %40 %2F %3F %23 and %25",
    )
    .optional()
    .describe("By default PGHOST, PGPORT, PGDATABASE, PGUSER and PGPASSWORD."),
  schema: nameSetting
    .refine((name) => !/^(pg_|information_schema$)/i.test(name), "is one of Postgres's own schemas. Choose another")
    .refine((name) => Buffer.byteLength(name) <= 63, "must be at most 63 bytes long")
    .default("public")
    .describe("Where nexus keeps its tables. It is created if it is missing."),
  statement_timeout: durationSetting
    .refine((micros) => micros >= 1_000_000n && micros <= 7n * 86_400_000_000n, "must be from 1s to 7d")
    .prefault("1h")
    .describe("A statement that takes longer is cancelled."),
  work_mem: nameSetting
    .pipe(z.string().regex(/^[1-9]\d{0,5} *[MG]B$/, "must be a size such as 64MB or 1GB"))
    .default("256MB")
    .describe("What each sort or hash of a statement may hold before it spills to disk."),
});

export type PostgresSettings = z.output<typeof postgresSettings>;
