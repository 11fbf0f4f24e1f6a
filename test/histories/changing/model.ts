// Which rows are current, from the rows that were loaded and the runs that were undone.
import { connectedSets } from "../../support/model.js";
import { day } from "../../support/project.js";

const CONTENT = ["id", "user_id", "email", "card", "name", "gone", "seq"];
const isAlike = (one, other) => CONTENT.every((column) => one[column] === other[column]);

export class Rows {
  /** Each has its `table`, and the `run` that read it. */
  private rows = [];
  private undone = [];
  private clock = 0;

  constructor(private readonly settings) {}

  /** The row that a load adds to a source, if any. What was undone is not sent again: the scenarios cover that. */
  add({ kind, pick = 0, ...cells }, run: number) {
    const stamp = { run, _ingested_at: day(++this.clock) };
    if (kind === "visit") return this.keep({ ...cells, ...stamp, table: "web", event_id: `v${this.clock}` });
    if (cells.id === undefined) return undefined;
    if (kind === "order") return this.keep({ ...cells, ...stamp, table: "orders", amount: this.clock });
    const versions = this.rows.filter(({ table, id }) => table === "contacts" && id === cells.id);
    const said = {
      update: cells,
      delete: { ...versions.at(-1), id: cells.id, gone: true },
      return: versions[pick % versions.length],
    }[kind];
    if (!said) return undefined;
    const row = { ...said, ...stamp, table: "contacts", seq: this.settings.hasRevision ? this.clock : undefined };
    return [...versions.slice(-1), ...this.undone].some((other) => isAlike(row, other)) ? undefined : this.keep(row);
  }

  private keep(row) {
    this.rows.push(row);
    return row;
  }

  undo(run: number) {
    const gone = this.rows.filter((row) => row.run === run);
    this.undone.push(...gone);
    this.rows = this.rows.filter((row) => row.run !== run);
    return gone;
  }

  purge(id: string) {
    this.rows = this.rows.filter((row) => row.table !== "contacts" || row.id !== id);
  }

  /** A new epoch forgets what was undone, and which run brought what. */
  refresh() {
    this.undone = [];
    this.rows = this.rows.map((row) => ({ ...row, run: undefined }));
  }

  runs(): number[] {
    return [...new Set(this.rows.flatMap(({ run }) => run ?? []))];
  }

  /** What a fresh build is given: every visit, each key's last row, and the earlier ones where their links are kept. */
  current() {
    return this.rows.filter(
      (row, at) =>
        row.table === "web" ||
        (row.table === "contacts" && this.settings.keepsLinks) ||
        !this.rows.slice(at + 1).some(({ table, id }) => table === row.table && id === row.id),
    );
  }

  /** Where there is no limit. */
  groups() {
    const linking = this.current().filter((row) => row.table !== "orders" && (!row.gone || this.settings.keepsLinks));
    const links = linking.map(({ id, user_id, email, device }) =>
      Object.entries({ contact: id, user_id, email, device }).flatMap(([type, value]) =>
        value ? `person ${String(type)}:${String(value)}` : [],
      ),
    );
    return connectedSets(links);
  }
}
