import { closeSync, openSync, readSync } from "node:fs";
import {
  Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseAllDocuments,
  visit,
} from "yaml";
import { decodeText } from "../../adapters/decode.js";
import { messageOf, refusal } from "../../adapters/errors.js";
import { findRunawayAlias } from "./aliases.js";

export type Path = readonly PropertyKey[];

export interface Problem {
  readonly path: Path;
  readonly message: string;
}

/** A config before validation. */
export interface ConfigDocument {
  readonly name: string;
  readonly value: unknown;
  /** Variables that cannot be expanded. */
  readonly unset: readonly Problem[];
  lineOf(path: Path): number | undefined;
}

const MAX_BYTES = 2 ** 20;
const VARIABLE = /\$?\$\{([A-Za-z_]\w*)(?::-([^}\n]*)|([^}\n]*))\}/g;
const HIDDEN_VARIABLE = /\uE000(\d+)\uE001/g;

/** A pipe or a device has no size to ask for. */
function readAtMost(path: string, limit: number): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(limit);
    for (let filled = 0; ; ) {
      const read = readSync(descriptor, bytes, filled, limit - filled, null);
      if (read === 0) return bytes.subarray(0, filled);
      filled += read;
    }
  } finally {
    closeSync(descriptor);
  }
}

function readText(path: string): string {
  try {
    const bytes = readAtMost(path, MAX_BYTES + 1);
    if (bytes.length <= MAX_BYTES) return decodeText(bytes);
  } catch (error) {
    const missing = error instanceof Error && "code" in error && error.code === "ENOENT";
    throw missing
      ? refusal(
          "config_missing",
          `There is no config at ${path}.`,
          "Run `nexus init` to write one, or name yours with --config.",
        )
      : refusal(
          "config_unreadable",
          `Could not read ${path}: ${messageOf(error)}`,
          "Name a readable file with --config.",
        );
  }
  throw refusal(
    "config_too_large",
    `${path} is over 1 MiB, too large for a config.`,
    "Check that --config names the right file.",
  );
}

/** Reads YAML with every scalar as written, so that 007 stays 007, and with variables expanded in values. */
export function readDocument(
  path: string,
  name: string,
  environment: Readonly<Record<string, string | undefined>>,
): ConfigDocument {
  // Variables are hidden from the parser: their braces would end a {flow: map}, and their values must not become YAML.
  const variables: RegExpExecArray[] = [];
  const source = readText(path)
    .replace(/\r\n?/g, "\n")
    .replace(VARIABLE, (whole) => `\uE000${variables.push(...whole.matchAll(VARIABLE)) - 1}\uE001`);

  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(source, { lineCounter, merge: true, prettyErrors: false, logLevel: "silent" });
  const [document = new Document(), second] = documents.filter(
    ({ contents, errors }) => errors.length > 0 || !isScalar(contents) || contents.value !== null,
  );
  const invalid = (place: string, cause: string) =>
    refusal(
      "config_invalid",
      `${place} is not valid YAML: ${cause}.`,
      "Indent with spaces, and quote values that hold : # [ { or start with *.",
    );
  const placeAt = (offset = 0) => `${name}, line ${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  // The parser's messages can end with the value, which may be a secret.
  if (error)
    throw invalid(`${placeAt(error.pos[0])},`, error.message.replace(/(?<=extra characters|tag|sequence):? .*/s, ""));
  if (second) {
    throw refusal(
      "config_invalid",
      `${placeAt(second.range[0])}: a second YAML document starts here.`,
      "A config is one document: remove the `---` between the two.",
    );
  }
  const runaway = findRunawayAlias(document);
  if (runaway) {
    const { alias, fault } = runaway;
    const message = `${placeAt(alias.range?.[0])}: the alias *${alias.source} ${fault}.`;
    throw refusal("config_invalid", message, "Remove the alias, or write out the value that you mean.");
  }

  visit(document, {
    Alias(_, node) {
      if (!node.resolve(document))
        throw invalid(`${placeAt(node.range?.[0])},`, "a value starts with *, and names no anchor");
    },
    Scalar(key, node) {
      if (key === "key" && typeof node.value === "string" && node.value.includes("\uE000")) {
        const place = placeAt(node.range?.[0]);
        throw refusal("config_invalid", `${place}: variables expand in values, not in keys.`, "Write the key out.");
      }
      const isNullValue = node.value === null && key === "value";
      if (typeof node.value !== "symbol" && !isNullValue)
        node.value = typeof node.value === "string" ? node.value : node.source;
    },
  });

  const unset: Problem[] = [];
  const expand = (written: string, at: Path): string =>
    written.replace(HIDDEN_VARIABLE, (_, index: string) => {
      const [whole = "", variable = "", fallback, otherForm] = variables[Number(index)] ?? [];
      if (whole.startsWith("$$")) return whole.slice(1);
      if (otherForm || fallback?.includes("${")) {
        const forms = `\${${variable}} or \${${variable}:-default}, or start with $$ to keep it as text`;
        unset.push({ path: at, message: `uses ${variable} in a form that nexus does not expand. Write ${forms}` });
        return whole;
      }
      const value = fallback === undefined ? environment[variable] : environment[variable] || fallback;
      if (value === undefined) {
        unset.push({
          path: at,
          message: `uses ${variable}, which is not set. Export it, or write \${${variable}:-default}`,
        });
      }
      return value ?? whole;
    });

  let value: unknown;
  try {
    value = document.toJS();
  } catch (aliasError) {
    throw invalid(name, messageOf(aliasError));
  }

  const lineOf = (at: Path): number | undefined => {
    let node: unknown = document.contents;
    let found: Node | undefined;
    for (const step of at) {
      if (isAlias(node)) node = node.resolve(document);
      const next: unknown = isMap(node)
        ? node.items.find((pair) => isScalar(pair.key) && pair.key.value === step)
        : isSeq(node) && typeof step === "number" && node.items[step];
      const marker = isPair(next) ? next.key : next;
      if (!isNode(marker)) break;
      found = marker;
      node = isPair(next) ? next.value : next;
    }
    return found?.range ? lineCounter.linePos(found.range[0]).line : undefined;
  };
  return { name, value: tidy(value ?? {}, [], expand), unset, lineOf };
}

/** Expands variables. A key with nothing after it counts as absent, unless it names something, as under `sources`. */
function tidy(value: unknown, at: Path, expand: (written: string, at: Path) => string): unknown {
  if (typeof value === "string") return expand(value, at);
  if (at.length > 16 || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item, index) => tidy(item, [...at, index], expand));
  const namesThings = at.length === 1 && !["warehouse", "fail_if", "edge_quality"].includes(String(at[0]));
  const entries = Object.entries(value).filter(([, item]) => item !== null || namesThings);
  return Object.fromEntries(entries.map(([key, item]) => [key, tidy(item ?? {}, [...at, key], expand)]));
}
