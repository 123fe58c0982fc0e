import { WebSocketServer } from "ws";
import { Secret } from "../node/secret.ts";
import { openToolPort, type Reply, type Tool, type ToolAddress } from "../node/tool-port.ts";
import { claimUpgrades } from "../node/upgrades.ts";
import { WS_LIMITS } from "../node/ws-socket.ts";
import type { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";
import { loadAssets } from "./assets.ts";
import { Inspection } from "./inspection.ts";
import { PageSocket } from "./page-socket.ts";

const MAX_MESSAGE_BYTES = 16 * 1024;

export interface InspectorOptions extends ToolAddress {
  /** A secret of at least 16 characters. Whoever has it can read the whole world, and slow players down. */
  readonly token: string;
}

/** Serves the inspector's page, by default on port 2568 and only to this machine. */
export async function serveInspector(target: Server | Rooms, options: InspectorOptions): Promise<Tool> {
  const secret = new Secret(options?.token);
  let assets: Promise<Map<string, Reply>> | undefined;
  return openToolPort(target, options, {
    name: "the inspector",
    defaultPort: 2568,
    path: "/",
    async answer(path) {
      assets ??= loadAssets();
      return (await assets).get(path) ?? { status: 404, body: "The inspector is at /" };
    },
    start(httpServer) {
      const inspection = new Inspection(target);
      const sockets = new WebSocketServer({ ...WS_LIMITS, noServer: true, maxPayload: MAX_MESSAGE_BYTES });
      // No cookie or address lets anyone in, so another site's page gains nothing by connecting.
      const release = claimUpgrades(httpServer, "/live", 0, (request, stream, head) =>
        sockets.handleUpgrade(
          request,
          stream,
          head,
          (socket) => new PageSocket(socket, secret, inspection, target.logger),
        ),
      );
      return () => {
        release();
        for (const socket of sockets.clients) socket.terminate();
        inspection.readers.clear();
        inspection.update();
      };
    },
  });
}
