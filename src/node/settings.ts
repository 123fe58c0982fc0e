import type { Server as NetServer } from "node:net";
import { setting, show } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports } from "../core/hooks.ts";
import { type AuthHook, authHook } from "./auth.ts";
import { checkedOrigins } from "./origins.ts";

export interface ListenOptions {
  /** Who may join: `"guests"` for anyone, under the name they ask for, or a hook that decides. */
  readonly auth: "guests" | AuthHook;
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
  /** How long a client has to send its HTTP request, and then again its greeting (default 5). */
  readonly greetingSeconds?: number;
  /** How long the auth hook has to decide (default 10). */
  readonly authSeconds?: number;
  /** Sockets that have not been let in yet; more are turned away (default 1,024). */
  readonly maxHandshakes?: number;
  /** Told of what the auth hook throws, and of refused origins. Without it, they go to the console. */
  readonly onError?: ErrorHandler;
}

export interface ListenSettings {
  readonly auth: AuthHook;
  readonly port: number;
  readonly host: string;
  readonly path: string;
  readonly origins: ReadonlySet<string>;
  readonly greetingSeconds: number;
  readonly authSeconds: number;
  readonly maxHandshakes: number;
  readonly report: ErrorHandler;
}

export function listenSettings(options: Partial<ListenOptions> = {}): ListenSettings {
  const { httpServer, port, host, path = "/", onError } = options;
  if (httpServer !== undefined && (port !== undefined || host !== undefined)) {
    throw new TypeError("httpServer: it has its own port and host, so give those to its listen() instead");
  }
  if (!/^\/[^?#\s]*$/.test(path)) throw new TypeError(`path: ${show(path)} is not a URL's path, such as "/game"`);
  const errors = new ErrorReports();
  if (onError !== undefined) errors.handlers.add(onError);
  return {
    auth: authHook(options.auth),
    port: setting("port", port, 2567, 0, 65_535),
    // To Node an empty host, as from an unset variable, would mean every address.
    host: host || "127.0.0.1",
    path,
    origins: checkedOrigins(options.origins ?? []),
    greetingSeconds: setting("greetingSeconds", options.greetingSeconds, 5, 0.01, 120),
    authSeconds: setting("authSeconds", options.authSeconds, 10, 0.01, 120),
    maxHandshakes: setting("maxHandshakes", options.maxHandshakes, 1024, 1, 65_536),
    report: errors.report,
  };
}
