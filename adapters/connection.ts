import type { Column, Dialect, NamePart } from "../sql/dialect.js";
import type { Sql, Statement } from "../sql/fragment.js";
import type { FileMark, FileSource } from "./files.js";
import type { FileJob, Written } from "./local.js";

/** Keys are lower-case. Values are text: integers in full, booleans as `true` or `false`. Select times as epoch micros. */
export type Row = Readonly<Record<string, string | null>>;

export interface Transaction {
  /** An UPDATE of the one state row. It must change exactly that row, or nothing is committed. */
  readonly fence: Statement;
  /** A boolean expression, true once `fence` has taken effect, for warehouses that give no row count in a script. */
  readonly fenced: Sql;
  /** DML only. */
  readonly statements: readonly Statement[];
}

/**
 * `fenced_out`: another run got there first and nothing was written.
 * `unknown`: the reply was lost, so only the ledger can tell. A commit that surely failed throws.
 */
export type CommitOutcome = "committed" | "fenced_out" | "unknown";

export interface Usage {
  /** Statements that the warehouse ran, each one of a transaction counted. */
  readonly statements: number;
  /** NULL where the warehouse does not bill by the byte, or has withheld a bill. */
  readonly bytesBilled: number | null;
  readonly isBillWithheld?: boolean;
  /** Only where the warehouse says so: how many statements were given masked values. */
  readonly maskedReads?: number;
}

/** How a user's table is split up, where only a test on one column spares a read of it all. */
export interface Partitioning {
  readonly column: Column;
  /** Only where the warehouse fills the column with the start of the hour, day, month or year of loading: that span, in microseconds. */
  readonly loadSpan?: bigint;
  /** Whether a query with no such test is refused. */
  readonly isRequired: boolean;
}

export interface TableFacts {
  readonly columns: readonly Column[];
  readonly partitioning: Partitioning | undefined;
}

export interface OpenFiles {
  /** Stands after FROM. Besides `columns` it has FILE_MODIFIED_COLUMN. */
  readonly relation: Sql;
  readonly columns: readonly Column[];
  readonly warnings: readonly string[];
  /** Only where files are tracked: one for each that matches, those that are left out too. */
  readonly marks?: readonly FileMark[] | undefined;
}

/**
 * All that the engine knows of a warehouse. Faults that have a known remedy are thrown as NexusError,
 * and others as plain errors holding the warehouse's own words.
 */
export interface Connection {
  readonly dialect: Dialect;
  /** Where nexus's tables are, for messages. It holds no secret. */
  readonly label: string;
  /** Whether being connected already keeps other runs out, so that no lease is needed. */
  readonly exclusive: boolean;

  query(statement: Statement): Promise<Row[]>;
  /** For answers too large to hold. */
  stream(statement: Statement): AsyncIterable<Row[]>;
  /** Returns how many rows a DML statement changed. An UPDATE that loses a race with another changes none. */
  execute(statement: Statement): Promise<number>;
  commit(transaction: Transaction): Promise<CommitOutcome>;

  /** The lower-cased names of the lasting tables and views that start with `nexus_`. */
  listTables(): Promise<string[]>;
  /** The stored names of the tables and views in a user's schema, which may be qualified by its database. */
  tablesIn(schema: readonly NamePart[]): Promise<string[]>;
  /** The columns of a table or bracketed query, without reading its rows. */
  describe(relation: Sql): Promise<Column[]>;
  /** Only where that tells more than `describe`, and needs no right to every column. Nothing for a view. */
  describeTable?(table: readonly NamePart[]): Promise<TableFacts | undefined>;
  /** Only where there are such: those of a relation's columns that nexus cannot keep a copy of, each with its true type. */
  unstorable?(relation: Sql, columns: readonly Column[]): Promise<Column[]>;
  /** Only where the warehouse bills by the byte: what a statement would bill, found free of charge. NULL where it will not say. */
  estimate?(statement: Statement): Promise<number | null>;
  /** Only where the connection is exclusive: whether this is a stored table, which then cannot change under a run. */
  holdsStill?(relation: Sql): Promise<boolean>;
  /** Only where a LIMIT does not lower the bill: a table's first rows, free of charge, or nothing where they are not. */
  preview?(table: readonly NamePart[], limit: number): Promise<Row[] | undefined>;
  /** Only where the warehouse can read local files. */
  openFiles?(source: FileSource): Promise<OpenFiles>;
  /** Only where the warehouse can write local files. The statement gives each of the job's columns as text. */
  copyToFile?(statement: Statement, job: FileJob): Promise<Written>;
  /** Drops those that exist. */
  dropScratch(names: readonly string[]): Promise<void>;

  usage(): Usage;
  /** Stops the statements in flight, which then reject. The connection stays usable, to free the lease. */
  cancel(): Promise<void>;
  /** `warn` hears of what could not be tidied. */
  close(warn?: (message: string) => void): Promise<void>;
}

export interface ConnectOptions {
  /** The folder that relative paths start from. */
  readonly directory: string;
  /** The command writes only scratch tables. */
  readonly readOnly: boolean;
  /** The command only tries the warehouse out, so what connecting has to create goes again at the close. */
  readonly isTrial?: boolean | undefined;
  /** Ends a wait for another call of this process. */
  readonly signal?: AbortSignal | undefined;
}
