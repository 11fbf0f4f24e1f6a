import { z } from "zod";
import { failure, messageOf, type NexusError } from "../errors.js";
import type { BigQuerySettings } from "./settings.js";

/** A request that BigQuery refused or did not answer, or a job that failed. */
export class Fault extends Error {
  constructor(
    message: string,
    /** BigQuery's own word, or NO_REPLY. */
    readonly reason: string,
    /** Of the HTTP reply. A job that failed has none. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Tables over Google Sheets need it. */
export const DRIVE_SCOPE = "https://www.googleapis.com/auth/drive.readonly";

const NO_REPLY = "noReply";

const sdkError = z.object({
  code: z.unknown().optional(),
  status: z.unknown().optional(),
  errors: z.array(z.object({ reason: z.string().optional(), message: z.string().optional() })).catch([]),
});

export function faultOf(error: unknown): Fault {
  const { code, status, errors = [] } = sdkError.safeParse(error).data ?? {};
  const [first] = errors;
  const message = first?.message ?? messageOf(error);
  // Only the token service's errors have a `status`.
  if (status === 400 || status === 401 || status === 403) return new Fault(message, "authError", 401);
  return typeof code === "number" ? new Fault(message, first?.reason ?? "", code) : new Fault(message, NO_REPLY);
}

export const hasStatus = (error: unknown, status: number): boolean => error instanceof Fault && error.status === status;

/** The request may or may not have taken effect. */
export const isLost = (error: unknown): boolean =>
  error instanceof Fault && (error.reason === NO_REPLY || error.status === 408 || (error.status ?? 0) >= 500);

export const isThrottled = (error: unknown): boolean =>
  error instanceof Fault && (error.status === 429 || /rateLimitExceeded$/i.test(error.reason));

export const isBackendFault = (error: unknown): boolean =>
  error instanceof Fault && /(backend|internal)Error$/i.test(error.reason);

export const isConflict = (error: unknown): boolean =>
  error instanceof Fault && /due to concurrent update/.test(error.message);

export const isPassing = (error: unknown): boolean => isLost(error) || isThrottled(error);

export const credentialsFault = (message: string): NexusError =>
  failure(
    "sign_in_failed",
    message,
    "Run `gcloud auth application-default login`, or point warehouse.key_file at a service account's current JSON key.",
  );

function grantsFor(message: string, { project, dataset }: BigQuerySettings): string {
  if (/policy tag/i.test(message))
    return "Grant roles/datacatalog.categoryFineGrainedReader (Fine-Grained Reader) on the policy tag, or leave the column out with a query:.";
  if (/\bDrive\b/.test(message))
    return `Share the sheet with the account that nexus signs in as. A person must also sign in with: gcloud auth application-default login --scopes=${DRIVE_SCOPE},https://www.googleapis.com/auth/cloud-platform`;
  return `Check the name, and grant roles/bigquery.jobUser on project ${project}, roles/bigquery.dataEditor on dataset ${dataset}, and roles/bigquery.dataViewer on each source.`;
}

/** Gives the faults that a user can mend their remedy. */
export function explainFault(error: unknown, settings: BigQuerySettings): NexusError | undefined {
  if (!(error instanceof Fault)) return undefined;
  const { project, dataset } = settings;
  const said = (code: string, cause: string, remedy: string) => failure(code, `${cause}: ${error.message}`, remedy);
  if (error.status === 401) return credentialsFault(`Google did not accept the credentials: ${error.message}`);
  if (isPassing(error) || isBackendFault(error)) {
    return isThrottled(error)
      ? said("rate_limited", "BigQuery kept limiting the rate", "Run again later, or run less often.")
      : said("warehouse_unreachable", "BigQuery gave no usable answer", "Check the network and proxy, and run again.");
  }
  switch (error.reason) {
    case "bytesBilledLimitExceeded":
      return said(
        "cost_cap",
        "BigQuery refused a job that would bill more than warehouse.maximum_bytes_billed",
        "Raise warehouse.maximum_bytes_billed, or partition the sources by their stamps. The refused statement is not billed, but those before it are.",
      );
    case "billingNotEnabled":
      return said("billing_disabled", "The free sandbox cannot run nexus", `Enable billing for project ${project}.`);
    case "accessNotConfigured":
      return said("api_disabled", "The BigQuery API is off", `Run \`gcloud services enable bigquery.googleapis.com\`.`);
    case "accessDenied":
      return said("permission_denied", "BigQuery denied access", grantsFor(error.message, settings));
    case "responseTooLarge":
      return said(
        "too_large",
        "The answer is more than the 10 GB that BigQuery sends",
        "Write the table to Cloud Storage instead, with BigQuery's own EXPORT DATA statement.",
      );
    case "quotaExceeded":
      return said(
        "quota_exceeded",
        "A BigQuery quota is used up",
        "Wait for it to refill, or raise it in the console.",
      );
    case "resourcesExceeded":
    case "billingTierLimitExceeded":
      return /too complex|too many subqueries/.test(error.message)
        ? said("too_large", "BigQuery could not plan a statement", "Read fewer sources in one run, with --select.")
        : said("too_large", "The job was too large for BigQuery", "Absorb the backlog in steps with --until.");
  }
  if (/^Not found: (Dataset|Project)/.test(error.message)) {
    return said(
      "schema_missing",
      "BigQuery could not find a dataset",
      `Check the name and its letter case. Sources must be in the same location as nexus's dataset; to create that, run \`bq mk --dataset --location=${settings.location ?? "LOCATION"} ${project}:${dataset}\`.`,
    );
  }
  if (/without a filter over column/.test(error.message)) {
    return said(
      "partition_filter",
      "A source demands a partition filter",
      "Name the table itself with table:, or filter on the partition column in the view or the query:.",
    );
  }
  return undefined;
}
