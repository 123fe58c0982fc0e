import type { AddressInfo, Server as NetServer } from "node:net";
import { Server as TlsServer } from "node:tls";
import { Rooms } from "../runtime/rooms.ts";
import { run } from "../runtime/run.ts";
import type { Server } from "../server/server.ts";
import { Gateway } from "./gateway.ts";
import { Port } from "./port.ts";
import { type ListenOptions, listenSettings } from "./settings.ts";
import { claimUpgrades } from "./upgrades.ts";

export interface Listener {
  /** What a client on this machine gives to `connect`. With `httpServer`, it and `port` exist once that listens. */
  readonly url: string;
  readonly port: number;
  /** Closes the server or the rooms, tells clients `"shutdown"`, and resolves once every socket has closed. */
  close(message?: string): Promise<void>;
}

const REACHED_AS_LOCALHOST = ["127.0.0.1", "0.0.0.0", "::"];

/** Serves a server, or rooms, over WebSocket, and keeps it ticking. */
export async function listen(target: Server | Rooms, options: ListenOptions): Promise<Listener> {
  const settings = listenSettings(options);
  const { path, greetingSeconds, authSeconds } = settings;
  const ownPort = options.httpServer === undefined ? new Port(settings) : undefined;
  const httpServer = ownPort?.httpServer ?? (options.httpServer as NetServer);
  const gateway = new Gateway(httpServer, target, settings);
  const releasePath = claimUpgrades(httpServer, path, greetingSeconds + authSeconds, (request, stream, head) => {
    ownPort?.release(stream);
    gateway.upgrade(request, stream, head);
  });
  await ownPort?.open();
  if (!(target instanceof Rooms)) run(target);

  let bound = httpServer.address();
  let closed: Promise<unknown> | undefined;
  const address = (): AddressInfo => {
    bound ??= httpServer.address();
    if (typeof bound === "object" && bound !== null) return bound;
    throw new Error("There is no url or port until httpServer listens on a TCP port");
  };
  return {
    get url() {
      return `${httpServer instanceof TlsServer ? "wss" : "ws"}://${hostOf(address())}${path === "/" ? "" : path}`;
    },
    get port() {
      return address().port;
    },
    async close(message = "The server has shut down") {
      if (closed === undefined) {
        releasePath();
        closed = Promise.all([gateway.close(message), ownPort?.close()]);
        target.close(message);
      }
      await closed;
    },
  };
}

function hostOf({ address, family, port }: AddressInfo): string {
  if (REACHED_AS_LOCALHOST.includes(address)) return `localhost:${port}`;
  return family === "IPv6" ? `[${address}]:${port}` : `${address}:${port}`;
}
