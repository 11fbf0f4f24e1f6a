import type { Estimate } from "../engine/inspect/estimate.js";
import { formatBytes, table } from "./output.js";

const shown = (bytes: number | null): string => (bytes === null ? "unknown" : formatBytes(bytes));

export const describeEstimate = ({ estimated_bytes: run, idle_bytes: idle, parts }: Estimate): string[] => [
  ...table(
    ["Part", "Bytes"],
    parts.map(({ name, bytes }) => [name, shown(bytes)]),
  ),
  run === null || idle === null
    ? "What a run would bill is unknown. Nothing was run."
    : `A run would bill about ${shown(run)}, or ${shown(idle)} if nothing is new. Nothing was run.`,
];
