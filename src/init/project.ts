import { resolve } from "node:path";
import { parse } from "yaml";
import { connect } from "../../adapters/index.js";
import { DEFAULT_DATABASE_FILE } from "../../adapters/local.js";
import { loadConfig } from "../config/load.js";
import { pathFrom } from "../config/paths.js";
import type { ConfigInput } from "../config/schema.js";
import { type Hooks, Session } from "../engine/session.js";
import { type DraftedSource, draftFrom, policyOf } from "./draft.js";
import { readStarter } from "./init.js";
import { draftRules, type Rules } from "./rules.js";
import { draftThresholds, tryFirstLoad } from "./thresholds.js";
import { type Entry, renderEntries, scalar } from "./yaml.js";

// A new project's config is the starter, with a draft in place of each of its examples.

const PRIORITY = /^(#.*\n)*# priority:.*\n/m;
const FAIL_IF = /^(#.*\n)*fail_if:\n( .*\n)*/m;
const LIMITS = /^ {2}# user_id:\n.*\n/m;
const EMAIL = /^ {2}email:\n/m;
const SOURCES = /^(#.*\n)*sources:\n[^]*/m;

/** Later parts go first, so that no pattern meets a user's text. */
function fill(starter: string, source: string, { priority, limits }: Rules, thresholds: readonly Entry[]): string {
  // The starter has rules for email, which its limit must join.
  const email = limits.find(({ type }) => type === "email");
  const others = limits.filter((limit) => limit !== email);
  const emailLimit = email ? renderEntries([{ ...email, yaml: `    max_per_entity: ${email.most}` }]) : "";
  return starter
    .replace(SOURCES, () => `\nsources:\n${source}`)
    .replace(EMAIL, (own) => own + emailLimit)
    .replace(LIMITS, (example) => (limits.length > 0 ? renderEntries(others) : example))
    .replace(FAIL_IF, () => renderEntries(thresholds))
    .replace(PRIORITY, (example) => renderEntries(priority) || example);
}

/** A session on a config that is not written yet. Its paths start from `directory`, and `path` is its database. */
async function reading<T>(
  text: string,
  { path, directory }: { readonly path: string; readonly directory: string },
  hooks: Hooks,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const written = parse(text) as ConfigInput;
  const config = loadConfig({ ...written, sources: written.sources ?? {}, warehouse: { path } }, undefined);
  const connection = await connect(config.warehouse, { directory, readOnly: true, signal: hooks.signal });
  const session = new Session(connection, { ...config, directory }, true, hooks);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}

/** `from` and the database's `path` start from the working folder. The config is for `directory`. */
export async function draftProject(
  from: string,
  directory: string,
  path: string,
  hooks: Hooks,
): Promise<{ text: string; source: DraftedSource }> {
  const starter = readStarter();
  const { config, source, findings } = await reading(
    starter,
    { path, directory: process.cwd() },
    hooks,
    async (session) => ({
      config: session.config,
      ...(await draftFrom(session, from, directory)),
    }),
  );
  const rules = draftRules(config, findings);
  const load = findings.isPartial
    ? undefined
    : await reading(fill(starter, source.yaml, rules, []), { path: resolve(path), directory }, hooks, tryFirstLoad);
  const thresholds = draftThresholds(findings, rules, load);
  const database = path === DEFAULT_DATABASE_FILE ? pathFrom(directory, path) : DEFAULT_DATABASE_FILE;
  return {
    text: fill(starter, source.yaml, rules, thresholds).replace(
      `path: ${DEFAULT_DATABASE_FILE}`,
      () => `path: ${scalar(database)}`,
    ),
    source: { ...source, policy: policyOf(config, rules, thresholds) },
  };
}
