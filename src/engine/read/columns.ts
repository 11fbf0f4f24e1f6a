import type { Column } from "../../../sql/dialect.js";
import { didYouMean } from "../../config/names.js";
import { some } from "../phrases.js";

const fold = (name: string): string => name.trim().normalize().toLowerCase();

/** Finds a feed's columns in any letter case, and remembers which were used and which were missing. */
export class ColumnFinder {
  readonly used = new Set<Column>();
  readonly missing: string[] = [];
  /** Columns of JSON, lists or structs where single values are needed. */
  readonly nested = new Set<Column>();

  constructor(readonly columns: readonly Column[]) {}

  peek(name: string): Column | undefined {
    return (
      this.columns.find((column) => column.name === name) ??
      this.columns.find((column) => fold(column.name) === fold(name))
    );
  }

  optional(name: string): Column | undefined {
    const column = this.peek(name);
    if (column) this.used.add(column);
    return column;
  }

  /** A missing column is noted, and a stand-in returned, so that all of them are reported at once. */
  required(name: string): Column {
    const column = this.optional(name);
    if (!column) this.missing.push(name);
    return column ?? { name, kind: "other", type: "" };
  }

  /** As text, JSON's `""` or a list's `[]` would be an identifier that strangers share. */
  scalar(name: string): Column {
    return this.optionalScalar(name) ?? this.required(name);
  }

  optionalScalar(name: string): Column | undefined {
    const column = this.optional(name);
    if (column?.kind === "json") this.nested.add(column);
    return column;
  }

  /** The column that the config names, if it names one. */
  named(name: string | undefined): Column | undefined {
    return name === undefined ? undefined : this.required(name);
  }

  /** The column that the config names, or else the one with the usual name if there is one. */
  configured(name: string | undefined, usual: string): Column | undefined {
    return name === undefined ? this.optional(usual) : this.required(name);
  }

  describeMissing(missing: readonly string[]): string {
    const names = this.columns.map(({ name }) => name);
    const guesses = missing.map((name) => didYouMean(name, names)).join("");
    return `${missing.join(", ")}.${guesses} Its columns are ${some(names, 25) || "none"}.`;
  }
}
