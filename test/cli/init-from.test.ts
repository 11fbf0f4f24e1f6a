// @module-tag slow
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/config/load.js";
import { initFrom } from "../../src/index.js";
import { ROOT, Workspace } from "../support/cli.js";
import { fault } from "../support/world.js";

async function draft(csv: string, file = "rows.csv") {
  const space = new Workspace({ [file]: csv });
  const { source } = await initFrom({ from: space.path(file), directory: space.folder });
  const [loaded] = loadConfig(space.path("nexus.yml"), undefined).sources;
  const identifiers = loaded.identifiers?.map(({ column, type, role }) => [column, type, role].join(" ").trim());
  const config = parse(readFileSync(space.path("nexus.yml"), "utf8"));
  return {
    space,
    loaded,
    identifiers,
    config,
    policy: source.policy,
    written: parse(source.yaml)[source.name],
    doubts: source.doubts.join("\n"),
  };
}

const csvOf = (header: string, count: number, row: (n: number) => string): string =>
  `${header}\n${Array.from({ length: count }, (_, n) => row(n)).join("\n")}\n`;

test("init --from a table writes a project that runs, and then only prints", async () => {
  const space = new Workspace();
  await space.sql(
    "CREATE SCHEMA raw; CREATE TABLE raw.web AS SELECT 'a@x.test' AS email, 'u1' AS user_id, DATE '2026-01-01' AS loaded_at",
  );
  expect(await space.cli(["init", "new", "--from", "raw.web"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("cd new"),
  });
  const config = readFileSync(space.path("new/nexus.yml"), "utf8");
  expect(await space.nexus({ config: space.path("new/nexus.yml") }).run()).toMatchObject({
    entities: 1,
    identifiers: 2,
  });

  const again = await space.cli(["init", "--from", "raw.web", "--config", "new/nexus.yml"]);
  expect(parse(again.stdout)).toEqual({
    web_2: { table: "raw.web", ingested_at: "loaded_at", identifiers: ["email", "user_id"] },
  });
  expect(again.stdout).toContain("# Check: this table is read already by web.");
  expect(readFileSync(space.path("new/nexus.yml"), "utf8")).toBe(config);
});

test("a long-form source's types are ranked however they are sorted, and only accounts get a limit", async () => {
  const types = ["session_id", "device", "${HOME}: #a", "phone", "Email", "sf_contact", "user_id", "company_id"];
  const { space, config, policy } = await draft(
    csvOf("edge_id,entity_type,identifier_type,identifier_value", 200 * types.length, (n) => {
      const [edge, type] = [1 + (n % 200), types[Math.floor(n / 200)]];
      const value = { Email: `p${edge}@x.test`, phone: 5550000 + edge, device: edge === 2 ? 1 : edge }[type] ?? edge;
      return `${edge},${type === "company_id" ? "group" : "person"},${type},${value}`;
    }),
  );
  expect(config).toMatchObject({
    priority: ["user_id", "company_id", "sf_contact", "email", "phone", "${home}: #a", "device", "session_id"],
    fail_if: { fused: 20, entity_size: 1000, merged: 1000 },
  });
  expect(config.identifiers).toEqual({
    user_id: { max_per_entity: 1 },
    company_id: { max_per_entity: 1 },
    email: { blocked: expect.any(Array) },
  });
  expect(policy.yaml).toMatch(/1 of 199 device values stands beside more than one user_id[^]*has 7 identifiers/);
  expect(await space.nexus().run({ incremental: true })).toMatchObject({ entities: 400 });
});

test("an account id that one person has several of gets no limit, and email a generous one", async () => {
  const { space, config, policy } = await draft(
    csvOf("customer_id,email,phone", 40, (n) => `c${n},p${n >> 1}@x.test,+1202555${1000 + ((n + 1) >> 1)}`),
  );
  expect(config.identifiers).toEqual({ email: { max_per_entity: 5, blocked: expect.any(Array) } });
  expect(policy.doubts).toEqual([
    expect.stringMatching(/^20 of 20 email values stand beside more than one customer_id/),
  ]);
  expect(await space.nexus().run({ incremental: true })).toMatchObject({ entities: 4 });
});

test("fail_if lets the first load pass, unless one value makes a hub", async () => {
  const chain = await draft(csvOf("contact_id,phone", 1200, (n) => `c${n >> 1},+1202555${1000 + ((n + 1) >> 1)}`));
  expect(chain.config.fail_if.entity_size).toBe(3000);
  expect(await chain.space.nexus().run({ incremental: true })).toMatchObject({ entities: 1, identifiers: 1201 });

  // It lies beyond the sample, which would have left the column out.
  const hub = await draft(csvOf("contact_id,phone", 2200, (n) => `c${n},+1202555${1000 + Math.min(n, 1000)}`));
  expect(hub.config.fail_if.entity_size).toBe(1000);
  expect(hub.policy.doubts).toEqual([expect.stringMatching(/STOP.* 1,201 identifiers: one phone .* 1,200 contact_id/)]);
});

test("a further source gets suggestions on stderr, and runs without them", async () => {
  const { space } = await draft("user_id,email,cookie\nu1,a@x.test,k1\n");
  await space.nexus().run({ incremental: true });
  const before = readFileSync(space.path("nexus.yml"), "utf8");
  space.write("crm.csv", "contact_id,email\nc1,a@x.test\n");
  const { stdout, stderr } = await space.cli(["init", "--from", "crm.csv"]);
  expect(stderr).toMatch(/^priority: \[user_id, contact_id, email, cookie\]$[^]*needs a full refresh/m);
  expect(readFileSync(space.path("nexus.yml"), "utf8")).toBe(before);
  space.write("nexus.yml", before + stdout);
  expect(await space.nexus().run({ incremental: true })).toMatchObject({ entities: 1, identifiers: 4 });

  space.write(
    "aliases.csv",
    "edge_id,entity_type,identifier_type,identifier_value\n1,person,user_id,u1\n1,person,user_id,u2\n",
  );
  expect((await space.nexus().draftSource(space.path("aliases.csv"))).policy).toMatchObject({
    doubts: [expect.stringMatching(/limit on user_id will refuse.*trusted: true/)],
    needs_refresh: false,
  });
});

test("the rules still load once a preset takes the place of the columns", async () => {
  const { space, config } = await draft(readFileSync(join(ROOT, "examples/snowplow/events.csv"), "utf8"));
  const web = { preset: "snowplow", file: "rows.csv" };
  space.write("nexus.yml", JSON.stringify({ ...config, sources: { web } }));
  expect(loadConfig(space.path("nexus.yml"), undefined).policy).toMatchObject({
    priority: ["user_id", "domain_userid"],
    limits: [{ type: "user_id", most: 1 }],
  });
});

test("awkward names stay text", async () => {
  const names = ["${HOME} email", "a: #b\n- email", "$${X:-\\} email", "null", "é\u2028\u0085 email"];
  const file = "${HOME} [a]: #1*.csv";
  const { space, loaded } = await draft(
    `${names.map((name) => `"${name}"`).join(",")}\n${names.map((_, n) => `u${n}@x.test`).join(",")}\n`,
    file,
  );
  expect(loaded.origin.written).toBe(space.path(file));
  expect(loaded.identifiers.map(({ column }) => column).sort()).toEqual(names.toSorted());
  expect(await space.nexus().run()).toMatchObject({ entities: 5 });
});

test("only the row's own person's identifiers link", async () => {
  const cells = {
    "E-Mail": "a@x.test",
    email2: "b@x.test",
    mobilePhone: "+44 20 7946 0000",
    customerId: "c1",
    guest_1_email: "g@x.test",
    guest_2_email: "h@x.test",
    to_email: "t@x.test",
    email_to: "u@x.test",
    owner: "o@x.test",
    referrer_customer_id: "c2",
    user_id: "staff",
    office_phone: "+44 20 7946 0001",
    company_domain: "x.test",
    client_id: "acme",
    message_id: "m@x.test",
    email_status: "sent",
    domain_sessionid: "s",
    user_ip: "10.0.0.1",
  };
  const { identifiers } = await draft(`${Object.keys(cells).join()}\n${Object.values(cells).join()}\n`);
  expect(identifiers.sort()).toEqual([
    "E-Mail email",
    "customerId customer_id",
    "email2 email",
    "email_to email to_column_8",
    "guest_1_email email guest_1",
    "guest_2_email email guest_2",
    "mobilePhone phone",
    "owner email owner",
    "referrer_customer_id customer_id referrer",
    "to_email email to_column_7",
    "user_id user_id user",
  ]);
});

test("a column that many people share is left out, and a stamp is checked beyond the sample", async () => {
  const rows = Array.from({ length: 1500 }, (_, n) => `u${n}@x.test,till${n % 3},${n < 1499 ? "2026-01-01" : "soon"}`);
  const { identifiers, written, doubts } = await draft(`email,device_id,loaded_at\n${rows.join("\n")}\n`);
  expect(identifiers).toEqual(["email email"]);
  expect(written.vintage).toBe("auto");
  expect(doubts).toMatch(/loaded_at is not a time in 1 of 1,500 rows[^]*device_id has a value that stands beside 334/);
});

test("the order of day and month comes from the data, or is left to the user", async () => {
  expect((await draft("email,date\na@x.test,04/13/2026\n")).written).toMatchObject({
    occurred_at: "date",
    date_order: "mdy",
  });
  const { written, doubts } = await draft("email,date\na@x.test,04/03/2026\n");
  expect(Object.keys(written)).toEqual(["file", "vintage", "identifiers"]);
  expect(doubts).toContain("either way round");
});

test("where nothing can be drafted, nothing is written", async () => {
  const space = new Workspace({
    "edges.csv": "1,2\n3,4\n",
    "gmail.jsonl": '{"_raw_record": {"threadId": "t"}}\n',
    "empty.csv": "",
  });
  const from = (name: string) => expect(initFrom({ from: space.path(name), directory: space.path("new") })).rejects;
  await from("edges.csv").toMatchObject(fault("no_header"));
  await from("gmail.jsonl").toMatchObject(fault("no_identifiers", /_raw_record/, /preset: gmail/));
  await from("empty.csv").toMatchObject(fault("no_identifiers", /is empty/));
  space.write("parts/a.csv", "email,user_id\na@x.test,u1\n");
  space.write("parts/b.csv", "email,note\nb@x.test,hi\n");
  await from("parts/*.csv").toMatchObject(fault("missing_column", /user_id is missing from .*b\.csv/));
  await from("absent.csv").toMatchObject(fault("no_files"));
  expect(existsSync(space.path("new"))).toBe(false);
});

test("a draft names the sources that read its files already", async () => {
  const csv = "email\na@x.test\n";
  const space = new Workspace({
    "in/a.csv": csv,
    "in/b.csv": csv,
    "in/c.tsv": csv,
    "project/nexus.yml": `
sources:
  one: {file: ../in/a.csv, vintage: auto, identifiers: [email]}
  all: {file: "../in/*.csv", vintage: auto, identifiers: [email]}
`,
  });
  const readers = async (from: string) => {
    const { source } = await initFrom({ from: space.path(from), directory: space.path("project") });
    return /read already by (.*?)\./.exec(source.doubts.join("\n"))?.[1];
  };
  expect(await readers("in/a.csv")).toBe("one, all");
  expect(await readers("in/b.csv")).toBe("all");
  expect(await readers("in/[ab].*")).toBe("one, all");
  expect(await readers("in/c.tsv")).toBeUndefined();
});
