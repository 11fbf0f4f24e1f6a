import { z } from "zod";
import { durationSetting, nameSetting, parsedSetting, textSetting } from "../settings.js";

/** BigQuery bills at least this for any statement that reads a table. */
export const LEAST_BILL = 10 * 1024 ** 2;
const LABEL_HINT = "may hold up to 63 lower-case letters, digits, _ and -";

function parseBytes(written: string): number | undefined {
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?) *(?:([KMGTP])(i)?B|B)?$/i.exec(written.trim()) ?? [];
  const power = prefix ? "KMGTP".indexOf(prefix.toUpperCase()) + 1 : 0;
  const bytes = Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
  return Number.isSafeInteger(bytes) && bytes >= LEAST_BILL ? bytes : undefined;
}

const cap = parsedSetting(parseBytes, "must be a size of 10MiB or more, such as 50GB").optional();

const shaped = (pattern: RegExp, hint: string) => nameSetting.pipe(z.string().regex(pattern, hint));

export const bigquerySettings = z
  .strictObject({
    type: z.literal("bigquery"),
    project: shaped(/^([a-z0-9.-]+:)?[a-z][a-z0-9-]*$/, "must be a project id, such as acme-data").describe(
      "The project that holds the dataset, and runs and pays for the jobs.",
    ),
    dataset: shaped(/^\w{1,1024}$/, "must be a dataset's own name: letters, digits and _, with no project").describe(
      "Where nexus keeps its tables. It must exist.",
    ),
    location: shaped(/^[a-z0-9-]+$/i, "must be a location, such as EU or us-central1")
      .optional()
      .describe("By default, the dataset's."),
    key_file: nameSetting
      .pipe(z.string().regex(/^[^{]/, "must be the path of a key file, not the key itself"))
      .optional()
      .describe("A service account's JSON key. By default, Application Default Credentials."),
    maximum_bytes_billed: cap.describe("BigQuery refuses a job that would bill more."),
    maximum_bytes_per_run: cap.describe("A command stops before the statement that would take its bill past this."),
    statement_timeout: durationSetting
      .refine((micros) => micros >= 1_000_000n, "must be 1s or more")
      .prefault("1h")
      .describe("A job that takes longer is cancelled."),
    labels: z
      .record(
        z.string().regex(/^\p{Ll}[\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u),
        textSetting.pipe(z.string().regex(/^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u, LABEL_HINT)),
        { error: `must map names to values; each ${LABEL_HINT}, and a name starts with a letter` },
      )
      .refine((labels) => Object.keys(labels).length <= 62, "must have at most 62 labels")
      .optional()
      .describe("Added to every job."),
    endpoint: shaped(/^https?:\/\/[\w.:[\]-]+\/?$/, "must be an address such as http://127.0.0.1:9050")
      .optional()
      .describe("An emulator's address. No credentials are looked for or sent."),
  })
  .refine((settings) => !(settings.endpoint && settings.key_file), {
    path: ["key_file"],
    error: "cannot go with endpoint: credentials are sent only to Google",
  });

export type BigQuerySettings = z.output<typeof bigquerySettings>;
