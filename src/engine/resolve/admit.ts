import { cleaningOfType } from "../../../sql/clean/normalize.js";
import { anyOf, type Sql, sql } from "../../../sql/fragment.js";
import { admittedRows, BATCH_COLUMNS, isFresh } from "../../../sql/read/batch.js";
import { countRows, where } from "../../../sql/relations.js";
import { applyDecisions, autofilterHubs, newQuarantines, withoutHubs } from "../../../sql/resolve/admit.js";
import { listHubsFound, withNames } from "../../../sql/resolve/hubs.js";
import { Tables } from "../../../sql/store/overlay.js";
import { asStored, type Spelled, STORED_ROW } from "../../../sql/store/rows.js";
import { DECISIONS, ROWS } from "../../../sql/store/tables.js";
import { identifierOf } from "../clean/identifier.js";
import { counted, spellIdentifier } from "../phrases.js";
import type { Batch } from "../read/batch.js";
import { Session } from "../session.js";
import { nextRunId, type State } from "../store/state.js";
import { warnOfHubs } from "./hubs.js";

export interface Admitted {
  /** Its rows that are identifiers, each with its `unlinked` settled. */
  readonly batch: Spelled;
  /** With those rows stored, and any new quarantines. */
  readonly tables: Tables;
  readonly quarantined: number;
}

const NAMED = 10;

/** Settles which rows of a batch link, by the decisions, `max_links` and the autofilter, and stores them. */
export async function admit(session: Session, base: State, batch: Batch, before: Tables): Promise<Admitted> {
  const { linkLimits, autofilter } = session.config;
  const isFree = linkLimits.length === 0 && before.isEmpty(DECISIONS) && base.tables.isEmpty(DECISIONS);
  const { tables, quarantined, relinked, ...judged } = isFree
    ? { rows: batch.rows, tables: before, quarantined: 0, relinked: 0 }
    : await judge(session, base, batch, before);
  const rows = autofilter === undefined ? judged.rows : await filter(session, { ...batch, ...judged }, autofilter);
  const written = relinked > 0 ? anyOf([isFresh, sql`is_relinked`]) : isFresh;
  return {
    batch: { rows: admittedRows(rows), spellings: batch.spellings },
    quarantined,
    tables: tables.with({
      table: ROWS,
      remove: { rows: asStored(where(rows, sql`is_relinked`)), on: STORED_ROW, count: relinked },
      add: { rows: asStored(where(rows, written)), count: batch.freshRows + relinked },
    }),
  };
}

async function judge(session: Session, base: State, batch: Batch, tables: Tables) {
  const { linkLimits, identifiers } = session.config;
  const hubs =
    linkLimits.length > 0 && batch.mayLink
      ? await session.scratch(
          "quarantines",
          newQuarantines(batch, tables, linkLimits, cleaningOfType(identifiers), nextRunId(base)),
        )
      : undefined;
  const withHubs = (count?: number) => tables.with({ table: DECISIONS, add: hubs && { rows: hubs, count } });
  const rows = await session.scratch("judged batch", applyDecisions(batch, withHubs(), batch.hasStored));
  const found = await session.one(countRows({ relinked: where(rows, sql`is_relinked`), ...(hubs && { hubs }) }));
  const quarantined = found.count("hubs");
  if (hubs && quarantined > 0) {
    const names = (await session.query(listHubsFound(hubs, NAMED))).map((row) => spellIdentifier(identifierOf(row)));
    const earlierLinks = tables.isEmpty(ROWS) ? "" : " Earlier links stay until: nexus split --quarantined";
    session.warn(
      `max_links quarantined ${counted(quarantined, "identifier")}: ${names.join(", ")}${quarantined > NAMED ? " and more" : ""}.${earlierLinks}`,
    );
  }
  return { rows, tables: withHubs(quarantined), quarantined, relinked: found.count("relinked") };
}

async function filter(session: Session, { rows, spellings }: Spelled, most: number): Promise<Sql> {
  const hubs = await session.scratch("hubs", autofilterHubs(admittedRows(rows), most));
  await warnOfHubs(session, withNames(hubs, spellings), () => "edge_quality.autofilter dropped its links.");
  return withoutHubs(rows, BATCH_COLUMNS, hubs);
}
