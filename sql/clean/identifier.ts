import { type Statement, sql, text } from "../fragment.js";
import type { SettingsByType } from "../settings.js";
import { normalize } from "./normalize.js";

export const normalizeArgument = (type: string, value: string, types: SettingsByType): Statement => ({
  name: "normalise identifier",
  sql: sql`
    SELECT identifier_value, identifier_value_problem AS problem
    FROM (
      ${normalize(sql`SELECT ${text(value)} AS raw_value`, types, [{ type, raw: sql`raw_value`, as: "identifier_value" }])}
    ) AS argument`,
});
