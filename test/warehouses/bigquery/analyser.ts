import type { ZetaSql } from "./zetasql.js";

interface Table {
  path: string[];
  columns: { name: string; type: object }[];
  /** The statement that made it, if it is a view. */
  view?: string;
}

export interface Place {
  projectId: string;
  datasetId: string;
}

/** ZetaSQL wraps each node in one message per ancestor class. */
const unwrap = (node: any): [string, any] => {
  const [[kind, inner]] = Object.entries<any>(node);
  return /^resolved.*Node$/.test(Object.keys(inner)[0]) ? unwrap(inner) : [kind, inner];
};

/** A node's fields with those that it inherits. */
const fieldsOf = (node: any): any => (node ? { ...fieldsOf(node.parent), ...node } : {});

const keyOf = (path: string[]) => path.join(".");

function alter(table: Table, action: object): Table {
  const [kind, node] = unwrap(action);
  const { column: retyped, name = retyped, newName, columnDefinition, updatedType } = fieldsOf(node);
  const is = (column, wanted = name) => column.name.toLowerCase() === wanted.toLowerCase();
  const changed = (change) => ({ ...table, columns: table.columns.map((c) => (is(c) ? { ...c, ...change } : c)) });
  switch (kind) {
    case "resolvedAddColumnActionNode":
      if (table.columns.some((column) => is(column, columnDefinition.name))) return table;
      return { ...table, columns: [...table.columns, { name: columnDefinition.name, type: columnDefinition.type }] };
    case "resolvedDropColumnActionNode":
      return { ...table, columns: table.columns.filter((column) => !is(column)) };
    case "resolvedRenameColumnActionNode":
      return changed({ name: newName });
    case "resolvedAlterColumnSetDataTypeActionNode":
      return changed({ type: updatedType });
    default:
      return table;
  }
}

/** Passes statements through ZetaSQL, with a catalog that follows their DDL. */
export class Analyser {
  private readonly tables = new Map<string, Table>();

  constructor(private readonly zetasql: ZetaSql) {}

  /** Throws ZetaSQL's complaint. Returns the analysed statements, for `follow`. */
  async analyse(script: string, place: Place): Promise<object[]> {
    const statements = [];
    for (let at = 0; at < Buffer.byteLength(script); ) {
      const reply = await this.zetasql.analyse(script, at, this.catalogFor(script, place));
      statements.push(reply.resolvedStatement);
      at = reply.resumeBytePosition;
    }
    return statements;
  }

  /** Records what a statement that ran did to the catalog. */
  async follow(statement: object, script: string, place: Place) {
    const [kind, node] = unwrap(statement);
    const { namePath, createMode, columnDefinitionList, outputColumnList, alterActionList } = fieldsOf(node);
    if (!namePath) return;
    const path = [...[place.projectId, place.datasetId].slice(0, 3 - namePath.length), ...namePath];
    const before = this.tables.get(keyOf(path));
    if (/^resolvedCreate(Table|View)/.test(kind)) {
      if (before && createMode === "CREATE_IF_NOT_EXISTS") return;
      const columns = (columnDefinitionList ?? outputColumnList).map((c) => ({ name: c.name, type: c.column.type }));
      this.tables.set(keyOf(path), { path, columns, view: kind.includes("View") ? script : undefined });
    } else if (kind === "resolvedDropStmtNode") this.forget(path);
    else if (alterActionList && before) {
      this.tables.set(keyOf(path), alterActionList.reduce(alter, before));
      await this.refreshViews(place);
    }
  }

  /** Takes the path of a table, or of a dataset. */
  forget(path: string[]) {
    for (const [key, table] of this.tables) {
      if (path.every((part, i) => table.path[i] === part)) this.tables.delete(key);
    }
  }

  /** A view of `SELECT *` gains the columns that its table gains. */
  private async refreshViews(place: Place) {
    for (const { view, path } of this.tables.values()) {
      if (!view || path[1] !== place.datasetId) continue;
      const [statement] = await this.analyse(view, place).catch(() => []);
      if (statement) await this.follow(statement, view, place);
    }
  }

  /**
   * ZetaSQL ignores the case of table names, and BigQuery does not.
   * So it is shown only the tables whose names stand in the script as they were created.
   */
  private catalogFor(script: string, { projectId, datasetId }: Place): object {
    const written = (name: string) => new RegExp(`(?<!\\w)${name.replace(/\W/g, "\\$&")}(?!\\w)`).test(script);
    const named = [...this.tables.values()].filter(
      ({ path }) => (path[1] === datasetId || script.includes(path[1])) && written(path[2]),
    );
    // A wildcard has the columns of the newest table that it matches.
    const wildcards = [...script.matchAll(/`([\w.-]+)\*`/g)].flatMap(([, prefix]) => {
      const newest = [...this.tables].findLast(([key]) => key.startsWith(prefix))?.[1];
      const suffix = { name: "_TABLE_SUFFIX", type: { typeKind: "TYPE_STRING" }, isPseudoColumn: true };
      return newest ? { name: `${prefix}*`, column: [...newest.columns, suffix] } : [];
    });
    const tablesOf = (dataset: string) =>
      named.filter(({ path }) => path[1] === dataset).map(({ path, columns }) => ({ name: path[2], column: columns }));
    const datasets = [...new Set(named.map(({ path }) => path[1]))].map((name) => ({ name, table: tablesOf(name) }));
    return {
      name: "",
      table: [...tablesOf(datasetId), ...new Map(wildcards.map((table) => [table.name, table])).values()],
      catalog: [...datasets, { name: projectId, catalog: datasets }],
    };
  }
}
