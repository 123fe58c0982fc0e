import { expect, test } from "vitest";
import { eventually, launchChromium, screenshot } from "./support/chromium.ts";
import { startProgram } from "./support/program.ts";

/** Runs in the page. three.js announces its scenes to developer tools, which shows a test just what is drawn. */
function watchScene() {
  window.__THREE_DEVTOOLS__ = new EventTarget();
  window.trails = {};
  window.__THREE_DEVTOOLS__.addEventListener("observe", ({ detail: scene }) => {
    if (!scene.isScene) return;
    scene.onAfterRender = (_renderer, _scene, camera) => {
      window.cameraYaw = camera.rotation.y;
      window.creaturesDrawn = scene.children.reduce(
        (sum, child) => sum + (child.isInstancedMesh && !child.material.transparent ? child.count : 0),
        0,
      );
      for (const { name, position } of scene.children) {
        if (name === "") continue;
        window.trails[name] ??= [];
        window.trails[name].push({ x: position.x, z: position.z });
      }
    };
  });
}

async function startFrontier() {
  const server = await startProgram("npm", ["start"], { env: { ...process.env, PORT: "0", HOST: "" } });
  const browser = await launchChromium();
  async function join(name) {
    const page = await browser.open(`${server.url}?name=${encodeURIComponent(name)}`, watchScene);
    await eventually(() => trailOf(page, name)).not.toEqual([]);
    return page;
  }
  return { server, browser, join };
}

/** Where a page has drawn a character, frame by frame. */
const trailOf = (page, name) => page.evaluate((name) => window.trails[name] ?? [], name);
const placeOf = async (page, name) => (await trailOf(page, name)).at(-1);

/** Waits until all these pages have drawn a character in one and the same place for ten frames. */
async function comesToRest(name, ...pages) {
  await eventually(async () => {
    const trails = await Promise.all(pages.map((page) => trailOf(page, name)));
    return new Set(trails.flatMap((trail) => trail.slice(-10)).map(({ x, z }) => `${x},${z}`)).size;
  }).toBe(1);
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
  expect(trail.filter(({ x, z }) => Math.abs(x - start.x) > 0.001 || z > start.z + 0.001)).toEqual([]);

  expect(await bo.locator(".name-tag").allTextContents()).toContain("<b>Bo</b>");
  await eventually(() => bo.textContent("#ping")).toMatch(/^\d+ ms$/);
  expect(await bo.textContent("#download")).toMatch(/^\d+\.\d kB\/s$/);
  await eventually(async () => Number.parseFloat(await bo.textContent("#download"))).toBeGreaterThan(0);
  expect(Number(await bo.textContent("#entities"))).toBeGreaterThan(30);
  expect(await bo.evaluate(() => window.creaturesDrawn)).toBeGreaterThan(30);
  expect(await bo.isVisible("#notice")).toBe(false);
  await screenshot(ada, "frontier-walker");
  await screenshot(bo, "frontier-watcher");

  await ada.close();
  await eventually(() => bo.locator(".name-tag").allTextContents()).toEqual(["<b>Bo</b>"]);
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

test("the page says so when it cannot connect, and when the server goes away", async () => {
  const { server, browser, join } = await startFrontier();
  const refused = await browser.context.newPage();
  await refused.routeWebSocket("**/play", (socket) => socket.close());
  await refused.goto(server.url);
  await eventually(() => refused.textContent("#notice")).toContain("Could not join the game");

  const ada = await join("Ada");
  await server.stop();
  await eventually(() => ada.textContent("#notice")).toContain("Disconnected from the game");
  expect(await ada.isVisible("#notice")).toBe(true);
  await screenshot(ada, "frontier-disconnected");
});
