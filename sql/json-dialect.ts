/** Repeats each row once per item, or once with a NULL item where there is none. */
export interface Unnesting {
  /** Stands once in the select list. */
  readonly item: string;
  /** Follows the table after FROM. */
  readonly join: string;
}

/** Taking documents and text apart. No input is an error. A `path` is written like `payload.headers[0].name`. */
export interface JsonDialect {
  /** Text as a document, or NULL where it is not JSON. */
  parse(value: string): string;
  member(value: string, path: string): string;
  /** A string, number or boolean as text. NULL for anything else. */
  scalar(value: string, path: string): string;
  /** The elements of an array. Anything else has none. */
  eachElement(value: string): Unnesting;
  /** The whole matches of a pattern, which must not match empty text. */
  eachMatch(value: string, pattern: string): Unnesting;
}
