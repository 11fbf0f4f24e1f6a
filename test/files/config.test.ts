import { chmodSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { readNamedConnection } from "../../adapters/snowflake/named-connection.js";
import { loadConfig } from "../../src/config/load.js";
import { Workspace } from "../support/cli.js";

const load = (yaml: string) => loadConfig(new Workspace({ "nexus.yml": yaml }).path("nexus.yml"), undefined);

test("a second document in the config is refused, unless it is empty", () => {
  expect(() => load("incremental: true\n---\nlookback: 2h\n")).toThrow(/line 2: a second YAML document/);
  expect(load("---\n# ours\n---\nincremental: true\n---\n")).toMatchObject({ incremental: true });
  expect(load("# nothing yet\n")).toMatchObject({ incremental: false });
});

test("a config may hold 1 MiB, and one with no end is refused", () => {
  const padded = (bytes: number) => "incremental: true\n".padEnd(bytes, "#");
  expect(load(padded(2 ** 20))).toMatchObject({ incremental: true });
  expect(() => load(padded(2 ** 20 + 1))).toThrow(/over 1 MiB/);
  expect(() => loadConfig("/dev/zero", undefined)).toThrow(/over 1 MiB/);
});

const TOML = '[dev]\r\npassword = "pässword"\r\n';

test.each([
  ["utf16le", `\ufeff${TOML}`],
  ["latin1", TOML],
] as const)("connections.toml in %s keeps its password", async (encoding, text) => {
  const space = new Workspace();
  space.write("connections.toml", Buffer.from(text, encoding));
  chmodSync(space.path("connections.toml"), 0o600);
  vi.stubEnv("SNOWFLAKE_HOME", space.folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await readNamedConnection("dev")).toEqual({ password: "pässword" });
});

test.each([
  ["incremental: true\na: &x [*x]\n", 2],
  ["sources: &x\n  a: {}\n  b: *x\n  c: *x\n  d: *x\n  e: *x\n", 3],
  ["a: &x\n  b:\n    <<: *x\n", 3],
])("an alias that holds itself is refused with its line: %j", (yaml, line) => {
  expect(() => load(yaml)).toThrow(`line ${line}: the alias *x stands inside the value that it names`);
});

test.each([
  ["values", "[x]", (aliases: string) => `[${aliases}]`],
  ["empty lists", "[]", (aliases: string) => `[${aliases}]`],
  ["merged maps", "{}", (aliases: string) => `{<<: [${aliases}]}`],
])("an alias bomb of %s is refused with its line", (_, seed, wrap) => {
  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} ${wrap(`*a${n}, `.repeat(10))}\n`);
  expect(() => load(`a0: &a0 ${seed}\n${levels.join("")}`)).toThrow(/line 7: the alias \*a5 expands the config/);
});

test("aliases may share settings, and an anchor may be used again inside its own value", () => {
  const { sources } = load(
    "sources:\n  a: &x {table: &x t, identifiers: &ids [*x]}\n  b: {table: *x, identifiers: *ids}\n",
  );
  expect(sources).toHaveLength(2);
});
