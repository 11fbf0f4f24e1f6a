import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { marksNeeded, type Scenario, SUITE, TOUR_MARK } from "./tour.js";

const FOLDER = join(import.meta.dirname, "../scenarios");

function fail(...lines: string[]) {
  process.exitCode = 1;
  console.error(lines.join("\n"));
}

function report(scenarios: Scenario[]) {
  const kinds = new Set(scenarios.flatMap(({ statements }) => statements));
  if (kinds.size === 0) return fail("The tour cannot be checked: test/support/project.ts recorded no statement.");
  const marks = marksNeeded(scenarios);
  if (marks.length === 0) return console.log(`The tour sends all ${kinds.size} named statements.`);
  fail(
    `The tour misses some statements. Add ${TOUR_MARK} to the title of each of these, in test/scenarios/:`,
    ...marks.map(({ title, adds }) => `\n  ${title}\n    sends: ${adds.join(", ")}`),
  );
}

/** Once the scenario suite has passed on DuckDB, fails the run if it sent a statement that the tour does not. */
export default function checkTourAtEnd({ vitest }: TestProject) {
  return () => {
    const files = readdirSync(FOLDER).filter((name) => name.endsWith(".test.ts"));
    const modules = vitest.state.getTestModules(files.map((name) => join(FOLDER, name)));
    const passed = modules.filter((module) => module.state() === "passed");
    const tests = passed.flatMap((module) => [...module.children.allTests()]);
    const isTourSkipped = tests.some((test) => test.name.includes(TOUR_MARK) && test.result().state === "skipped");
    if (vitest.config.testNamePattern || passed.length < files.length || isTourSkipped) return;

    report(
      tests.map((test) => ({
        title: test.fullName.replace(`${SUITE} > `, ""),
        statements: test.meta().statements ?? [],
        milliseconds: test.diagnostic()?.duration ?? 0,
      })),
    );
  };
}
