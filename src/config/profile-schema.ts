import { z } from "zod";
import { flagSetting, nameSetting } from "../../adapters/settings.js";
import { PICKS, TRAIT_TYPES } from "../../sql/store/profile-rules.js";

export const traitRule = z.strictObject({
  prefer: z
    .array(nameSetting)
    .default([])
    .describe("The first of these sources that has a value gives it, and else any other."),
  pick: z.enum(PICKS).default("latest"),
  type: z.enum(TRAIT_TYPES).default("text").describe("A value that does not fit is passed over."),
  from_identifier: nameSetting.optional().describe("The entity's identifiers of this type are the candidates."),
});

export const metricRule = z.strictObject({
  fact: nameSetting,
  count: flagSetting.optional().describe("true: how many rows."),
  sum: nameSetting.optional().describe("A column of the fact."),
  min: nameSetting.optional().describe("A column of the fact."),
  max: nameSetting.optional().describe("A column of the fact."),
  where: nameSetting.optional().describe("A test of the fact's columns, sent to the warehouse as written."),
  type: z.enum(["integer", "number", "date", "timestamp", "text"]).optional().describe("How to read a text column."),
});
