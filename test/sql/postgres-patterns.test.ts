import { expect, test } from "vitest";
import { cheapTests, pattern } from "../../adapters/postgres/regex.js";

test("a dot matches no line break, but a dot in brackets or after a backslash stays", () => {
  expect(pattern(String.raw`a.[.]\.[^].].`)).toBe(String.raw`E'a[^\\n][.]\\.[^].][^\\n]'`);
});

test.each([
  ["^54:9?0", ["starts_with(v, '54:')"]],
  ["^ab+c", ["starts_with(v, 'ab')"]],
  ["^>(1|7):8", ["starts_with(v, '>')"]],
  ["^([1-9])[.]0*[eE][+]?", ["translate(v, '.', '') <> v", "translate(v, 'eE', '') <> v"]],
  ["^a?(b)c{0,2}[^d][e-f]\\.", []],
  ["^a|b", []],
  ["(a)(b|c)*.$", []],
])("text is spared the pattern %s only where it cannot match", (written, tests) => {
  expect(cheapTests(written).map((cheap) => cheap("v"))).toEqual(tests);
});
