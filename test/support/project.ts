import { onTestFinished } from "vitest";
import type { Connection } from "../../adapters/connection.js";
import { connect, warehouseSettings } from "../../adapters/index.js";
import type { ValueType } from "../../sql/dialect.js";
import {
  boolean,
  integer,
  list,
  nullOf,
  ownTable,
  render,
  type Sql,
  type Statement,
  sql,
  text,
  timestamp,
  word,
  words,
} from "../../sql/fragment.js";
import { createTable, epochMicros } from "../../sql/functions.js";
import { parseStamp, stampFromMicros } from "../../sql/stamp.js";
import { Nexus, type NexusOptions, type RunOptions } from "../../src/index.js";
import { groupsOf } from "./model.js";
import { kindOfStatement } from "./tour.js";
import type { TestWarehouse } from "./warehouse.js";

/** The name of a statement that a test slips in among those of nexus. */
export const PLANTED = "injected";

export type Wrap = (connection: Connection) => Connection;

/** A connection with some members replaced. */
export const patched = (connection: Connection, members: Partial<Connection>): Connection =>
  new Proxy(connection, {
    get(target, name) {
      const member = name in members ? members[name] : target[name];
      return typeof member === "function" ? member.bind(target) : member;
    },
  });

/** Shows each statement to `see` as it is sent. */
export const watching =
  (see: (statement: Statement) => unknown): Wrap =>
  (connection) =>
    patched(connection, {
      query: (statement) => (see(statement), connection.query(statement)),
      stream: (statement) => (see(statement), connection.stream(statement)),
      execute: (statement) => (see(statement), connection.execute(statement)),
      commit: (commit) => ([commit.fence, ...commit.statements].forEach(see), connection.commit(commit)),
    });

/** SQL that a test wrote, with `{name}` for a table of the project's schema. */
export const written = (statement: string): Sql => ({
  render: (dialect) => statement.replace(/\{(\w+)\}/g, (_, name) => dialect.ownTable(name)),
});

export const sortRows = <Row>(rows: Row[]) => rows.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));

function literal(value, type: ValueType) {
  if (value === null || value === undefined) return nullOf(type);
  if (type === "timestamp") return timestamp(parseStamp(value));
  if (type === "boolean") return boolean(value);
  return type === "integer" ? integer(value) : text(String(value));
}

/** An empty schema on any warehouse, reached only through the connection interface. It is removed when the test ends. */
export class Project {
  config: Record<string, any> = {};
  private readonly tables = new Map<string, Record<string, ValueType>>();
  private readonly sent = new Set<string>();
  /** Every fact so far, since one that has left the config still follows merges. */
  private readonly facts = new Set<string>();

  protected constructor(
    readonly settings: Record<string, unknown>,
    /** The test's own connection. */
    readonly connection: Connection,
    /** Removes the schema before the test ends, for a test that makes many. */
    readonly remove: () => Promise<void>,
    private readonly around: TestWarehouse["around"] = (nexus) => nexus,
  ) {
    // For the check in tour-check.ts.
    onTestFinished(({ task }) => void (task.meta.statements = [...(task.meta.statements ?? []), ...this.sent]));
  }

  protected static async open(warehouse: TestWarehouse) {
    const { settings, remove: removeSchema } = await warehouse.create();
    const connection = await connect(warehouseSettings.parse(settings), { directory: process.cwd(), readOnly: false });
    let removal: Promise<void> | undefined;
    const remove = () => (removal ??= connection.close().then(removeSchema));
    onTestFinished(remove);
    if (warehouse.setUp) await connection.execute({ name: "test", sql: written(warehouse.setUp) });
    return [settings, connection, remove, warehouse.around] as const;
  }

  static async create(warehouse: TestWarehouse, config = {}) {
    return new Project(...(await Project.open(warehouse))).configure(config);
  }

  configure(changes: Record<string, any>) {
    this.config = { ...this.config, ...changes };
    return this;
  }

  /** The library on this project. `wrap` can plant faults between the engine and the warehouse. */
  nexus(wrap: Wrap = (connection) => connection, hooks: NexusOptions = {}): Nexus {
    const own = this.connection;
    for (const fact of Object.keys(this.config.facts ?? {})) this.facts.add(fact);
    const watched = watching(({ name }) => {
      for (const part of name === PLANTED ? [] : name.split(" + "))
        this.sent.add(kindOfStatement(part, [...this.facts]));
    });
    class Wrapped extends Nexus {
      protected override async connect(readOnly: boolean, isTrial?: boolean) {
        if (!own.exclusive) return wrap(watched(await super.connect(readOnly, isTrial)));
        // A warehouse that admits one connection has to share the test's.
        const before = own.usage();
        const usage = () => ({ ...before, statements: own.usage().statements - before.statements });
        return wrap(watched(patched(own, { usage, close: async () => {} })));
      }
    }
    return this.around(new Wrapped({ config: { ...this.config, warehouse: this.settings as any }, ...hooks }), this);
  }

  /** The text of a `query:` over this project's tables. */
  queryText(query: string | Sql) {
    return render(typeof query === "string" ? written(query) : query, this.connection.dialect);
  }

  execute(statement: string | Sql) {
    return this.connection.execute({
      name: "test",
      sql: typeof statement === "string" ? written(statement) : statement,
    });
  }

  /** Each row as a list of texts. */
  async rows(query: string | Sql) {
    const rows = await this.connection.query({ name: "test", sql: typeof query === "string" ? written(query) : query });
    return rows.map((row) => Object.values(row));
  }

  /** A table's columns, sorted. Those that end in `_at`, `_from`, `_to` or `watermark` come as stamps. */
  async read(table: string, columns: string[], where = "TRUE") {
    const isTime = (name: string) => /(_at|_from|_to|watermark)$/.test(name);
    const selected = columns.map(
      (name, i) => sql`${isTime(name) ? epochMicros(word(name)) : word(name)} AS c${integer(i)}`,
    );
    const rows = await this.rows(sql`SELECT ${list(selected)} FROM ${ownTable(table)} WHERE ${written(where)}`);
    const decoded = rows.map((row) =>
      row.map((value, i) => (value !== null && isTime(columns[i]) ? stampFromMicros(BigInt(value)) : value)),
    );
    return sortRows(decoded);
  }

  async count(table: string, where = "TRUE") {
    return Number((await this.rows(`SELECT COUNT(*) AS n FROM {${table}} WHERE ${where}`))[0][0]);
  }

  async createTable(name: string, columns: Record<string, ValueType>) {
    this.tables.set(name, columns);
    await this.execute(createTable({ name, columns }));
  }

  async addColumn(table: string, name: string, type: ValueType) {
    this.tables.set(table, { ...this.tables.get(table), [name]: type });
    await this.execute(`ALTER TABLE {${table}} ADD COLUMN ${name} ${this.connection.dialect.types[type]}`);
  }

  async insert(table: string, records: Record<string, unknown>[]) {
    const columns = Object.entries(this.tables.get(table));
    for (let at = 0; at < records.length; at += 1000) {
      const values = records
        .slice(at, at + 1000)
        .map((record) => sql`(${list(columns.map(([name, type]) => literal(record[name], type)))})`);
      await this.execute(
        sql`INSERT INTO ${ownTable(table)} (${words(columns.map(([name]) => name))}) VALUES ${list(values)}`,
      );
    }
  }

  /** `entity_type type:value` to entity id. */
  async mapping() {
    const rows = await this.read("nexus_resolved_identifiers", [
      "entity_type",
      "identifier_type",
      "identifier_value",
      "entity_id",
    ]);
    const mapping = new Map(rows.map(([entityType, type, value, id]) => [`${entityType} ${type}:${value}`, id]));
    if (mapping.size < rows.length) throw new Error("an identifier has two mapping rows");
    return mapping;
  }

  /** The entities of one type, as sorted lists of `type:value`. */
  async groups(entityType = "person") {
    const ofType = [...(await this.mapping())].filter(([key]) => key.startsWith(`${entityType} `));
    return groupsOf(new Map(ofType)).map((group) => group.map((key) => key.slice(entityType.length + 1)));
  }

  async idOf(identifier: string, entityType = "person") {
    return (await this.mapping()).get(`${entityType} ${identifier}`);
  }
}

/** An incremental run that is held against no model. */
export const incremental = (project: Project, options: RunOptions = {}) =>
  project.nexus().run({ incremental: true, ...options });

/** The stamp of midnight, or of `time`, on the nth day of 2024. */
export const day = (n: number, time = "00:00:00") =>
  parseStamp(`${new Date(Date.UTC(2024, 0, n)).toISOString().slice(0, 10)} ${time}`);
