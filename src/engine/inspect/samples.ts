import type { Sql } from "../../../sql/fragment.js";
import { sampleFaults } from "../../../sql/inspect/doctor.js";
import type { StampRange } from "../../../sql/stamp.js";
import type { Session } from "../session.js";

/** The rows of one class. */
export interface Sample extends StampRange {
  readonly rows: number;
  /** How many different keys or event ids they have. */
  readonly keys: number;
  readonly examples: readonly string[];
}

/** By class. */
export async function readSamples(session: Session, classified: readonly Sql[]): Promise<Map<string, Sample>> {
  const samples = new Map<string, Sample>();
  for (const row of await session.query(sampleFaults(classified))) {
    const fault = row.text("fault");
    samples.set(fault, {
      rows: row.count("fault_rows"),
      keys: row.count("fault_keys"),
      from: row.stamp("lowest"),
      to: row.stamp("highest"),
      examples: [...(samples.get(fault)?.examples ?? []), row.text("example")].sort(),
    });
  }
  return samples;
}
