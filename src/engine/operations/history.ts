import { isDeepStrictEqual } from "node:util";
import { refusal } from "../../../adapters/errors.js";
import type { Column, TableDefinition } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import { sql, subquery, unionAll } from "../../../sql/fragment.js";
import { groupBy } from "../../../sql/group.js";
import type { Inheritance } from "../../../sql/operations/history.js";
import {
  inheritedRecords,
  inheritedRows,
  inheritedVersions,
  isStillNamed,
  linkingBeside,
  linkingIn,
  onlyInHistory,
  rehashedRows,
  withInheritedFacts,
} from "../../../sql/operations/history.js";
import { isOfCompanion } from "../../../sql/read/missing.js";
import { countRows } from "../../../sql/relations.js";
import { storeOf } from "../../../sql/store/facts.js";
import { Tables } from "../../../sql/store/overlay.js";
import { RECORDS, ROWS, SPELLINGS } from "../../../sql/store/tables.js";
import { SOURCE_VERSIONS } from "../../../sql/store/version-tables.js";
import type { IdentifierColumnConfig, SourceConfig } from "../../config/model.js";
import { feedTitle } from "../../config/model.js";
import { some } from "../phrases.js";
import type { BoundFact, BoundSource } from "../read/bind.js";
import type { Taken } from "../read/intake.js";
import { takeIn } from "../read/intake.js";
import type { Delivery } from "../read/window.js";
import { ofFact, ofSource } from "../read/window.js";
import { Session } from "../session.js";
import type { SourceRule } from "../store/config-rules.js";
import { keyedBy, sourceRule } from "../store/config-rules.js";
import { damageTo } from "../store/guards.js";
import type { State } from "../store/state.js";
import type { WorkedRun } from "../write.js";
import { formerForm } from "./former-form.js";

/** The tables of the epoch before, and what of them today's config can take over. */
interface FormerEpoch {
  readonly before: State;
  readonly inheritances: readonly Inheritance[];
}

export function guardHistory(state: State): void {
  const damage = [ROWS, SPELLINGS, RECORDS, SOURCE_VERSIONS].flatMap((table) => damageTo(table, state) ?? []);
  if (damage.length === 0) return;
  throw refusal(
    "state_damaged",
    `${damage.join(" ")} So there is no whole history to keep.`,
    "Restore from a backup, or leave out --keep-history.",
  );
}

export async function historyOf(
  session: Session,
  before: State,
  deliveries: readonly Delivery[],
): Promise<FormerEpoch> {
  const inheritances: Inheritance[] = [];
  const configured = groupBy(session.config.sources, ({ source }) => source);
  for (const parts of configured) {
    const source = parts.find(({ companion }) => !companion) ?? parts[0];
    const feed = deliveries.filter(ofSource).find((delivery) => delivery.feed.name === source.name)?.feed;
    const inheritance = await inheritanceOf(session, source, feed, before.rules.sources.get(source.name));
    if (inheritance) inheritances.push(inheritance);
  }
  const gone = [...before.rules.sources.keys()].filter(
    (name) => !session.config.sources.some((source) => source.name === name),
  );
  if (gone.length > 0) session.warn(`The history of ${some(gone)} is not kept, since the config has no such source.`);
  return { before, inheritances };
}

async function inheritanceOf(
  session: Session,
  config: SourceConfig,
  feed: BoundSource | undefined,
  was: SourceRule | undefined,
): Promise<Inheritance | undefined> {
  if (!was) return undefined;
  const { source } = config;
  const is = sourceRule(config);
  const keepsKey = isDeepStrictEqual([was.key, was.revision], [is.key, is.revision]);
  if (!keepsKey && is.key && !is.former_links) {
    session.warn(
      `${feedTitle(config)} has a new key or revision, so its history is not kept: its former links would never be withdrawn. To keep them, set former_links: keep.`,
    );
    return undefined;
  }
  const { form } =
    was.identifiers && !was.key && feed && !isDeepStrictEqual(was, is)
      ? await formerForm(session, config, feed, was)
      : { form: undefined };
  const named = isStillNamed(
    config.traits.map(({ name }) => name),
    config.relationships.map(({ type }) => type),
  );
  return {
    source,
    types: was.identifiers && is.identifiers && typesNow(was.identifiers, is.identifiers),
    keyed: keepsKey && is.key ? { was: keyedBy(source, was), is: keyedBy(source, is) } : undefined,
    keepsRecord: !keepsKey ? isOfCompanion : config.preset ? sql`TRUE` : named,
    rehashed: feed && form && (await session.scratch("rows that are read again", rehashedRows(feed, form))),
  };
}

/** A type stays while any column gives it. Else it follows its column. */
function typesNow(before: readonly IdentifierColumnConfig[], now: readonly IdentifierColumnConfig[]) {
  return before.flatMap(({ entity, type, column }) => {
    const alike = now.filter((entry) => entry.entity === entity);
    const heir = alike.find((entry) => entry.type === type) ?? alike.find((entry) => entry.column === column);
    return heir ? [[entity, type, heir.type] as const] : [];
  });
}

/** As `takeIn` does, but on top of the history. */
export async function takeInWithHistory(
  session: Session,
  base: State,
  deliveries: readonly Delivery[],
  { before, inheritances }: FormerEpoch,
): Promise<Taken> {
  let { tables } = base;
  const inherit = async (table: TableDefinition, selects: readonly Sql[]) => {
    if (selects.length > 0)
      tables = tables.with({ table, add: { rows: await session.scratch("history", unionAll(selects)) } });
  };
  await inherit(SOURCE_VERSIONS, inheritedVersions(inheritances, before.tables));
  await inherit(RECORDS, inheritedRecords(inheritances, before.tables));
  const widened: Delivery[] = [];
  for (const delivery of deliveries)
    widened.push(ofFact(delivery) ? await withFormerFacts(session, before, delivery) : delivery);
  const rows = (ranked: Tables) =>
    unionAll(inheritances.map((one) => inheritedRows(one, before.tables, linkingIn(ranked))));
  return takeIn(session, { ...base, tables }, widened, undefined, inheritances.length > 0 ? rows : undefined);
}

async function withFormerFacts(
  session: Session,
  { rules, tables }: State,
  delivery: Delivery<BoundFact>,
): Promise<Delivery> {
  const { feed, rows } = delivery;
  const layout = rules.facts.get(feed.name);
  if (!layout) return delivery;
  const stored = (column: Column) =>
    layout.columns.find(({ name }) => name.toLowerCase() === column.name.toLowerCase());
  const retyped = feed.columns.filter((column) => (stored(column)?.type ?? column.type) !== column.type);
  const unknown = feed.shape.key.filter((column) => !stored(column));
  if (retyped.length + unknown.length > 0) {
    const names = some([...retyped, ...unknown].map(({ name }) => name));
    session.warn(
      `${feedTitle(feed)}: its history is not kept, since the stored rows lack ${names}, or have it as another type.`,
    );
    return delivery;
  }
  const select = withInheritedFacts(
    feed,
    feed.shape,
    rows,
    tables.read(storeOf(layout).table),
    (column) => stored(column)?.physical,
  );
  return { ...delivery, rows: await session.scratch("facts with history", select) };
}

/** How many identifiers a refresh that keeps no history drops, and `--keep-history` would not. */
export async function countOnlyInHistory(session: Session, before: State, run: WorkedRun): Promise<number> {
  const isWhole = [ROWS, SPELLINGS, SOURCE_VERSIONS].every((table) => !damageTo(table, before));
  if (!isWhole || !run.resolution?.idChanges?.identifiers_dropped) return 0;
  const { inheritances } = await session.quietly(() => historyOf(session, before, run.intake?.deliveries ?? []));
  if (inheritances.length === 0) return 0;
  const rows = inheritances.map((one) => inheritedRows(one, before.tables, linkingBeside(before.tables, run.tables)));
  const identifiers = onlyInHistory(subquery(unionAll(rows)), session.config.identifiers, run.tables);
  return (await session.one(countRows({ identifiers }))).count("identifiers");
}
