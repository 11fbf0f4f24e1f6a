import { integer, type Sql, sql } from "../fragment.js";
import { lower, matches } from "../functions.js";

/** What exports, spreadsheets and trackers write for no value, in lower case. */
export const NULL_SPELLINGS = String.raw`null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}`;

/** Short numbers such as 0 may well be real ids. */
const NO_ID = `${NULL_SPELLINGS}|0{8}-[-0]*`;

const LONGEST_FILLER = "[object object]".length;

/** `fillers` are short words, or start with a zero or a dash. Testing for that first spares most values the pattern. */
export const isFiller = (value: Sql, fillers: string): Sql =>
  sql`CASE WHEN LENGTH(${value}) <= ${integer(LONGEST_FILLER)} OR ${value} < '1' THEN ${matches(lower(value), fillers)} ELSE FALSE END`;

export const isNoId = (id: Sql): Sql => isFiller(id, NO_ID);
