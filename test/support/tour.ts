// The tour is the marked scenarios, which between them send every named statement. See docs/testing.md.

export const SUITE = "scenarios";
export const TOUR_MARK = "@tour";

/** For an emulator's config. The tour leaves out the unmarked scenarios, and no other test. */
export const testsOfMode = (mode: string) => (mode === "tour" ? new RegExp(`^(?!${SUITE} )|${TOUR_MARK}`) : undefined);

/** A statement's name without what varies by scenario: a fact's name, an entity type, or a count. */
export const kindOfStatement = (name: string, facts: string[]) =>
  facts
    .reduce((kind, fact) => kind.replace(new RegExp(`(nexus_\\w+_)${fact}$`), "$1<fact>"), name)
    .replace(/nexus_resolved_\w+_identifiers/, "nexus_resolved_<type>_identifiers")
    .replace(/\b\d+\b/g, "<n>");

export interface Scenario {
  title: string;
  statements: string[];
  milliseconds: number;
}

/** The scenarios to mark, each with the statements that it adds to the tour. Those that add most for their time come first. */
export function marksNeeded(scenarios: Scenario[]) {
  const toured = scenarios.filter(({ title }) => title.includes(TOUR_MARK));
  const covered = new Set(toured.flatMap(({ statements }) => statements));
  const marks: { title: string; adds: string[] }[] = [];
  for (;;) {
    const [best] = scenarios
      .map((scenario) => ({
        ...scenario,
        adds: [...new Set(scenario.statements)].filter((name) => !covered.has(name)),
      }))
      .filter(({ adds }) => adds.length > 0)
      .sort((a, b) => a.milliseconds / a.adds.length - b.milliseconds / b.adds.length);
    if (!best) return marks;
    marks.push({ title: best.title, adds: best.adds.sort() });
    for (const name of best.adds) covered.add(name);
  }
}
