/** One line of a draft. */
export interface Entry {
  /** YAML. Absent where there is only a comment to make. */
  readonly yaml?: string;
  /** The column that the line names. */
  readonly column?: string;
  /** Why the line says what it does. It stands above the line. */
  readonly reason?: string;
  /** What the user should check. It stands above the line. */
  readonly doubt?: string | undefined;
  /** Written as a comment, for the user to turn on. */
  readonly off?: boolean;
}

const WIDTH = 110;
const PLAIN = /^[\p{L}_.][\p{L}\p{N}_./-]*$/u;
const NOT_TEXT = /^(null|true|false|y|n|yes|no|on|off|\.inf|\.nan|\.[\d_].*)$/i;
const UNSEEN = /(?! )[\p{C}\p{Z}]/gu;

function spell(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16);
  return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
}

/** Text that reads back as itself. `$${` would escape a whole variable only, so the dollar sign is spelt as a code. */
export function scalar(text: string): string {
  if (PLAIN.test(text) && !NOT_TEXT.test(text)) return text;
  if (text.includes('"') && !text.includes("${") && !text.match(UNSEEN)) return `'${text.replaceAll("'", "''")}'`;
  return `"${text.replace(/["\\]/g, "\\$&").replace(UNSEEN, spell).replaceAll("${", "\\x24{")}"`;
}

/** `{column: a, type: b}`, or just `a` where there is no more to say. */
export function columnEntry(column: string, more: Readonly<Record<string, string | undefined>>): string {
  const pairs = Object.entries(more).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${scalar(value)}`));
  return `  - ${pairs.length > 0 ? `{column: ${scalar(column)}, ${pairs.join(", ")}}` : scalar(column)}`;
}

/** A name may hold a line break, which would end the comment. */
function comment(text: string): string[] {
  const lines: string[] = [];
  for (const word of text.replace(UNSEEN, spell).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(`# ${word}`);
  }
  return lines;
}

export function renderEntries(entries: readonly Entry[], indent = ""): string {
  const lines = entries.flatMap(({ yaml, reason, doubt, off }) => {
    const margin = /^ */.exec(yaml ?? "")?.[0] ?? "";
    const comments = [reason, doubt && `Check: ${doubt}`].flatMap((text) => (text ? comment(text) : []));
    const own = yaml === undefined ? [] : [(off ? "# " : "") + yaml.trimStart()];
    return [...comments, ...own].map((line) => `${indent}${margin}${line}\n`);
  });
  return lines.join("");
}

export const renderSource = (name: string, entries: readonly Entry[]): string =>
  `  ${scalar(name)}:\n${renderEntries(entries, "    ")}`;

export const doubtsOf = (entries: readonly Entry[]): string[] => entries.flatMap(({ doubt }) => doubt ?? []);
