import type { Refusal } from "../engine/inspect/refused.js";
import type { Remedy } from "../engine/inspect/remedies.js";
import type { TypeCount } from "../engine/inspect/sizes.js";
import { counted, formatCount, formatRange, some, spellEvent, spellIdentifier } from "../engine/phrases.js";
import type { AuditResult } from "../index.js";
import { oneLine, table } from "./output.js";
import { remedyLines } from "./remedies.js";

const BAR_WIDTH = 30;

const byType = (counts: readonly TypeCount[]): string =>
  some(
    counts.map(({ type, count }) => `${formatCount(count)} ${type}`),
    4,
  );

/** The effect is a comment in a shell and in YAML, so the whole line can be pasted. */
const remedies = (all: readonly Remedy[]): string[] =>
  remedyLines(
    all.map(({ kind, text, effect }) => `${text}  # ${kind === "config" ? "under identifiers: " : ""}${effect}`),
  );

const part = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? ["", title, ...lines.map((line) => line && `  ${line}`)] : [];

function sizeLines({ sizes }: AuditResult): string[] {
  return sizes.flatMap(({ entity_type: type, median, p99, largest, buckets }) => {
    const most = Math.log1p(Math.max(...buckets.map(({ entities }) => entities)));
    const rows = buckets
      .filter(({ entities }) => entities > 0)
      .map(({ from, to, entities }) => [
        formatRange(from, to),
        entities,
        "█".repeat(Math.ceil((Math.log1p(entities) / most) * BAR_WIDTH)),
      ]);
    return part(
      `Sizes of ${type} entities: median ${formatCount(median)}, 99th percentile ${formatCount(p99)}, largest ${formatCount(largest)}`,
      table(["Identifiers", "Entities", "(log scale)"], rows),
    );
  });
}

function hubLines({ hubs }: AuditResult): string[] {
  if (hubs.length === 0) return [];
  const rows = hubs.map((hub) => [
    spellIdentifier(hub),
    hub.neighbours,
    byType(hub.by_type),
    hub.filtered ? "autofiltered" : hub.unusual ? "unusual" : "",
  ]);
  const advice = hubs
    .filter(({ unusual, filtered }) => unusual && !filtered)
    .flatMap((hub) => ["", `If ${spellIdentifier(hub)} joins strangers:`, ...remedies(hub.remedies)]);
  return [...table(["Identifier", "Neighbours", "By type", ""], rows), ...advice];
}

function refusalLines(refusals: readonly Refusal[], total: number): string[] {
  const lines = refusals.flatMap((refusal) => {
    const events = refusal.examples.map(({ source, event_id: id }) => spellEvent(source, id)).join(", ");
    const kept = refusal.kept_links > 0 ? `; ${counted(refusal.kept_links, "earlier link")} kept` : "";
    return [
      `${refusal.subject}, since run ${refusal.run_id}: ${counted(refusal.refused_links, "link")} refused${events && `, such as ${events}`}${kept}`,
      ...remedies(refusal.remedies),
    ];
  });
  const rest = total - refusals.length;
  return rest > 0 ? [...lines, `and ${formatCount(rest)} more, which \`nexus decisions\` lists`] : lines;
}

function blockedLines({ blocked }: AuditResult): string[] {
  const clean = blocked.filter(({ absorbed }) => absorbed === 0).map(({ type, pattern }) => `${type}:${pattern}`);
  return [
    ...blocked
      .filter(({ absorbed }) => absorbed > 0)
      .flatMap(({ type, pattern, absorbed, examples }) => [
        `${type}:${pattern} matches ${counted(absorbed, "identifier")} absorbed before it was blocked`,
        ...examples.flatMap((one) => [
          `  ${spellIdentifier(one)}, in an entity of ${formatCount(one.entity_size)}`,
          ...remedies(one.remedies),
        ]),
      ]),
    ...(clean.length > 0 ? [`Kept out: ${some(clean)}`] : []),
  ];
}

function reviewLines({ to_review: entities, totals }: AuditResult): string[] {
  const rest = totals.to_review - entities.length;
  return [
    ...entities.flatMap(({ entity_id: id, type, count, values, remedies: all }) => [
      `${id} has ${formatCount(count)} of ${type}: ${values.join(", ")}${count > values.length ? " and more" : ""}`,
      ...remedies(all),
    ]),
    ...(rest > 0 ? [`and ${formatCount(rest)} more`] : []),
  ];
}

function sharedLines({ shared }: AuditResult): string[] {
  if (!shared[0]) return [];
  const rows = shared.map((one) => [spellIdentifier(one), one.entity_id, one.refused_pairs, one.refused.join(", ")]);
  return [...table(["Shared identifier", "Stays with", "Refused", "Such as"], rows), ...remedies(shared[0].remedies)];
}

export function describeAudit(audit: AuditResult): string[] {
  const { totals, largest } = audit;
  const matches = audit.matches.map(({ rule, pairs }) => [rule, pairs]);
  const entities = largest.map((entity) => [entity.entity_id, entity.identifiers, byType(entity.by_type)]);
  const wide = audit.wide_links.flatMap((link) => [
    `${link.source}:${link.events > 1 ? `${link.edge_id}, the edge_id of ${counted(link.events, "event")},` : link.event_id} joins ${counted(link.identifiers, "identifier")}`,
    ...remedies(link.remedies),
  ]);
  return [
    `After run ${audit.run_id}: ${counted(totals.entities, "entity", "entities")}, ${counted(totals.identifiers, "identifier")}, ${formatCount(totals.quarantined)} quarantined.`,
    `Runs since the last rebuild dropped ${counted(totals.dropped_values, "value")} as placeholders, invalid, blocked or too long.`,
    ...sizeLines(audit),
    ...part("Largest entities", largest.length > 0 ? table(["Entity", "Identifiers", "By type"], entities) : []),
    ...part("Entities to review, which may be several people", reviewLines(audit)),
    ...part(`Limits refuse ${counted(totals.refused_pairs, "pair")}`, sharedLines(audit)),
    ...part("Match rules", matches.length > 0 ? table(["Rule", "Pairs"], matches) : []),
    ...part("Best-connected identifiers", hubLines(audit)),
    ...part("Widest links", wide),
    ...part("Quarantined", refusalLines(audit.quarantined, totals.quarantined)),
    ...part("Blocked", blockedLines(audit)),
    ...part("Splits", refusalLines(audit.splits, totals.splits)),
    ...(audit.html === null ? [] : ["", `Wrote ${audit.html}.`]),
  ].map(oneLine);
}
