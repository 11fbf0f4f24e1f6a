import type { Sql, Statement } from "../../../sql/fragment.js";
import { listSpared } from "../../../sql/operations/receipts.js";
import { strongestType } from "../../../sql/settings.js";
import { identifierOf } from "../clean/identifier.js";
import { groupRows } from "../fields.js";
import { counted, some, spellIdentifier } from "../phrases.js";
import type { Receipt } from "../resolve/delta.js";
import { Session } from "../session.js";
import type { ErasureRequest } from "./requests.js";

/** Reads what became of each request, and warns of what a user might take for erased. */
export async function readReceipts(
  session: Session,
  requests: readonly ErasureRequest[],
  statement: Statement,
  wholeEntity: boolean,
): Promise<Receipt[]> {
  const rows = groupRows(await session.query(statement), "request_no");
  const receipts = requests.map(({ type, value }, place): Receipt => {
    const own = rows[place] ?? [];
    const is = (flag: string) => wholeEntity && own[0]?.text(flag) === "true";
    const identifiers = own.filter((row) => row.optionalText("identifier_type") !== null).map(identifierOf);
    const sources = own.flatMap((row) => row.optionalText("source") ?? []);
    const found = identifiers.length + sources.length > 0 || is("is_skipped");
    return {
      request: `${type}:${value}`,
      found,
      identifiers,
      sources,
      shared: is("is_shared"),
      skipped: is("is_skipped"),
    };
  });
  const warn = (test: (receipt: Receipt) => boolean, message: (names: string) => string): void => {
    const names = receipts.filter(test).map(({ request }) => request);
    if (names.length > 0) session.warn(message(some(names)));
  };
  const twoPeople = (names: string) =>
    `The entity of ${names} has several of ${strongestType(session.config.policy)}, so it may be two people.`;
  warn(
    ({ found }) => !found,
    (names) => `Nothing is stored of ${names}. Check the spelling. It is kept out all the same.`,
  );
  warn(
    ({ skipped }) => skipped,
    (names) => `${twoPeople(names)} It is skipped: take it apart with \`nexus split\` first, or add --accept-shared.`,
  );
  warn(
    ({ shared, skipped }) => shared && !skipped,
    (names) => `${twoPeople(names)} This erases them all. \`nexus explain\` shows what joins them.`,
  );
  return receipts;
}

export async function warnOfSpared(session: Session, subjects: Sql, entities: Sql): Promise<void> {
  const spared = (await session.query(listSpared(subjects, entities))).map(identifierOf);
  if (spared.length === 0) return;
  session.warn(
    `These stay, as they are temporal, quarantined or shared, and may be other people's too: ${some(spared.map(spellIdentifier))}. Forget each by name if it must go.`,
  );
}

/** `labels` selects the columns in which a forgotten value's text is still to be found. */
export async function warnOfStandingText(session: Session, labels: Sql): Promise<void> {
  const found = await session.query({ name: "look for text that stays", sql: labels });
  if (found.length === 0) return;
  const columns = some(found.map((row) => row.text("label")).sort(), 25);
  session.warn(
    `The same text stays in rows that are not this person's, in: ${columns}. Check whether it means them there.`,
  );
}

/** A decision holds its values in the clear, so it goes with a forgotten one. */
export function warnOfLostDecisions(session: Session, count: number): void {
  if (count === 0) return;
  session.warn(
    `This also erases ${counted(count, "split or merge that names", "splits or merges that name")} what is forgotten. If that comes back, under --allow-return or after a lift, decide again.`,
  );
}
