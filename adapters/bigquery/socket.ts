import { randomUUID } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";

const CHANNEL = "http.client.request.start";
const HEADER = "x-nexus-request";

interface Tracker {
  /** To send with the request. */
  readonly headers: Readonly<Record<string, string>>;
  /** Closes the request's socket, now or as soon as it has one. */
  abandon(): void;
  /** For when the SDK has called back. */
  release(): void;
}

/** The SDK cannot abort a request, and one that is never answered would keep the process alive for ever. */
export function trackRequest(): Tracker {
  const id = randomUUID();
  let found: ClientRequest | undefined;
  let abandoned = false;
  const onStart = (message: unknown) => {
    const { request } = message as { request: ClientRequest };
    if (request.getHeader(HEADER)?.toString() !== id) return;
    found = request;
    if (abandoned) request.destroy();
  };
  subscribe(CHANNEL, onStart);
  return {
    headers: { [HEADER]: id },
    abandon() {
      abandoned = true;
      found?.destroy();
    },
    release() {
      found = undefined;
      unsubscribe(CHANNEL, onStart);
    },
  };
}
