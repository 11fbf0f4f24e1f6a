import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Workspace } from "../support/cli.js";

const SOURCE_FILES = { 1: ["legacy.csv", "mail.jsonl"], 2: ["signups-1.csv"] };

export const fixtureFile = (name: string, format = 1) =>
  readFileSync(new URL(`format-${format}/${name}`, import.meta.url));

/** A copy of the project in a format's folder, as a user would have it on the day of an upgrade. */
export function openFixture(format = 1): Workspace {
  const space = new Workspace();
  for (const name of ["nexus.yml", ...SOURCE_FILES[format]]) space.write(name, fixtureFile(name, format));
  space.write("nexus.duckdb", gunzipSync(fixtureFile("nexus.duckdb.gz", format)));
  return space;
}
