import type { Registry } from "prom-client";
import { missingPeer } from "../core/errors.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import { Secret } from "../node/secret.ts";
import { openToolPort, type Reply, type Tool, type ToolAddress } from "../node/tool-port.ts";
import type { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";
import { Catalogue, type PromClient } from "./catalogue.ts";
import { exportMeasures } from "./measures.ts";
import { exportPeers } from "./peers.ts";
import { exportTicks, exportWorld } from "./world.ts";

export interface MetricsOptions extends ToolAddress {
  /** If given, a scrape must send it as `Authorization: Bearer …`. */
  readonly token?: string;
  /** A registry of your own to add to and serve (default: a new one, with prom-client's metrics of the process). */
  readonly registry?: Registry;
}

function loadPromClient(): Promise<PromClient> {
  return import("prom-client").catch((cause: unknown) => {
    throw missingPeer("metrics", "prom-client", cause);
  });
}

function register(library: PromClient, target: Server | Rooms, registry: Registry): Unsubscribe {
  const catalogue = new Catalogue(library, registry, target);
  for (const exportSome of [exportTicks, exportWorld, exportPeers, exportMeasures]) exportSome(catalogue);
  return catalogue.open();
}

/** Adds the metrics of a server, or of all rooms together, to a registry that you serve. Resolves with what removes them. */
export async function registerMetrics(target: Server | Rooms, registry: Registry): Promise<Unsubscribe> {
  return register(await loadPromClient(), target, registry);
}

/** Serves `/metrics` for Prometheus, by default on port 9464 and only to this machine. */
export async function serveMetrics(target: Server | Rooms, options: MetricsOptions = {}): Promise<Tool> {
  const secret = options.token === undefined ? undefined : new Secret(options.token);
  const library = await loadPromClient();
  const { registry = new library.Registry() } = options;
  return openToolPort(target, options, {
    name: "the metrics",
    defaultPort: 9464,
    path: "/metrics",
    start() {
      if (options.registry === undefined) library.collectDefaultMetrics({ register: registry });
      return register(library, target, registry);
    },
    async answer(path, { headers }): Promise<Reply> {
      if (path !== "/metrics") return { status: 404, body: "The metrics are at /metrics" };
      if (secret?.matches(/^Bearer (.*)/i.exec(headers.authorization ?? "")?.[1] ?? "") === false)
        return { status: 401, body: "Send the token", headers: { "WWW-Authenticate": "Bearer" } };
      return { status: 200, body: await registry.metrics(), headers: { "Content-Type": registry.contentType } };
    },
  });
}
