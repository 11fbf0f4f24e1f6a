import { expect, test } from "vitest";
import { kindOfStatement, marksNeeded, testsOfMode } from "./support/tour.js";

test("the quickest scenario is proposed for each statement that the tour misses", () => {
  const scenarios = [
    { title: "marked @tour", statements: ["a"], milliseconds: 9 },
    { title: "adds nothing", statements: ["a"], milliseconds: 1 },
    { title: "slow", statements: ["a", "b", "c"], milliseconds: 90 },
    { title: "quick", statements: ["a", "b", "b"], milliseconds: 2 },
  ];
  expect(marksNeeded(scenarios)).toEqual([
    { title: "quick", adds: ["b"] },
    { title: "slow", adds: ["c"] },
  ]);
  expect(marksNeeded(scenarios.slice(0, 2))).toEqual([]);
});

test("the tour leaves out only unmarked scenarios", () => {
  const titles = ["scenarios facts one @tour", "scenarios facts another", "stamps a date is its midnight"];
  expect(titles.map((title) => testsOfMode("tour").test(title))).toEqual([true, false, true]);
  expect(testsOfMode("test")).toBeUndefined();
});

test("a fact's name, an entity type or a count makes no new kind of statement", () => {
  expect(kindOfStatement("create nexus_fact_orders", ["orders"])).toBe("create nexus_fact_<fact>");
  expect(kindOfStatement("create nexus_resolved_group_identifiers", [])).toBe(
    "create nexus_resolved_<type>_identifiers",
  );
  expect(kindOfStatement("round 12", [])).toBe("round <n>");
  expect(kindOfStatement("create nexus_runs", ["runs"])).toBe("create nexus_runs");
});
