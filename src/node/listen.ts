import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Server as NetServer } from "node:net";
import { Server as TlsServer } from "node:tls";
import type { Unsubscribe } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import { type CloseOptions, shutdownReason } from "../link/goodbye.ts";
import { Rooms } from "../runtime/rooms.ts";
import { run } from "../runtime/run.ts";
import type { Server } from "../server/server.ts";
import { Admissions } from "./admissions.ts";
import { hostOf } from "./bind.ts";
import { Drain, type DrainOptions } from "./drain.ts";
import { Gateway } from "./gateway.ts";
import { answerHealth, type Health } from "./health.ts";
import { loadNativeLibrary } from "./native-channel.ts";
import { Port } from "./port.ts";
import { type ListenOptions, listenSettings } from "./settings.ts";
import { UdpPort } from "./udp-port.ts";
import { claimUpgrades } from "./upgrades.ts";

export interface Listener {
  /** What a client on this machine gives to `connect`. With `httpServer`, it and `port` exist once that listens. */
  readonly url: string;
  readonly port: number;
  /** `undefined` without `udp`. */
  readonly udpPort: number | undefined;
  readonly health: Health;
  /** @internal */
  readonly logger: Logger;
  /** For your own `httpServer`: answers `/healthz` and `/readyz`, and returns false for any other request. */
  answerHealth(request: IncomingMessage, response: ServerResponse): boolean;
  /** Refuses new players, waits out the grace, closes, and waits for `onClose` handlers. Resolves with false if one failed. */
  drain(options?: DrainOptions): Promise<boolean>;
  /** Runs when a drain begins, which is the time to warn players. */
  onDrain(handler: (graceSeconds: number) => unknown): Unsubscribe;
  /** Closes the server or the rooms, tells clients why, and resolves once every socket has closed and any save is written. */
  close(message?: string, options?: CloseOptions): Promise<void>;
}

/** Serves a server, or rooms, over WebSocket and optionally UDP, and keeps it ticking. */
export async function listen<Data>(
  target: Server<Data> | Rooms<Data>,
  options: ListenOptions<NoInfer<Data>>,
): Promise<Listener> {
  const settings = listenSettings(options as ListenOptions, target.logger);
  const { path, udp, greetingSeconds, authSeconds } = settings;
  const library = udp && (await loadNativeLibrary());
  const admissions = new Admissions(target, settings.maxPerAddress, options.doorkeeper);
  const drain = new Drain(admissions);
  const health = (): Health => (drain.hasBegun ? "draining" : target.closed ? "closed" : "ready");
  const ownPort = options.httpServer === undefined ? new Port(settings, health) : undefined;
  const httpServer = ownPort?.httpServer ?? (options.httpServer as NetServer);
  const gateway = new Gateway(httpServer, admissions, settings);
  const releasePath = claimUpgrades(httpServer, path, greetingSeconds + authSeconds, (request, stream, head) => {
    ownPort?.release(stream);
    gateway.upgrade(request, stream, head);
  });
  await ownPort?.open();
  let bound = httpServer.address();
  try {
    if (udp && library)
      admissions.udp = new UdpPort(library, udp, typeof bound === "object" && bound !== null ? bound : undefined);
  } catch (error) {
    releasePath();
    await ownPort?.close();
    throw error;
  }
  if (!(target instanceof Rooms)) run(target);

  let closed: Promise<unknown> | undefined;
  const address = (): AddressInfo => {
    bound ??= httpServer.address();
    if (typeof bound === "object" && bound !== null) return bound;
    throw new Error("There is no url or port until httpServer listens on a TCP port");
  };
  const listener: Listener = {
    get url() {
      return `${httpServer instanceof TlsServer ? "wss" : "ws"}://${hostOf(address())}${path === "/" ? "" : path}`;
    },
    get port() {
      return address().port;
    },
    udpPort: admissions.udp?.port,
    get health() {
      return health();
    },
    logger: target.logger,
    answerHealth: (request, response) => answerHealth(health(), request, response),
    async drain(drainOptions = {}) {
      // The port stays open meanwhile, to say that the process is alive and not ready.
      const hasSucceeded = await drain.run(drainOptions);
      await listener.close(drainOptions.message, { restart: drainOptions.restart ?? true });
      return hasSucceeded;
    },
    onDrain: (handler) => drain.hooks.add(handler),
    async close(message, closeOptions) {
      if (closed === undefined) {
        releasePath();
        closed = Promise.all([gateway.close(shutdownReason(message, closeOptions)), ownPort?.close()]).then(() =>
          admissions.udp?.close(),
        );
        target.close(message, closeOptions);
      }
      await Promise.all([closed, target.saved]);
    },
  };
  return listener;
}
