import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, defaultClientConditions, preview } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { eventually, launchChromium } from "./support/chromium.ts";

/** A production build, because the development server would open a WebSocket of its own. */
async function servePage() {
  const outDir = await mkdtemp(join(tmpdir(), "wildwire-page-"));
  onTestFinished(() => rm(outDir, { recursive: true }));
  const config = {
    root: join(import.meta.dirname, "listen-server"),
    logLevel: "error",
    resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
    build: { outDir },
    preview: { host: "127.0.0.1", port: 0 },
  };
  await build(config);
  const server = await preview(config);
  onTestFinished(() => server.close());
  return server.resolvedUrls.local[0];
}

test("a server runs inside a page with no socket, and its growing crowd reaches the screen", async () => {
  const url = await servePage();
  const browser = await launchChromium();
  const page = await browser.context.newPage();
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await page.goto(url);
  await page.waitForFunction(() => window.countPixels !== undefined);
  const pixels = () => page.evaluate(() => window.countPixels());

  await page.evaluate(() => window.lay(10, 0xff0000));
  await eventually(pixels).toEqual({ "255,0,0": 10, "0,0,0": 246 });
  await page.evaluate(() => window.lay(200, 0x0000ff));
  await eventually(pixels).toEqual({ "255,0,0": 10, "0,0,255": 200, "0,0,0": 46 });
  expect(sockets).toEqual([]);
  expect(browser.errors).toEqual([]);
});
