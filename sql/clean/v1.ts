import { anyOf, type Sql, sql } from "../fragment.js";
import { compose, lower, matches } from "../functions.js";
import type { Cleaning, TypeSettings } from "../settings.js";
import { isFiller, NULL_SPELLINGS } from "./fillers.js";
import { completePhone, NO_PHONE, phoneDigits } from "./v1-phone.js";

// Cleaning, version 1. Stored identifiers and decisions depend on every detail of it, so what it gives must never change.

export const PLACEHOLDERS = `${NULL_SPELLINGS}|anonymous|guest|true|false|-1|[-0]*`;

export function cleanedByV1(trimmed: Sql, { normalize, countryCode }: Cleaning): Sql {
  if (normalize === "trim") return compose(trimmed);
  if (normalize === "phone") return countryCode ? completePhone(trimmed, countryCode) : phoneDigits(trimmed, "[^0-9]");
  return compose(lower(trimmed));
}

export function isPlaceholder(trimmed: Sql, { placeholders, normalize }: TypeSettings): Sql {
  if (!placeholders) return sql`FALSE`;
  const asWritten = isFiller(trimmed, PLACEHOLDERS);
  return normalize === "phone" ? anyOf([asWritten, matches(trimmed, NO_PHONE)]) : asWritten;
}
