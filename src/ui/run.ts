import { counted, formatCount, spellIdentifier } from "../engine/phrases.js";
import type { Regroupings, RunResult } from "../index.js";
import { formatBytes, table } from "./output.js";

const DROPPED = {
  placeholder: ["placeholder", "placeholders"],
  invalid: ["invalid value", "invalid values"],
  blocked: ["blocked value", "blocked values"],
  too_long: ["overlong value", "overlong values"],
  untyped: ["value with no type", "values with no type"],
  forgotten: ["forgotten value", "forgotten values"],
} as const;

function headline({ outcome, run_id, epoch }: RunResult): string {
  if (outcome === "dry_run") return "Dry run, nothing written";
  return epoch === null ? `Run ${run_id} rebuilt from scratch, with no log` : `Run ${run_id} committed, epoch ${epoch}`;
}

function describeFact({ name, ...counts }: RunResult["facts"][number], isPreview: boolean): string[] {
  const parts = Object.entries(counts).flatMap(([what, count]) =>
    count > 0 ? `${formatCount(count)} ${what.replaceAll("_", " ")}` : [],
  );
  return parts.length > 0 ? [`Fact ${name}${isPreview ? " would have" : ""}: ${parts.join(", ")}.`] : [];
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

function describeCounts(result: RunResult): string[] {
  const { kind, born, accreted, merged, repointed, reobserved, split } = result;
  const merges = `${formatCount(merged)} merged${merged > 0 ? ` (${counted(repointed, "identifier")} repointed)` : ""}`;
  const splitOff = `${counted(split, "entity", "entities")} split off`;
  const [anyMerges, anySplitOff] = [merged > 0 ? [merges] : [], split > 0 ? [splitOff] : []];
  if (kind === "split") return [splitOff, ...anyMerges];
  if (kind === "forget") {
    const heirs = split > 0 ? [`${splitOff} or took over a shared identifier`] : [];
    return [`${counted(result.removed, "identifier")} removed`, ...heirs];
  }
  const splits = split > 0 ? [`${counted(split, "entity", "entities")} took identifiers that split from another`] : [];
  if (kind === "undo") return [`undo of run ${result.undone_run_id}`, ...anySplitOff, ...anyMerges];
  if (kind === "merge")
    return [merged + split > 0 ? merges : "the two are one entity already, and will stay so", ...splits];
  if (kind === "lift") return [merges, ...anySplitOff];
  return [
    `${formatCount(born)} born`,
    `${formatCount(accreted)} accreted`,
    merges,
    `${formatCount(reobserved)} reobserved`,
    ...splits,
  ];
}

function describeOutcome(result: RunResult): string {
  const refused = result.refused > 0 ? [`${counted(result.refused, "pair")} refused by limits`] : [];
  const matched = result.matched > 0 ? [`${counted(result.matched, "pair")} made by match rules`] : [];
  return [...describeCounts(result), ...matched, ...refused].join(", ");
}

function describeWithdrawal({ kind, outcome, rows_withdrawn: rows, removed, undone_run_id: run }: RunResult): string[] {
  const isPreview = outcome === "dry_run";
  const leaving =
    removed > 0 ? `, so ${counted(removed, "identifier")} ${isPreview ? "would leave" : "left"} the mapping` : "";
  return [
    ...(rows > 0 ? [`${isPreview ? "Would withdraw" : "Withdrew"} ${counted(rows, "identifier row")}${leaving}.`] : []),
    ...(kind === "undo" && !isPreview
      ? [
          `What run ${run} brought stays out, even if it is delivered again, until a repair or a full refresh reads it from the source.`,
        ]
      : []),
  ];
}

function describeIdChanges({ id_changes: ids, outcome, identifiers_only_in_history: historic }: RunResult): string[] {
  if (!ids) return [];
  return [
    `Of ${counted(ids.former_ids, "former id")}, ${formatCount(ids.ids_retired)} ${outcome === "dry_run" ? "would vanish" : "vanished"}. ` +
      `Identifiers with a changed id: ${formatCount(ids.identifiers_renumbered)}. No longer in any source: ${formatCount(ids.identifiers_dropped)}.`,
    ...(historic
      ? [
          `${counted(historic, "identifier exists", "identifiers exist")} only in rows that the sources have overwritten or dropped.`,
        ]
      : []),
  ];
}

function describeLargest({ largest }: Regroupings, header: readonly string[]): string[] {
  const rows = largest.map((one) => [one.entity_id, one.entities, one.identifiers, one.examples.join(", ")]);
  return rows.length > 0 ? [...table([...header, "Identifiers", "Such as"], rows), ""] : [];
}

function describeRegroupings({ merges, splits, diff, outcome }: RunResult): string[] {
  if (!merges || !splits) return [];
  const phrase = ({ entities, into }: Regroupings, would: string, did: string) =>
    `${counted(entities, "entity", "entities")} ${outcome === "dry_run" ? `would ${would}` : did}${entities > 0 ? ` into ${formatCount(into)}` : ""}`;
  return [
    `${phrase(merges, "merge", "merged")}, and ${phrase(splits, "split", "split")}.`,
    ...(diff ? [`Wrote ${counted(diff.rows, "identifier")} of those entities to ${diff.file}.`] : []),
  ];
}

function describeDropped({ dropped }: RunResult): string {
  const parts = Object.entries(DROPPED).flatMap(([reason, [one, many]]) => {
    const count = dropped[reason as keyof typeof DROPPED];
    return count > 0 ? [counted(count, one, many)] : [];
  });
  return parts.length > 0 ? `Left out ${parts.join(", ")}. ` : "";
}

const isOfRulesAlone = ({ kind, sources }: RunResult): boolean => kind === "incremental" && sources.length === 0;

export function describeRun(result: RunResult): string[] {
  const totals = `${counted(result.entities, "entity", "entities")} of ${counted(result.identifiers, "identifier")}`;
  const cost =
    counted(result.statements, "statement") +
    (result.bytes_billed === null ? "" : `, ${formatBytes(result.bytes_billed)} billed`);
  if (result.kind === "split" && result.outcome === "noop")
    return ["Nothing to split: any such decision is already stored."];
  if (result.kind === "merge" && result.outcome === "noop")
    return ["Nothing to merge: that decision is already stored."];
  if (result.requests?.length === 0) return ["Nothing to forget: the list is empty."];
  const readsSources = !["merge", "split", "forget", "lift", "undo"].includes(result.kind);
  if (readsSources && result.outcome !== "committed" && result.sources.length === 0)
    return [`Nothing new. ${totals}. ${cost}.`];
  return [
    ...describeRequests(result),
    ...describeParts(result),
    ...(result.merges ? describeLargest(result.merges, ["Largest merges", "Joins"]) : []),
    ...(result.splits ? describeLargest(result.splits, ["Largest splits", "Parts"]) : []),
    isOfRulesAlone(result)
      ? `${headline(result)}: new rules changed ${counted(result.profiles_changed ?? 0, "profile")}.`
      : `${headline(result)}: ${describeOutcome(result)}.`,
    ...result.facts.flatMap((fact) => describeFact(fact, result.outcome === "dry_run")),
    ...describeWithdrawal(result),
    ...describeRegroupings(result),
    ...describeIdChanges(result),
    `${result.outcome === "dry_run" ? "That would make" : "Now"} ${totals}. ${describeDropped(result)}${cost}.`,
  ];
}
