// What the script that makes the fixture and the tests that open it share.
import { PUBLIC_ROWS as EARLIER, publicRows as rowsOf, stable } from "../format-1/project.js";

export const PUBLIC_ROWS = {
  ...EARLIER,
  nexus_runs: "run_id, epoch, kind, outcome, reason, undone_run_id",
  nexus_fact_orders: "order_id, revision, email, card, address, amount, entity_id, matched_by",
  nexus_entities:
    "entity_id, entity_type, first_seen_at, last_seen_at, name, born, main_email, lifetime_value, is_known, updated_run_id",
  nexus_resolved_entity_traits: "entity_id, trait_name, trait_value, occurred_at, source",
  nexus_entity_participants: "source, event_id, entity_id, role, attributed_by",
};

export const publicRows = (sql) => rowsOf(sql, PUBLIC_ROWS);

const inOrder = (changes) => changes.toSorted((a, b) => a.entity_id.localeCompare(b.entity_id));

/** What the commands that only read say of the fixture. */
export const answers = async (nexus) =>
  stable({
    // Whether a file is waiting depends on when it was copied.
    status: { ...(await nexus.status()), sources: undefined },
    verify: await nexus.verify(),
    decisions: await nexus.decisions(),
    changes: await nexus.changes(0, { identifiers: true }),
    profiles: inOrder((await nexus.changes(0, { profiles: true })).changes),
    "everything on an entity": await nexus.lookup("email:ann@example.com", { all: true }),
    "explain a match": await nexus.explain("contact_id:c3", "contact_id:c4"),
    "explain a limit": await nexus.explain("user_id:u-ann", "user_id:u-bob"),
  });
