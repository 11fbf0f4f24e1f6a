// Work that must grow no faster than the job: the CPU time of an awkward input, against a plain one.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { count, seconds } from "./figures.js";

const STAMP = "TIMESTAMP '2025-01-01' AS _ingested_at";
const RUN = ["run", "--incremental"];
const SIZES = { holders: 40_000, cells: 100_000, blocked: 3000, emails: 20_000, people: 10_000 };

const numbered = (length, name) => Array.from({ length }, (_, n) => name(n));

/** A project whose one wide source has these columns, as expressions of the row number `n`. */
async function seeded(bench, { rows, columns, source, ...config }) {
  const project = bench.project({ sources: { seen: { table: "seen", ...source } }, ...config });
  await project.sql(`CREATE TABLE seen AS SELECT ${columns.join(", ")}, ${STAMP} FROM range(${rows}) AS t(n)`);
  return project;
}

async function expectRows(project, relation, expected) {
  const [[found]] = await project.sql(`SELECT count(*) FROM ${relation}`);
  if (Number(found) !== expected) throw new Error(`${relation} has ${found} rows, and should have ${expected}.`);
}

async function matchPayments(bench, cards) {
  const project = await seeded(bench, {
    rows: SIZES.holders,
    columns: [
      "n AS payment",
      "'holder' || n AS user_id",
      `'card' || n % ${cards} AS card`,
      "make_timestamp(n * 60000000) AS occurred_at",
    ],
    source: { identifiers: ["user_id", "card"] },
    identifiers: { card: { temporal: true } },
    facts: { payments: { table: "seen", key: "payment", match: ["card"] } },
  });
  const { cpu } = project.nexus(...RUN);
  const paidByHolder = `nexus_fact_payments AS p JOIN nexus_resolved_identifiers AS i
    ON i.entity_id = p.entity_id AND i.identifier_value = p.user_id`;
  await expectRows(project, paidByHolder, SIZES.holders);
  return cpu;
}

async function readTraits(bench, width) {
  const traits = numbered(width, (n) => `answer${n}`);
  const project = await seeded(bench, {
    rows: SIZES.cells / width,
    columns: ["'user' || n AS user_id", ...traits.map((trait) => `'yes' || n AS ${trait}`)],
    source: { identifiers: ["user_id"], traits },
  });
  const { cpu } = project.nexus(...RUN);
  await expectRows(project, "nexus_resolved_entity_traits", SIZES.cells);
  return cpu;
}

async function blockEmails(bench, mailbox) {
  const project = await seeded(bench, {
    rows: SIZES.emails,
    columns: ["'info@shop' || n || '.test' AS email"],
    source: { identifiers: ["email"] },
    identifiers: { email: { blocked: numbered(SIZES.blocked, (n) => `${mailbox}@shop${n}.test`) } },
  });
  const { cpu } = project.nexus(...RUN);
  await expectRows(project, "nexus_resolved_identifiers", SIZES.emails - SIZES.blocked);
  return cpu;
}

/** People with a device and an email each, except that the first `sharing` have one device between them. */
async function people(bench, sharing) {
  const project = await seeded(bench, {
    rows: SIZES.people,
    columns: [
      `CASE WHEN n < ${sharing} THEN 'kiosk' ELSE 'phone' || n END AS device`,
      "'user' || n || '@mail.test' AS email",
      "'Name ' || n AS name",
    ],
    source: { identifiers: ["device", "email"], traits: ["name"] },
  });
  project.nexus(...RUN);
  return project;
}

const EMAILS = "nexus_resolved_identifiers WHERE identifier_type = 'email'";

async function forgetEntity(bench, emails) {
  const project = await people(bench, emails);
  const { cpu } = project.nexus("forget", "device:kiosk", "--whole-entity", "--yes");
  await expectRows(project, EMAILS, SIZES.people - emails);
  return cpu;
}

async function forgetList(bench, requests) {
  const project = await people(bench, 0);
  const file = join(project.folder, "requests.txt");
  writeFileSync(file, numbered(requests, (n) => `email:user${n}@mail.test\n`).join(""));
  const { cpu } = project.nexus("forget", "--from", file, "--yes");
  await expectRows(project, EMAILS, SIZES.people - requests);
  return cpu;
}

const RATIOS = [
  {
    name: `One card of ${count(SIZES.holders)} holders, against a card each`,
    cost: matchPayments,
    plain: SIZES.holders,
    awkward: 1,
    atMost: 2,
  },
  {
    name: `${count(SIZES.cells)} trait cells in 500 columns, against 50`,
    cost: readTraits,
    plain: 50,
    awkward: 500,
    atMost: 2.5,
  },
  {
    name: `${count(SIZES.blocked)} blocked wildcards, against exact values`,
    cost: blockEmails,
    plain: "info",
    awkward: "*",
    atMost: 2.5,
  },
  {
    name: "Forgetting an entity of 1,000 identifiers, against 10",
    cost: forgetEntity,
    plain: 10,
    awkward: 1000,
    atMost: 2.5,
  },
  { name: "Forgetting a list of 1,000 requests, against one", cost: forgetList, plain: 1, awkward: 1000, atMost: 2 },
];

/** Its sizes are fixed, and CPU time is steady enough for one sample of each. */
export async function growth(bench) {
  for (const { name, cost, plain, awkward, atMost } of RATIOS) {
    const [usual, found] = [await cost(bench, plain), await cost(bench, awkward)];
    bench.figure(name, `${seconds(found)}, ${seconds(usual)} of CPU`);
    bench.target("As a ratio", found / usual, { atMost });
  }
}
