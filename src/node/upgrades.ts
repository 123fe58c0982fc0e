import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Server as NetServer, Socket as NetSocket } from "node:net";
import { show } from "../core/errors.ts";
import type { Unsubscribe } from "../core/hooks.ts";

export type UpgradeHandler = (request: IncomingMessage, stream: NetSocket, head: Buffer) => void;

const claimedPaths = new WeakMap<NetServer, Set<string>>();

/** Takes a server's upgrade requests for one path. Any other is closed if nobody answers it within `patienceSeconds`. */
export function claimUpgrades(
  httpServer: NetServer,
  path: string,
  patienceSeconds: number,
  handle: UpgradeHandler,
): Unsubscribe {
  const paths = claimedPaths.get(httpServer) ?? new Set();
  if (paths.has(path)) throw new Error(`path: ${show(path)} is taken by another listen() on this HTTP server`);
  claimedPaths.set(httpServer, paths.add(path));
  const route: UpgradeHandler = (request, stream, head) => {
    // Node has taken its own listener off, and an error with no listener ends the process.
    stream.on("error", () => stream.destroy());
    if (pathOf(request) === path) handle(request, stream, head);
    else if (httpServer.listenerCount("upgrade") === 1)
      refuseUpgrade(stream, 404, "No WebSocket is served at this path");
    else closeIfUnanswered(stream, patienceSeconds);
  };
  // First in line, so as to see the stream before another listener answers on it.
  httpServer.prependListener("upgrade", route);
  return () => {
    httpServer.off("upgrade", route);
    paths.delete(path);
  };
}

export function refuseUpgrade(stream: NetSocket, status: number, explanation: string): void {
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    "Connection: close",
    "Content-Type: text/plain; charset=utf-8",
    `Content-Length: ${Buffer.byteLength(explanation)}`,
  ];
  stream.end(`${head.join("\r\n")}\r\n\r\n${explanation}`, () => stream.destroy());
}

function closeIfUnanswered(stream: NetSocket, seconds: number): void {
  const { bytesWritten } = stream;
  const timer = setTimeout(() => {
    if (stream.bytesWritten === bytesWritten) stream.destroy();
  }, 1000 * seconds).unref();
  stream.once("close", () => clearTimeout(timer));
}

export function pathOf({ url = "" }: IncomingMessage): string {
  return url.split("?")[0];
}
