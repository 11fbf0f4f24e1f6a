import type { BigQuery } from "@google-cloud/bigquery";
import { retry, withDeadline } from "../retry.js";
import { faultOf, isPassing } from "./faults.js";
import type { BigQuerySettings } from "./settings.js";
import { trackRequest } from "./socket.js";

export interface Patience {
  readonly attempts: number;
  readonly firstDelayMillis: number;
  /** For one HTTP request. The SDK does not enforce its own. */
  readonly replyMillis: number;
}

/** The delays add up to more than the 10 s over which BigQuery counts a table's rate limits. */
export const PATIENCE: Patience = { attempts: 7, firstDelayMillis: 500, replyMillis: 60_000 };

export interface Request {
  readonly method?: "POST" | "DELETE";
  /** By default the configured one. */
  readonly project?: string;
  /** Below the project. */
  readonly path: string;
  readonly qs?: Readonly<Record<string, string | number>>;
  readonly json?: object;
}

/**
 * BigQuery's REST API, through the SDK's transport. The SDK's higher layer is left out, since it rounds integers,
 * passes an unfinished job off as an empty result, and polls without end.
 */
export class Api {
  private readonly root: string;

  constructor(
    private readonly client: BigQuery,
    private readonly settings: BigQuerySettings,
    readonly patience: Patience,
  ) {
    const host = settings.endpoint?.replace(/\/$/, "") ?? "https://bigquery.googleapis.com";
    this.root = `${host}/bigquery/v2/projects`;
  }

  /** Sends once. Rejects with a Fault, or with the reason of the signal. */
  async send<T>({ project = this.settings.project, path, ...options }: Request, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    const tracker = trackRequest();
    const reply = new Promise<T>((resolve, reject) => {
      this.client.request(
        { ...options, headers: tracker.headers, uri: `${this.root}/${project}/${path}` },
        (error, body: unknown) => {
          tracker.release();
          if (error) reject(error);
          else if (typeof body === "object" || options.method === "DELETE") resolve(body as T);
          else reject(new Error("the reply was not JSON"));
        },
      );
    });
    try {
      return await withDeadline(reply, this.patience.replyMillis, signal);
    } catch (error) {
      tracker.abandon();
      signal?.throwIfAborted();
      throw faultOf(error);
    }
  }

  /** For requests that are safe to repeat. */
  insist<T>(request: Request, signal?: AbortSignal): Promise<T> {
    return retry(() => this.send<T>(request, signal), { ...this.patience, isPassing, signal });
  }
}
