import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { BigQuery, BigQueryOptions } from "@google-cloud/bigquery";
import { z } from "zod";
import { driverMissing, messageOf, refusal } from "../errors.js";
import { credentialsFault, DRIVE_SCOPE } from "./faults.js";
import type { BigQuerySettings } from "./settings.js";

const keyFile = z.looseObject({ type: z.string(), private_key: z.string().optional() });

/** Stands in for the SDK's search for credentials, which would reach for a metadata server. */
const anonymous = { getRequestHeaders: async () => new Headers() } as unknown as BigQueryOptions["authClient"];

/** The SDK's own complaints about a key file can quote from it. */
function checkKeyFile(path: string, namedBy: string): void {
  if (/[{\n]|PRIVATE KEY|[\w+/=]{200}/.test(path))
    throw credentialsFault(`${namedBy} holds a key, where it should hold the path of a key file.`);
  let problem = "cannot be read";
  try {
    const text = readFileSync(path, "utf8");
    problem = "is not a Google credentials file in JSON";
    const key = keyFile.parse(JSON.parse(text));
    problem = "has a missing or damaged private key";
    if (key.type === "service_account") createPrivateKey(key.private_key ?? "");
  } catch {
    throw credentialsFault(`${path}, which ${namedBy} names, ${problem}.`);
  }
}

async function loadSdk(): Promise<typeof BigQuery> {
  try {
    return (await import("@google-cloud/bigquery")).BigQuery;
  } catch (error) {
    throw driverMissing("BigQuery", error);
  }
}

/** The SDK signs and sends requests. Its retries are off: it reports a job that it resent as a failure. */
export async function createClient(settings: BigQuerySettings, directory: string): Promise<BigQuery> {
  const Client = await loadSdk();
  const options = { projectId: settings.project, autoRetry: false };
  if (settings.endpoint) return new Client({ ...options, authClient: anonymous });
  if (process.env.BIGQUERY_EMULATOR_HOST) {
    throw refusal(
      "emulator_variable",
      "BIGQUERY_EMULATOR_HOST is set. nexus does not follow it, since your credentials would go to that host.",
      "Set warehouse.endpoint to use an emulator, or unset the variable to use BigQuery.",
    );
  }
  const keyFilename = settings.key_file && resolve(directory, settings.key_file);
  const fromEnvironment = process.env.GOOGLE_APPLICATION_CREDENTIALS;
  if (keyFilename) checkKeyFile(keyFilename, "warehouse.key_file");
  else if (fromEnvironment) checkKeyFile(fromEnvironment, "GOOGLE_APPLICATION_CREDENTIALS");
  const client = new Client({ ...options, keyFilename, scopes: [DRIVE_SCOPE] });
  // Without credentials the SDK would carry on anonymously.
  await client.authClient.getClient().catch((error: unknown) => {
    throw credentialsFault(`Found no usable Google credentials: ${messageOf(error)}`);
  });
  return client;
}
