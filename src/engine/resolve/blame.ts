import type { Sql } from "../../../sql/fragment.js";
import { blameIdentifiers, blameSources, showLink } from "../../../sql/resolve/blame.js";
import { ruleOfSource } from "../../../sql/resolve/match-links.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import type { Fields } from "../fields.js";
import { counted, formatCount, spellEvent, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";

/** What made entities grow. */
export interface Blame {
  /** The one with the most links to blame. */
  readonly source: string;
  /** The identifier that holds much of it together, if one does. */
  readonly hub: Identifier | undefined;
  readonly sentences: readonly string[];
}

const NAMED = 3;
/** Fewer neighbours than this are ordinary: a chain has two, and a person a few devices. */
const FEWEST_TO_BLAME = 5;

function describeSource(row: Fields): string {
  const rule = ruleOfSource(row.text("source"));
  if (rule) return `match rule ${rule} (${counted(row.count("links"), "pair")})`;
  const [first, last] = ["first_stamp", "last_stamp"].map((name) => row.stamp(name).replace(".000000", ""));
  const stamps = first === last ? first : `${first} to ${last}`;
  return `source ${row.text("source")} (${counted(row.count("links"), "link")}, stamped ${stamps})`;
}

async function describeLink(session: Session, blamed: Sql, source: Fields): Promise<string> {
  const members = await session.query(showLink(blamed, source.text("source"), source.text("example"), NAMED));
  const [eventId = ""] = members.map((row) => row.text("first_event"));
  const unnamed = (members[0]?.count("members") ?? 0) - members.length;
  const names = members.map((row) => spellIdentifier(identifierOf(row)));
  const all = unnamed > 0 ? [...names, `${formatCount(unnamed)} more`] : names;
  const link = ruleOfSource(source.text("source")) ? "it" : spellEvent(source.text("source"), eventId);
  return `${link} links ${all.slice(0, -1).join(", ")} and ${all.at(-1)}`;
}

/** `select` gives `blamedRows`. There is no blame where no row is the cause, as in a merge. */
export async function findBlame(session: Session, select: Sql): Promise<Blame | undefined> {
  const blamed = await session.scratch("blamed rows", select);
  const sources = await session.query(blameSources(blamed, NAMED));
  const [worst] = sources;
  if (!worst) return undefined;
  const links = sources.reduce((sum, row) => sum + row.count("links"), 0);
  // Among a few links, one identifier that is in all of them stands out.
  const floor = Math.min(FEWEST_TO_BLAME, Math.max(links, 3));
  const hubs = (await session.query(blameIdentifiers(blamed, NAMED))).filter((row) => row.count("neighbours") >= floor);
  const named = hubs.map(
    (row) => `${spellIdentifier(identifierOf(row))} (${counted(row.count("neighbours"), "neighbour")})`,
  );
  return {
    source: worst.text("source"),
    hub: hubs[0] && identifierOf(hubs[0]),
    sentences: [
      `Most to blame: ${sources.map(describeSource).join(", then ")}.`,
      hubs.length > 0
        ? `The links run through ${named.join(", ")}.`
        : `No one identifier stands out. For example, ${await describeLink(session, blamed, worst)}.`,
    ],
  };
}
