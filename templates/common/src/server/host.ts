import type { Server as HttpServer } from "node:net";
import { connectLocal } from "wildwire";
import { runBots } from "wildwire/bots";
import { serveInspector } from "wildwire/inspector";
import { type Listener, listen } from "wildwire/node";
import bot from "../bot.ts";
import { GAME_PATH } from "../shared/game.ts";
import { createWorld } from "./world.ts";

/** Starts a world on an HTTP server: Vite's during development, and main.ts's in production. */
export async function host(httpServer: HttpServer): Promise<Listener> {
  const server = createWorld();
  // Behind a proxy on the same machine, set ORIGIN to your site, such as https://play.example.com.
  const origins = process.env.ORIGIN ? [process.env.ORIGIN] : [];
  const listener = await listen(server, { auth: "guests", httpServer, path: GAME_PATH, origins });

  const token = process.env.INSPECTOR_TOKEN;
  if (token) console.log(`Inspector: ${(await serveInspector(server, { token })).url}`);

  const bots = runBots(bot, (credentials) => connectLocal(server, credentials), { count: 2 });
  server.onClose(() => bots.stop());
  return listener;
}
