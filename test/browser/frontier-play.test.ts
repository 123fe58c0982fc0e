import { expect, test } from "vitest";
import { recordDeed } from "../../examples/frontier/goals/server.ts";
import { GOALS } from "../../examples/frontier/goals/shared.ts";
import { CAMP } from "../../examples/frontier/land/terrain.ts";
import { YARD } from "../../examples/frontier/yard/shared.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { comesToRest, placeOf, trailOf, walkTo, watchScene } from "./support/frontier.ts";
import { shareFrontier } from "./support/frontier-host.ts";
import { bagOf, menuOf, press, questBarOf, textsOf } from "./support/frontier-hud.ts";

const GHOST = "server's position";

const host = shareFrontier();
const wiresOn = (page) => page.evaluate(() => window.wiresDrawn);

/** The server sends whole centimetres, so any other place was interpolated. */
const isInBetween = ({ z }) => Math.abs(100 * z - Math.round(100 * z)) > 0.01;

/** Runs in the page, and keeps each note of a gain, since they fade. */
function watchGains() {
  window.gains = [];
  new MutationObserver((changes) => {
    for (const { addedNodes } of changes) window.gains.push(...[...addedNodes].map((node) => node.textContent));
  }).observe(document.getElementById("gains"), { childList: true });
}

test("the title asks for a name and remembers it, and says so when the game cannot be joined", async () => {
  const { server, browser, url } = await host();
  const page = await browser.open(url, watchScene);
  await page.fill(".title input", " Wren ");
  await screenshot(page, "frontier-title");
  expect(server.peers).toEqual([]);
  await press(page, "Enter");
  await eventually(() => trailOf(page, "Wren")).not.toEqual([]);
  expect([server.peers.map(({ name }) => name), await page.locator(".title").count()]).toEqual([["Wren"], 0]);
  expect(browser.errors).toEqual([]);

  await page.routeWebSocket("**/play", (socket) => socket.close());
  await page.reload();
  expect(await page.inputValue(".title input")).toContain("Wren");
  await page.click("text=Play online");
  await eventually(() => page.textContent("#notice")).toContain("Could not join the game");
});

test("playing alone runs the world and its bots in the page, with no connection", async () => {
  const { server, browser, url } = await host();
  const ada = await browser.open(`${url}?bots=2`, watchScene);
  await ada.fill(".title input", "Ada");
  await ada.click("text=Play alone");
  await eventually(() => ada.textContent("#transport")).toBe("In page");
  await eventually(() =>
    ada.evaluate(() =>
      Object.keys(window.trails)
        .filter((name) => name.endsWith("(bot)"))
        .sort(),
    ),
  ).toEqual(["Alder (bot)", "Briar (bot)"]);
  const start = await placeOf(ada, "Alder (bot)");
  await walkTo(ada, "Ada", 2.5, -9);
  await press(ada, "e");
  await eventually(() => menuOf(ada)).toContain("Wood ×30");
  await eventually(async () => Math.abs((await placeOf(ada, "Alder (bot)")).z - start.z)).toBeGreaterThan(3);
  await screenshot(ada, "frontier-alone");
  expect([server.peers, browser.errors]).toEqual([[], []]);
});

test("one tab walks and talks, and the other sees it move smoothly and reads it as text", async () => {
  const { server, browser, join, playerNamed } = await host({ creatureCount: 5000 });
  const ada = await join("Ada");
  const bo = await join("<b>Bo</b>");
  await eventually(() => trailOf(bo, "Ada")).not.toEqual([]);
  const start = await placeOf(bo, "Ada");
  // The slope pushes a walker aside, and by more on a slow machine, where the key is held for longer.
  const path = [];
  const stopFollowing = server.onTick(() => path.push({ ...playerNamed("Ada").position }));
  const isOnPath = ({ x, z }) => path.some((at) => Math.abs(at.z - z) < 0.5 && Math.abs(at.x - x) < 0.05);

  await ada.keyboard.down("w");
  await eventually(async () => (await trailOf(bo, "Ada")).filter(isInBetween).length).toBeGreaterThan(3);
  await eventually(async () => (await placeOf(bo, "Ada")).z).toBeLessThan(start.z - 3);
  await ada.keyboard.up("w");
  await comesToRest("Ada", ada, bo);
  const trail = await trailOf(bo, "Ada");
  stopFollowing();
  expect(trail.filter((at) => !isOnPath(at) || at.z > start.z + 0.001)).toEqual([]);

  await eventually(() => textsOf(ada, "#chat li")).toContain("<b>Bo</b> arrived");
  await eventually(() => bo.textContent("#ping")).toMatch(/^\d+ ms$/);
  expect(await bo.textContent("#download")).toMatch(/^\d+\.\d kB\/s$/);
  await eventually(async () => Number.parseFloat(await bo.textContent("#download"))).toBeGreaterThan(0);
  expect(Number(await bo.textContent("#entities"))).toBeGreaterThan(30);
  expect(await bo.evaluate(() => window.creaturesDrawn)).toBeGreaterThan(30);
  expect(await bo.isVisible("#notice")).toBe(false);
  await screenshot(ada, "frontier-walker");
  await screenshot(bo, "frontier-watcher");

  const line = "<img src=x onerror=alert(1)> wasd";
  const stood = await placeOf(ada, "Ada");
  await press(ada, "Enter");
  await ada.keyboard.type(line);
  await press(ada, "Enter");
  await eventually(() => textsOf(bo, "#chat li")).toContain(`Ada ${line}`);
  await eventually(() => textsOf(bo, ".speech")).toContain(line);
  expect(await bo.locator("img, #chat b").count()).toBe(0);
  expect((await placeOf(ada, "Ada")).z).toBeCloseTo(stood.z, 1);

  expect(await textsOf(bo, ".name-tag")).toEqual(["Ada"]);
  await ada.close();
  await eventually(() => textsOf(bo, ".name-tag")).toEqual([]);
  expect(browser.errors).toEqual([]);
});

test("the mouse steers, and losing focus stops the walk", async () => {
  const { browser, join } = await host();
  const ada = await join("Ada");
  const start = await placeOf(ada, "Ada");
  await ada.mouse.click(300, 300);
  await ada.waitForFunction(() => document.pointerLockElement !== null);
  await ada.mouse.move(800, 300);
  await eventually(() => ada.evaluate(() => window.camera.rotation.y)).toBeLessThan(-0.5);

  await ada.keyboard.down("w");
  await eventually(async () => (await placeOf(ada, "Ada")).x).toBeGreaterThan(start.x + 2);
  await screenshot(ada, "frontier-turned");
  // Playwright keeps every page focused, so the event has to be raised by hand.
  await ada.evaluate(() => dispatchEvent(new Event("blur")));
  await comesToRest("Ada", ada);
  expect(browser.errors).toEqual([]);
});

test("with 300 ms of added latency, a key press moves the character on the next frame, ahead of the server", async () => {
  const { browser, join } = await host();
  const ada = await join("Ada");
  await ada.keyboard.press("i");
  await ada.fill("#delay", "300");
  await ada.keyboard.press("p");
  await eventually(async () => Number.parseFloat(await ada.textContent("#ping"))).toBeGreaterThan(280);
  await comesToRest("Ada", ada);
  await eventually(() => trailOf(ada, GHOST)).not.toEqual([]);
  await ada.evaluate((ghost) => {
    const note = () => {
      window.framesAtPress = [window.trails.Ada.length, window.trails[ghost].length];
    };
    addEventListener("keydown", note, { once: true });
  }, GHOST);
  const start = await placeOf(ada, "Ada");

  await ada.keyboard.down("d");
  await eventually(async () => (await placeOf(ada, GHOST)).x).toBeGreaterThan(start.x + 1);
  await screenshot(ada, "frontier-predicted");
  await ada.keyboard.up("d");
  const [own, ghost] = await ada.evaluate(() => window.framesAtPress);
  expect((await trailOf(ada, "Ada"))[own].x).toBeGreaterThan(start.x + 0.01);
  expect((await trailOf(ada, GHOST))[ghost].x).toBeLessThan(start.x + 0.01);

  await comesToRest("Ada", ada);
  await eventually(async () => Math.abs((await placeOf(ada, GHOST)).x - (await placeOf(ada, "Ada")).x)).toBeLessThan(
    0.01,
  );
  expect(browser.errors).toEqual([]);
});

test("a player walks to the yard and jumps", async () => {
  const { browser, join, put } = await host();
  const ada = await join("Ada");
  const [east, south] = [YARD.x - CAMP.x, YARD.z - CAMP.z];
  await put(ada, "Ada", east - 4, south + 10);
  await walkTo(ada, "Ada", east + 2, south + 10);
  await screenshot(ada, "frontier-yard");
  const { y } = await placeOf(ada, "Ada");
  const frames = (await trailOf(ada, "Ada")).length;
  await ada.keyboard.press("Space");
  await eventually(async () =>
    Math.max(...(await trailOf(ada, "Ada")).slice(frames).map((at) => at.y)),
  ).toBeGreaterThan(y + 1);
  await eventually(async () => (await placeOf(ada, "Ada")).y).toBeLessThan(y + 0.05);
  expect(browser.errors).toEqual([]);
});

test("the quest log fills and scrolls, play moves to UDP, and the panel slows and drops the connection", async () => {
  const { browser, join } = await host({ udp: true });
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

test("a player buys the wiring tool, which shows the wires and connects a pole", async () => {
  const { browser, join, put } = await host();
  const ada = await join("Ada");
  await ada.evaluate(watchGains);
  await put(ada, "Ada", 9.5, -16);
  await press(ada, "e");
  await eventually(() => menuOf(ada)).toContain("Wiring tool ×1 16 coins");
  await press(ada, ...Array(5).fill("ArrowDown"), "f");
  await eventually(() => bagOf(ada)).toEqual(["Wiring tool", "1"]);
  await eventually(() => ada.evaluate(() => window.gains)).toEqual(["+1 Wiring tool"]);
  expect(await ada.textContent(".purse")).toBe("34 coins");
  await press(ada, ...Array(3).fill("ArrowUp"), "Shift+F");
  await eventually(() => ada.textContent("#toasts")).toBe("You cannot pay 150 coins");
  await screenshot(ada, "frontier-shop");

  await put(ada, "Ada", 6, -23);
  await press(ada, "e", "e");
  await eventually(() => menuOf(ada)).toEqual(["Hold a wiring tool to see wires."]);
  await press(ada, "2");
  await eventually(() => menuOf(ada)).toContain("Meadow pole no wire");
  await press(ada, "ArrowDown", "f");
  await eventually(() => menuOf(ada)).toContain("Meadow pole wired");
  await press(ada, "e");
  await put(ada, "Ada", 7, -5);
  expect(await wiresOn(ada)).toBeGreaterThan(1);
  await screenshot(ada, "frontier-wires");
  await press(ada, "2");
  await eventually(() => wiresOn(ada)).toBe(0);
  await screenshot(ada, "frontier-no-wires");
  await press(ada, "e");
  await eventually(() => ada.textContent("#menu")).not.toBe("");
  await put(ada, "Ada", 44, 45);
  await eventually(() => ada.textContent("#menu")).toBe("");
  expect(browser.errors).toEqual([]);
});

test("the compass leads to the goal, the boss and a waypoint, and the last goal brings the ending", async () => {
  const { server, browser, join, put, playerNamed } = await host();
  const ada = await join("Ada");
  await eventually(() => ada.textContent("#compass .boss")).toMatch(/^Stone giant \d+ m$/);
  await eventually(() => ada.textContent("#compass .goal")).toMatch(/^(Pine|Oak|Birch) \d+ m$/);
  await put(ada, "Ada", 5, -42);
  await press(ada, "m");
  await eventually(() => textsOf(ada, "#compass .waypoint")).toEqual(["Waypoint 0 m"]);
  await put(ada, "Ada", 10, -36);
  const waypointAt = await ada.locator("#compass .waypoint").evaluate(({ style }) => Number.parseFloat(style.left));
  expect(waypointAt).toBeLessThan(50);
  expect(waypointAt).toBeGreaterThan(25);
  await screenshot(ada, "frontier-boss");
  await press(ada, "n");
  await eventually(() => textsOf(ada, "#compass .waypoint")).toEqual([]);

  const achieve = ({ deed, count }) =>
    Array.from({ length: count }, () => recordDeed(server, playerNamed("Ada"), deed));
  GOALS.slice(0, -1).forEach(achieve);
  await eventually(() => ada.textContent("#goal h2")).toBe("Defeat the stone giant");
  achieve(GOALS.at(-1));
  expect(await ada.textContent("#ending")).toContain("Ada has reached every goal");
  await screenshot(ada, "frontier-ending");
  expect(browser.errors).toEqual([]);
});
