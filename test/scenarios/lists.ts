import { describe, expect, test } from "vitest";
import { sql } from "../../sql/fragment.js";
import { selectValues, type Tuple } from "../../sql/values.js";
import { Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";

export const listScenarios = (warehouse: TestWarehouse) =>
  describe("lists of values", () => {
    test("a list comes back as it was sent, whatever its texts hold @tour", async () => {
      const project = await Project.create(warehouse);
      const sent = (tuples: Tuple[]) =>
        project.rows(sql`SELECT * FROM (${selectValues(["a", "b"], tuples)}) AS sent ORDER BY list_position`);
      const odd = ["", null, "a,b;c", "%n", "%pc%", 'it\'s \\1 "x"', " two\nlines\n", "é😀", ";"];
      const tuples = odd.map((value, index) => [value, odd.at(-index)]);

      expect(await sent(tuples)).toEqual(tuples.map((tuple, position) => [String(position), ...tuple]));
      expect(await sent([])).toEqual([]);
    });
  });
