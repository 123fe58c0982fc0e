import { once } from "node:events";
import { createServer } from "node:http";
import { serveInspector } from "wildwire/inspector";
import { drainOnSignal, listen } from "wildwire/node";
import { openSave } from "wildwire/saves";
import { botCount, keepCompany } from "./bots/company.ts";
import { SOCKET_PATH } from "./game.ts";
import { servePage } from "./serve-page.ts";
import { createWorld } from "./world.ts";

// An empty HOST must not mean every address, as it would to Node.
const host = process.env.HOST || "127.0.0.1";
const port = Number(process.env.PORT || 2567);
const bots = botCount(process.env.BOTS);

const httpServer = createServer();
await servePage(httpServer, host);
await once(httpServer.listen(port, host), "listening");
const server = await createWorld({ load: (fresh) => openSave(fresh, process.env.SAVE || "frontier.db") });
const listener = await listen(server, { auth: "guests", httpServer, path: SOCKET_PATH, udp: true });
drainOnSignal(listener);
keepCompany(server, bots);

console.log(`Frontier is running. Open ${new URL("/", listener.url.replace(/^ws/, "http"))} in two tabs.`);

const token = process.env.INSPECTOR_TOKEN;
if (token) {
  const inspector = await serveInspector(server, { token, port: Number(process.env.INSPECTOR_PORT || 2568) });
  console.log(`The inspector is at ${inspector.url}`);
}
