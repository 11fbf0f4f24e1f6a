import { describe, expect, test } from "vitest";
import { beforeOrdinaryRun } from "../support/ordinary.js";
import { incremental, patched } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";

/** As docs/performance.md gives them. */
const STATEMENTS = { DuckDB: 31, Postgres: 34, BigQuery: 35, Snowflake: 33 };

export const costScenarios = (warehouse: TestWarehouse) =>
  describe("cost", () => {
    test("an ordinary run sends at most 25 requests, of which the commit is one, and an idle run 4 statements", {
      tags: "slow",
    }, async () => {
      const { project, load } = await beforeOrdinaryRun(warehouse);
      const sent: string[] = [];
      const counting = (connection) =>
        patched(connection, {
          query: (statement) => (sent.push(statement.name), connection.query(statement)),
          execute: (statement) => (sent.push(statement.name), connection.execute(statement)),
          commit: (transaction) => (sent.push("commit"), connection.commit(transaction)),
        });
      const { statements } = await project.nexus(counting).run({ incremental: true });
      expect(sent.length, sent.join()).toBeLessThanOrEqual(25);
      expect(statements).toBe(STATEMENTS[warehouse.name]);
      expect((await incremental(project)).statements).toBeLessThanOrEqual(4);

      // A MERGE would bill the whole mapping.
      await load(3, "jf");
      const names: string[] = [];
      await project.nexus(undefined, { onSql: (name) => names.push(name) }).run({ incremental: true });
      expect(names.filter((name) => name.endsWith("resolved_identifiers"))).toEqual([
        "fill nexus_resolved_identifiers",
      ]);
    });
  });
