/** A UTC time to the microsecond, as `2024-01-01T00:00:00.000000Z`. Stamps sort as text. */
export type Stamp = string & { readonly brand: "Stamp" };

/** Both ends are inclusive; NULL is open. */
export interface StampRange {
  readonly from: Stamp | null;
  readonly to: Stamp | null;
}

export const EARLIEST = -62_135_596_800_000_000n;
export const LATEST = 253_402_300_799_999_999n;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?)? ?(?:Z|UTC|([+-])(\d\d):?([0-5]\d)?)?$/i;

/** Clamps to the years 1 to 9999, which every warehouse can hold. */
export function stampFromMicros(micros: bigint): Stamp {
  const clamped = micros < EARLIEST ? EARLIEST : micros > LATEST ? LATEST : micros;
  const fraction = ((clamped % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const seconds = new Date(Number((clamped - fraction) / 1000n)).toISOString().slice(0, 19);
  return `${seconds}.${String(fraction).padStart(6, "0")}Z` as Stamp;
}

export function microsOf(stamp: Stamp): bigint {
  return BigInt(Date.parse(`${stamp.slice(0, 19)}Z`)) * 1000n + BigInt(stamp.slice(20, 26));
}

export function addMicros(stamp: Stamp, micros: bigint): Stamp {
  return stampFromMicros(microsOf(stamp) + micros);
}

/** Reads an ISO 8601 date or time. One with no zone is UTC. */
export function parseStamp(written: string): Stamp | undefined {
  const match = ISO.exec(written.trim());
  if (!match) return undefined;
  const [, date, clock = "00:00", seconds = "00", fraction = "", sign, hours = "0", minutes = "0"] = match;
  const wall = `${date}T${clock}:${seconds}`;
  const millis = Date.parse(`${wall}Z`);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(millis) || !new Date(millis).toISOString().startsWith(wall)) return undefined;
  const offset = (Number(hours) * 60 + Number(minutes)) * 60_000 * (sign === "-" ? -1 : 1);
  return stampFromMicros(BigInt(millis - offset) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6)));
}

/** `2024-01-01 00:00:00.000000`, as SQL literals spell it. */
export function wallClock(stamp: Stamp): string {
  return stamp.slice(0, -1).replace("T", " ");
}
