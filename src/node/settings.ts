import { isIP, type Server as NetServer } from "node:net";
import { setting, show } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import type { Doorkeeper } from "../server/zone/doorkeeper.ts";
import { TrustedProxies } from "./addresses.ts";
import { type AuthHook, authHook } from "./auth.ts";
import { checkedOrigins } from "./origins.ts";

export interface UdpOptions {
  /** The port that all clients share (default: the same number as the WebSocket's). */
  readonly port?: number;
  /** The IP address to bind (default: the WebSocket's). */
  readonly host?: string;
  /** The IP address that clients send to, if the server is behind NAT or in a container. */
  readonly publicAddress?: string;
  /** The port that they send to, if it is forwarded from another number. */
  readonly publicPort?: number;
}

export interface ListenOptions<Data = unknown> {
  /** Who may join: `"guests"` for anyone, under the name they ask for, or a hook that decides. */
  readonly auth: AuthHook<Data> | (undefined extends Data ? "guests" : never);
  /** 0 picks a free one (default 2567). */
  readonly port?: number;
  /** The address to bind. The default is reachable only from this machine; `"0.0.0.0"` is reachable from others. */
  readonly host?: string;
  /** An HTTP or HTTPS server of your own to share, instead of `port` and `host`. */
  readonly httpServer?: NetServer;
  /** Where the WebSocket is served (default `"/"`). */
  readonly path?: string;
  /** Further sites whose pages may connect, such as `"https://example.com"`. */
  readonly origins?: readonly string[];
  /** Lets clients move to UDP. It needs the package `node-datachannel` (default off). */
  readonly udp?: boolean | UdpOptions;
  /** The addresses or ranges, such as `"10.0.0.0/8"`, whose `X-Forwarded-For` header is believed (default none). */
  readonly trustedProxies?: readonly string[];
  /** Sockets, and players, from one address other than loopback (default 32). */
  readonly maxPerAddress?: number;
  /** New sockets from one such address, after a burst of `maxPerAddress` (default 4). */
  readonly handshakesPerSecond?: number;
  /** How long a client has to send its HTTP request, and then again its greeting (default 5). */
  readonly greetingSeconds?: number;
  /** How long the auth hook has to decide (default 10). */
  readonly authSeconds?: number;
  /** Sockets that have not been let in yet; more are turned away (default 1,024). */
  readonly maxHandshakes?: number;
  /** Told of what the auth hook throws, and of refused origins. Without it, they go to the server's logger. */
  readonly onError?: ErrorHandler;
  /** @internal */
  readonly doorkeeper?: Doorkeeper;
}

export interface ListenSettings {
  readonly auth: AuthHook;
  readonly port: number;
  readonly host: string;
  readonly path: string;
  readonly origins: ReadonlySet<string>;
  readonly udp: UdpOptions | undefined;
  readonly proxies: TrustedProxies;
  readonly maxPerAddress: number;
  readonly handshakesPerSecond: number;
  readonly greetingSeconds: number;
  readonly authSeconds: number;
  readonly maxHandshakes: number;
  readonly report: ErrorHandler;
}

export function listenSettings(options: Partial<ListenOptions> = {}, logger: Logger): ListenSettings {
  const { httpServer, port, host, path = "/", onError } = options;
  if (httpServer !== undefined && (port !== undefined || host !== undefined)) {
    throw new TypeError("httpServer: it has its own port and host, so give those to its listen() instead");
  }
  if (!/^\/[^?#\s]*$/.test(path)) throw new TypeError(`path: ${show(path)} is not a URL's path, such as "/game"`);
  const errors = new ErrorReports();
  errors.logger = logger;
  if (onError !== undefined) errors.handlers.add(onError);
  return {
    auth: authHook(options.auth),
    port: setting("port", port, 2567, 0, 65_535),
    // To Node an empty host, as from an unset variable, would mean every address.
    host: host || "127.0.0.1",
    path,
    origins: checkedOrigins(options.origins ?? []),
    udp: options.udp ? checkedUdp(options.udp === true ? {} : options.udp) : undefined,
    proxies: new TrustedProxies(options.trustedProxies ?? []),
    maxPerAddress: setting("maxPerAddress", options.maxPerAddress, 32, 1, 65_536),
    handshakesPerSecond: setting("handshakesPerSecond", options.handshakesPerSecond, 4, 0.001, 65_536),
    greetingSeconds: setting("greetingSeconds", options.greetingSeconds, 5, 0.01, 120),
    authSeconds: setting("authSeconds", options.authSeconds, 10, 0.01, 120),
    maxHandshakes: setting("maxHandshakes", options.maxHandshakes, 1024, 1, 65_536),
    report: errors.report,
  };
}

function checkedUdp(udp: UdpOptions): UdpOptions {
  for (const key of ["port", "publicPort"] as const) setting(`udp.${key}`, udp[key], 1, 1, 65_535);
  for (const key of ["host", "publicAddress"] as const) {
    const address = udp[key];
    if (address !== undefined && isIP(address) === 0) {
      throw new TypeError(`udp.${key}: ${show(address)} is not an IP address, such as "203.0.113.7"`);
    }
  }
  return udp;
}
