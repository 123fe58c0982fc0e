import { expect, onTestFinished, test } from "vitest";
import { createServer, defineGame } from "wildwire";
import { listen } from "wildwire/node";
import { SOCKET_PATH } from "../../examples/frontier/game.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { startFrontier, startServer, walkTo } from "./support/frontier.ts";
import { bagOf, menuOf, press, questBarOf, textsOf } from "./support/frontier-hud.ts";

test("under npm start, a player uses chests, rejoins after a restart to find it all so, and is told of an update", async () => {
  const { server, browser, join } = await startFrontier();
  const name = "<b>Ada</b>";
  const ada = await join(name);
  await eventually(() => ada.textContent("#prompt")).toBe("E Supply chest");
  await eventually(() => ada.textContent("#transport")).toBe("UDP");
  await screenshot(ada, "frontier-camp");
  await press(ada, "e");
  await eventually(() => menuOf(ada)).toEqual(["Too far to see. Come within 10 m."]);

  await walkTo(ada, name, 2.5, -10);
  await eventually(() => menuOf(ada)).toContain("Wood ×30");
  await press(ada, "f");
  await eventually(() => bagOf(ada)).toEqual(["Wood", "1"]);
  await eventually(() => menuOf(ada)).toContain("Wood ×29");
  await press(ada, "ArrowDown", "ArrowDown", "ArrowDown", "Shift+F", "2");
  await eventually(() => bagOf(ada)).toEqual(["Wood", "1", "Carrot", "6"]);
  await eventually(() => textsOf(ada, ".slot.chosen .label")).toEqual(["Wood"]);
  await screenshot(ada, "frontier-chest");

  await walkTo(ada, name, 0, -14.5);
  await press(ada, "e", "e");
  await eventually(() => menuOf(ada)).toEqual(["Empty"]);
  await press(ada, "g");
  await eventually(() => menuOf(ada)).toEqual(["Wood ×1"]);

  await walkTo(ada, name, -5, -10);
  await press(ada, "e", "e");
  await eventually(() => menuOf(ada)).toContain("Carrot ripe");
  await screenshot(ada, "frontier-farm");
  await press(ada, "f");
  await eventually(() => bagOf(ada)).toEqual(["Carrot", "9"]);

  await walkTo(ada, name, 0, -14.5);
  await eventually(() => questBarOf(ada)).toBe(1);
  expect(browser.errors).toEqual([]);
  await server.stop();
  await eventually(() => ada.textContent("#notice")).toContain("The server is restarting");
  expect(await ada.isVisible("#notice")).toBe(true);
  await screenshot(ada, "frontier-restarting");

  const { port } = new URL(server.url);
  const next = await startServer(port, server.save, 1);
  await eventually(() => ada.textContent("#toasts")).toBe("Rejoined");
  expect(await ada.isVisible("#notice")).toBe(false);
  await eventually(() => ada.evaluate(() => window.questBar.filter((value) => value === 1).length)).toBe(2);
  await eventually(() => textsOf(ada, ".name-tag")).toContain("Alder (bot)");
  await ada.close();

  // The page logged each attempt to connect while there was no server.
  browser.errors.length = 0;
  const back = await join(name);
  await eventually(() => bagOf(back)).toEqual(["Carrot", "9"]);
  await eventually(() => back.textContent("#prompt")).toBe("E Spare chest");
  await press(back, "e");
  await eventually(() => menuOf(back)).toEqual(["Wood ×1"]);
  await screenshot(back, "frontier-restarted");
  expect(browser.errors).toEqual([]);

  await next.stop();

  const options = { auth: "guests", port: Number(port), path: SOCKET_PATH };
  const updated = await listen(createServer(defineGame({})), options);
  onTestFinished(() => updated.close());
  await eventually(() => back.textContent("#notice")).toContain("The game has been updated");
  await screenshot(back, "frontier-updated");
  await Promise.all([back.waitForRequest((request) => request.isNavigationRequest()), back.click("#notice button")]);
});
