// Stands between nexus and the test's own server.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

interface Meddling {
  /** Sees what a client sends. `false` keeps it from the server. */
  request?: (bytes: Buffer, client: Socket, server: Socket) => boolean | undefined;
  reply?: (bytes: Buffer) => Buffer;
}

async function listen(url: string, serve: (client: Socket, dial: () => Socket) => void) {
  const sockets = new Set<Socket>();
  const kept = (socket: Socket) => (sockets.add(socket), socket.on("error", () => undefined));
  const address = new URL(url);
  const port = Number(address.port);
  const proxy = createServer((client) => serve(kept(client), () => kept(connect(port, "127.0.0.1")))).listen(
    0,
    "127.0.0.1",
  );
  await once(proxy, "listening");
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  address.port = String((proxy.address() as AddressInfo).port);
  return address.href;
}

/** Gives the URL to connect to. */
export const proxyTo = (url: string, { request, reply = (bytes) => bytes }: Meddling) =>
  listen(url, (client, dial) => {
    const server = dial();
    client
      .on("data", (bytes) => request?.(bytes, client, server) === false || server.write(bytes))
      .on("close", () => server.end());
    server.on("data", (bytes) => client.write(reply(bytes))).on("close", () => client.end());
  });

const message = (type: string, ...body: number[]) =>
  Buffer.from([type.charCodeAt(0), 0, 0, 0, body.length + 4, ...body]);
const BACKEND_KEY = message("K", ...Array(8).fill(0));

/** As a pooler does, this gives a client a process id of its own making. */
export function withOtherKey(bytes: Buffer): Buffer {
  const at = bytes.indexOf(BACKEND_KEY.subarray(0, 5));
  if (at >= 0) BACKEND_KEY.copy(bytes, at);
  return bytes;
}

/** A pooler in transaction mode with one session, for clients that take turns. */
export function poolerTo(url: string) {
  let [server, asking]: Socket[] = [];
  return listen(url, (client, dial) => {
    let isSignedIn = server === undefined;
    server ??= dial().on("data", (bytes) => asking.write(withOtherKey(bytes)));
    client.on("data", (bytes) => {
      asking = client;
      if (bytes.equals(message("X"))) client.end();
      else if (isSignedIn) server.write(bytes);
      else client.write(Buffer.concat([message("R", 0, 0, 0, 0), BACKEND_KEY, message("Z", "I".charCodeAt(0))]));
      isSignedIn = true;
    });
  });
}
