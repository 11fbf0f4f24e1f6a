import type { Column } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { list, sql, text } from "../fragment.js";

// Debezium leaves out a large value that has not changed, and writes a marker in its place.

const MARKER = "__debezium_unavailable_value";
/** As text, JSON, a list and Base64. */
const SPELLINGS = [MARKER, `"${MARKER}"`, `["${MARKER}"]`, "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="];

export const isUnavailable = (value: Sql): Sql => sql`COALESCE(${value} IN (${list(SPELLINGS.map(text))}), FALSE)`;

export const mayBeUnavailable = ({ kind }: Column): boolean => kind === "text" || kind === "json";
