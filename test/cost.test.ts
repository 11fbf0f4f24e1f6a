import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ownTable, sql } from "../sql/fragment.js";
import { ORDINARY_READS, SCRATCH_FACTOR, TABLES_NAMED } from "../sql/inspect/bill.js";
import { ROOT, Workspace } from "./support/cli.js";
import { beforeOrdinaryRun } from "./support/ordinary.js";
import { type Project, patched } from "./support/project.js";
import { duckdb } from "./support/warehouse.js";

test("a day of the demo keeps to its count of statements", { tags: "slow" }, async () => {
  const demo = join(ROOT, "examples/demo");
  const workspace = new Workspace({ "nexus.yml": readFileSync(join(demo, "nexus.yml"), "utf8") });
  mkdirSync(workspace.path("data"));
  const counts = [];
  for (const date of ["02", "03", "04", "05", "06", "07"]) {
    for (const file of readdirSync(join(demo, "data")).filter((name) => name.includes(`03-${date}`)))
      copyFileSync(join(demo, "data", file), workspace.path(`data/${file}`));
    counts.push((await workspace.nexus().run({ incremental: true })).statements);
  }
  // The first creates the tables, the fifth meets a limit, and the last finds nothing new.
  expect(counts).toEqual([79, 43, 46, 47, 56, 3]);
});

/** The columns that a plan reads, each with its table. */
function columnsRead({ extra_info: info = {}, children = [] }): string[][] {
  const table = /nexus_\w+/.exec(info.Table ?? "")?.[0];
  const named = [info.Projections, info.Filters].flat().join(" ").match(/\w+/g) ?? [];
  return [...(table ? named.map((column) => [table, column]) : []), ...children.flatMap(columnsRead)];
}

/** What each statement of a run reads, by DuckDB's plans: for each table, the bytes of each column as BigQuery counts them. */
async function readsOfRun(project: Project) {
  const { connection } = project;
  // Statistics would let DuckDB skip what BigQuery must read.
  await project.execute("SET disabled_optimizers = 'statistics_propagation'");
  const reads: { step: string; tables: Map<string, Map<string, number>> }[] = [];
  async function note({ name, sql: statement }) {
    const tables = new Map();
    const [{ explain_value: plan }] = await connection.query({ name, sql: sql`EXPLAIN (FORMAT JSON) ${statement}` });
    for (const [table, word] of JSON.parse(plan).flatMap(columnsRead)) {
      const column = (await connection.describe(ownTable(table))).find((one) => one.name === word);
      const size = column?.kind === "text" ? `SUM(2 + strlen("${word}"))` : `8 * COUNT("${word}")`;
      if (!tables.has(table)) tables.set(table, new Map());
      if (column) tables.get(table).set(word, Number((await project.rows(`SELECT ${size} FROM {${table}}`))[0][0]));
    }
    reads.push({ step: name, tables });
  }
  const noting = (own) =>
    patched(own, {
      dialect: { ...own.dialect, storesSteps: true },
      query: (statement) => note(statement).then(() => own.query(statement)),
      execute: (statement) => note(statement).then(() => own.execute(statement)),
      async commit(commit) {
        for (const statement of [commit.fence, ...commit.statements]) await note(statement);
        return own.commit(commit);
      },
    });
  await project.nexus(noting).run({ incremental: true });
  return reads;
}

const sum = (numbers: Iterable<number>) => [...numbers].reduce((total, number) => total + number, 0);

test("the model of the bill agrees with what an ordinary run reads", { tags: "slow" }, async () => {
  const { project } = await beforeOrdinaryRun(duckdb);
  const reads = await readsOfRun(project);
  const isMerge = (step: string) => step.startsWith("merge ");
  const ofHistory = reads
    .filter(({ step }) => !isMerge(step) && !["read state", "fence"].includes(step))
    .flatMap(({ step, tables }) =>
      [...tables]
        .filter(([table]) => !table.startsWith("nexus_tmp_"))
        .flatMap(([table, columns]) =>
          [...columns.keys()].map((column) => `${step.includes(" + ") ? `probe ${table}` : step}: ${table}.${column}`),
        ),
    );
  const listed = ORDINARY_READS.filter(({ step }) => !isMerge(step));
  expect(ofHistory.sort()).toEqual(
    listed.flatMap(({ step, table, columns }) => columns.map((column) => `${step}: ${table.name}.${column}`)).sort(),
  );
  const merges = (steps: readonly { step: string }[]) => new Set(steps.map(({ step }) => step).filter(isMerge));
  expect(merges(reads)).toEqual(merges(ORDINARY_READS));

  const named = (steps: typeof reads) => sum(steps.map(({ tables }) => tables.size || 1));
  const ofScratch = reads.flatMap(({ tables }) => [...tables].filter(([table]) => table.startsWith("nexus_tmp_")));
  const window = sum(
    reads
      .find(({ step }) => step === "records")
      .tables.values()
      .next()
      .value.values(),
  );
  const factor = sum(ofScratch.map(([, columns]) => sum(columns.values()))) / window;
  expect(factor / SCRATCH_FACTOR).toBeCloseTo(1, 1);
  // DuckDB's plans leave out the nine tables that are only counted, the lease, and the two in the test of the fence.
  expect(named(reads.slice(0, 1)) + 9).toBe(TABLES_NAMED.idle);
  expect(named(reads) + 12).toBe(TABLES_NAMED.run + TABLES_NAMED.perFeed);
});
