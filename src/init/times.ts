import { type DateOrder, isTime } from "../../sql/dialect.js";
import { countTimes } from "../../sql/inspect/sample.js";
import { parseStamp } from "../../sql/stamp.js";
import { counted, formatCount, some } from "../engine/phrases.js";
import type { Session } from "../engine/session.js";
import type { Loading } from "./loaders.js";
import type { Sample, SampledColumn } from "./sample.js";
import { type Entry, scalar } from "./yaml.js";

// Each list has the likeliest name first.
const LOAD_TIMES = [
  /^ingested_at$/,
  /^((etl|dw|dwh|row)_)?(load|loaded|ingest|ingested|ingestion)_(at|on|time|timestamp|ts|tstamp|date|datetime|dt|dts)(_utc)?$/,
  /^(fivetran_synced|airbyte_(extracted|emitted)_at|sdc_batched_at|uuid_ts)$/,
  /^(synced|imported|exported|extracted|sdc_received|sdc_extracted)_at$/,
];
const BUSINESS_TIMES = [
  /^occurred_at$/,
  /^(event_(time|timestamp|ts|date|at)|derived_tstamp|timestamp|ts|time|datetime|happened_at)$/,
  /^(collector_tstamp|original_timestamp|date|(order|ordered|purchase|purchased|transaction|submitted|sent)_(at|on|date|time))$/,
  /^(last_)?(updated|modified)(_(at|on|date|time))?$/,
  /^(created|inserted|signup|signed_up|registered|received)(_(at|on|date|time))?$/,
];

/** A file has been read whole already, so all of it is checked. */
const CHECKED_TABLE_ROWS = 100_000;
const YEAR_LAST = /^\d\d?[-/.]\w{1,3}[-/.](\d\d|\d{4})\b/;

interface TimeColumn {
  readonly column: SampledColumn;
  readonly dateOrder: DateOrder | undefined;
}

interface Tally extends TimeColumn {
  readonly checked: number;
  readonly filled: number;
  readonly readable: number;
  readonly moving: number;
}

function ranked(columns: readonly SampledColumn[], names: readonly RegExp[]): SampledColumn[] {
  const possible = columns.filter(({ kind }) => kind !== "json" && kind !== "other" && kind !== "boolean");
  return [...new Set(names.flatMap((pattern) => possible.filter(({ slug }) => pattern.test(slug))))];
}

/** Tries the columns as a run would read them. Where the warehouse would bill for that, the sample has to do. */
async function tally(session: Session, sample: Sample, columns: readonly SampledColumn[]): Promise<Tally[]> {
  const readings = columns.flatMap((column): TimeColumn[] =>
    column.values.some((value) => YEAR_LAST.test(value))
      ? [
          { column, dateOrder: "dmy" },
          { column, dateOrder: "mdy" },
        ]
      : [{ column, dateOrder: undefined }],
  );
  if (session.connection.preview || readings.length === 0) {
    return readings.map((reading) => {
      const { values, cells } = reading.column;
      const times = values.filter(
        (value) => isTime(reading.column.kind) || parseStamp(value) || /^\d{10}((\d{3}){0,3}|\.\d+)$/.test(value),
      );
      return { ...reading, checked: cells.length, filled: values.length, readable: times.length, moving: 0 };
    });
  }
  const limit = sample.origin.kind === "file" ? undefined : CHECKED_TABLE_ROWS;
  const row = await session.one(countTimes(sample.relation, readings, limit));
  return readings.map((reading, index) => ({
    ...reading,
    checked: row.count("checked"),
    filled: row.count(`filled_${index}`),
    readable: row.count(`readable_${index}`),
    moving: row.count(`moving_${index}`),
  }));
}

/** A column's best reading. It is ambiguous where day first and month first do equally well. */
function bestOf(
  tallies: readonly Tally[],
  column: SampledColumn,
  dateOrder?: DateOrder,
): (Tally & { ambiguous: boolean })[] {
  const own = tallies.filter(
    (one) => one.column === column && (!dateOrder || (one.dateOrder ?? dateOrder) === dateOrder),
  );
  const [best, other] = own.sort((a, b) => b.readable - a.readable);
  return best ? [{ ...best, ambiguous: best.readable > 0 && best.readable === other?.readable }] : [];
}

const AMBIGUOUS = "has dates whose day and month could be either way round";

function stampFault({
  checked,
  filled,
  readable,
  moving,
  ambiguous,
}: Tally & { ambiguous: boolean }): string | undefined {
  const among = (count: number) => `in ${formatCount(count)} of ${counted(checked, "row")}`;
  if (filled < checked) return `is empty ${among(checked - filled)}`;
  if (readable < checked) return `is not a time ${among(checked - readable)}`;
  if (moving > 0) return "gives the time of each read";
  return ambiguous ? AMBIGUOUS : undefined;
}

function vintageEntry({ origin }: Sample, reason: string): Entry {
  const advice =
    "If a column says when each row was loaded (not when it happened), put ingested_at: COLUMN in place of vintage.";
  if (origin.kind === "file")
    return {
      yaml: "vintage: auto",
      doubt: `${reason}. With this vintage, a file is read again whenever it changes. ${advice}`,
    };
  return {
    yaml: `vintage: ${new Date().toISOString().slice(0, 10)}`,
    doubt: `${reason}. With this vintage, the table is read ONCE: later rows wait until you change this date. ${advice}`,
  };
}

/** The stamp, the business time, and the order of day and month where they need one. */
export async function draftTimes(session: Session, sample: Sample, loading: Loading): Promise<[Entry, ...Entry[]]> {
  const named = ranked(sample.columns, LOAD_TIMES);
  // A snapshot's other load times are those of the table that it copies.
  const loads = [...new Set(loading.validity ? [...loading.stamps, ...named] : [...named, ...loading.stamps])];
  const events = ranked(sample.columns, BUSINESS_TIMES);
  const tallies = await tally(session, sample, [...loads, ...events]);

  const stamps = loads.flatMap((column) => bestOf(tallies, column));
  const stamp = stamps.find((candidate) => !stampFault(candidate));
  const faults = stamps.map((candidate) => `${candidate.column.name} ${stampFault(candidate)}`);
  const reason = faults.length > 0 ? `${some(faults)}, which would refuse a run` : "no column looks like a load time";
  const entries: [Entry, ...Entry[]] = [
    stamp
      ? { yaml: `ingested_at: ${scalar(stamp.column.name)}`, column: stamp.column.name }
      : vintageEntry(sample, reason),
  ];

  const times = events
    .flatMap((column) => bestOf(tallies, column, stamp?.dateOrder))
    .filter(({ checked, readable, filled }) => checked === 0 || (readable > 0 && readable >= 0.9 * filled));
  // A run takes a column named occurred_at whether or not the config names it.
  const time = times.find(({ ambiguous, column }) => !ambiguous || column.name.trim().toLowerCase() === "occurred_at");
  const [unclear] = times;
  if (time) {
    const others = times.filter((other) => other !== time).map(({ column }) => column.name);
    const doubt =
      others.length > 0 && time.column.slug !== "occurred_at"
        ? `${some(others)} could also say when a row happened.`
        : undefined;
    entries.push({ yaml: `occurred_at: ${scalar(time.column.name)}`, column: time.column.name, doubt });
  } else if (unclear) {
    const doubt = `${unclear.column.name} ${AMBIGUOUS}. To use it, turn on both lines and choose dmy or mdy.`;
    entries.push(
      { yaml: `occurred_at: ${scalar(unclear.column.name)}`, off: true, doubt },
      { yaml: "date_order: dmy", off: true },
    );
  }
  const dateOrder = stamp?.dateOrder ?? time?.dateOrder;
  const doubt = time?.ambiguous
    ? `${time.column.name} ${AMBIGUOUS}. This is a GUESS: write mdy if the month comes first.`
    : undefined;
  return dateOrder ? [...entries, { yaml: `date_order: ${dateOrder}`, doubt }] : entries;
}
