import type { FileMark, KnownFiles } from "../../../adapters/files.js";
import type { Column } from "../../../sql/dialect.js";
import type { Stamp } from "../../../sql/stamp.js";
import { addMicros } from "../../../sql/stamp.js";
import type { AnyFeedConfig } from "../../config/model.js";
import { feedId } from "../../config/model.js";
import { shortHash } from "../store/names.js";
import type { State } from "../store/state.js";

// A `file:` source goes by its files, and not by its watermark: a new or changed one is read whole, and no other.

interface TrackedFile extends FileMark {
  /** Only where `--until` has left its later rows for another run. */
  readonly readTo?: Stamp;
}

/** As it is stored. */
export interface TrackedFiles {
  /** A hash of how the files were read. */
  readonly origin: string;
  readonly columns: readonly Column[];
  readonly files: readonly TrackedFile[];
}

/** A source's files as a run finds them. */
export interface Tracking {
  /** Where all that are opened have been read in part: the first stamp that is left. */
  readonly from: Stamp | null;
  /** Whether rows have been absorbed with no note of their files, as by release 0.1. All files are then opened. */
  readonly isUntracked: boolean;
  /** What is known of them once they are read up to a stamp, or whole. */
  readonly after: (until: Stamp | null) => TrackedFiles;
}

export interface Tracker {
  readonly known: KnownFiles;
  readonly track: (marks: readonly FileMark[], columns: readonly Column[]) => Tracking;
}

/** A change to `feedOrigin` makes every file unread. */
export function trackerOf(state: State, feed: AnyFeedConfig, feedOrigin: string): Tracker {
  const origin = shortHash(JSON.stringify([feedOrigin, feed.vintage]));
  const mark = state.marks.get(feedId(feed));
  const stored = mark?.tracked ? (JSON.parse(mark.tracked) as TrackedFiles) : undefined;
  const { files = [], columns = [] } = stored?.origin === origin ? stored : {};
  const byContent = new Map(files.map((file) => [file.content, file]));
  const isRead = (content: string) => byContent.has(content) && !byContent.get(content)?.readTo;
  return {
    known: { marks: files, columns, isRead, isDated: feed.vintage === "auto" },
    track(marks, columnsNow) {
      const readTo = ({ content }: FileMark) => byContent.get(content)?.readTo;
      const [earliest] = marks.flatMap((mark) => (isRead(mark.content) ? [] : (readTo(mark) ?? ""))).sort();
      const noted = (mark: FileMark, until: Stamp | null): TrackedFile => {
        const before = readTo(mark);
        return isRead(mark.content) || !until ? mark : { ...mark, readTo: before && before > until ? before : until };
      };
      return {
        from: earliest ? addMicros(earliest as Stamp, 1n) : null,
        isUntracked: mark !== undefined && !stored,
        after: (until) => ({ origin, columns: columnsNow, files: marks.map((mark) => noted(mark, until)) }),
      };
    },
  };
}
