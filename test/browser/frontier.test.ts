import { expect, onTestFinished, test } from "vitest";
import { createServer, defineGame } from "wildwire";
import { listen } from "wildwire/node";
import { SOCKET_PATH } from "../../examples/frontier/game.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { comesToRest, placeOf, startFrontier, startServer, trailOf, walkTo } from "./support/frontier.ts";

const textsOf = (page, selector) => page.locator(selector).allTextContents();
const menuOf = async (page) =>
  (await page.locator("#menu li, #menu .status").allInnerTexts()).map((text) => text.trim().replaceAll("\n", " "));
/** What is in the bag beside the axe that everyone starts with. */
const bagOf = (page) => textsOf(page, ".slot:not(:first-child) :is(.label, .amount)");
const questBarOf = (page) => page.evaluate(() => window.questBar.at(-1));
const wiresOn = (page) => page.evaluate(() => window.wiresDrawn);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The server sends whole centimetres, so any other place was interpolated. */
const isInBetween = ({ z }) => Math.abs(100 * z - Math.round(100 * z)) > 0.01;

test("one tab walks and the other sees it move smoothly", async () => {
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  const bo = await join("<b>Bo</b>");
  await eventually(() => trailOf(bo, "Ada")).not.toEqual([]);
  const start = await placeOf(bo, "Ada");

  await ada.keyboard.down("w");
  await eventually(async () => (await trailOf(bo, "Ada")).filter(isInBetween).length).toBeGreaterThan(3);
  await eventually(async () => (await placeOf(bo, "Ada")).z).toBeLessThan(start.z - 3);
  await ada.keyboard.up("w");
  await comesToRest("Ada", ada, bo);
  const trail = await trailOf(bo, "Ada");
  expect(trail.filter(({ x, z }) => Math.abs(x - start.x) > 0.1 || z > start.z + 0.001)).toEqual([]);

  await eventually(() => textsOf(ada, "#chat li")).toContain("<b>Bo</b> arrived");
  await eventually(() => bo.textContent("#ping")).toMatch(/^\d+ ms$/);
  expect(await bo.textContent("#download")).toMatch(/^\d+\.\d kB\/s$/);
  await eventually(async () => Number.parseFloat(await bo.textContent("#download"))).toBeGreaterThan(0);
  expect(Number(await bo.textContent("#entities"))).toBeGreaterThan(30);
  expect(await bo.evaluate(() => window.creaturesDrawn)).toBeGreaterThan(30);
  expect(await bo.isVisible("#notice")).toBe(false);
  await screenshot(ada, "frontier-walker");
  await screenshot(bo, "frontier-watcher");

  expect(await textsOf(bo, ".name-tag")).toEqual(["Ada"]);
  await ada.close();
  await eventually(() => textsOf(bo, ".name-tag")).toEqual([]);
  expect(browser.errors).toEqual([]);
});

test("the mouse steers, and losing focus stops the walk", async () => {
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  const start = await placeOf(ada, "Ada");
  await ada.mouse.click(300, 300);
  await ada.waitForFunction(() => document.pointerLockElement !== null);
  await ada.mouse.move(800, 300);
  await eventually(() => ada.evaluate(() => window.cameraYaw)).toBeLessThan(-0.5);

  await ada.keyboard.down("w");
  await eventually(async () => (await placeOf(ada, "Ada")).x).toBeGreaterThan(start.x + 2);
  await screenshot(ada, "frontier-turned");
  // Playwright keeps every page focused, so the event has to be raised by hand.
  await ada.evaluate(() => dispatchEvent(new Event("blur")));
  await comesToRest("Ada", ada);
  expect(browser.errors).toEqual([]);
});

test("the page says so when it cannot connect, rejoins after a restart, and offers a reload after an update", async () => {
  const { server, browser, join } = await startFrontier();
  const refused = await browser.context.newPage();
  await refused.routeWebSocket("**/play", (socket) => socket.close());
  await refused.goto(`${server.url}?name=Bo`);
  await eventually(() => refused.textContent("#notice")).toContain("Could not join the game");

  const ada = await join("Ada");
  const { port } = new URL(server.url);
  await eventually(() => questBarOf(ada)).toBe(1);
  await server.stop();
  await eventually(() => ada.textContent("#notice")).toContain("The server is restarting");
  expect(await ada.isVisible("#notice")).toBe(true);
  await screenshot(ada, "frontier-restarting");

  await refused.close();
  const next = await startServer(port);
  await eventually(() => ada.textContent("#toasts")).toBe("Rejoined");
  expect(await ada.isVisible("#notice")).toBe(false);
  await eventually(() => ada.evaluate(() => window.questBar.filter((value) => value === 1).length)).toBe(2);
  await next.stop();

  const options = { auth: "guests", port: Number(port), path: SOCKET_PATH };
  const updated = await listen(createServer(defineGame({})), options);
  onTestFinished(() => updated.close());
  await eventually(() => ada.textContent("#notice")).toContain("The game has been updated");
  await screenshot(ada, "frontier-updated");
  await Promise.all([ada.waitForRequest((request) => request.isNavigationRequest()), ada.click("#notice button")]);
});

test("the quest log fills and scrolls, play moves to UDP, and the panel slows and drops the connection", async () => {
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  await press(ada, "l", "i");
  await eventually(() => questBarOf(ada)).toBeGreaterThan(0);
  await screenshot(ada, "frontier-quests-loading");
  await eventually(() => ada.textContent("#quest-count")).toBe("5,000");
  const bar = await ada.evaluate(() => window.questBar);
  expect(bar.length).toBeGreaterThan(10);
  expect(bar).toEqual(bar.toSorted((a, b) => a - b));
  expect(bar.at(-1)).toBe(1);
  await press(ada, "End");
  await eventually(async () => (await textsOf(ada, "#quest-rows b")).at(-1)).toMatch(/^5000\. \w+ at /);
  expect(await ada.locator("#quest-rows li").count()).toBeLessThan(20);

  await eventually(() => ada.textContent("#transport")).toBe("UDP");
  const ping = async () => Number.parseFloat(await ada.textContent("#ping"));
  await eventually(ping).toBeLessThan(700);
  await ada.fill("#delay", "800");
  await ada.fill("#loss", "5");
  await eventually(ping).toBeGreaterThan(700);
  await screenshot(ada, "frontier-network");

  await ada.click("#drop");
  await eventually(() => ada.textContent("#toasts")).toBe("Resumed");
  expect(await ada.evaluate(() => document.pointerLockElement)).toBeNull();
  expect(await ada.evaluate(() => window.questBar)).toEqual(bar);
  await eventually(() => ada.textContent("#transport")).toBe("UDP");
  expect(browser.errors).toEqual([]);
});

test("a player opens a chest, takes from it and puts back, and finds it all so after a restart", async () => {
  const { server, browser, join } = await startFrontier();
  const name = "<b>Ada</b>";
  const ada = await join(name);
  await eventually(() => ada.textContent("#prompt")).toBe("E Supply chest");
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
  await ada.close();
  await server.stop();
  await startServer(new URL(server.url).port, server.save);
  const back = await join(name);
  await eventually(() => bagOf(back)).toEqual(["Carrot", "9"]);
  await eventually(() => back.textContent("#prompt")).toBe("E Spare chest");
  await press(back, "e");
  await eventually(() => menuOf(back)).toEqual(["Wood ×1"]);
  await screenshot(back, "frontier-restarted");
  expect(browser.errors).toEqual([]);
});

test("a player buys the wiring tool, which shows the wires and connects a pole", async () => {
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  await walkTo(ada, "Ada", 9.5, -16);
  await press(ada, "e");
  await eventually(() => menuOf(ada)).toContain("Wiring tool ×1 16 coins");
  await press(ada, ...Array(5).fill("ArrowDown"), "f");
  await eventually(() => bagOf(ada)).toEqual(["Wiring tool", "1"]);
  expect(await ada.textContent(".purse")).toBe("34 coins");
  await press(ada, ...Array(3).fill("ArrowUp"), "Shift+F");
  await eventually(() => ada.textContent("#toasts")).toBe("You cannot pay 150 coins");
  await screenshot(ada, "frontier-shop");

  await walkTo(ada, "Ada", 6, -23);
  await press(ada, "e", "e");
  await eventually(() => menuOf(ada)).toEqual(["Hold a wiring tool to see wires."]);
  await press(ada, "2");
  await eventually(() => menuOf(ada)).toContain("Meadow pole no wire");
  await press(ada, "ArrowDown", "f");
  await eventually(() => menuOf(ada)).toContain("Meadow pole wired");
  await press(ada, "e");
  await walkTo(ada, "Ada", 7, -5);
  expect(await wiresOn(ada)).toBeGreaterThan(1);
  await screenshot(ada, "frontier-wires");
  await press(ada, "2");
  await eventually(() => wiresOn(ada)).toBe(0);
  await screenshot(ada, "frontier-no-wires");
  expect(browser.errors).toEqual([]);
});

test("the compass leads to the boss, and to a waypoint", async () => {
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  await eventually(() => ada.textContent("#compass .boss")).toMatch(/^Stone giant \d+ m$/);
  await walkTo(ada, "Ada", 5, -42);
  await press(ada, "m");
  await eventually(() => textsOf(ada, "#compass .waypoint")).toEqual(["Waypoint 0 m"]);
  await walkTo(ada, "Ada", 10, -36);
  const waypointAt = await ada.locator("#compass .waypoint").evaluate(({ style }) => Number.parseFloat(style.left));
  expect(waypointAt).toBeLessThan(50);
  expect(waypointAt).toBeGreaterThan(25);
  await screenshot(ada, "frontier-boss");
  await press(ada, "n");
  await eventually(() => textsOf(ada, "#compass .waypoint")).toEqual([]);
  expect(browser.errors).toEqual([]);
});
