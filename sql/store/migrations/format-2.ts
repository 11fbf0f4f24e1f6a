import { cast, type Statement, sql } from "../../fragment.js";
import { createTable } from "../../functions.js";
import { selectRow } from "../literals.js";
import { STATE } from "../tables.js";

/**
 * The first entry takes stored format 1 to 2, and so on. Format 0 is the state row alone, which gets today's tables at
 * once. Migrations only go forward and spell their own DDL, since `tables.ts` moves on. Each statement must be safe to
 * run twice, since DDL cannot share a transaction with the version number.
 */
export const MIGRATIONS: readonly (readonly Statement[])[] = [];

export const FORMAT_VERSION = MIGRATIONS.length + 1;

// Cast, or the column would take the narrowest type that holds 0.
const zero = cast(sql`0`, "integer");

/** The row comes with the table, so that two first runs cannot both add one. */
export const createState: Statement = {
  name: `create ${STATE.name}`,
  sql: createTable(
    STATE,
    selectRow(STATE, {
      format_version: zero,
      epoch: zero,
      last_run_id: zero,
      rebuilt_run_id: zero,
      log_since_run_id: zero,
      entities: zero,
      identifiers: zero,
      stored_rows: zero,
      log_rows: zero,
      decisions: zero,
      rules: null,
      objects: null,
      lease_token: null,
      lease_owner: null,
      lease_expires_micros: null,
    }),
  ),
};
