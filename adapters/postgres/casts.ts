import type { Dialect } from "../../sql/dialect.js";

/** OFFSET keeps the planner from copying the value into each of its uses. */
export const once: Dialect["once"] = (value, expression) =>
  /^[\w."]+$/.test(value)
    ? expression(value)
    : `(SELECT ${expression("_nexus_once")} FROM (SELECT ${value} AS _nexus_once OFFSET 0) AS _nexus_given)`;

/** The test stands inside the cast: the planner casts a constant even in a branch that is never taken. */
export const tryCast = (value: string, type: string): string =>
  once(value, (text) => `CAST(CASE WHEN pg_input_is_valid(${text}, '${type}') THEN ${text} END AS ${type})`);
