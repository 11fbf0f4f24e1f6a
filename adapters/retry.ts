import pRetry from "p-retry";
import pTimeout from "p-timeout";

/** Neither cloud SDK enforces a time limit of its own. The work itself goes on: the caller must cancel it. */
export const withDeadline = <T>(work: Promise<T>, milliseconds: number, signal?: AbortSignal): Promise<T> =>
  pTimeout(work, { milliseconds, signal, message: `no reply within ${Math.round(milliseconds / 1000)} s` });

interface RetryPolicy {
  readonly attempts: number;
  readonly firstDelayMillis: number;
  readonly isPassing: (error: unknown) => boolean;
  readonly signal?: AbortSignal;
}

/** Tries again after a passing fault. The delays double, and jitter shortens each by up to a half. */
export const retry = <T>(attempt: () => Promise<T>, policy: RetryPolicy): Promise<T> =>
  pRetry(attempt, {
    retries: policy.attempts - 1,
    minTimeout: policy.firstDelayMillis / 2,
    randomize: true,
    shouldRetry: ({ error }) => policy.isPassing(error),
    signal: policy.signal,
  });
