import { columnDefinitions, type Dialect, type TableDefinition } from "../../sql/dialect.js";
import { fittedName, quoteCode, quoteName, quoteText } from "./quote.js";

// nexus's tables and views in one schema.

export const TYPES = { text: "text", integer: "bigint", boolean: "boolean", timestamp: "timestamp" } as const;

/** The bytes of UTF-8 sort as code points do. */
export const BY_CODE_POINT = 'COLLATE "C"';

type Tables = Required<Pick<Dialect, "ownTable" | "createTable" | "createView" | "rowCount">>;

export function tablesIn(schema: string): Tables {
  const ownTable = (name: string): string => `${quoteName(schema)}.${quoteName(fittedName(name))}`;
  const relation = (name: string): string => `CAST(${quoteText(ownTable(name))} AS regclass)`;
  /** `listTables` reads the whole of a name that was too long from here. */
  const named = (kind: string, name: string): string[] =>
    fittedName(name) === name ? [] : [`COMMENT ON ${kind} ${ownTable(name)} IS ${quoteText(name)}`];
  const [counts, count] = [ownTable("_nexus_row_counts"), ownTable("_nexus_count_rows")];

  // Every command holds the tables' sizes against the state. Triggers keep them, whoever changes a table.
  const counter = `
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    UPDATE ${counts} SET held = 0 WHERE relation = TG_RELID;
  ELSE
    UPDATE ${counts} SET held = held + (SELECT count(*) FROM changed) * CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END
    WHERE relation = TG_RELID;
  END IF;
  RETURN NULL;
END`;
  const counting = [
    `CREATE TABLE IF NOT EXISTS ${counts} (relation regclass PRIMARY KEY, held bigint NOT NULL)`,
    `CREATE OR REPLACE FUNCTION ${count}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS ${quoteCode(counter)}`,
  ];
  const EVENTS = {
    INSERT: " REFERENCING NEW TABLE AS changed",
    DELETE: " REFERENCING OLD TABLE AS changed",
    TRUNCATE: "",
  };
  const counted = (name: string): string[] => [
    ...counting,
    `INSERT INTO ${counts} SELECT ${relation(name)}, count(*) FROM ${ownTable(name)} ON CONFLICT (relation) DO UPDATE SET held = excluded.held`,
    ...Object.entries(EVENTS).map(
      ([event, rows]) =>
        `CREATE OR REPLACE TRIGGER nexus_count_${event.toLowerCase()} AFTER ${event} ON ${ownTable(name)}${rows} EXECUTE FUNCTION ${count}()`,
    ),
  ];

  /** A B-tree refuses a long text. */
  const indexed = ({ name, columns, probedBy = [] }: TableDefinition): string[] =>
    probedBy.map(
      (column) =>
        `CREATE INDEX IF NOT EXISTS ${quoteName(fittedName(`_${name}_by_${column}`))} ON ${ownTable(name)} ` +
        `USING ${columns[column] === "text" ? "hash" : "btree"} (${column}) WHERE ${column} IS NOT NULL`,
    );

  return {
    ownTable,
    rowCount: (name) =>
      `COALESCE((SELECT held FROM ${counts} WHERE relation = ${relation(name)}), (SELECT count(*) FROM ${ownTable(name)}))`,

    // Statements that are sent together are one transaction.
    createTable(table, select) {
      const { name, probedBy } = table;
      const columns = columnDefinitions(table, { ...TYPES, text: `text ${BY_CODE_POINT}` });
      return [
        `CREATE TABLE IF NOT EXISTS ${ownTable(name)} ${select ? `AS\n${select}` : `(${columns})`}`,
        ...named("TABLE", name),
        ...(probedBy ? [...indexed(table), ...counted(name)] : []),
      ].join(";\n");
    },

    // A view can only gain columns at its end. Any other change needs a new one, which is given the old one's grants.
    createView(name, select) {
      const create = `CREATE OR REPLACE VIEW ${ownTable(name)} AS\n${select}`;
      const block = `
DECLARE
  definition text := ${quoteCode(create)};
  grants text;
BEGIN
  EXECUTE definition;
EXCEPTION WHEN invalid_table_definition THEN
  SELECT string_agg(format('GRANT %s ON %s TO %s', privilege_type, oid::regclass, COALESCE(NULLIF(grantee, 0)::regrole::text, 'PUBLIC')), ';')
  INTO grants FROM pg_class, aclexplode(relacl) WHERE oid = ${relation(name)};
  DROP VIEW ${ownTable(name)};
  EXECUTE definition;
  EXECUTE COALESCE(grants, '');
END`;
      return [`DO ${quoteCode(block)}`, ...named("VIEW", name)].join(";\n");
    },
  };
}
