import { counted } from "../engine/phrases.js";
import { type Guess, PARTIES, recognize } from "./recognize.js";
import { mostlyFit, type Sample } from "./sample.js";
import { columnEntry, type Entry } from "./yaml.js";

/** One person rarely has more addresses or accounts than this. */
const MOST_PER_PERSON = 3;

const links = ({ off, role }: Guess): boolean => !off && role === undefined;

const withDoubt = (guess: Guess, doubt: string): Guess => ({
  ...guess,
  doubt: guess.doubt ? `${guess.doubt} ${doubt}` : doubt,
});

/** A ticket has a customer and a user, and they are two people. */
function separateParties(guesses: readonly Guess[]): Guess[] {
  const main = PARTIES.find((party) => guesses.some((guess) => links(guess) && guess.party === party));
  return guesses.map((guess) => {
    if (!links(guess) || guess.party === undefined || guess.party === main) return guess;
    const doubt = `${guess.column.name} may not be the ${main}'s, so its role keeps it apart. If they are one person, remove the role.`;
    return withDoubt({ ...guess, role: guess.party }, doubt);
  });
}

/** Two addresses in one role would link, and may be two recipients'. */
const separateRoles = (guesses: readonly Guess[]): Guess[] =>
  guesses.map((guess, index) => {
    const twins = guesses.filter(({ role, type }) => role !== undefined && role === guess.role && type === guess.type);
    return twins.length > 1 ? { ...guess, role: `${guess.role}_column_${index + 1}` } : guess;
  });

/** For each of a column's values, how many values of another stand beside it in the sample. */
function spread({ column }: Guess, other: Guess): number[] {
  const beside = new Map<string, Set<string>>();
  for (const [row, value] of column.cells.entries()) {
    const partner = other.column.cells[row]?.toLowerCase();
    if (value !== null && partner) beside.set(value, (beside.get(value) ?? new Set<string>()).add(partner));
  }
  return [...beside.values()].map(({ size }) => size);
}

/** A value that stands beside many people's addresses or accounts would merge them all. Where most do, the column is no identifier. */
function checkSharing(guess: Guess, all: readonly Guess[]): Guess {
  const { name } = guess.column;
  const people = all.filter(
    (other) =>
      other !== guess &&
      !other.off &&
      other.role === guess.role &&
      (other.kind === "email" || other.kind === "account"),
  );
  const findings = people.map((other) => {
    const sizes = spread(guess, other);
    const crowded = sizes.filter((size) => size > MOST_PER_PERSON);
    const sum = (counts: number[]) => counts.reduce((a, b) => a + b, 0);
    return { other: other.column.name, largest: Math.max(0, ...crowded), share: sum(crowded) / (sum(sizes) || 1) };
  });
  const [worst] = findings.sort((a, b) => b.share - a.share);
  if (guess.off || !worst || worst.largest === 0) return guess;
  const seen = `${name} has a value that stands beside ${counted(worst.largest, "value")} of ${worst.other} in the sample`;
  const remedy = `List such values under identifiers.${guess.type}.blocked, at the top of the config`;
  if (worst.share < 0.5)
    return withDoubt(guess, `${seen}, and will MERGE those that no max_per_entity keeps apart. ${remedy}.`);
  return {
    ...guess,
    off: true,
    doubt: `${seen}. It is left out, since it would merge those people. ${remedy}, and then turn it on.`,
  };
}

function checkValues(guess: Guess, { rows }: Sample): Guess {
  const { column, kind, type } = guess;
  if (guess.off) return guess;
  if (rows && column.values.length === 0)
    return withDoubt(guess, `${column.name} is empty in the sample, so only its name was seen.`);
  const isSerial = mostlyFit(column, /^\d{1,9}$/) || column.kind === "integer";
  if (kind === "cookie" && /^client_?id$/.test(type) && !mostlyFit(column, /\d\.\d{9}|^[0-9a-f-]{32,36}$/i))
    return {
      ...guess,
      off: true,
      doubt: `${column.name} is left out, since it may name an app or a company rather than a browser.`,
    };
  if ((kind === "account" || kind === "cookie") && isSerial)
    return withDoubt(
      guess,
      `${column.name} holds plain numbers. If another source has a different system's ${type}, give one of them another type, or strangers merge.`,
    );
  if (kind === "phone" && column.values.length > 0 && !mostlyFit(column, /^(\+|00)/, 1))
    return withDoubt(
      guess,
      `${column.name} has numbers with no country code. Set identifiers.phone.country, such as US, before the first run, so that they match those with one.`,
    );
  return guess;
}

export function guessIdentifiers(sample: Sample, source: string): Guess[] {
  const recognized = sample.columns.flatMap((column) => recognize(column, source) ?? []);
  const guesses = separateRoles(separateParties(recognized.map((guess) => checkValues(guess, sample))));
  return guesses.map((guess) => checkSharing(guess, guesses));
}

export const hasOwnIdentifier = (guesses: readonly Guess[]): boolean => guesses.some(links);

export function identifierEntry({ column: { name }, kind, type, role, doubt, off = false }: Guess): Entry {
  const more = { type: type === name ? undefined : type, entity: kind === "group" ? "group" : undefined, role };
  return { yaml: columnEntry(name, more), column: name, doubt, off };
}
