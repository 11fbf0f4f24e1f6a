import { refusal } from "../../../adapters/errors.js";
import type { ForeignMapping } from "../../../sql/operations/keep-ids.js";
import { parseTableName } from "../../config/names.js";
import { ColumnFinder } from "../read/columns.js";
import { openFeed } from "../read/open.js";
import { Session } from "../session.js";

async function bindTable(session: Session, written: string): Promise<ForeignMapping> {
  const parts = parseTableName(written);
  const unusable = (cause: string) =>
    refusal(
      "invalid_mapping_table",
      `--keep-ids-from ${written}: ${cause}`,
      "Name a table with identifier_type, identifier_value, and either entity_type and entity_id, or a column such as person_id.",
    );
  if (!parts) throw unusable("that is not a table name.");
  const opened = await openFeed(
    session,
    { kind: "source", name: written, source: written, origin: { kind: "table", written, parts } },
    [],
  );
  if ("code" in opened) throw unusable(opened.message);

  const finder = new ColumnFinder(opened.columns);
  const named = /resolved_(.+)_identifiers$/i.exec(parts.at(-1)?.name ?? "")?.[1]?.toLowerCase();
  const ownType = finder.peek("entity_type")
    ? undefined
    : [named ?? "person", "person", "group"].find((type) => finder.peek(`${type}_id`));
  const mapping = {
    relation: opened.relation,
    entityType: ownType ?? finder.required("entity_type"),
    identifierType: finder.required("identifier_type"),
    identifierValue: finder.required("identifier_value"),
    entityId: finder.required(ownType ? `${ownType}_id` : "entity_id"),
  };
  if (finder.missing.length > 0) throw unusable(`it has no column ${finder.describeMissing(finder.missing)}`);
  return mapping;
}

export async function bindForeignMappings(session: Session, tables: readonly string[]): Promise<ForeignMapping[]> {
  const bound: ForeignMapping[] = [];
  for (const table of tables) bound.push(await bindTable(session, table));
  return bound;
}
