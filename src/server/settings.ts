import { setting } from "../core/errors.ts";

export interface ServerOptions {
  /** Ticks a second, from 1 to 240 (default 30). */
  readonly tickRate?: number;
  /** Clients beyond this many, counting those still in the handshake, are refused (default 256). */
  readonly maxClients?: number;
  /** A client that acknowledges nothing for this long is dropped (default 15). */
  readonly timeoutSeconds?: number;
  /** A client that has not shown matching definitions after this long is dropped (default 5). */
  readonly handshakeSeconds?: number;
  /** The number of the tick before the first, to carry on from an earlier server's clock (default 0). */
  readonly startTick?: number;
}

export type ServerSettings = Required<ServerOptions>;

export function serverSettings(options: ServerOptions): ServerSettings {
  return {
    tickRate: setting("tickRate", options.tickRate, 30, 1, 240),
    maxClients: setting("maxClients", options.maxClients, 256, 1, 65_536),
    timeoutSeconds: setting("timeoutSeconds", options.timeoutSeconds, 15, 1, 120),
    handshakeSeconds: setting("handshakeSeconds", options.handshakeSeconds, 5, 0.1, 120),
    startTick: Math.floor(setting("startTick", options.startTick, 0, 0, 2 ** 48)),
  };
}
