// Plays the examples of a page of the manual. docs/testing.md says how to write them.
import { execFile } from "node:child_process";
import { appendFileSync, chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { ROOT, Workspace } from "./cli.js";

/** A fenced block, and the table that follows it at once, if any. */
const BLOCK = /^( *)```(\w+)(?: (\w+)(?:=(\S+))?)?\n([\s\S]*?)^ *```\n(?:\n((?:\|.*\n)+))?/gm;

export function examplesOf(page: string) {
  const text = readFileSync(join(ROOT, page), "utf8");
  return [...text.matchAll(BLOCK)]
    .map(([, indent, language, action, file, body, table]) => {
      const content = body.replaceAll(new RegExp(`^${indent}`, "gm"), "");
      return { action: language === "console" ? "type" : action, file, content, table };
    })
    .filter(({ action }) => action);
}

export const continuedBy = (page: string) =>
  /<!-- continues (\S+) -->/.exec(readFileSync(join(ROOT, page), "utf8"))?.[1];

const isMap = (value) => value?.constructor === Object;
const merged = (old, added) =>
  isMap(old) && isMap(added)
    ? { ...old, ...Object.fromEntries(Object.entries(added).map(([key, value]) => [key, merged(old[key], value)])) }
    : added;

const squeezed = (text: string) => text.trim().replaceAll(/\s+/g, " ");

/** `…` stands for any text, and white space does not count. */
const patternOf = (shown: string) =>
  new RegExp(
    `^${squeezed(shown)
      .split(/ ?… ?/)
      .map((part) => part.replaceAll(/[.*+?^${}()|[\]\\]/g, "\\$&"))
      .join(".*")}$`,
  );

const cellsOf = (line: string) =>
  line
    .split("|")
    .slice(1, -1)
    .map((cell) => cell.trim().replaceAll("`", ""));

/** Someone who follows the manual in an empty folder. */
export class Reader extends Workspace {
  private readonly tools = new Workspace({
    nexus: `#!/bin/sh\nexec "${process.execPath}" "${join(ROOT, "bin", "run.js")}" "$@"\n`,
  });

  async follow(page: string) {
    chmodSync(this.tools.path("nexus"), 0o755);
    for (const { action, file, content, table } of examplesOf(page)) {
      if (action === "file") this.write(file, content);
      else if (action === "append") appendFileSync(this.path(file), content);
      else if (action === "merge")
        this.write(file, stringify(merged(parse(readFileSync(this.path(file), "utf8")), parse(content))));
      else if (action === "run") await this.query(content, table);
      else if (action === "type") for (const step of content.split(/^\$ /m).slice(1)) await this.type(step);
      else throw new Error(`${page} has a block marked ${action}, which means nothing.`);
    }
  }

  private async type(step: string) {
    const [command, ...shown] = step.split("\n");
    const env = { ...process.env, NO_COLOR: "1", PATH: this.tools.folder + delimiter + process.env.PATH };
    const { code, printed } = await new Promise<any>((resolve) =>
      execFile("sh", ["-c", `exec 2>&1; ${command}`], { cwd: this.folder, env }, (error, printed) =>
        resolve({ code: error?.code ?? 0, printed }),
      ),
    );
    const said = `$ ${command}\n${printed}`;
    expect(code, said).toBe(Number(/# .*exits (\d+)/.exec(command)?.[1] ?? 0));
    expect(patternOf(shown.join("\n")).test(squeezed(printed)), said).toBe(true);
  }

  private async query(select: string, table: string | undefined) {
    const rows = ((await this.sql(select)) as string[][]).map((row) => row.join(" | "));
    if (!table) return;
    const shown = table.trim().split("\n").slice(2).map(cellsOf);
    expect(rows.map(squeezed), select).toEqual(shown.map((row) => expect.stringMatching(patternOf(row.join(" | ")))));
  }
}
