import type { Server as HttpServer } from "node:http";
import { join } from "node:path";
import { createServer, defaultClientConditions, type ViteDevServer } from "vite";

const CHECKOUT = join(import.meta.dirname, "../..");

/** Serves the client from its source, and reloads the page when that is edited. */
export async function servePage(httpServer: HttpServer, host: string): Promise<ViteDevServer> {
  const vite = await createServer({
    root: import.meta.dirname,
    cacheDir: join(CHECKOUT, "node_modules/.vite/frontier"),
    logLevel: "warn",
    // Runs the library from its source too. A game that installs Wildwire needs no such condition.
    resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
    server: {
      middlewareMode: true,
      ws: { server: httpServer },
      allowedHosts: [host],
      fs: { allow: ["examples/frontier", "src", "node_modules"].map((folder) => join(CHECKOUT, folder)) },
    },
  });
  httpServer.on("request", vite.middlewares);
  return vite;
}
