import type { Sql } from "../../../sql/fragment.js";
import { cleanLabels, findContradictions, type Skip, tallyLabels } from "../../../sql/inspect/labels.js";
import type { Fields } from "../fields.js";
import { counted } from "../phrases.js";
import type { Session } from "../session.js";
import { badLabels, openLabels } from "./label-rows.js";

interface Labels {
  /** Of `cleanLabels`. */
  readonly table: Sql;
  readonly rows: number;
  readonly skipped: number;
}

const CONTRADICTIONS_NAMED = 5;

const SKIPPED: Readonly<Record<Skip, string>> = {
  no_label: "with no label",
  untyped: "with no type",
  placeholder: "whose value is empty or a placeholder",
  too_long: "whose value is too long to be an identifier",
  temporal: "of a temporal type, which is in no entity",
};

const describeSkipped = (row: Fields): string =>
  `${counted(row.count("label_rows"), "row")} ${SKIPPED[row.text("skip_reason") as Skip]}, such as "${row.text("example")}"`;

function describeContradiction(row: Fields): string {
  const spellings = new Set([row.text("one_spelling"), row.text("other_spelling")]);
  const asWritten = spellings.size > 1 || !spellings.has(row.text("identifier_value"));
  const written = asWritten ? ` (written ${[...spellings].map((value) => `"${value}"`).join(" and ")})` : "";
  return `${row.text("one_type")}:${row.text("identifier_value")}${written} is both "${row.text("one_label")}" and "${row.text("other_label")}".`;
}

/** Reads and cleans labels, and refuses those that cannot be scored. */
export async function readLabels(session: Session, name: string): Promise<Labels> {
  const { select, hasEntityTypes } = await openLabels(session, name);
  const table = await session.scratch("labels", cleanLabels(select, hasEntityTypes, session.config.identifiers));
  const tally = await session.query(tallyLabels(table));
  const skips = tally.filter((row) => row.optionalText("skip_reason") !== null);
  const usable = tally.find((row) => !skips.includes(row));
  if (!usable) {
    const only = skips.length > 0 ? ` that can be scored, only ${skips.map(describeSkipped).join(", and ")}` : "";
    throw badLabels(`${name} has no labels${only}.`);
  }

  const contradictions = await session.query(findContradictions(table, CONTRADICTIONS_NAMED));
  if (contradictions[0]) {
    const count = counted(contradictions[0].count("contradictions"), "identifier");
    throw badLabels(
      [`${name} gives ${count} to more than one person.`, ...contradictions.map(describeContradiction)].join("\n"),
      "Keep one label for each. Leave out an identifier that people share, such as a family's tablet.",
    );
  }
  for (const row of skips) session.warn(`${name}: skipped ${describeSkipped(row)}.`);
  if (usable.count("lookalikes") > 0) {
    const labels = counted(usable.count("lookalikes"), "label differs", "labels differ");
    session.warn(`${name}: ${labels} from another only in letter case. Each spelling counts as a person of its own.`);
  }
  const skipped = skips.reduce((sum, row) => sum + row.count("label_rows"), 0);
  return { table, rows: usable.count("label_rows"), skipped };
}
