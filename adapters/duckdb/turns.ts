import { interrupted } from "../errors.js";

// A file lock belongs to the process, so it would not keep the library calls of one process apart.

/** Long enough for a `status` to finish, and short enough that cron jobs do not pile up. */
export const LOCK_WAIT_MS = 2000;
/** A writer must give up at some point: the reader before it may be waiting for it, in a callback. */
const READERS_WAIT_MS = 10_000;

interface Turn {
  readonly writes: boolean;
  readonly start: () => void;
}

/** By file, in order of arrival. The first has its turn, and so have all the readers with no writer before them. */
const queues = new Map<string, Set<Turn>>();

function startNext(queue: ReadonlySet<Turn>): void {
  const [first] = queue;
  if (first?.writes) return first.start();
  for (const turn of queue) {
    if (turn.writes) return;
    turn.start();
  }
}

/** Waits until this call may open the file, and gives the function that ends its turn. */
export async function takeTurn(file: string, writes: boolean, signal?: AbortSignal): Promise<() => void> {
  const queue = queues.get(file) ?? new Set<Turn>();
  queues.set(file, queue);
  const patience = [...queue].some((earlier) => earlier.writes) ? LOCK_WAIT_MS : READERS_WAIT_MS;
  let timer: NodeJS.Timeout | undefined;
  let abort = (): void => undefined;
  let end = (): void => undefined;
  try {
    await new Promise<void>((start, giveUp) => {
      const turn = { writes, start };
      end = () => {
        if (queue.delete(turn) && queue.size === 0) queues.delete(file);
        startNext(queue);
      };
      abort = () => giveUp(interrupted());
      if (writes) timer = setTimeout(() => giveUp(new Error("already open in this process")), patience);
      signal?.addEventListener("abort", abort);
      startNext(queue.add(turn));
      if (signal?.aborted) abort();
    });
    return end;
  } catch (error) {
    end();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}
