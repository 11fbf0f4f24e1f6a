// A model of what an ordinary run bills on BigQuery. Sizes come from a run on DuckDB, and nothing is sent to Google.
import { factReads, ORDINARY_READS, TABLES_NAMED } from "../dist/sql/inspect/bill.js";
import { count } from "./figures.js";
import { CONFIG } from "./profiles.js";
import { orders, wideVisits } from "./workload.js";

const MEASURED_ROWS = 1_000_000;
const HISTORIES = [1e7, 1e9, 1e11];
const LEAST_BILL = 10 * 2 ** 20;
const DOLLARS_PER_BYTE = 6.25 / 2 ** 40;

/** BigQuery's logical sizes. NULL takes no room. */
function sizeOf(name, type) {
  if (type === "VARCHAR") return `COALESCE(SUM(2 + strlen("${name}")), 0)`;
  return `COUNT("${name}") * ${type === "BOOLEAN" ? 1 : type.startsWith("DECIMAL") ? 16 : 8}`;
}

const gigabytes = (bytes) => `${(bytes / 1e9).toLocaleString("en-US", { maximumSignificantDigits: 2 })} GB`;

export async function bill({ figure, project }) {
  const loaded = project(CONFIG);
  await loaded.sql(`
    CREATE TABLE visits AS ${wideVisits(0, MEASURED_ROWS, MEASURED_ROWS)};
    CREATE TABLE orders AS ${orders(0, MEASURED_ROWS / 10, MEASURED_ROWS)}`);
  loaded.nexus("run", "--incremental");
  const columnsOf = async (table) => (await loaded.sql(`DESCRIBE ${table}`)).map(([name, type]) => [name, type]);
  const store = {
    name: "nexus_versions_orders",
    columns: Object.fromEntries(await columnsOf("nexus_versions_orders")),
  };

  async function perRow(reads) {
    const byTable = new Map();
    for (const { table, columns } of reads) {
      const sizes = (await columnsOf(table.name)).flatMap(([name, type]) =>
        columns.includes(name) ? sizeOf(name, type) : [],
      );
      const [[bytes]] = await loaded.sql(`SELECT ${sizes.join(" + ")} FROM ${table.name}`);
      byTable.set(table.name, (byTable.get(table.name) ?? 0) + Number(bytes) / MEASURED_ROWS);
    }
    for (const [name, bytes] of byTable) figure(`  ${name}`, `${bytes.toFixed(0)} bytes for each row of history`);
    return [...byTable.values()].reduce((sum, bytes) => sum + bytes);
  }

  const fixed = (TABLES_NAMED.run + TABLES_NAMED.perFeed) * LEAST_BILL;
  figure("The least that the statements bill", gigabytes(fixed));
  for (const [title, reads] of [
    ["Identity and profiles", ORDINARY_READS],
    ["With a fact of a tenth the rows", [...ORDINARY_READS, ...factReads(store)]],
  ]) {
    figure(title, "");
    const bytes = await perRow(reads);
    for (const rows of HISTORIES) {
      const billed = fixed + bytes * rows;
      figure(`  A run on ${count(rows)} rows`, `${gigabytes(billed)}, $${(billed * DOLLARS_PER_BYTE).toFixed(2)}`);
    }
  }
}
