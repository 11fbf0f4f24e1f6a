// What the script that makes the fixture and the tests that open it share.

const literal = (value) => (typeof value === "string" ? `'${value}'` : String(value));

/** SQL that loads rows into the source tables, all with one stamp. */
export const delivery = (stamp, tables) =>
  Object.entries(tables)
    .flatMap(([table, rows]) =>
      rows.map((row) => {
        const cells = Object.entries({ ...row, _ingested_at: stamp });
        const values = cells.map(([, value]) => literal(value)).join(", ");
        return `INSERT INTO ${table} (${cells.map(([column]) => column).join(", ")}) VALUES (${values});`;
      }),
    )
    .join("\n");

export const edge = (edge_id, identifier_type, identifier_value) => ({
  edge_id,
  entity_type: "person",
  identifier_type,
  identifier_value,
});

/** Documented columns only. The ids of edges and log rows are left out, since nothing is promised of their spelling. */
export const PUBLIC_ROWS = {
  nexus_resolved_identifiers: "entity_type, identifier_type, identifier_value, entity_id",
  nexus_resolved_person_identifiers: "person_id, identifier_type, identifier_value",
  nexus_resolution_log:
    "run_id, epoch, identifier_type, identifier_value, entity_id, previous_entity_id, resolution_reason",
  nexus_entity_identifiers: "source, event_id, identifier_type, identifier_value, role, occurred_at, _ingested_at",
  nexus_entity_identifiers_edges: "source, identifier_value_a, identifier_value_b",
  nexus_watermarks: "source, watermark",
  nexus_runs: "run_id, epoch, kind, outcome, reason",
  nexus_fact_orders: "order_id, revision, email, card, amount, entity_id, matched_by",
  nexus_rejected_rows: "source, reason, run_id",
  nexus_identifier_validity: "identifier_value, entity_id, valid_from, valid_to",
  nexus_entities: "entity_id, entity_type, first_seen_at, last_seen_at, name",
  nexus_resolved_entity_traits: "entity_id, trait_name, trait_value, occurred_at",
  nexus_events: "source, event_id, event_name, occurred_at",
  nexus_entity_participants: "source, event_id, entity_id, role",
  nexus_relationships: "entity_a_id, entity_b_id, relationship_type, is_active, established_at",
  nexus_refused_links: "source, event_id, identifier_value, refused_as",
};

/** Each public table as sorted lines. `sql` runs a query in the database and gives its rows. */
export async function publicRows(sql, columnsByTable = PUBLIC_ROWS) {
  const tables = Object.entries(columnsByTable);
  const lines = ([table, columns]) =>
    `(SELECT list(line ORDER BY line) FROM (SELECT array_to_string([coalesce(x, '-') FOR x IN [${columns.replace(/\w+/g, "$&::TEXT")}]], ' | ') AS line FROM ${table}))`;
  const [row] = await sql(`SELECT ${tables.map(lines).join(", ")}`);
  return Object.fromEntries(tables.map(([table], index) => [table, row[index]]));
}

/** These depend on the clock, the folder, the wording or the release, and not on what is stored. */
const UNSTABLE =
  /^(warehouse|format_version|lag_seconds|started_at|finished_at|statements|message|remedy|suggestions)$/;

export const stable = (given) =>
  JSON.parse(JSON.stringify(given, (key, value) => (UNSTABLE.test(key) ? undefined : value)));

/** What the commands that only read say of the fixture. */
export async function answers(nexus) {
  const changes = await nexus.changes(0);
  const retired = changes.changes.findLast(({ kind }) => kind === "merged").previous_entity_id;
  const doctor = await nexus.doctor();
  const given = {
    status: await nexus.status(),
    verify: await nexus.verify(),
    doctor: { ...doctor, findings: doctor.findings.toSorted((a, b) => a.code.localeCompare(b.code)) },
    decisions: await nexus.decisions(),
    changes,
    "lookup by identifier": await nexus.lookup("email:ada@example.com"),
    "lookup by retired id": await nexus.lookup(retired),
    "lookup in the first epoch": await nexus.lookup("user_id:u-ada", { run: 1 }),
    "lookup at a time": await nexus.lookup("card:7001", { at: "2024-01-01T12:00" }),
  };
  return stable(given);
}
