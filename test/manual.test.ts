import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ROOT } from "./support/cli.js";
import { continuedBy, examplesOf, Reader } from "./support/manual.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

const anchorsOf = (text: string) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const links = [...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = join(ROOT, path ? join(dirname(page), path) : page);
    return !existsSync(target) || (anchor && !anchorsOf(readFileSync(target, "utf8")).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

/** What each page that others continue leaves behind. */
const saved = new Map<string, string>();
afterAll(() => saved.forEach((folder) => rmSync(folder, { recursive: true })));

async function catchUp(reader: Reader, page: string) {
  if (saved.has(page)) return cpSync(saved.get(page), reader.folder, { recursive: true, preserveTimestamps: true });
  await reader.follow(page);
  saved.set(page, mkdtempSync(join(tmpdir(), "nexus-manual-")));
  cpSync(reader.folder, saved.get(page), { recursive: true, preserveTimestamps: true });
}

test.each(PAGES.filter((page) => examplesOf(page).length > 0))(
  "the examples of %s give what it shows",
  { tags: "slow", timeout: 600_000 },
  async (page) => {
    const reader = new Reader();
    const earlier = continuedBy(page);
    if (earlier) await catchUp(reader, `docs/${earlier}`);
    await reader.follow(page);
  },
);
