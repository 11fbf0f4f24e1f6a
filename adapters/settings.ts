import parseMillis from "parse-duration";
import { z } from "zod";

// The config reader hands over every scalar as written, so that `007` stays 007 and `${PORT}` can be a number.
// These types turn that text back into what a key needs.

export const textSetting = z
  .union([z.string(), z.number(), z.boolean()], { error: "must be a single value" })
  .transform(String);

export const nameSetting = textSetting.pipe(z.string().trim().min(1, "must not be empty"));

export const countSetting = z
  .union([z.number(), z.string()], { error: "must be a whole number" })
  .transform(Number)
  .pipe(z.int({ error: "must be a whole number" }).min(1, "must be 1 or more"));

export const flagSetting = z.union([z.boolean(), z.stringbool()], { error: "must be true or false" });

/** parse-duration would skip what it does not know, guess a missing unit, and read 1M as a minute. */
const DURATION = /^(0|(\d+(\.\d+)? *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) *)+)$/;
export const DURATION_HINT = "must be a duration with a unit, such as 90s, 15m, 1h or 2d";

/** Microseconds. A bare number has no unit, so only 0 is taken. */
export function parseDuration(written: string): bigint | undefined {
  const micros = DURATION.test(written.trim()) ? Number(parseMillis(written)) * 1000 : Number.NaN;
  return Number.isFinite(micros) ? BigInt(Math.round(micros)) : undefined;
}

/** A setting that `parse` must understand. */
export function parsedSetting<T>(parse: (written: string) => T | undefined, hint: string) {
  return textSetting.transform((written, context) => {
    const parsed = parse(written);
    if (parsed !== undefined) return parsed;
    context.addIssue({ code: "custom", message: hint });
    return z.NEVER;
  });
}

export const durationSetting = parsedSetting(parseDuration, DURATION_HINT);
