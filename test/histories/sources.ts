// The project that a history plays on: two long sources, a wide one and a fact.
import { day, Project } from "../support/project.js";
import { LONG_FORM } from "../support/world.js";
import { ORDER_MATCHES, WEB_IDENTIFIERS } from "./model/values.js";

export const stampOf = (milliseconds?: number) =>
  milliseconds && new Date(milliseconds).toISOString().replace("Z", "000Z");
export const dayOf = (nth?: number | null) => (typeof nth === "number" ? day(nth) : null);

const ofType = (type: string, names: string[]) => Object.fromEntries(names.map((name) => [name, type]));

const long = {
  columns: LONG_FORM,
  records: ({ link, event, edge = event, entity = "person" }) =>
    link.map((identifier) => {
      const [identifier_type, identifier_value] = identifier.split(":");
      return { event_id: event, edge_id: edge, entity_type: entity, identifier_type, identifier_value };
    }),
};

const TABLES = {
  crm: long,
  app: long,
  web: {
    columns: {
      ...ofType("text", ["event_id", "name", ...WEB_IDENTIFIERS]),
      ...ofType("timestamp", ["occurred_at", "valid_to", "_ingested_at"]),
    },
    records: (row) => [{ ...row, event_id: row.event, valid_to: dayOf(row.until) }],
  },
  orders: {
    columns: {
      ...ofType("text", ["id", ...ORDER_MATCHES]),
      ...ofType("integer", ["seq", "amount"]),
      gone: "boolean",
      ...ofType("timestamp", ["occurred_at", "_ingested_at"]),
    },
    records: (row) => [row],
  },
};

/** The limited types come first, since their order is the default priority. */
function rulesOf(limit, perEntity) {
  const rules = Object.fromEntries(Object.entries(perEntity).map(([type, most]) => [type, { max_per_entity: most }]));
  return { ...rules, card: { temporal: true }, device: { ...rules.device, max_links: limit } };
}

export const configOf = ({ limit, depth = 50, policy: { priority, perEntity = {}, trusted, window } = {} }: any) => ({
  incremental: true,
  max_recursion: depth,
  priority,
  attribution_window: window && `${window}d`,
  identifiers: rulesOf(limit, perEntity),
  sources: {
    crm: { table: "crm" },
    app: { table: "app", trusted: trusted === "app" },
    web: { table: "web", trusted: trusted === "web", identifiers: WEB_IDENTIFIERS, traits: ["name"] },
  },
  facts: { orders: { table: "orders", key: "id", revision: "seq", deleted: "gone", match: ORDER_MATCHES } },
  metrics: { spent: { fact: "orders", sum: "amount" } },
});

export async function createSources(project: Project) {
  for (const [name, { columns }] of Object.entries(TABLES)) await project.createTable(name, columns);
}

export async function insert(project: Project, loads) {
  for (const [name, table] of Object.entries(TABLES)) {
    const rows = loads.filter(({ feed }) => feed === name).flatMap((load) => load.rows);
    const records = rows.flatMap((row) =>
      table.records(row).map((record) => ({ ...record, occurred_at: dayOf(row.on), _ingested_at: stampOf(row.stamp) })),
    );
    await project.insert(name, records);
  }
}
