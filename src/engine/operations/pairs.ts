import { notFound, refusal } from "../../../adapters/errors.js";
import { anyOf, type Sql, sql } from "../../../sql/fragment.js";
import { namesTarget } from "../../../sql/operations/forget.js";
import { bothOf, findEnds, firstDecisions, isAbout, pairDecision } from "../../../sql/operations/pairs.js";
import { countRows } from "../../../sql/relations.js";
import { settingsOf } from "../../../sql/settings.js";
import { dropDecisions, isAboutPair, isKind } from "../../../sql/store/decisions.js";
import { isIdentifier, storedRows } from "../../../sql/store/rows.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { identifierOf, readIdentifier, whyUnknown } from "../clean/identifier.js";
import { Fields } from "../fields.js";
import { commandOn, spellDecided, spellIdentifier } from "../phrases.js";
import type { Plan } from "../pipeline.js";
import { storedBatch } from "../read/batch.js";
import type { Delta } from "../resolve/delta.js";
import { Session } from "../session.js";
import { nextRunId, type State } from "../store/state.js";

// Decisions about two identifiers: `merge A B`, `split A B` and `lift A B`.

type Arguments = readonly [string, string];

async function readPair(session: Session, [one, other]: Arguments) {
  const pair = [await readIdentifier(session, one), await readIdentifier(session, other)] as const;
  if (spellIdentifier(pair[0]) !== spellIdentifier(pair[1])) return pair;
  throw refusal("usage", `${one} and ${other} are the same identifier.`, "Name one identifier of each entity.");
}

const DECIDED: Readonly<Record<string, string>> = {
  merge: "merged",
  apart: "kept apart",
  split: "stopped from linking",
};

function contradiction(earlier: Fields) {
  const ends = spellDecided(earlier);
  return refusal(
    "contradictory_decision",
    `${ends.join(" and ")} ${ends.length > 1 ? "were" : "was"} ${DECIDED[earlier.text("kind")]} in run ${earlier.count("run_id")}, and this would contradict that.`,
    `First take that decision back: ${commandOn("lift", ends)}`,
  );
}

/** A merge would go on linking an identifier that is split. */
export async function guardUnmerged(session: Session, { rules, tables }: State, identifiers: Sql): Promise<void> {
  if (!rules.policy.hasPairDecisions) return;
  const [earlier] = await session.query(
    firstDecisions(tables.read(DECISIONS, sql`${isKind("merge")} AND ${namesTarget(identifiers)}`)),
  );
  if (earlier) throw contradiction(earlier);
}

async function guardEnds(session: Session, base: State, pair: Awaited<ReturnType<typeof readPair>>): Promise<void> {
  const rows = await session.query(findEnds(pair));
  const [one = [], other = []] = pair.map((end) => {
    const name = spellIdentifier(end);
    const entityTypes = rows
      .filter((row) => spellIdentifier(identifierOf(row)) === name)
      .map((row) => row.text("entity_type"));
    if (entityTypes.length > 0) return entityTypes;
    if (!settingsOf(session.config.identifiers, end.type).temporal)
      throw notFound(`No entity has ${name}.`, whyUnknown(base, end.type, end.problem));
    throw refusal(
      "usage",
      `${end.type} is temporal, so it belongs to no one entity.`,
      "`nexus lookup` finds its holder. Name one of that entity's identifiers.",
    );
  });
  if (one.some((type) => other.includes(type))) return;
  throw refusal(
    "usage",
    `${spellIdentifier(pair[0])} belongs to a ${one.join(" and a ")}, and ${spellIdentifier(pair[1])} to a ${other.join(" and a ")}. Links never cross entity types.`,
    "Name two identifiers of the same entity type.",
  );
}

/** The decisions reach the resolution as rows and limits of their own, so the batch is empty. */
const planWith = (session: Session, base: State, delta: Delta): Plan => ({
  base,
  gather: async () => ({
    ...delta,
    batch: await storedBatch(session, delta.tables, storedRows(delta.tables, { rows: sql`FALSE` })),
  }),
});

export async function decidePair(
  session: Session,
  base: State,
  kind: "merge" | "apart",
  written: Arguments,
): Promise<Plan> {
  const pair = await readPair(session, written);
  await guardEnds(session, base, pair);
  const splits =
    kind === "merge" ? pair.map(({ type, value }) => sql`(${isKind("split")} AND ${isIdentifier(type, value)})`) : [];
  const earlier = await session.query(
    firstDecisions(base.tables.read(DECISIONS, anyOf([isAbout(pair), ...splits])), 3),
  );
  if (earlier.some((row) => row.text("kind") === kind)) return { base };
  if (earlier[0]) throw contradiction(earlier[0]);
  const rows = pairDecision(kind, pair, session.config.identifiers, nextRunId(base));
  const tables = base.tables.with({ table: DECISIONS, add: { rows, count: 1 } });
  return planWith(session, base, {
    tables,
    hasPairDecisions: true,
    loosened: kind === "apart" ? bothOf(pair) : undefined,
    isDeciding: true,
  });
}

export async function liftPair(session: Session, base: State, written: Arguments): Promise<Plan> {
  const pair = await readPair(session, written);
  const stored = {
    lifted: base.tables.read(DECISIONS, isAbout(pair)),
    of_pairs: base.tables.read(DECISIONS, isAboutPair),
  };
  const { lifted, of_pairs: all } = (await session.one(countRows(stored))).counts(["lifted", "of_pairs"]);
  if (lifted === 0)
    throw notFound(`No decision is about ${pair.map(spellIdentifier).join(" and ")}.`, "`nexus decisions` lists them.");
  const tables = base.tables.with(dropDecisions(isAbout(pair), lifted));
  return planWith(session, base, { tables, hasPairDecisions: all > lifted, loosened: bothOf(pair) });
}
