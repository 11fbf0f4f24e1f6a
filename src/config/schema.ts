import { z } from "zod";
import { fileSettings } from "../../adapters/files.js";
import { DEFAULT_WAREHOUSE_HINT, warehouseSettings } from "../../adapters/index.js";
import {
  countSetting,
  durationSetting,
  flagSetting,
  nameSetting,
  parsedSetting,
  textSetting,
} from "../../adapters/settings.js";
import { callingCodeOf } from "../../sql/clean/plans.js";
import { NEWEST_CLEANING, NORMALIZERS } from "../../sql/settings.js";
import { parseStamp } from "../../sql/stamp.js";
import { parseTableName } from "./names.js";
import { checkPreset, presetSettings } from "./presets.js";
import { metricRule, traitRule } from "./profile-schema.js";

const tableName = parsedSetting((written) => {
  const parts = parseTableName(written);
  return parts && { written, parts };
}, 'must be a table name such as raw.events or raw."Web Events"');

const vintage = parsedSetting(
  (written) => (written === "auto" ? ("auto" as const) : parseStamp(written)),
  "must be a date or time such as 2026-01-31, or auto",
);

const identifierRule = z
  .strictObject({
    normalize: z
      .enum(NORMALIZERS)
      .optional()
      .describe("By default email, phone or domain by the type's name, else id."),
    country_code: textSetting
      .pipe(z.string().regex(/^\+?[1-9]\d{0,2}$/, "must be a calling code such as 1 or 44"))
      .optional()
      .describe("Completes phone numbers that are written the national way."),
    country: parsedSetting(callingCodeOf, "must be a country's ISO code, such as GB or US")
      .optional()
      .describe("The country of phone numbers that are written the national way."),
    aliases: flagSetting.optional().describe("true: Gmail's dots, plus tags and second domain make no difference."),
    hash_of: nameSetting
      .optional()
      .describe("An email type. Each of its values also gives its SHA-256 under this one."),
    ...presetSettings.pick({ public_domains: true, more_public_domains: true }).shape,
    placeholders: flagSetting.default(true).describe("false makes 0, -1, null and the like real values."),
    blocked: z.array(textSetting).default([]).describe("Values that are never identifiers. * is a wildcard."),
    max_links: z
      .union([countSetting, z.record(z.string(), countSetting)], {
        error: "must be a number, or a number for each type of neighbour",
      })
      .optional()
      .describe("An identifier with more distinct neighbours is quarantined."),
    max_per_entity: countSetting
      .optional()
      .describe("No entity holds more values of this type, unless trusted links say so."),
    anonymous: flagSetting
      .optional()
      .describe("true: it does not make an entity is_known. The default for anonymous_id and the presets' cookies."),
    temporal: flagSetting
      .default(false)
      .describe("It changes hands, as a loyalty card does: it never links, and matches as of a date."),
  })
  .describe("Rules for one identifier type.");

const typedColumn = z.strictObject({
  column: nameSetting,
  type: nameSetting.optional().describe("By default the column's name."),
  entity: nameSetting.optional().describe("By default person."),
  country_column: nameSetting.optional().describe("For a phone: the column that has each row's country."),
});

const identifierColumn = z.union([
  nameSetting,
  typedColumn.extend({
    role: nameSetting.optional().describe("Only identifiers with the same role link."),
    separator: z
      .string()
      .min(1, "must not be empty")
      .optional()
      .describe("What stands between several values in a cell."),
  }),
]);

/** The keys of anything that is read past a watermark. */
const feed = z.strictObject({
  table: tableName.optional(),
  query: nameSetting.optional().describe("A SELECT, sent to the warehouse as written."),
  file: nameSetting.optional().describe("A CSV, TSV, JSON Lines, Parquet or .xlsx file, or a glob."),
  ...fileSettings.shape,
  ingested_at: nameSetting.optional().describe("The column that says when a row was loaded. By default _ingested_at."),
  ingested_at_fallback: nameSetting.optional().describe("The column that stands in where ingested_at is NULL."),
  vintage: vintage.optional().describe("One stamp for every row, in place of ingested_at. auto follows the files."),
  lookback: durationSetting.optional(),
  partition_slack: durationSetting
    .optional()
    .describe("On BigQuery: how far the table's partition column can lie before a row's stamp."),
  masked: flagSetting.optional().describe("On BigQuery: true lets nexus read values that a policy has masked."),
  occurred_at: nameSetting.optional().describe("The column that says when a row happened."),
  date_order: z.enum(["dmy", "mdy"]).optional().describe("How to read dates such as 03/04/2026."),
});
export type FeedSettings = z.output<typeof feed>;

function checkFeed(
  settings: FeedSettings & { preset?: string | undefined; dataset?: unknown },
  context: z.RefinementCtx,
): void {
  const complain = (message: string, ...path: string[]) => context.addIssue({ code: "custom", message, path });
  const origins = [settings.table, settings.query, settings.file, settings.dataset].filter(Boolean);
  if (origins.length !== 1 && settings.preset !== "segment")
    complain(`needs exactly one of ${settings.preset === "ga4" ? "dataset, " : ""}table, query and file`);
  if (settings.vintage && (settings.ingested_at ?? settings.ingested_at_fallback))
    complain("stands in place of ingested_at: keep one of the two", "vintage");
  if (settings.file) return;
  if (settings.vintage === "auto") complain("can be auto only beside file: give a date", "vintage");
  for (const key of Object.keys(fileSettings.shape)) if (key in settings) complain("applies only beside file", key);
}

const role = nameSetting.optional().describe("Which of the row's identifiers it is about, where they have roles.");
const party = z.strictObject({ entity: nameSetting.optional().describe("By default person."), role });

const traitColumn = z.union([
  nameSetting,
  party.extend({ column: nameSetting, name: nameSetting.optional().describe("By default the column's name.") }),
]);

const declaration = z.strictObject({
  type: nameSetting,
  from: party,
  to: party,
  is_active: nameSetting.optional().describe("A column that is false where the row ends the relationship."),
});

/** The keys of anything whose rows are versions of records. */
const keying = z.strictObject({
  key: z
    .union([nameSetting, z.array(nameSetting).min(1, "must list at least one column")])
    .describe("The column or columns that identify a record. Each row is a version of it."),
  revision: nameSetting.optional().describe("The column whose greatest value wins. By default the stamp."),
  deleted: nameSetting.optional().describe("A flag or a time that marks a record as deleted."),
  ignore: z.array(nameSetting).optional().describe("Rows that differ only in these columns are one version."),
});

function checkKeying(settings: Readonly<Record<string, unknown>>, context: z.RefinementCtx): void {
  const message = "needs key:, the column that says which rows are versions of one record";
  for (const key of settings.key === undefined ? ["revision", "deleted", "ignore", "former_links"] : [])
    if (settings[key] !== undefined) context.addIssue({ code: "custom", message, path: [key] });
}

/** A long-form source's table of events, traits or declarations: its name, or the keys of a source. */
const companion = z.union([tableName, feed.superRefine(checkFeed)]).optional();

const source = feed
  .extend({
    event_id: nameSetting.optional().describe("By default event_id if there is one, else derived from the row."),
    event_name: nameSetting.optional().describe("By default event_name if there is one."),
    traits: z.array(traitColumn).optional().describe("The columns of a wide source that describe its entities."),
    relationships: z
      .array(declaration)
      .optional()
      .describe("What each row of a wide source declares between its entities."),
    events_table: companion,
    traits_table: companion,
    relationships_table: companion,
    trusted: flagSetting.optional().describe("Its links are never refused by max_per_entity."),
    valid_to: nameSetting.optional().describe("The column that ends the row's assignment of a temporal identifier."),
    identifiers: z
      .array(identifierColumn)
      .min(1, "must list at least one column; leave the key out for a long-form source")
      .optional()
      .describe("The identifier columns of a wide source. Without this key the source is in long form."),
    ...keying.partial().shape,
    former_links: z
      .enum(["drop", "keep"])
      .optional()
      .describe("drop, the default: only a record's current version links. keep: every version does."),
    ...presetSettings.shape,
  })
  .superRefine(checkFeed)
  .superRefine(checkKeying)
  .superRefine(checkPreset);
export type SourceSettings = z.output<typeof source>;

const fact = feed
  .extend({
    ...keying.shape,
    match: z
      .array(z.union([nameSetting, typedColumn]))
      .default([])
      .describe("The identifier columns that find the row's entity. The first that resolves wins."),
    personal: z.array(nameSetting).default([]).describe("Columns such as names and addresses, which `forget` blanks."),
  })
  .superRefine(checkFeed);
export type FactSettings = z.output<typeof fact>;

const matchRule = z.strictObject({
  name: nameSetting,
  same: z
    .array(nameSetting)
    .min(1, "must list at least one trait, or every row would be compared with every other")
    .describe("The traits that must be equal."),
  similar: z.array(nameSetting).default([]).describe("The traits that may differ by a typing error."),
  entity: nameSetting.default("person"),
  max_group: countSetting.default(1000).describe("Where more rows agree on `same`, they match nothing by this rule."),
});

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  warehouse: warehouseSettings.optional().describe(DEFAULT_WAREHOUSE_HINT),
  targets: z.record(z.string(), warehouseSettings).optional().describe("Other warehouses, picked with --target."),
  incremental: flagSetting.default(false).describe("true makes plain `nexus run` mean `run --incremental`."),
  lookback: durationSetting.prefault("1h").describe("How far behind a watermark rows may still appear."),
  max_recursion: countSetting.default(50).describe("The depth of one recursive step. It affects only speed."),
  cleaning: countSetting
    .refine(
      (version) => version <= NEWEST_CLEANING,
      `must be at most ${NEWEST_CLEANING}, the newest that this release has`,
    )
    .optional()
    .describe("The version of cleaning. By default the one that the tables have, or else the newest."),
  edge_quality: z
    .strictObject({ autofilter: countSetting.optional() })
    .optional()
    .describe("For plain `nexus run`: drop links through identifiers with more neighbours than this."),
  priority: z
    .array(nameSetting)
    .optional()
    .describe("Identifier types, strongest first. By default those with a max_per_entity, in their order."),
  attribution_window: durationSetting
    .prefault("30m")
    .describe("An event on a shared device goes to the next sign-in if that comes within this time."),
  fail_if: z
    .strictObject({
      fused: countSetting.optional().describe("The most earlier entities that one run may join into one."),
      entity_size: countSetting.optional().describe("The most identifiers that a run may grow an entity to."),
      merged: countSetting.optional().describe("The most entities that one run may retire by merging."),
    })
    .optional()
    .describe("A run that passes one of these commits nothing, and exits 2."),
  identifiers: z.record(z.string(), identifierRule).default({}),
  matches: z
    .array(matchRule)
    .default([])
    .describe("Rules that join rows by their traits, such as name and birth date."),
  sources: z.record(z.string(), source).default({}),
  facts: z.record(z.string(), fact).default({}),
  traits: z.record(z.string(), traitRule).default({}).describe("How each trait of a profile is picked."),
  metrics: z.record(z.string(), metricRule).default({}).describe("Figures that a profile takes from facts."),
});

export type Settings = z.output<typeof configSchema>;
/** A config as `nexus.yml` holds it. */
export type ConfigInput = z.input<typeof configSchema>;

export const jsonSchema = (): unknown => z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
