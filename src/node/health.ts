import type { IncomingMessage, ServerResponse } from "node:http";
import { pathOf } from "./upgrades.ts";

/** What `/healthz` and `/readyz` report. */
export type Health = "ready" | "draining" | "closed";

/** Answers `/healthz` and `/readyz`, and returns false for any other path. */
export function answerHealth(health: Health, request: IncomingMessage, response: ServerResponse): boolean {
  const path = pathOf(request);
  if (path !== "/healthz" && path !== "/readyz") return false;
  // A process that drains is alive: restarting it would cut its save short.
  const isWell = health === "ready" || (health === "draining" && path === "/healthz");
  response.writeHead(isWell ? 200 : 503, {
    "Content-Type": "text/plain",
    "Cache-Control": "no-store",
    Connection: "close",
  });
  response.end(`${health}\n`);
  return true;
}
