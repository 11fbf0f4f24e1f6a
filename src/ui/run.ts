import { counted, formatCount, spellIdentifier } from "../engine/phrases.js";
import type { RunResult } from "../index.js";
import { table } from "./output.js";

const DROPPED = {
  placeholder: ["placeholder", "placeholders"],
  blocked: ["blocked value", "blocked values"],
  too_long: ["overlong value", "overlong values"],
  untyped: ["value with no type", "values with no type"],
  forgotten: ["forgotten value", "forgotten values"],
} as const;

function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function headline({ outcome, run_id, epoch }: RunResult): string {
  if (outcome === "dry_run") return "Dry run, nothing written";
  return epoch === null ? `Run ${run_id} rebuilt from scratch, with no log` : `Run ${run_id} committed, epoch ${epoch}`;
}

function describeFact({ name, ...counts }: RunResult["facts"][number]): string[] {
  const parts = Object.entries(counts).flatMap(([what, count]) =>
    count > 0 ? `${formatCount(count)} ${what.replaceAll("_", " ")}` : [],
  );
  return parts.length > 0 ? [`Fact ${name}: ${parts.join(", ")}.`] : [];
}

function describeParts({ parts = [] }: RunResult): string[] {
  const rows = parts.map((part) => [
    part.previous_entity_id,
    part.entity_id === part.previous_entity_id ? "keeps the id" : part.entity_id,
    part.identifiers,
    part.example,
  ]);
  return rows.length > 0 ? [...table(["Entity", "Part", "Identifiers", "Such as"], rows), ""] : [];
}

function describeRequests({ requests = [], outcome }: RunResult): string[] {
  const rows = requests.flatMap(({ request, found, skipped, identifiers, sources }) => {
    const none = skipped ? "skipped: may be two people" : found ? "only its text" : "nothing stored";
    const [first = none, ...rest] = identifiers.map(spellIdentifier);
    return [[request, first, sources.join(", ") || null], ...rest.map((identifier) => ["", identifier, ""])];
  });
  const header = ["Request", outcome === "dry_run" ? "Would erase" : "Erased", "Erase upstream in"];
  return rows.length > 0 ? [...table(header, rows), ""] : [];
}

function describeOutcome(result: RunResult): string {
  const { born, accreted, merged, repointed, reobserved } = result;
  if (result.parts || result.requests) {
    const removed = result.kind === "forget" ? `, ${counted(result.removed, "identifier")} removed` : "";
    return `${counted(result.split, "entity", "entities")} split off${removed}`;
  }
  const moved = merged > 0 ? ` (${counted(repointed, "identifier")} repointed)` : "";
  return `${formatCount(born)} born, ${formatCount(accreted)} accreted, ${formatCount(merged)} merged${moved}, ${formatCount(reobserved)} reobserved`;
}

function describeIdChanges({ id_changes: ids, outcome }: RunResult): string[] {
  if (!ids) return [];
  return [
    `Of ${counted(ids.former_ids, "former id")}, ${formatCount(ids.ids_retired)} ${outcome === "dry_run" ? "would vanish" : "vanished"}. ` +
      `Identifiers with a changed id: ${formatCount(ids.identifiers_renumbered)}. No longer in any source: ${formatCount(ids.identifiers_dropped)}.`,
  ];
}

function describeDropped({ dropped }: RunResult): string {
  const parts = Object.entries(DROPPED).flatMap(([reason, [one, many]]) => {
    const count = dropped[reason as keyof typeof DROPPED];
    return count > 0 ? [counted(count, one, many)] : [];
  });
  return parts.length > 0 ? `Left out ${parts.join(", ")}. ` : "";
}

export function describeRun(result: RunResult): string[] {
  const totals = `${counted(result.entities, "entity", "entities")} of ${counted(result.identifiers, "identifier")}`;
  const cost =
    counted(result.statements, "statement") +
    (result.bytes_billed === null ? "" : `, ${formatBytes(result.bytes_billed)} billed`);
  if (result.kind === "split" && result.outcome === "noop")
    return ["Nothing to split: any such decision is already stored."];
  if (result.requests?.length === 0) return ["Nothing to forget: the list is empty."];
  const readsSources = !["split", "forget", "lift"].includes(result.kind);
  if (readsSources && result.outcome !== "committed" && result.sources.length === 0)
    return [`Nothing new. ${totals}. ${cost}.`];
  return [
    ...describeRequests(result),
    ...describeParts(result),
    `${headline(result)}: ${describeOutcome(result)}.`,
    ...result.facts.flatMap(describeFact),
    ...describeIdChanges(result),
    `${result.outcome === "dry_run" ? "That would make" : "Now"} ${totals}. ${describeDropped(result)}${cost}.`,
  ];
}
