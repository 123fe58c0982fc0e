import { once } from "node:events";
import { createServer, type Server as HttpServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { setting } from "../core/errors.ts";
import type { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";
import { bind, hostOf } from "./bind.ts";
import { pathOf } from "./upgrades.ts";

const MAX_CONNECTIONS = 64;
const REQUEST_MS = 5000;

export interface ToolAddress {
  /** 0 picks a free one. */
  readonly port?: number;
  /** The address to bind. The default is reachable only from this machine. */
  readonly host?: string;
}

/** The inspector or the metrics, on a port of their own. It closes by itself once the server or the rooms have finished. */
export interface Tool {
  /** It holds no token. */
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

export interface Reply {
  readonly status: number;
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

interface Service {
  readonly name: string;
  readonly defaultPort: number;
  /** Of its `url`. */
  readonly path: string;
  answer(path: string, request: IncomingMessage): Promise<Reply>;
  /** Called once the port is open. Returns what undoes it. */
  start(httpServer: HttpServer): () => void;
}

/** Serves something for operators, away from the port that players reach. */
export async function openToolPort(target: Server | Rooms, address: ToolAddress, service: Service): Promise<Tool> {
  const report = (error: unknown): Reply => {
    target.errors.report(error, service.name);
    return { status: 500, body: "The server's log has the error" };
  };
  const limits = { headersTimeout: REQUEST_MS, requestTimeout: REQUEST_MS, connectionsCheckingInterval: REQUEST_MS };
  const httpServer = createServer(limits, async (request, response) => {
    const { status, body, headers } = await service.answer(pathOf(request), request).catch(report);
    response.writeHead(status, {
      "Content-Type": "text/plain; charset=utf-8",
      "Cache-Control": "no-store",
      ...headers,
    });
    response.end(body);
  });
  httpServer.maxConnections = MAX_CONNECTIONS;
  // To Node an empty host, as from an unset variable, would mean every address.
  await bind(httpServer, setting("port", address.port, service.defaultPort, 0, 65_535), address.host || "127.0.0.1");
  const bound = httpServer.on("error", report).address() as AddressInfo;
  let stop: () => void;
  try {
    stop = service.start(httpServer);
  } catch (error) {
    httpServer.close();
    throw error;
  }

  let closed: Promise<unknown> | undefined;
  async function close(): Promise<void> {
    if (closed === undefined) {
      stop();
      closed = once(httpServer.close(), "close");
      httpServer.closeAllConnections();
    }
    await closed;
  }
  void target.finished.then(close);
  return { url: `http://${hostOf(bound)}${service.path}`, port: bound.port, close };
}
