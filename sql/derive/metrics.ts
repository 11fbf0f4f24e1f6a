import { readTime } from "../clean/times.js";
import { fitted, timeAsText, typed } from "../clean/typed.js";
import type { Column, DateOrder } from "../dialect.js";
import { isTime } from "../dialect.js";
import type { Sql, Statement } from "../fragment.js";
import { cast, listLines, sql, subquery, text, word } from "../fragment.js";
import { countWhere, present, textOfValue } from "../functions.js";
import { configuredQuery } from "../query.js";
import { bySlot, crossSlots } from "../slots.js";
import type { FactLayout } from "../store/facts.js";
import { storeOf } from "../store/facts.js";
import { noRows } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import type { Metric, ProfileType } from "../store/profile-rules.js";
import { startsAtZero } from "../store/profile-rules.js";
import { factView, shownAs } from "./fact-view.js";
import type { EntityFilter } from "./sign-ins.js";

// The figures that a profile takes from facts.

/** A fact's layout, and the `held` one that its store has until the commit. */
export interface MeasuredFact {
  readonly layout: FactLayout;
  readonly held: FactLayout;
}

const operandColumn = (layout: FactLayout, { column }: Metric) => layout.columns.find(({ name }) => name === column);

/** Whether the column's own type can be added up or compared as the metric's. A float goes through text, so that its sums are exact. */
const isNative = ({ kind }: Column, type: ProfileType): boolean =>
  (kind === "integer" && type === kind) || (kind === "decimal" && typeof type === "object");

function operand(layout: FactLayout, column: Column, type: ProfileType, order: DateOrder | undefined): Sql {
  const value = shownAs(layout, column);
  if (isNative(column, type)) return value;
  if (isTime(column.kind) && type === "timestamp") return { render: (d) => readTime(d, value.render(d), column.kind) };
  return typed(fitted(present(textOfValue(value, column.kind)), type, order), type);
}

const passes = ({ where: test }: Metric): Sql => (test ? configuredQuery(test) : sql`TRUE`);

function figure(layout: FactLayout, metric: Metric): Sql {
  const { aggregate, type } = metric;
  const column = operandColumn(layout, metric);
  if (!column || aggregate === "count") return cast(countWhere(passes(metric)), "text");
  const call = { sum: sql`SUM`, min: sql`MIN`, max: sql`MAX` }[aggregate];
  const value = sql`${call}(CASE WHEN ${passes(metric)} THEN ${operand(layout, column, type, metric.dateOrder)} END)`;
  if (type === "timestamp") return timeAsText(value);
  return typeof type === "object" ? textOfValue(value, "decimal") : cast(value, "text");
}

const metricsOf = ({ layout }: MeasuredFact, metrics: readonly Metric[]): Metric[] =>
  metrics.filter(({ fact }) => fact === layout.name);

const versionsOf = ({ layout, held }: MeasuredFact, tables: Tables, filter: Sql): Sql =>
  tables.read(storeOf(layout).table, filter, storeOf(held).table);

/** An `entity_id`, `name` and `content` for each metric of one fact. Zero is left out, since every other entity has that too. */
export function measure(fact: MeasuredFact, all: readonly Metric[], tables: Tables, scope: EntityFilter): Sql {
  const metrics = metricsOf(fact, all);
  const versions = versionsOf(fact, tables, sql`entity_id IS NOT NULL AND ${scope(sql`entity_id`)}`);
  const alias = (place: number): Sql => word(`figure_${place}`);
  const figures = metrics.map((metric, place) => {
    const value = figure(fact.layout, metric);
    return sql`${startsAtZero(metric) ? sql`NULLIF(${value}, '0')` : value} AS ${alias(place)}`;
  });
  return sql`
    SELECT entity_id, name, content
    FROM (
      SELECT entity_id, name, ${bySlot(metrics.map((_, place) => alias(place)))} AS content
      FROM (
        SELECT
          ${listLines([sql`entity_id`, ...figures])}
        FROM ${subquery(factView(fact.layout, versions).select)} AS facts
        GROUP BY entity_id
      ) AS measured
      ${crossSlots(metrics.map(({ name }) => sql`${text(name)} AS name`))}
    ) AS by_metric
    WHERE content IS NOT NULL`;
}

/** Of some of a fact's versions, a metric's `name` for each that it passes over for its type. */
export const misfitFacts = (fact: MeasuredFact, metrics: readonly Metric[], versions: Sql): Sql[] =>
  metricsOf(fact, metrics).flatMap((metric) => {
    const { layout } = fact;
    const column = operandColumn(layout, metric);
    if (!column || isNative(column, metric.type) || isTime(column.kind)) return [];
    return sql`
      SELECT 'Metric' AS label, ${text(metric.name)} AS name
      FROM ${subquery(factView(layout, versions).select)} AS facts
      WHERE ${passes(metric)} AND ${present(textOfValue(shownAs(layout, column), column.kind))} IS NOT NULL
        AND ${operand(layout, column, metric.type, metric.dateOrder)} IS NULL`;
  });

/** It fails where the metric's `where` does. */
export const tryMetric = (layout: FactLayout, metric: Metric): Statement => ({
  name: "try a metric",
  sql: sql`SELECT COUNT(*) AS passing FROM ${subquery(factView(layout, subquery(noRows(storeOf(layout).table))).select)} AS facts WHERE ${passes(metric)}`,
});
