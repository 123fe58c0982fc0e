import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, defaultClientConditions, preview } from "vite";
import { onTestFinished } from "vitest";

/** Serves a folder of test/browser as a production build, because the development server would open a WebSocket of its own. */
export async function servePage(folder, onFinished = onTestFinished) {
  const outDir = await mkdtemp(join(tmpdir(), "wildwire-page-"));
  onFinished(() => rm(outDir, { recursive: true }));
  const config = {
    root: join(import.meta.dirname, "..", folder),
    logLevel: "error",
    resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
    build: { outDir },
    preview: { host: "127.0.0.1", port: 0 },
  };
  await build(config);
  const server = await preview(config);
  onFinished(() => server.close());
  return server.resolvedUrls.local[0];
}
