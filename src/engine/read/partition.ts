import type { Partitioning } from "../../../adapters/connection.js";
import { type Column, isTime } from "../../../sql/dialect.js";
import type { Partition } from "../../../sql/read/partition.js";
import { type AnyFeedConfig, feedTitle } from "../../config/model.js";
import type { Session } from "../session.js";

/** Snowplow's recovery of failed events, and Segment's retries, load rows some days after they were collected. */
const USUAL_SLACK = 7n * 86_400_000_000n;

/**
 * Partitions are skipped only where the column is known to keep up with the stamp. A table of orders that is split by
 * order date could get a row of any age, and that row would be lost.
 */
export function partitionOf(config: AnyFeedConfig, found: Partitioning, stamp: Column | undefined): Partition {
  const { column, isRequired, loadSpan } = found;
  if (column.name === stamp?.name) return { column, isRequired, slack: null };
  const isCollected =
    config.kind === "source" && config.preset && /^(collector_tstamp|received_at)$/i.test(column.name);
  const slack = config.partitionSlack ?? (isCollected || loadSpan !== undefined ? USUAL_SLACK : undefined);
  return { column, isRequired, slack: slack === undefined ? null : slack + (loadSpan ?? 0n) };
}

/** Says once, on a feed's first read, what its partitions mean for the bill or for late rows. */
export function warnOfPartition(session: Session, config: AnyFeedConfig, found: Partitioning, stamp: Column): void {
  const { column, slack } = partitionOf(config, found, stamp);
  if (column.name === stamp.name || config.partitionSlack !== undefined) return;
  const start = `${feedTitle(config)} is partitioned by ${column.name}, and not by its stamp ${stamp.name}`;
  if (slack === null) {
    const remedy = isTime(column.kind)
      ? ` If no row is loaded more than, say, 3 days after its ${column.name}, set partition_slack: 3d.`
      : "";
    session.warn(`${start}, so every run is billed for all its history.${remedy}`);
  } else {
    session.warn(
      `${start}. A run misses a row whose ${column.name} is over 7 days before its stamp, which \`nexus doctor\` finds. Set partition_slack to change that.`,
    );
  }
}
