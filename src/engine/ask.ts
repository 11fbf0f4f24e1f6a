import { answerAt, askedTogether, type Question } from "../../sql/question.js";
import { Fields } from "./fields.js";
import type { Session } from "./session.js";

// A statement costs seconds on a cloud warehouse, so questions that do not wait on each other share one.

/** The rows of each question. One that is absent has none. */
export async function ask(session: Session, questions: readonly (Question | undefined)[]): Promise<Fields[][]> {
  const asked = questions.filter((question) => question !== undefined);
  const [first, second] = asked;
  const rows = first ? await session.query(second ? askedTogether(asked) : first) : [];
  return questions.map((question) => {
    if (!question) return [];
    if (!second) return rows;
    const cellsOf = (row: Fields) =>
      question.columns.map((name, place) => [name, row.optionalText(answerAt(place))] as const);
    return rows
      .filter((row) => row.count("question") === asked.indexOf(question))
      .map((row) => new Fields(Object.fromEntries(cellsOf(row))));
  });
}

/** Work that yields each question whose rows it needs. */
export type Asking<Result> = AsyncGenerator<Question, Result, Fields[]>;

/** Takes two pieces of work in turn up to their next questions, and asks those together. */
export async function inStep<One, Other>(
  session: Session,
  one: Asking<One> | undefined,
  other?: Asking<Other>,
): Promise<[One | undefined, Other | undefined]> {
  const waiting = (step: IteratorResult<Question, unknown> | undefined) =>
    step?.done === false ? step.value : undefined;
  let [first, second] = [await one?.next(), await other?.next()];
  while (first?.done === false || second?.done === false) {
    const [forFirst = [], forSecond = []] = await ask(session, [waiting(first), waiting(second)]);
    if (waiting(first)) first = await one?.next(forFirst);
    if (waiting(second)) second = await other?.next(forSecond);
  }
  return [first?.done ? first.value : undefined, second?.done ? second.value : undefined];
}
