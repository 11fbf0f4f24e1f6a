import type { ChangeFeed, ChangeList } from "../engine/inspect/changes.js";
import type { ProfileChange } from "../engine/inspect/profile-feed.js";
import { spellIdentifier } from "../engine/phrases.js";
import { printJsonLines, printPage, table } from "./output.js";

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

/** Prints a feed of profiles as it comes, so that none of it is held. */
interface FeedPrinter {
  readonly page: (changes: readonly ProfileChange[]) => Promise<void>;
  readonly end: (feed: ChangeFeed) => Promise<void>;
}

/** One document, which starts only with its first change, so that a refusal is still the only one. */
function asJson(): FeedPrinter {
  let opening = '{"changes": [';
  const item = (change: ProfileChange): string => {
    const text = `${opening || ","}\n${JSON.stringify(change)}`;
    opening = "";
    return text;
  };
  return {
    page: (changes) => printPage(changes.map(item).join("")),
    end: (feed) => printPage(`${opening}\n], ${JSON.stringify(feed).slice(1)}\n`),
  };
}

function describeProfileChange({ op, entity_id: id, merged_into: heir, profile }: ProfileChange): string {
  const cells = Object.entries(profile ?? {}).filter(([name, value]) => value !== null && name !== "entity_id");
  const detail = heir ? `into ${heir}` : cells.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(" ");
  return `${`${op.padEnd(7)}  ${id}  ${detail}`.trimEnd()}\n`;
}

export function profilePrinter({ json, jsonl }: { readonly json: boolean; readonly jsonl: boolean }): FeedPrinter {
  if (json) return asJson();
  if (jsonl) return { page: printJsonLines, end: async () => {} };
  let count = 0;
  return {
    page: (changes) => {
      count += changes.length;
      return printPage(changes.map(describeProfileChange).join(""));
    },
    end: ({ since, last_run_id: lastRun }) =>
      printPage(
        count > 0
          ? `\nNext time: nexus changes --profiles --since ${lastRun}\n`
          : `No profile has changed since run ${since}. The latest run is ${lastRun}.\n`,
      ),
  };
}
