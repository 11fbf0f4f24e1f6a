// A loopback server that speaks BigQuery's REST API as a test scripts it.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { connectBigQuery } from "../../adapters/bigquery/connection.js";
import { bigquerySettings } from "../../adapters/bigquery/settings.js";
import { sql } from "../../sql/fragment.js";

type Call = "dataset" | "insert" | "job" | "results" | "cancel" | "tables" | "table" | "rows" | "drop";
type Reply = "hang up" | "stay silent" | { status: number; body: unknown };

/** The replies to each kind of call, in order. The last one repeats. */
export type Script = Partial<Record<Call, Reply[]>>;

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const running = ok({ status: { state: "RUNNING" } });
export const done = (query = {}) => ok({ status: { state: "DONE" }, statistics: { query } });
export const failed = (reason: string, message = reason) =>
  ok({ status: { state: "DONE", errorResult: { reason, message } } });
export const refused = (status: number, reason: string, message = reason): Reply => ({
  status,
  body: { error: { code: status, message, errors: [{ reason, message }] } },
});
export const notFound = refused(404, "notFound");

export const statement = { name: "Take the lease", sql: sql`UPDATE state SET holder = 'me' WHERE holder IS NULL` };
export const ATTEMPTS = 3;

function callOf(method: string | undefined, path: string): Call {
  if (method === "POST") return path.endsWith("/cancel") ? "cancel" : "insert";
  if (method === "DELETE") return "drop";
  if (path.includes("/tables/")) return path.endsWith("/data") ? "rows" : "table";
  if (path.includes("/datasets/")) return path.endsWith("/tables") ? "tables" : "dataset";
  return path.includes("/queries/") ? "results" : "job";
}

export async function serve(script: Script) {
  const replies: Script = { dataset: [ok({ location: "EU" })], cancel: [ok({})], results: [ok({})], ...script };
  const requests: { call: Call; url: URL; headers: object; body: any }[] = [];
  const sent = (call: Call) => requests.filter((request) => request.call === call);
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const url = new URL(String(request.url), "http://127.0.0.1");
      const call = callOf(request.method, url.pathname);
      const queue = replies[call] ?? [refused(400, "unscripted")];
      const reply = queue[Math.min(sent(call).length, queue.length - 1)];
      requests.push({ call, url, headers: request.headers, body: body && JSON.parse(body) });
      if (reply === "hang up") request.socket.destroy();
      else if (reply !== "stay silent") {
        const isPage = typeof reply.body === "string";
        response.writeHead(reply.status, { "content-type": isPage ? "text/html" : "application/json; charset=UTF-8" });
        response.end(isPage ? reply.body : JSON.stringify(reply.body));
      }
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    sent,
    jobIds: () => sent("insert").map(({ body }) => body.jobReference.jobId),
  };
}

export async function connect(script: Script, settings = {}, { readOnly = false, replyMillis = 60_000 } = {}) {
  const server = await serve(script);
  const connection = await connectBigQuery(
    bigquerySettings.parse({
      type: "bigquery",
      project: "acme",
      dataset: "ids",
      endpoint: server.endpoint,
      ...settings,
    }),
    { directory: ".", readOnly },
    { attempts: ATTEMPTS, firstDelayMillis: 1, replyMillis },
  );
  return { ...server, connection };
}
