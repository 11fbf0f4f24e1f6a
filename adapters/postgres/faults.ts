import { busy, failure, messageOf, NexusError, refusal } from "../errors.js";
import { quoteName } from "./quote.js";

/** Who signs in where. It holds no secret. */
export interface Place {
  readonly user: string;
  readonly server: string;
  readonly database: string;
  readonly schema: string;
}

/** The SQLSTATE, which only the server's own errors have. */
export const stateOf = (error: unknown): string | undefined =>
  error instanceof Error && "severity" in error && "code" in error ? String(error.code) : undefined;

const hasState = (error: unknown, states: RegExp): boolean => states.test(stateOf(error) ?? "");

/** The session is gone, and with it whatever it had not committed. */
export class Disconnected extends Error {}

export const endsSession = (error: unknown): boolean =>
  stateOf(error) === undefined || hasState(error, /^(08|57P|25P03)/);
export const isLockTimeout = (error: unknown): boolean => hasState(error, /^55P03$/);
/** The loser of two CREATE … IF NOT EXISTS at once. */
export const isAlreadyThere = (error: unknown): boolean => hasState(error, /^(23505|42P0[67]|42710)$/);
const isOutOfReach = (error: unknown): boolean => hasState(error, /^42501$/);

export const tooOld = ({ server }: Place, version: string): NexusError =>
  refusal(
    "warehouse_too_old",
    `The server at ${server} is Postgres ${version}, and nexus needs 16 or later.`,
    "Upgrade the server, or copy the sources to one that is new enough.",
  );

export const wrongEncoding = ({ database }: Place, encoding: string): NexusError =>
  refusal(
    "database_encoding",
    `The database ${database} has the encoding ${encoding}, and nexus needs UTF8 to compare values.`,
    "Use a database that was made with: CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0",
  );

export const pooled = ({ server }: Place): NexusError =>
  refusal(
    "pooled_connection",
    `${server} is a pooler that shares one session among several clients. nexus keeps temporary tables and settings in its session.`,
    "Connect to Postgres itself, or through a pooler in session mode (pool_mode = session in PgBouncer).",
  );

export function explainSignIn(error: unknown, place: Place): NexusError {
  const { user, server, database } = place;
  const said = (code: string, cause: string, remedy: string) => failure(code, `${cause}: ${causeOf(error)}`, remedy);
  if (/^(ENOENT|EACCES|EISDIR)\b/.test(messageOf(error))) {
    return said(
      "sign_in_failed",
      "A certificate file that warehouse.url names cannot be read",
      "Give its absolute path, and let this user read it.",
    );
  }
  // The rest of a message may hold the user's own names.
  const words = messageOf(error).replace(/"[^"]*"|(?<=ENOTFOUND |EAI_AGAIN )\S+/g, "");
  if (/SSL|certificate|no encryption/i.test(words)) {
    return said(
      "sign_in_failed",
      `nexus and ${server} did not agree on encryption`,
      "End warehouse.url with ?sslmode=require, verify-full or disable, and name a private authority with sslrootcert=FILE.",
    );
  }
  if (hasState(error, /^28/) || /password|SASL|authentication/i.test(words)) {
    return said(
      "sign_in_failed",
      `Postgres at ${server} did not let ${user} sign in`,
      "Check the user and the password, in warehouse.url or in PGUSER and PGPASSWORD, and the server's pg_hba.conf.",
    );
  }
  if (hasState(error, /^3D000$/))
    return said(
      "schema_missing",
      `${server} has no database ${database}`,
      "Check its name, in warehouse.url or PGDATABASE.",
    );
  if (isOutOfReach(error)) {
    const grant = `GRANT CONNECT ON DATABASE ${quoteName(database)} TO ${quoteName(user)}`;
    return said("permission_denied", "Postgres denied access", `As the database's owner: ${grant}`);
  }
  return said(
    "warehouse_unreachable",
    `Could not reach Postgres at ${server}`,
    "Check that the server is up and has a free connection, and its host and port in warehouse.url or in PGHOST and PGPORT.",
  );
}

/** A host with several addresses fails with one error for each, and no message of its own. */
const causeOf = (error: unknown): string => messageOf(error instanceof AggregateError ? error.errors[0] : error);

function grantFor(message: string, { user, database, schema }: Place): string {
  const [, kind, name = ""] = /for (schema|table|view|materialized view|foreign table) (.*)$/.exec(message) ?? [];
  const to = `TO ${quoteName(user)}`;
  if (/must be owner/.test(message) || /^_?nexus_/.test(name))
    return `Run nexus as the role that owns its tables. For commands that only read: GRANT SELECT ON ALL TABLES IN SCHEMA ${quoteName(schema)} ${to}`;
  if (/temporary/.test(message))
    return `As the database's owner: GRANT TEMPORARY ON DATABASE ${quoteName(database)} ${to}`;
  if (/extension/.test(message))
    return "Match rules need edit distances. As the database's owner: CREATE EXTENSION fuzzystrmatch";
  if (kind === "schema")
    return `As its owner: GRANT USAGE${name === schema ? ", CREATE" : ""} ON SCHEMA ${quoteName(name)} ${to}`;
  if (kind) return `As its owner, and with its schema before its name: GRANT SELECT ON ${quoteName(name)} ${to}`;
  return `As the database's owner: CREATE SCHEMA ${quoteName(schema)} AUTHORIZATION ${quoteName(user)}`;
}

/** Gives the faults that a user can mend their remedy. */
export function explainFault(error: unknown, place: Place): unknown {
  if (error instanceof NexusError) return error;
  const message = messageOf(error);
  const said = (code: string, cause: string, remedy: string) => failure(code, `${cause}: ${message}`, remedy);
  if (error instanceof Disconnected)
    return said(
      "warehouse_unreachable",
      `The connection to ${place.server} was lost, and nothing was committed`,
      "Run again.",
    );
  switch (stateOf(error)) {
    case "42501":
      return said("permission_denied", "Postgres denied access", grantFor(message, place));
    case "25006":
      return said(
        "database_read_only",
        `${place.server} takes no writes`,
        "Connect to the primary, and not to a replica.",
      );
    case "55P03":
    case "40P01":
      return busy(`Something else holds a lock on nexus's tables: ${message}`, "Wait for it to finish, and run again.");
    case "57014":
      return /timeout/.test(message)
        ? said(
            "timeout",
            "A statement took too long",
            "Raise warehouse.statement_timeout, or absorb the backlog in steps with --until.",
          )
        : error;
    case "53100":
    case "53200":
    case "53400":
      return said(
        "too_large",
        "The server ran out of room",
        "Free its disk or lower warehouse.work_mem, or absorb the backlog in steps with --until.",
      );
    case "2BP01":
      return failure(
        "view_in_use",
        `A view of nexus's must change its columns, and Postgres lets none do so that others depend on: ${detailOf(error)}.`,
        "Drop those, run nexus again, and create them anew. A table that is built from the view is never in the way.",
      );
    default:
      return error;
  }
}

const detailOf = (error: unknown): string =>
  String(error instanceof Error && "detail" in error ? error.detail : messageOf(error)).replaceAll("\n", "; ");
