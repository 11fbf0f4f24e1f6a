import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../adapters/decode.js";
import { refusal } from "../../../adapters/errors.js";
import { readLocalTable } from "../../../adapters/local.js";
import { settingsOf } from "../../../sql/settings.js";
import { didYouMean } from "../../config/names.js";
import { IDENTIFIER_HINT, splitIdentifier } from "../clean/identifier.js";
import { formatCount, some } from "../phrases.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import type { OperationOptions } from "./subject.js";

/** One identifier to forget. */
export interface ErasureRequest {
  readonly type: string;
  /** As it was written. */
  readonly value: string;
  /** Where it stands in a file, to start a message. */
  readonly place: string;
}

/** They travel to the warehouse in one statement, which may have about 1 MB. */
const MOST_REQUESTS = 10_000;
const MOST_BYTES = 20_000_000;

const SHAPES =
  "Write one type:value on each line, such as email:ada@example.com, or give a table with the columns type and value.";
const badList = (message: string, remedy = SHAPES) => refusal("invalid_requests", message, remedy);
const tooLong = (path: string) =>
  badList(
    `${path} is too long: a run takes ${formatCount(MOST_REQUESTS)} requests.`,
    "Split the list, and forget each part.",
  );

export const requestOf = (argument: string, place = ""): ErasureRequest => ({
  ...splitIdentifier(argument, place),
  place,
});

/** A spreadsheet that saves one column quotes some cells, and may add empty ones. */
const unquoted = (line: string): string =>
  line
    .replace(/[\s,;]+$/, "")
    .trim()
    .replace(/^"(.*)"$/, (_, inner: string) => inner.replaceAll('""', '"'));

/** The requests in a file of lines or of a table. */
export async function readRequests(path: string, warn: (message: string) => void): Promise<ErasureRequest[]> {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file || file.isDirectory()) throw badList(`There is no file ${path}.`, "Check the path after --from.");
  if (file.size > MOST_BYTES) throw tooLong(path);
  const lines = decodeText(readFileSync(path))
    .split(/\r\n?|\n/)
    .map((line, index) => ({ line: unquoted(line), place: `${path}, line ${index + 1}: ` }))
    .filter(({ line }) => line !== "" && !line.startsWith("#"));
  const isTable = /\.(gz|parquet|pq)$/i.test(path) || lines.slice(0, 20).some(({ line }) => isHeader(line));
  const requests = isTable ? await readRows(path, warn) : lines.map(({ line, place }) => requestIn(line, place));
  if (requests.length > MOST_REQUESTS) throw tooLong(path);
  return requests;
}

const isHeader = (line: string): boolean =>
  /\btype\b/i.test(line) && /\bvalue\b/i.test(line) && !/^[\w .-]+:/.test(line);

/** A second cell or request on the line would become part of the value, and nobody would be erased. */
function requestIn(line: string, place: string): ErasureRequest {
  if (/^[\w .-]+:/.test(line) && !/\t|@.*[\s,;]/.test(line.replace(/^[^:]*:\s*/, ""))) return requestOf(line, place);
  throw badList(`${place}"${line.slice(0, 80)}" is not one identifier.`);
}

async function readRows(path: string, warn: (message: string) => void): Promise<ErasureRequest[]> {
  const { rows, columns, warnings } = await readLocalTable(path, ["type", "value"], MOST_REQUESTS + 1);
  if (!rows)
    throw badList(`${path} lacks the column type or value. Its columns are ${some(columns.map(({ name }) => name))}.`);
  for (const warning of warnings) warn(warning);
  return rows.flatMap(([type, value], index) => {
    const place = `${path}, row ${index + 1}: `;
    if (!type?.trim() && !value?.trim()) return [];
    if (!type?.trim()) throw badList(`${place}it has no type.`);
    return { type: type.trim(), value: value ?? "", place };
  });
}

/** A value this short is part of many a ticket number, so it counts only as a word. */
const CHANCE_LENGTH = 3;

export const revealingReason = () =>
  refusal(
    "usage",
    "--reason holds a value to be forgotten, which the ledger would then keep.",
    "Give a ticket number instead.",
  );

export const emptyRequest = ({ type, value, place }: ErasureRequest) =>
  refusal("usage", `${place}"${type}:${value}" has no value to forget: it is empty or a placeholder.`, IDENTIFIER_HINT);

/** What can be told of requests without the warehouse. */
export function guardRequests(
  session: Session,
  { rules }: State,
  requests: readonly ErasureRequest[],
  { wholeEntity, reason }: ForgetOptions,
): void {
  for (const { type, value, place } of requests) {
    if (wholeEntity && settingsOf(session.config.identifiers, type).temporal) {
      throw refusal(
        "usage",
        `${place}${type} is temporal, so it belongs to no one entity.`,
        "`nexus lookup` finds its holder. Name one of that entity's identifiers.",
      );
    }
    const written = value.trim().toLowerCase();
    if (written.length > CHANCE_LENGTH && reason?.toLowerCase().includes(written)) throw revealingReason();
  }
  for (const type of new Set(requests.map((request) => request.type))) {
    if (!rules.identifiers.has(type.toLowerCase()))
      session.warn(`No identifier of type ${type} has been seen.${didYouMean(type, [...rules.identifiers.keys()])}`);
  }
}

export interface ForgetOptions extends OperationOptions {
  /** Forget every identifier of the entity that has this one. */
  readonly wholeEntity?: boolean | undefined;
  /** A file of further requests: one `type:value` a line, or a table with `type` and `value`. */
  readonly from?: string | undefined;
  /** In a list, also erase the whole entities that may be two people. */
  readonly acceptShared?: boolean | undefined;
  /** Keep out only what occurred before now. */
  readonly allowReturn?: boolean | undefined;
}
