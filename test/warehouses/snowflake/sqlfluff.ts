import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startScript, VENV } from "./tools.js";

const PARSED = join(VENV, "parsed.txt");
const VARIABLE_PART = /--[^\n]*|\/\*[\s\S]*?\*\/|'(?:[^'\\]|\\[\s\S]|'')*'|"(?:[^"]|"")*"|\b\d+\b|\s+/g;

/** Counting brackets is not enough: `) AS a JOIN (` has one of each, and cannot be left out. */
function isBalanced(part: string): boolean {
  let depth = 0;
  for (const character of part) {
    if (character === "(") depth++;
    if (character === ")" && --depth < 0) return false;
  }
  return depth === 0;
}

/** Folds what cannot change whether a statement parses: the text of literals and quoted names, and repeated rows. */
export function shapeOf(statement: string): string {
  const folded = statement.replace(VARIABLE_PART, (part) => {
    if (part.startsWith("'")) return "'x'";
    if (part.startsWith('"')) return '"X"';
    return /^\d/.test(part) ? "1" : " ";
  });
  const once = (parts: string[]) =>
    parts.filter(
      (part, i) => i < 2 || i === parts.length - 1 || !isBalanced(part) || !parts.slice(1, i).includes(part),
    );
  const values = (select: string) => once(select.split("), (")).join("), (");
  return once(folded.trim().split(" UNION ALL ").map(values)).join(" UNION ALL ");
}

/** sqlfluff is slow, so it works beside the tests, and sees each shape only once. */
export class Sqlfluff {
  private script: ReturnType<typeof startScript> | undefined;
  private readonly seen = new Set(existsSync(PARSED) ? readFileSync(PARSED, "utf8").split("\n") : []);
  private readonly verdicts: Promise<string[]>[] = [];

  submit(statement: string) {
    // sqlfluff's grammar has one setting per ALTER SESSION, where Snowflake's manual allows a list.
    const [head, ...settings] = statement.split("\n");
    if (head !== "ALTER SESSION SET") this.parse(statement);
    else for (const setting of settings) this.parse(head + setting);
  }

  private parse(statement: string) {
    const shape = shapeOf(statement);
    const hash = createHash("sha256").update(shape).digest("hex");
    if (this.seen.has(hash)) return;
    this.seen.add(hash);
    this.script ??= startScript("parser.py");
    this.script.send(JSON.stringify(shape));
    const verdict = this.script.nextLine().then((line) => {
      const faults: string[] = JSON.parse(line);
      if (faults.length === 0) appendFileSync(PARSED, `${hash}\n`);
      return faults.map((fault) => `sqlfluff: ${fault}\nin:\n${statement}`);
    });
    this.verdicts.push(verdict);
  }

  async faults(): Promise<string[]> {
    this.script?.stop();
    this.script = undefined;
    return (await Promise.all(this.verdicts.splice(0))).flat();
  }
}
