// `npm run bench`: times whole nexus processes. It fails on a wrong result, and marks a missed target.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CASES } from "./cases.js";
import { Project } from "./project.js";

const USAGE = `Usage: npm run bench -- [${Object.keys(CASES).join("|")}]... [--rows 10M] [--batch 10k]`;

function rowCount(written) {
  const [, digits, unit] = /^([1-9]\d*)([km])$/i.exec(written) ?? [];
  if (!digits) throw new Error(`${written} is not a number of rows such as 10k or 5M.`);
  return Number(digits) * { k: 1e3, m: 1e6 }[unit.toLowerCase()];
}

function readArguments() {
  try {
    const options = { rows: { type: "string", default: "10M" }, batch: { type: "string", default: "10k" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
    if (unknown) throw new Error(`There is no case named ${unknown}.`);
    // `scale` needs tens of gigabytes of disk, so it runs only by name.
    const names = positionals.length > 0 ? positionals : Object.keys(CASES).filter((name) => name !== "scale");
    return { names, rows: rowCount(values.rows), batch: rowCount(values.batch) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    return process.exit(2);
  }
}

const figure = (name, value) => console.log(`  ${name.padEnd(60)} ${value}`);

function target(name, value, { atMost, atLeast }) {
  const [isMet, bound] = atMost ? [value <= atMost, `at most ${atMost}`] : [value >= atLeast, `at least ${atLeast}`];
  figure(name, `${value.toFixed(2).padEnd(8)} ${bound}: ${isMet ? "met" : "MISSED"}`);
}

const { names, rows, batch } = readArguments();
const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.version}`);

for (const name of names) {
  console.log(`\n${name}`);
  const folder = mkdtempSync(join(tmpdir(), "nexus-bench-"));
  try {
    await CASES[name]({ rows, batch, figure, target, project: (config) => new Project(folder, config) });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
