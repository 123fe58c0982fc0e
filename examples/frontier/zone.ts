// One process of Frontier as a cluster. With ENTRANCE set it takes no zone, but serves the page and sends players on.

import { once } from "node:events";
import { createServer } from "node:http";
import { joinCluster } from "wildwire/cluster";
import { drainOnSignal } from "wildwire/node";
import { game, SOCKET_PATH } from "./game.ts";
import { zones } from "./land/zones.ts";
import { setUpWorld } from "./world.ts";

const { POSTGRES_URL = "", NATS_URL = "", ENTRANCE, PORT } = process.env;
const host = "127.0.0.1";

const httpServer = createServer();
if (ENTRANCE) await (await import("./serve-page.ts")).servePage(httpServer, host);
await once(httpServer.listen(Number(PORT || 0), host), "listening");

const member = await joinCluster(game, {
  postgres: POSTGRES_URL,
  nats: NATS_URL,
  map: zones,
  zones: ENTRANCE ? [] : zones.names,
  listen: { auth: "guests", httpServer, path: SOCKET_PATH, udp: !ENTRANCE },
  setUp: setUpWorld,
});
drainOnSignal(member);

if (ENTRANCE) console.log(`Frontier is running. Open ${new URL("/", member.url.replace(/^ws/, "http"))} in two tabs.`);
else console.log(`Process ${process.pid} ${member.zone ? `serves ${member.zone}` : "is a spare"}.`);
process.send?.("ready");
