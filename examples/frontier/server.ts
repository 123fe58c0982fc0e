import { once } from "node:events";
import { createServer } from "node:http";
import { listen } from "wildwire/node";
import { SOCKET_PATH } from "./game.ts";
import { servePage } from "./serve-page.ts";
import { createWorld } from "./world.ts";

// An empty HOST must not mean every address, as it would to Node.
const host = process.env.HOST || "127.0.0.1";
const port = Number(process.env.PORT || 2567);

const httpServer = createServer();
await servePage(httpServer, host);
await once(httpServer.listen(port, host), "listening");
const listener = await listen(await createWorld(), { auth: "guests", httpServer, path: SOCKET_PATH, udp: true });

// Not `once`: under npm one Ctrl-C arrives twice, and the second would end the process before clients are told.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, async () => {
    await listener.close("The server is restarting", { restart: true });
    process.exit();
  });
}

console.log(`Frontier is running. Open ${new URL("/", listener.url.replace(/^ws/, "http"))} in two tabs.`);
