import { mkdtempSync, rmSync } from "node:fs";
import type { Server as HttpServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, defaultClientConditions, preview } from "vite";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { listen } from "wildwire/node";
import { SOCKET_PATH } from "../../../examples/frontier/game.ts";
import { nearCamp } from "../../../examples/frontier/land/space.ts";
import { Player } from "../../../examples/frontier/players/shared.ts";
import { smallWorld } from "../../examples/frontier-camp.ts";
import { eventually, launchChromium, UDP_FLAGS } from "./chromium.ts";
import { comesToRest, joinAs, PIXEL_RATIO, placeOf } from "./frontier.ts";

/**
 * One build of the page and one Chromium for all of a file's tests. The result gives a test a world of its own, in this
 * process, so that it can put a player somewhere instead of walking there.
 */
export function shareFrontier() {
  const outDir = mkdtempSync(join(tmpdir(), "wildwire-frontier-"));
  const endings: (() => unknown)[] = [() => rmSync(outDir, { recursive: true })];
  let httpServer: HttpServer;
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    // A bundle loads far quicker than the hundreds of modules that the development server sends.
    const config = {
      root: join(import.meta.dirname, "../../../examples/frontier"),
      logLevel: "error",
      resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
      build: { outDir, minify: false },
      preview: { host: "127.0.0.1", port: 0 },
    };
    await build(config);
    const pages = await preview(config);
    httpServer = pages.httpServer;
    endings.unshift(() => pages.close());
    browser = await launchChromium(UDP_FLAGS, { pixelRatio: PIXEL_RATIO, atEnd: (close) => endings.unshift(close) });
  });
  afterAll(async () => {
    for (const end of endings) await end();
  });

  return async function host({ udp = false, ...options } = {}) {
    const server = await smallWorld(options);
    const listener = await listen(server, { auth: "guests", httpServer, path: SOCKET_PATH, udp });
    onTestFinished(async () => {
      await Promise.all(browser.context.pages().map((page) => page.close()));
      await listener.close();
      browser.errors.length = 0;
    });
    const url = `http://127.0.0.1:${httpServer.address().port}/`;
    const playerNamed = (name) => server.query(Player).find((player) => player.name === name);

    /** Puts a player at a place, and waits until its page shows it there. */
    async function putAt(page, name, place) {
      // Inputs from before a key was let go may still be on their way, and would carry it off again.
      await eventually(async () => {
        server.teleport(playerNamed(name), place);
        await comesToRest(name, page);
        const { x, z } = await placeOf(page, name);
        return Math.hypot(x - place.x, z - place.z);
      }).toBeLessThan(0.5);
    }
    const put = (page, name, east, south) => putAt(page, name, nearCamp(east, south));
    return { server, browser, url, playerNamed, put, putAt, join: (name) => joinAs(browser, url, name) };
  };
}
