import { hostname } from "node:os";
import { busy, type NexusError } from "../../../adapters/errors.js";
import { type Claim, createState, freeLease, renewLease, takeLease } from "../../../sql/store/state.js";
import { LEASED_SCRATCH_PREFIX, type Session } from "../session.js";
import type { State } from "./state.js";

/** How long a dead run keeps others out. */
const LEASE_SECONDS = 600;
const HEARTBEATS_PER_LEASE = 4;

export const overtaken = (): NexusError =>
  busy(
    "Another run took over the lease while this one was stalled. Nothing was committed.",
    "Run again when it has finished.",
  );

/** The right to write. Only the fence makes it safe: the lease just saves two runs from doing the same work. */
export class Lease {
  private timer: NodeJS.Timeout | undefined;
  private heartbeat: Promise<unknown> = Promise.resolve();
  private held = false;

  private constructor(
    private readonly session: Session,
    readonly claim: Claim,
  ) {}

  /** Holds the lease while `work` runs. */
  static async during<T>(session: Session, state: State, work: (lease: Lease) => Promise<T>): Promise<T> {
    const token = session.connection.exclusive ? null : session.token;
    const lease = new Lease(session, { lastRunId: state.lastRunId, token });
    try {
      if (token) await lease.take(state);
      return await work(lease);
    } finally {
      session.windDown();
      // It expires by itself, so failing to free it must not hide the run's own error.
      if (lease.held) await lease.free().catch(() => undefined);
    }
  }

  private async take(state: State): Promise<void> {
    const { session } = this;
    if (state.lease) {
      throw busy(
        `Another run is in progress, on ${state.lease.owner}.`,
        `Run again when it has finished. If it has died, its lease expires at ${state.lease.expiresAt}.`,
      );
    }
    if (state.format === null) await session.execute(createState);
    // Set first: an UPDATE that is interrupted, or whose reply is lost, may still have taken the lease.
    this.held = true;
    this.held =
      (await session.execute(takeLease(this.claim, `${hostname()} (pid ${process.pid})`, LEASE_SECONDS))) === 1;
    if (!this.held) throw busy("Another run is in progress, or has just committed.", "Run again when it has finished.");

    const renew = () => session.execute(renewLease(this.claim, LEASE_SECONDS)).catch(() => undefined);
    this.timer = setInterval(
      () => {
        this.heartbeat = this.heartbeat.then(renew);
      },
      (LEASE_SECONDS * 1000) / HEARTBEATS_PER_LEASE,
    ).unref();
    const leftovers = [...state.catalog].filter((name) => name.startsWith(LEASED_SCRATCH_PREFIX));
    await session.connection.dropScratch(leftovers).catch(() => undefined);
  }

  /** A heartbeat during the commit would conflict with it. */
  async stopHeartbeat(): Promise<void> {
    clearInterval(this.timer);
    await this.heartbeat;
  }

  /** The commit's fence has freed it. */
  markCommitted(): void {
    this.held = false;
  }

  /** Whether it was still held, with nothing committed. Once it is freed, no commit in flight can pass the fence. */
  async free(): Promise<boolean> {
    await this.stopHeartbeat();
    this.held = false;
    return (await this.session.execute(freeLease(this.claim))) === 1;
  }
}
