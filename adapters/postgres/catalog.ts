import { refusal } from "../errors.js";
import { quoteName, quoteText } from "./quote.js";
import type { Session } from "./session.js";

/** Collations that know the letter case of every script, the quickest first. A server's build decides which it has. */
const CASINGS = ["pg_c_utf8", "C.utf8", "C.UTF-8", "und-x-icu", "en_US.utf8", "en_US.UTF-8"];

/** What nexus creates once a statement needs it. */
export interface Prerequisite {
  readonly neededBy: RegExp;
  readonly create: string;
  readonly drop: string;
}

/** What differs from one database to the next. */
export interface Catalog {
  readonly schema: string;
  /** The schema that has fuzzystrmatch, or is to have it. */
  readonly extensions: string;
  /** One of CASINGS. */
  readonly casing: string;
}

export async function readCatalog(session: Session): Promise<{ catalog: Catalog; missing: Prerequisite[] }> {
  const { schema, database } = session.place;
  const casings = `ARRAY[${CASINGS.map(quoteText).join(", ")}]`;
  const found = await session.one(`
    SELECT
      (SELECT nspname FROM pg_namespace WHERE nspname = ${quoteText(schema)}) AS schema,
      (SELECT nspname FROM pg_extension JOIN pg_namespace AS n ON n.oid = extnamespace WHERE extname = 'fuzzystrmatch') AS extensions,
      (SELECT name FROM unnest(${casings}) WITH ORDINALITY AS c (name, place) WHERE to_regcollation(quote_ident(name)) IS NOT NULL ORDER BY place LIMIT 1) AS casing`);
  if (!found.casing) {
    throw refusal(
      "database_encoding",
      `The database ${database} has none of the collations ${CASINGS.join(", ")}. nexus needs one to put text in lower case.`,
      "Install one of those locales on the server, and as a superuser run: SELECT pg_import_system_collations('pg_catalog')",
    );
  }
  const ownSchema = {
    neededBy: /^CREATE TABLE|\.levenshtein\(/,
    create: `CREATE SCHEMA IF NOT EXISTS ${quoteName(schema)}`,
    drop: `DROP SCHEMA ${quoteName(schema)}`,
  };
  const extension = {
    neededBy: /\.levenshtein\(/,
    create: `CREATE EXTENSION IF NOT EXISTS fuzzystrmatch SCHEMA ${quoteName(schema)}`,
    drop: "DROP EXTENSION fuzzystrmatch",
  };
  return {
    catalog: { schema, extensions: found.extensions ?? schema, casing: found.casing },
    missing: [...(found.schema ? [] : [ownSchema]), ...(found.extensions ? [] : [extension])],
  };
}
