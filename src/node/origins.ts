import type { IncomingHttpHeaders } from "node:http";
import type { Server as NetServer } from "node:net";
import { show } from "../core/errors.ts";
import { isLoopback } from "./addresses.ts";

const LOOPBACK_NAME = /(^|\.)localhost$/;

export function checkedOrigins(origins: readonly string[]): Set<string> {
  return new Set(
    origins.map((origin) => {
      const url = parse(origin);
      if (url !== undefined && !url.host.includes("*")) return originOf(url);
      throw new TypeError(`origins: ${show(origin)} is not one site's origin, such as "https://example.com"`);
    }),
  );
}

/**
 * Why the page behind a request may not connect, or `undefined` if it may. A browser lets any page open a WebSocket to
 * any address, with the user's cookies, and leaves this check to the server.
 */
export function originRefusal(
  { origin, host }: IncomingHttpHeaders,
  httpServer: NetServer,
  allowed: ReadonlySet<string>,
): string | undefined {
  if (origin === undefined) return undefined;
  const page = parse(origin);
  if (page === undefined) return `A page with the origin ${show(origin)} was refused; serve the page over HTTP`;
  // On loopback the Host header proves nothing: a site can point its own name at 127.0.0.1.
  const isNeighbour = isBoundToLoopback(httpServer)
    ? LOOPBACK_NAME.test(page.hostname) || isLoopback(page.hostname)
    : page.hostname === parse(`http://${host ?? ""}`)?.hostname;
  if (isNeighbour || allowed.has(originOf(page))) return undefined;
  return `A page from another site was refused. If it is yours, give listen() origins: ["${originOf(page)}"]`;
}

function isBoundToLoopback(httpServer: NetServer): boolean {
  const bound = httpServer.address();
  return typeof bound === "object" && bound !== null && isLoopback(bound.address);
}

function parse(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.host ? url : undefined;
}

/** `url.origin` is "null" for the schemes of packaged apps, which would make them all alike. */
function originOf(url: URL): string {
  return `${url.protocol}//${url.host}`;
}
