// `npm start`: plays the demo project in .demo/, delivering its files a day at a time.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const example = join(root, "examples", "demo");
const project = join(root, ".demo");

const DAYS = {
  "2026-03-02": "Monday. The first visits, orders and the CRM export arrive, and epoch 1 starts.",
  "2026-03-03": "Tuesday. Bo signs in, so his cookie gains an email. Two strangers are born.",
  "2026-03-04":
    "Wednesday. One stranger signs in as Ada: it was her phone, and the two entities merge. Her order of 420.00 is corrected.",
  "2026-03-05":
    "Thursday. A visit turns up stamped before the watermark. We also learn that Cy's card went to Bo on Tuesday.",
  "2026-03-06":
    "Friday. Bo and then Ada sign in on one tablet. An entity may hold one user id, so her link to it is refused.",
};

function answer(expected, ...args) {
  console.log(`$ nexus ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [join(root, "bin", "run.js"), ...args], {
    cwd: project,
    stdio: "inherit",
  });
  if (status !== expected) process.exit(status || 1);
}

const nexus = (...args) => answer(0, ...args);

function exported(table, file) {
  nexus("export", table, "--to", file, "--quiet");
  return readFileSync(join(project, file), "utf8").trimEnd();
}

const rowsOf = (table) =>
  exported(table, `${table}.jsonl`)
    .split("\n")
    .map((line) => JSON.parse(line));

/** Friday's rows of nexus_entity_participants, with each entity's name in place of its id. */
function showTablet() {
  const identifiers = rowsOf("resolved_identifiers");
  const idOf = (value) => identifiers.find((row) => row.identifier_value === value).entity_id;
  const names = { [idOf("u-100")]: "Ada", [idOf("u-101")]: "Bo" };
  const visits = rowsOf("entity_participants").filter((row) => row.occurred_at.startsWith("2026-03-06"));
  for (const row of visits.sort((a, b) => a.event_id.localeCompare(b.event_id)))
    console.log(
      [row.event_id, row.occurred_at.slice(11, 16), names[row.entity_id].padEnd(3), row.attributed_by].join("  "),
    );
}

function showCustomers() {
  const people = rowsOf("entities").filter((row) => row.entity_type === "person");
  console.table(
    people.sort((a, b) => b.lifetime_value - a.lifetime_value),
    ["entity_id", "name", "main_email", "lifetime_value", "order_count", "is_known"],
  );
}

const say = (text) => console.log(`\n# ${text}`);

rmSync(project, { recursive: true, force: true });
mkdirSync(join(project, "data"), { recursive: true });
copyFileSync(join(example, "nexus.yml"), join(project, "nexus.yml"));

for (const [day, story] of Object.entries(DAYS)) {
  say(story);
  for (const file of readdirSync(join(example, "data")).filter((name) => name.includes(day))) {
    copyFileSync(join(example, "data", file), join(project, "data", file));
  }
  nexus("run", "--incremental");
}

say("Cron fires again, and nothing is new.");
nexus("run", "--incremental");
say("Card 7001 was Cy's on Monday, so Monday's order stays with Cy. Tuesday's has moved to Bo.");
nexus("lookup", "card:7001", "--at", "2026-03-02");
console.log(exported("fact_orders", "orders.csv"));
say("Ada and Bo are still two people.");
answer(3, "explain", "user_id:u-100", "user_id:u-101");
say("An anonymous visit on their tablet goes to the next sign-in within 30 minutes, or else to the previous one.");
showTablet();
say("Has any row gone missing or been counted twice?");
nexus("doctor", "--quiet");
say("Where things stand.");
nexus("status");
say("Everything that belongs to Ada.");
nexus("lookup", "email:ada@example.com");
say("The customer table, nexus_entities.");
showCustomers();
say("The project is in .demo/. Try: node bin/run.js changes --profiles --since 4 --config .demo/nexus.yml");
