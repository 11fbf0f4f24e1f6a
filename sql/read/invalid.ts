import { isNoValue } from "../clean/no-value.js";
import { ROUNDED } from "../clean/numbers.js";
import { SPELLING } from "../clean/spellings.js";
import { bare, HOST } from "../clean/v2.js";
import { COUNTRY_SUFFIX } from "../clean/v2-phone.js";
import type { Sql, Statement } from "../fragment.js";
import { integer, sameColumns, sql, subquery, text, words } from "../fragment.js";
import { matches, remove } from "../functions.js";

export type Cause = "no_value" | "rounded" | "several" | "public" | "shape";

const SEVERAL = ".*@.*@.*|([^0-9]*[0-9]){18}.*|.*[.].*[,;|].*[.].*";

/** How many values of each column of some raw rows are dropped as invalid, by their likeliest `Cause`. */
export function tallyInvalid(rawRows: Sql, spellings: Sql, limit: number): Statement {
  const [written, cause] = [sql`written`, (name: Cause) => text(name)];
  return {
    name: "tally invalid values",
    sql: sql`
      SELECT column_name, r.identifier_type, cause, COUNT(*) AS dropped
      FROM ${subquery(rawRows)} AS r
      JOIN (
        SELECT
          ${words(SPELLING)},
          CASE
            WHEN ${isNoValue(written, sql`identifier_type`)} THEN ${cause("no_value")}
            WHEN ${matches(written, ROUNDED)} THEN ${cause("rounded")}
            WHEN ${matches(sql`identifier_value`, HOST)} THEN ${cause("public")}
            WHEN ${matches(written, SEVERAL)} THEN ${cause("several")}
            ELSE ${cause("shape")}
          END AS cause
        FROM (SELECT s.*, ${remove(bare(sql`raw_value`), COUNTRY_SUFFIX)} AS written FROM ${spellings} AS s WHERE problem = 'invalid') AS invalid
      ) AS s ON ${sameColumns("s", "r", SPELLING)}
      GROUP BY column_name, r.identifier_type, cause
      ORDER BY dropped DESC, column_name, r.identifier_type, cause
      LIMIT ${integer(limit)}`,
  };
}
