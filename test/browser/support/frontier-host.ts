import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { listen } from "wildwire/node";
import { SOCKET_PATH } from "../../../examples/frontier/game.ts";
import { nearCamp } from "../../../examples/frontier/land/space.ts";
import { Player } from "../../../examples/frontier/players/shared.ts";
import { servePage } from "../../../examples/frontier/serve-page.ts";
import { smallWorld } from "../../examples/frontier-camp.ts";
import { eventually, launchChromium, UDP_FLAGS } from "./chromium.ts";
import { comesToRest, joinAs, PIXEL_RATIO, placeOf } from "./frontier.ts";

/**
 * One page server and one Chromium for all of a file's tests. The result gives a test a world of its own, in this
 * process, so that it can put a player somewhere instead of walking there.
 */
export function shareFrontier() {
  const httpServer = createServer();
  const endings = [() => httpServer.close().closeAllConnections()];
  let browser;
  beforeAll(async () => {
    const vite = await servePage(httpServer, "127.0.0.1");
    endings.unshift(() => vite.close());
    await once(httpServer.listen(0, "127.0.0.1"), "listening");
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

    /** Puts a player this far east and south of the camp, and waits until its page shows that. */
    async function put(page, name, east, south) {
      const place = nearCamp(east, south);
      server.teleport(playerNamed(name), place);
      await eventually(async () => {
        const { x, z } = await placeOf(page, name);
        return Math.hypot(x - place.x, z - place.z);
      }).toBeLessThan(0.5);
      await comesToRest(name, page);
    }
    return { server, browser, url, playerNamed, put, join: (name) => joinAs(browser, url, name) };
  };
}
