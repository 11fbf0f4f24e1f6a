import { SCRATCH_PREFIX } from "../../../sql/dialect.js";
import { ownTable, type Statement, sql } from "../../../sql/fragment.js";
import { addColumn, createTable, createView, dropTable, dropView } from "../../../sql/functions.js";
import {
  contentsOf,
  failingUpdate,
  holdsContent,
  replaceRow,
  swapContent,
  trialRow,
  trialTable,
} from "../../../sql/inspect/trial-table.js";
import { tableOf } from "../../../sql/store/literals.js";
import type { Session } from "../session.js";
import { expectAnswer, NOT_AS_ASSUMED, type Trial, unexpected } from "./trial.js";

const CREATE = "Create a table";

/** What a run does to its tables, on a table and a view of their own. `tidy` drops those, whatever has failed. */
export function writeTrials(session: Session): { trials: Trial[]; tidy: Trial } {
  const table = trialTable(`${SCRATCH_PREFIX}r${session.token}_check`);
  const view = `${table.name}_view`;
  const grant = (what: string) => `Give the role the right to ${what} in ${session.connection.label}.`;
  const holds = (name: string, first: string, second: string | null) =>
    expectAnswer(session, contentsOf(name, tableOf(table), first, second));
  const execute = (name: string, statement: Statement["sql"]) => session.execute({ name, sql: statement });

  /** Each trial starts from these rows, so that one fault does not fail them all. */
  async function reset(): Promise<void> {
    await execute("empty the trial table", sql`DELETE FROM ${tableOf(table)} WHERE TRUE`);
    await execute("fill the trial table", sql`INSERT INTO ${tableOf(table)} (id, content) ${trialRow(1, "before")}`);
  }
  async function commit(from: string, ...last: Statement[]) {
    const fence = swapContent(table, from, "after");
    const transaction = {
      fence,
      fenced: holdsContent(table, "after"),
      statements: [...replaceRow(table, 2, "new"), ...last],
    };
    return session.send([fence, ...transaction.statements], () => session.connection.commit(transaction), "commit");
  }
  const onTable = (name: string, remedy: string, run: () => Promise<unknown>): Trial => ({
    name,
    remedy,
    needs: CREATE,
    run: () => reset().then(run),
  });

  const trials = [
    {
      name: CREATE,
      remedy: grant("create and alter tables"),
      async run() {
        await execute("create the trial table", createTable(table));
        await execute("add a column to the trial table", addColumn(table.name, "added", "text"));
      },
    },
    onTable("Create a view", grant("create views"), async () => {
      await execute("create the trial view", createView(view, sql`SELECT id, content FROM ${tableOf(table)}`));
      await expectAnswer(session, contentsOf("a view", ownTable(view), "before", null));
    }),
    onTable("Replace a row with MERGE", grant("insert and delete rows"), async () => {
      for (const statement of replaceRow(table, 1, "merged")) await session.execute(statement);
      await holds("a MERGE", "merged", null);
    }),
    onTable("Take a lease only once", grant("update rows"), async () => {
      const take = () => session.execute(swapContent(table, "before", "taken"));
      const [first, second] = [await take(), await take()];
      if (first !== 1 || second !== 0)
        throw unexpected(`Two UPDATEs that race for one row changed ${first} and ${second} rows, and not 1 and 0.`);
    }),
    onTable("Commit", NOT_AS_ASSUMED, async () => {
      const outcome = await commit("before");
      if (outcome !== "committed") throw unexpected(`A sound commit ended as ${outcome}.`);
      await holds("a commit", "after", "new");
    }),
    onTable("Roll back a commit that fails", NOT_AS_ASSUMED, async () => {
      const outcome = await commit("before", failingUpdate(table)).catch(() => undefined);
      if (outcome) throw unexpected(`A commit whose last statement fails ended as ${outcome}.`);
      await holds("a commit that failed", "before", null);
    }),
    onTable("Fence out a run that was overtaken", NOT_AS_ASSUMED, async () => {
      const outcome = await commit("something else");
      if (outcome !== "fenced_out") throw unexpected(`A commit whose fence does not hold ended as ${outcome}.`);
      await holds("a commit that was fenced out", "before", null);
    }),
  ];
  const tidy = {
    name: "Drop a table and a view",
    remedy: `Drop ${view} and ${table.name} by hand. ${grant("drop its own tables and views")}`,
    async run() {
      session.windDown();
      await execute("drop the trial view", dropView(view)).finally(() =>
        execute("drop the trial table", dropTable(table.name)),
      );
    },
  };
  return { trials, tidy };
}
