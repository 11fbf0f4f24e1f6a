import { type Column, type ColumnType, type Dialect, type NamePart, type TimeKind, typeName } from "./dialect.js";
import type { Stamp } from "./stamp.js";

/** SQL as a value. It becomes text only when rendered against a dialect. */
export interface Sql {
  readonly render: (dialect: Dialect) => string;
}

/** The name shows in `--show-sql` and in errors. */
export interface Statement {
  readonly name: string;
  readonly sql: Sql;
  /** It only keeps or frees the lease, or asks how a commit ended. No other statement and no cap may hold it up. */
  readonly isUpkeep?: boolean;
}

export interface View {
  readonly name: string;
  readonly select: Sql;
}

// Stands for a line break of the template while holes are indented, so that those inside literals stay as they are.
const BREAK = "\u0000\n";

/** Holes take only fragments, so a user's text cannot become SQL. */
export function sql(template: TemplateStringsArray, ...holes: readonly Sql[]): Sql {
  return {
    render(dialect) {
      let rendered = "";
      let indent = "";
      for (const [index, part] of dedent(template).entries()) {
        indent = /\n( *)[^\n]*$/.exec(part)?.[1] ?? indent;
        const hole = holes[index]?.render(dialect) ?? "";
        rendered += part.replaceAll("\n", BREAK) + hole.replaceAll(BREAK, BREAK + indent);
      }
      return rendered;
    },
  };
}

function dedent(template: readonly string[]): readonly string[] {
  const margin = /^\n */.exec(template[0] ?? "")?.[0];
  if (!margin) return template;
  return template.map((part, index) => part.replaceAll(margin, "\n").slice(index === 0 ? 1 : 0));
}

/** The text to send to the warehouse. */
export function render(fragment: Sql, dialect: Dialect): string {
  return fragment.render(dialect).replaceAll(BREAK, "\n");
}

export const nothing = sql``;

export function join(parts: readonly Sql[], separator: Sql): Sql {
  return { render: (dialect) => parts.map((part) => part.render(dialect)).join(separator.render(dialect)) };
}

const newline: Sql = { render: () => BREAK };

export const list = (parts: readonly Sql[]): Sql => join(parts, sql`, `);
export const lines = (parts: readonly Sql[]): Sql => join(parts, newline);
export const listLines = (parts: readonly Sql[]): Sql => join(parts, sql`,${newline}`);
export const unionAll = (selects: readonly Sql[]): Sql => join(selects, sql`${newline}UNION ALL${newline}`);
export const allOf = (tests: readonly Sql[]): Sql => (tests.length > 0 ? join(tests, sql` AND `) : sql`TRUE`);
export const anyOf = (tests: readonly Sql[]): Sql => (tests.length > 0 ? sql`(${join(tests, sql` OR `)})` : sql`FALSE`);

export const subquery = (select: Sql): Sql => sql`
  (
    ${select}
  )`;

export const cast = (value: Sql, type: ColumnType): Sql => ({
  render: (dialect) => `CAST(${value.render(dialect)} AS ${typeName(type, dialect.types)})`,
});

export const nullOf = (type: ColumnType): Sql => cast(sql`NULL`, type);

export function text(value: string | null): Sql {
  if (value === null) return nullOf("text");
  // No warehouse takes a NUL in a statement.
  return { render: (dialect) => dialect.text(value.replaceAll("\u0000", "\ufffd")) };
}

export function integer(value: number | bigint | null): Sql {
  if (value === null) return nullOf("integer");
  const digits = BigInt(value).toString();
  return { render: () => digits };
}

export const boolean = (value: boolean): Sql => (value ? sql`TRUE` : sql`FALSE`);

export function timestamp(value: Stamp | null, kind?: TimeKind): Sql {
  return value === null ? nullOf("timestamp") : { render: (dialect) => dialect.timestamp(value, kind) };
}

/** A column or alias that nexus's own code names. It needs no quotes on any warehouse. */
export function word(name: string): Sql {
  if (!/^[a-z_][a-z0-9_]*$/.test(name)) throw new Error(`not a plain name: ${name}`);
  return { render: () => name };
}

export const words = (names: readonly string[]): Sql => list(names.map(word));

/** `a.x = b.x AND a.y = b.y` */
export const sameColumns = (left: string, right: string, names: readonly string[]): Sql =>
  allOf(names.map((name) => sql`${word(left)}.${word(name)} = ${word(right)}.${word(name)}`));

/** The same, joined on their hash alone, so that a warehouse can discard rows before it reads their text. */
export const sameByKey = (left: string, right: string, key: string, names: readonly string[]): Sql =>
  sql`${sameColumns(left, right, [key])} AND CASE WHEN ${sameColumns(left, right, names)} THEN TRUE ELSE FALSE END`;

export const ownName = (name: string): Sql => ({ render: (dialect) => dialect.ownName(name) });
export const ownTable = (name: string): Sql => ({ render: (dialect) => dialect.ownTable(name) });
export const scratchTable = (name: string): Sql => ({ render: (dialect) => dialect.scratchTable(name) });
export const userTable = (parts: readonly NamePart[]): Sql => ({ render: (dialect) => dialect.userTable(parts) });
export const columnName = ({ name, isOwn }: Column): Sql =>
  isOwn ? ownName(name) : { render: (dialect) => dialect.exactName(name) };
