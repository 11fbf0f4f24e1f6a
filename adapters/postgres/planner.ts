import type { Result, Session } from "./session.js";

// Postgres knows little of the steps of a long statement. It takes one for a single row and compares every pair, or for
// billions and builds a hash table to match. So each plan is looked at first, and a kind of join that it misuses is
// switched off for that statement alone: nested loops are also how a batch reaches history through an index.

interface PlanNode {
  readonly "Node Type": string;
  readonly "Parent Relationship"?: string;
  readonly "Relation Name"?: string;
  readonly "Plan Rows": number;
  readonly "Join Filter"?: string;
  readonly "Index Cond"?: string;
  readonly Filter?: string;
  readonly Plans?: readonly PlanNode[];
}

/** Up to this many rows, comparing every pair takes no time to speak of. */
const FEW_ROWS = 1000;
/** Up to this many, a hash table that turns out far too large does no harm. */
const MANY_ROWS = 10_000_000;

const [NESTED_LOOP, HASH_JOIN] = ["enable_nestloop", "enable_hashjoin"];

const MAY_JOIN = /^\s*(SELECT|WITH|INSERT|MERGE|DELETE|DECLARE|CREATE TEMPORARY)\b/;

const nodesOf = (node: PlanNode): PlanNode[] => [node, ...(node.Plans ?? []).flatMap(nodesOf)];

const readsAll = (node: PlanNode): boolean =>
  /^(Seq|CTE|WorkTable|Index|Index Only) Scan$/.test(node["Node Type"]) && !node["Index Cond"];

function comparesAllPairs(node: PlanNode): boolean {
  const inner =
    node["Node Type"] === "Nested Loop" && node.Plans?.find((child) => child["Parent Relationship"] === "Inner");
  return inner ? nodesOf(inner).some((part) => readsAll(part) && (node["Join Filter"] ?? part.Filter)) : false;
}

/** Leaves the session with the settings under which the statement's plan is sound. */
async function chooseJoins(session: Session, text: string): Promise<void> {
  const off = new Set<string>();
  for (;;) {
    const settings = [NESTED_LOOP, HASH_JOIN].map((name) => `SET ${name} = ${!off.has(name)};`).join(" ");
    const explained = await session.one(`${settings} EXPLAIN (FORMAT JSON) ${text}`);
    const [{ Plan }] = JSON.parse(String(explained["QUERY PLAN"])) as [{ Plan: PlanNode }];
    const nodes = nodesOf(Plan);
    const mostIn = (test: (node: PlanNode) => boolean) =>
      Math.max(0, ...nodes.filter(test).map((node) => node["Plan Rows"]));
    const mostHashed = mostIn((node) => node["Node Type"] === "Hash");
    // Only a table's size is known for sure.
    const mostRead = mostIn((node) => readsAll(node) && node["Relation Name"] !== undefined);
    const before = off.size;
    if (nodes.some(comparesAllPairs) && mostRead > FEW_ROWS) off.add(NESTED_LOOP);
    if (mostHashed > Math.max(MANY_ROWS, 10 * mostRead)) off.add(HASH_JOIN);
    if (off.size === before) return;
  }
}

/** Runs a statement with a plan that is at worst linear, and leaves statistics for those that follow. */
export async function runPlanned(session: Session, text: string): Promise<Result> {
  if (MAY_JOIN.test(text)) await chooseJoins(session, text);
  const result = await session.run(text);
  // Nothing else gathers statistics on a temporary table.
  const scratch = /^CREATE TEMPORARY TABLE (\S+)/.exec(text)?.[1];
  if (scratch) await session.run(`ANALYZE ${scratch}`);
  return result;
}
