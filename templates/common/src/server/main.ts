// The production server. One process serves the built page and the game, on one port.

import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { drainOnSignal } from "wildwire/node";
import { host } from "./host.ts";

const servePage = sirv(fileURLToPath(new URL("../client", import.meta.url)), { etag: true });
const httpServer = createServer();
const listener = await host(httpServer);
httpServer.on(
  "request",
  (request, response) => listener.answerHealth(request, response) || servePage(request, response),
);
drainOnSignal(listener);

await once(httpServer.listen(Number(process.env.PORT || 2567), process.env.HOST || "127.0.0.1"), "listening");
console.log(`Playing at http://localhost:${listener.port}/`);
