import { createServerModuleRunner, type Plugin } from "vite";
import type { Listener } from "wildwire/node";

type HostModule = typeof import("./src/server/host.ts");

/** Runs the game's server on Vite's port during development, and restarts it when its code changes. */
export function gameServer(): Plugin {
  let listener: Listener | undefined;
  let isBroken = false;
  let restart = async (): Promise<void> => {};

  return {
    name: "game-server",
    // Otherwise Vite misses a write within 50 ms of the last, such as a formatter's, and the server keeps the old code.
    config: () => ({ server: { watch: { awaitWriteFinish: { stabilityThreshold: 50, pollInterval: 10 } } } }),
    async configureServer({ httpServer, middlewares, environments, config: { logger } }) {
      if (!httpServer) return;
      const runner = createServerModuleRunner(environments.ssr, {
        hmr: false,
        sourcemapInterceptor: "prepareStackTrace",
      });
      const stop = () => listener?.close(undefined, { restart: true });
      const replace = async (): Promise<void> => {
        // The old server plays on if the new code does not load.
        runner.clearCache();
        const { host } = await runner.import<HostModule>("/src/server/host.ts");
        await stop();
        listener = await host(httpServer);
        isBroken = false;
        logger.info("game server started", { timestamp: true });
      };
      let lastRestart = Promise.resolve();
      restart = () => {
        lastRestart = lastRestart.then(replace).catch((error) => {
          isBroken = true;
          logger.error(`The game server's code failed:\n${error?.stack ?? error}`, { timestamp: true });
        });
        return lastRestart;
      };
      httpServer.once("listening", restart);
      // A page that loaded before the game's server was up would find nothing to connect to.
      middlewares.use((_request, _response, next) => void lastRestart.then(() => next()));
      httpServer.once("close", () => lastRestart.then(stop).finally(() => runner.close()));
    },
    // Vite reloads the page only after this, so that it finds the new server.
    async hotUpdate({ modules }) {
      if (this.environment.name !== "ssr") return;
      if (modules.length > 0 || isBroken) await restart();
      return [];
    },
  };
}
