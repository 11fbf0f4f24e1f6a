// Which rows are current, from the rows that were loaded and the runs that were undone.
import { byTypeThenValue, connectedSets } from "../../support/model.js";
import { day } from "../../support/project.js";
import { NAMES } from "./generator.js";

const CONTENT = ["id", "user_id", "email", "card", "name", "born", "gone", "seq"];
const isAlike = (one, other) => CONTENT.every((column) => one[column] === other[column]);

const identifiersOf = ({ id, user_id, email, device }) =>
  Object.entries({ contact: id, user_id, email, device }).flatMap(([type, value]) =>
    value ? `person ${String(type)}:${String(value)}` : [],
  );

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
    return connectedSets([...linking.map(identifiersOf), ...this.matches(linking)]);
  }

  /** Only a record's last row has traits. */
  private matches(linking) {
    const isLast = (row) => row.table === "web" || row === linking.findLast(({ id }) => id === row.id);
    const candidates = linking
      .filter((row) => row.name && row.born && !row.gone && isLast(row))
      .map((row) => ({ head: this.headOf(row), place: NAMES.indexOf(row.name), born: row.born }));
    return candidates.flatMap((one) => {
      const group = candidates.filter(({ born }) => born === one.born);
      const fits = new Set(group.map((row) => JSON.stringify(row))).size <= (this.settings.matchesUpTo ?? 0);
      return group.filter(({ place }) => fits && Math.abs(place - one.place) < 2).map(({ head }) => [one.head, head]);
    });
  }

  private headOf(row) {
    const ranked = (this.settings.policy?.priority ?? []).map(
      (type) => `person ${type.replace("account", "contact")}:`,
    );
    const identifiers = identifiersOf(row).sort(byTypeThenValue);
    return [...ranked, ""].flatMap((start) => identifiers.filter((key) => key.startsWith(start)))[0];
  }
}
