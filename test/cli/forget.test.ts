import { expect, test } from "vitest";
import { readRequests } from "../../src/engine/operations/requests.js";
import { Workspace } from "../support/cli.js";

test("a list is previewed with all that would go, and then honoured with further arguments", {
  tags: "slow",
}, async () => {
  const space = new Workspace({
    "nexus.yml": "sources:\n  web: {file: web.csv, vintage: 2024-01-01, identifiers: [email, user_id]}\n",
    "web.csv": "email,user_id\nada@x.test,u1\nbo@x.test,u2\ncy@x.test,u3\n",
    "requests.txt": "email:Ada@x.test\nemail:nobody@x.test\n",
  });
  await space.nexus().run({ incremental: true });
  const args = ["forget", "--from", "requests.txt", "--whole-entity"];
  const preview = await space.cli(args);
  expect(preview.code).toBe(2);
  expect(preview.stderr).toMatch(/^This was a preview\.$/m);
  expect(preview.stdout).toMatch(
    /Would erase.*\nemail:Ada@x.test +email:ada@x.test +web\n +user_id:u1\n.*nothing stored/,
  );
  const { code, document } = await space.json([...args, "user_id:u2", "--yes"]);
  expect([code, document.identifiers, document.requests.map(({ found }) => found)]).toEqual([
    0,
    2,
    [true, true, false],
  ]);
});

const read = async (name: string, content: string | Buffer) =>
  (await readRequests(new Workspace({ [name]: content }).path(name), () => {})).map(
    ({ type, value }) => `${type} ${value}`,
  );

test.each([
  ["lines.txt", "# today\r\nemail:zoë@x.test \r\n\r\nuser_id:007"],
  ["excel.csv", '\ufeff"email:zoë@x.test";\nuser_id:007;\n'],
  ["notepad.txt", Buffer.from("\ufeffemail:zoë@x.test\nuser_id:007\n", "utf16le")],
  ["table.csv", Buffer.from("Ticket;Type;Value\n1;email;zoë@x.test\n2;user_id;007\n", "latin1")],
  ["table.jsonl", '{"type":"email","value":"zoë@x.test"}\n{"type":"user_id","value":"007"}\n'],
])("the requests of %s are read", async (name, content) => {
  expect(await read(name, content)).toEqual(["email zoë@x.test", "user_id 007"]);
});

test.each([
  ["no type", "email:a@x.test\nb@x.test\n", /line 2: "b@x.test" is not one identifier/],
  ["two requests on a line", "email:a@x.test, email:b@x.test\n", /line 1: .* is not one identifier/],
  ["a second cell", "user_id:7\tticket 12\n", /line 1: .* is not one identifier/],
  ["too many requests", "user_id:7\n".repeat(10_001), /10,000 requests/],
])("a list with %s is refused", async (_, content, message) => {
  await expect(read("requests.txt", content)).rejects.toMatchObject({
    code: "invalid_requests",
    message: expect.stringMatching(message),
  });
});
