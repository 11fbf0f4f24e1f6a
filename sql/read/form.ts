import { isNoId } from "../clean/fillers.js";
import type { Column } from "../dialect.js";
import { nullOf, type Sql, sql } from "../fragment.js";
import { present, textOf } from "../functions.js";
import type { Party } from "../settings.js";
import type { Keyed } from "../store/source-versions.js";

// What the columns of a source mean. `Place` is a column's name in the config, and the column itself once it is found.

export interface IdentifierColumn<Place = Column> extends Party {
  readonly column: Place;
  readonly type: string;
  /** These two are spelt as in the config, since they are stored as rules. */
  readonly country_column?: string | undefined;
  readonly separator?: string;
  /** The `country_column`, once it is found. */
  readonly country?: Column | undefined;
}

export interface TraitColumn<Place = Column> extends Party {
  readonly column: Place;
  readonly name: string;
}

export interface Declaration<Place = Column> {
  readonly type: string;
  readonly from: Party;
  readonly to: Party;
  readonly isActive: Place | undefined;
}

/** The columns that make a feed's rows versions of records. */
export interface KeyShape {
  readonly key: readonly Column[];
  readonly revision: Column | undefined;
  readonly deleted: Column | undefined;
}

export interface SourceKeys extends KeyShape {
  readonly keyed: Keyed;
  /** The other columns that make a version distinct, in a fixed order. One that the source may lack keeps its place. */
  readonly payload: readonly (Column | undefined)[];
  /** A hash of which columns those are. */
  readonly shape: string;
}

/** The column that the rows of a keyed source have gained by the time that they are taken apart. */
export const RECORD_VERSION = sql`_nexus_version`;

export const versionOf = ({ keys }: WideForm | LongForm): Sql => (keys ? RECORD_VERSION : nullOf("text"));

export interface WideForm {
  readonly form: "wide";
  readonly keys?: SourceKeys | undefined;
  /** A preset's SELECT, which makes wide rows of the window's raw ones and keeps their stamp. */
  readonly select?: (window: Sql) => Sql;
  readonly eventId: Column | undefined;
  readonly eventName: Column | undefined;
  readonly occurredAt: Column | undefined;
  /** In a fixed order, since derived ids depend on it. */
  readonly identifiers: readonly IdentifierColumn[];
  readonly traits: readonly TraitColumn[];
  /** The names of those that match rules compare, in lower case. */
  readonly compared?: readonly string[];
  readonly relationships: readonly Declaration[];
  /** Whether a whole batch with no identifier is no sign of a fault. */
  readonly mayNameNobody?: boolean;
  /**
   * Where several wide rows come from one record, whose later delivery replaces them all. A row with a `reason` is
   * rejected, and one with no event id only withdraws its record's earlier version.
   */
  readonly record?: { readonly id: Column; readonly role: Column; readonly reason: Column; readonly payload: Column };
}

export interface LongForm {
  readonly form: "long";
  readonly keys?: SourceKeys | undefined;
  readonly eventId: Column | undefined;
  readonly edgeId: Column;
  readonly entityType: Column;
  readonly identifierType: Column;
  readonly identifierValue: Column;
  readonly role: Column | undefined;
}

export const COMPANIONS = {
  events: { required: ["event_id"], optional: ["event_name"] },
  traits: {
    required: ["entity_type", "identifier_type", "identifier_value", "trait_name", "trait_value"],
    optional: ["entity_trait_id", "event_id"],
  },
  relationships: {
    required: [
      "relationship_type",
      ...["a", "b"].flatMap((end) => [
        `entity_${end}_type`,
        `entity_${end}_identifier_type`,
        `entity_${end}_identifier`,
      ]),
    ],
    optional: ["relationship_declaration_id", "event_id", "is_active"],
  },
} as const;
export type Companion = keyof typeof COMPANIONS;

/** A table of events, traits or relationship declarations that stands beside a long-form source. */
export interface CompanionForm {
  readonly form: Companion;
  readonly columns: ReadonlyMap<string, Column | undefined>;
}

export type SourceForm = WideForm | LongForm | CompanionForm;

export const optionalText = (column: Column | undefined): Sql => (column ? present(textOf(column)) : nullOf("text"));

/** Records that shared a placeholder for an id would replace each other. */
export const optionalId = (column: Column | undefined): Sql =>
  column ? sql`CASE WHEN NOT ${isNoId(optionalText(column))} THEN ${optionalText(column)} END` : nullOf("text");

export type KeyedForm = (WideForm | LongForm) & { readonly keys: SourceKeys };

export const keyedForm = (form: SourceForm): form is KeyedForm => "keys" in form && form.keys !== undefined;
