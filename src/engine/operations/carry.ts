import { isDeepStrictEqual } from "node:util";
import { refusal } from "../../../adapters/errors.js";
import { cleaningOfType, isCleanedAs } from "../../../sql/clean/normalize.js";
import { cleanSpellings } from "../../../sql/clean/spellings.js";
import type { Sql } from "../../../sql/fragment.js";
import { sql, subquery } from "../../../sql/fragment.js";
import type { NamedLens, Rename } from "../../../sql/operations/carry.js";
import {
  eventsOfRenamed,
  findRenames,
  findStray,
  hasCollapsed,
  listArrivingTypes,
  listDecided,
  movedEvents,
  recleaned,
  rehashedForgets,
  renamedForgets,
} from "../../../sql/operations/carry.js";
import { firstDecisions } from "../../../sql/operations/pairs.js";
import { countRows } from "../../../sql/relations.js";
import { settingsOf } from "../../../sql/settings.js";
import { ENDS } from "../../../sql/store/decisions.js";
import { Tables } from "../../../sql/store/overlay.js";
import { DECISIONS, SPELLINGS } from "../../../sql/store/tables.js";
import type { Config } from "../../config/model.js";
import { cleaningIn, loadErasure } from "../clean/erasure.js";
import { Fields } from "../fields.js";
import { shellWord, some, spellDecided, spellEvent } from "../phrases.js";
import type { BoundSource } from "../read/bind.js";
import { rawRowsOf } from "../read/stage.js";
import type { Delivery } from "../read/window.js";
import { Session } from "../session.js";
import { sourceRule } from "../store/config-rules.js";
import { amendDecisions, renameSplits } from "../store/decisions.js";
import type { State } from "../store/state.js";
import { formerForm } from "./former-form.js";

interface Refresh {
  /** As the refresh found it. */
  readonly before: State;
  readonly base: State;
  readonly sources: readonly Delivery<BoundSource>[];
}

const wouldLapse = (decision: string, cause: string, ...remedies: string[]) =>
  refusal("decision_would_lapse", `The ${decision} cannot be carried over: ${cause}`, ...remedies);

/** Only spellings count here, and a keyed source's rows have no versions yet. */
const withoutKeys = ({ feed, ...delivery }: Delivery<BoundSource>): Delivery<BoundSource> => ({
  ...delivery,
  feed: "keys" in feed.form ? { ...feed, form: { ...feed.form, keys: undefined } } : feed,
});

/** The decisions as the new rules need them. One that cannot be carried over refuses the refresh, rather than lapse. */
export async function carryDecisions(session: Session, refresh: Refresh): Promise<Tables> {
  const { tables } = refresh.base;
  if (tables.isEmpty(DECISIONS)) return tables;
  const decided = await session.query(listDecided(tables));
  const ofEvents = decided.filter((row) => row.text("kind") === "split_event");
  const ofIdentifiers = decided.filter((row) => !ofEvents.includes(row));
  const raw = rawRowsOf(refresh.sources.map(withoutKeys), session.config.identifiers);
  let carried = raw && ofIdentifiers.length > 0 ? await carryIdentifiers(session, refresh, raw, ofIdentifiers) : tables;
  for (const row of ofEvents) {
    const moves = await movesOfEvents(session, refresh, row);
    if (moves) carried = await renameSplits(session, carried, subquery(moves));
  }
  return carried;
}

/** The columns that the config now gives another type. */
const configuredRenames = ({ sources }: Config, { rules }: State): Rename[] =>
  sources.flatMap(({ name, identifiers = [] }) =>
    (rules.sources.get(name)?.identifiers ?? []).flatMap((was) => {
      const types = identifiers.filter(({ column }) => column.toLowerCase() === was.column).map(({ type }) => type);
      return types.includes(was.type) ? [] : types.map((type): Rename => [was.type.toLowerCase(), type]);
    }),
  );

async function carryIdentifiers(session: Session, { before, base }: Refresh, raw: Sql, decided: readonly Fields[]) {
  const { config } = session;
  const typeOf = (row: Fields) => row.text("decided_type");
  const isStale = (row: Fields) => !isCleanedAs(settingsOf(config.identifiers, typeOf(row)), cleaningIn(row));
  refuseCountryless(config, decided);
  const types = [...new Set(decided.map(typeOf))];
  const arriving = (await session.query(listArrivingTypes(raw)))
    .map((row) => row.text("identifier_type"))
    .flatMap((type) => [type, ...settingsOf(config.identifiers, type).hashedAs])
    .map((type) => type.toLowerCase());
  const novel = arriving.filter((type) => !before.rules.identifiers.has(type));
  const vanished = types.filter((type) => !arriving.includes(type));
  const configured = configuredRenames(config, before).filter(([type]) => types.includes(type));
  if (novel.length + vanished.length + configured.length === 0 && !decided.some(isStale)) return base.tables;

  const spellings = await session.scratch("spellings to carry to", cleanSpellings(raw, config.identifiers));
  // Two types may well share their values, as small numbers do. Only a name that has gone was renamed.
  const moved = before.catalog.has(SPELLINGS.name) ? await session.query(findRenames(spellings, vanished)) : [];
  const renames = [...configured, ...moved.map((row): Rename => [row.text("old_type"), row.text("new_type")])];
  const lost = vanished.filter((type) => !renames.some(([from]) => from === type));

  let tables = base.tables;
  const addForgets = async (select: Sql): Promise<void> => {
    const rows = await session.scratch("carried forgets", select);
    const count = (await session.one(countRows({ carried: rows }))).count("carried");
    tables = tables.with({ table: DECISIONS, add: { rows, count } });
  };
  if (renames.length > 0) await addForgets(renamedForgets(tables, renames));
  const erasure = await loadErasure(session, { ...base, tables });
  if (lost.length > 0 && novel.length > 0)
    refuseStray(await session.query(findStray(erasure, tables, spellings, lost, novel)));
  const cleaning = cleaningOfType(config.identifiers);
  if (erasure) await addForgets(rehashedForgets(erasure, tables, spellings, cleaning));

  const named = decided.filter((row) => !["forget", "owner"].includes(row.text("kind")));
  const outdated = named.filter((row) => isStale(row) || renames.some(([from]) => from === typeOf(row)));
  for (const end of ENDS) {
    const lenses = outdated
      .filter((row) => row.text("decided_end") === end)
      .map((row): NamedLens => {
        const type = typeOf(row);
        const renamed = renames.flatMap(([from, to]) => (from === type ? to : []));
        const becomes = renamed.length > 0 && vanished.includes(type) ? renamed : [type, ...renamed];
        return { type, cleaning: cleaningIn(row), becomes };
      });
    if (lenses.length === 0) continue;
    tables = await amendDecisions(session, tables, recleaned(tables, end, spellings, lenses, config.identifiers), {
      [`${end}identifier_type`]: sql`new_type`,
      [`${end}identifier_value`]: sql`new_value`,
      [`${end}cleaning`]: cleaningOfType(config.identifiers, sql`new_type`),
    });
  }
  if (outdated.some((row) => row.text("kind") === "apart"))
    refuseCollapsed(await session.query(firstDecisions(tables.read(DECISIONS, hasCollapsed))));
  return tables;
}

/** With no country left, a national number can no longer be told to be the one that was decided on. */
function refuseCountryless({ identifiers }: Config, decided: readonly Fields[]): void {
  for (const row of decided) {
    const type = row.text("decided_type");
    const { normalize, countryCode, hasRowCountry } = settingsOf(identifiers, type);
    if (!cleaningIn(row).hasRowCountry || normalize !== "phone" || hasRowCountry || countryCode) continue;
    throw wouldLapse(
      `decision of run ${row.text("first_run_id")}`,
      `it named a ${type} whose country came from a country_column, and the config now gives that type no country.`,
      `Keep the country_column, or set identifiers.${type}.country. \`nexus decisions\` lists the decisions.`,
    );
  }
}

function refuseCollapsed([decision]: readonly Fields[]): void {
  if (!decision) return;
  throw wouldLapse(
    `split of run ${decision.text("run_id")}`,
    `the two identifiers that it keeps apart would both be ${spellDecided(decision)[0]}.`,
    "If they are one, take it back under the former config with `nexus lift A B`. `nexus decisions` lists the two.",
  );
}

function refuseStray([stray]: readonly Fields[]): void {
  if (!stray) return;
  const [kind, from, to] = ["kind", "old_type", "new_type"].map((name) => stray.text(name));
  throw wouldLapse(
    `${kind === "apart" ? "split" : kind} of run ${stray.text("run_id")}`,
    `the type ${from} is gone, its value now arrives as ${to}, and too few other values have moved with it to show a renaming.`,
    ...(kind === "forget"
      ? [`If it is the same person, first run under the former config: nexus forget ${to}:VALUE --yes`]
      : []),
    `Or take the decision back with \`nexus lift ${kind === "merge" || kind === "apart" ? "A B" : `${from}:VALUE`}\`, and make it again after the refresh. \`nexus decisions\` lists them.`,
  );
}

/** Where one source's split events now are, if they have moved. A derived id depends on the source's columns. */
async function movesOfEvents(
  session: Session,
  { before, base, sources }: Refresh,
  decided: Fields,
): Promise<Sql | undefined> {
  const name = decided.text("source");
  const was = before.rules.sources.get(name);
  const own = session.config.sources.filter(({ companion }) => !companion);
  const kept = own.find(({ source }) => source === name);
  const added = own.filter((source) => !before.rules.sources.has(source.name));
  if (!was || (!kept && added.length === 0)) return undefined;
  const event = spellEvent(name, decided.text("one_event_id"));
  const refuse = (cause: string) =>
    wouldLapse(
      `split of event ${event}`,
      cause,
      `Take it back under the former config with \`nexus lift --event ${shellWord(event)} --yes\`, and split the event again after the refresh.`,
    );
  if (!kept) {
    const [heir, rival] = added.filter((source) => isDeepStrictEqual(sourceRule(source), was));
    if (!heir || rival)
      throw refuse(
        `its source is gone, and it is unclear whether ${some(added.map(({ source }) => source))} takes its place.`,
      );
    return eventsOfRenamed(base.tables, name, heir.source);
  }
  const is = sourceRule(kept);
  const feed = sources.find((delivery) => delivery.feed.name === kept.name)?.feed;
  if (!feed || isDeepStrictEqual(is, was)) return undefined;
  if (!was.identifiers || !is.identifiers || feed.form.form !== "wide") {
    if (was.event_id === is.event_id && !was.identifiers === !is.identifiers) return undefined;
    throw refuse("its source's events now get their ids in another way.");
  }
  const former = await formerForm(session, kept, feed, was);
  if (former.form) return movedEvents(name, feed, former.form, feed.form);
  const hasOwnId = !decided.text("one_event_id").startsWith("evt_") && was.event_id === is.event_id;
  if (hasOwnId) return undefined;
  throw refuse(`its id was worked out from ${some(former.missing)}, which the source no longer has.`);
}
