import type { ChangeList } from "../engine/inspect/changes.js";
import { spellIdentifier } from "../engine/phrases.js";
import { table } from "./output.js";

export function describeChanges({ since, last_run_id: lastRun, changes }: ChangeList): string[] {
  if (changes.length === 0) return [`No entity has changed since run ${since}. The latest run is ${lastRun}.`];
  const rows = changes.flatMap((change) => {
    const members = change.members?.map(({ type, value }) => spellIdentifier({ type, value: value ?? "(forgotten)" }));
    const [first, ...rest] = members ?? [change.identifiers];
    const head = [change.run_id, change.kind, change.entity_id, change.previous_entity_id, first ?? null];
    return [head, ...rest.map((member) => ["", "", "", "", member])];
  });
  return [
    ...table(["Run", "Change", "Entity", "Previous id", "Identifiers"], rows),
    "",
    `Next time: nexus changes --since ${lastRun}`,
  ];
}
