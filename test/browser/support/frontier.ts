import { nearCamp } from "../../../examples/frontier/land/space.ts";
import { sqlite } from "../../saves/sqlite.ts";
import { eventually, launchChromium, UDP_FLAGS } from "./chromium.ts";
import { startProgram } from "./program.ts";

/** Software rendering takes time for each pixel, so the page is laid out in full but drawn small. 1 is for screenshots. */
export const PIXEL_RATIO = Number(process.env.PIXEL_RATIO || 0.25);

/** Runs in the page. three.js announces its scenes to developer tools, which shows a test just what is drawn. */
export function watchScene() {
  window.__THREE_DEVTOOLS__ = new EventTarget();
  window.trails = {};
  window.questBar = [];
  window.__THREE_DEVTOOLS__.addEventListener("observe", ({ detail: scene }) => {
    if (!scene.isScene) return;
    window.scene ??= scene;
    scene.onAfterRender = (_renderer, _scene, camera) => {
      const value = document.getElementById("quest-bar")?.value ?? 0;
      if (value !== window.questBar.at(-1)) window.questBar.push(value);
      window.camera = camera;
      window.creaturesDrawn = scene.children.reduce(
        (sum, child) => sum + (child.isInstancedMesh && !child.material.transparent ? child.count : 0),
        0,
      );
      window.burstsDrawn = scene.children.filter((child) => child.isInstancedMesh && !child.material.fog).length;
      window.wiresDrawn = scene.children.filter((child) => child.geometry?.type === "TubeGeometry").length;
      for (const { name, position } of scene.children) {
        if (name === "") continue;
        window.trails[name] ??= [];
        window.trails[name].push({ x: position.x, y: position.y, z: position.z });
      }
    };
  });
}

/** `save` is that of an earlier server to carry on from. */
export async function startServer(port, save = sqlite.create(), bots = 0) {
  const env = { ...process.env, PORT: port, HOST: "", SAVE: save, BOTS: String(bots) };
  return { ...(await startProgram("npm", ["start"], { env })), save };
}

/** Opens the game, and waits until the own character is drawn. */
export async function joinAs(browser, url, name) {
  const page = await browser.open(`${url}?name=${encodeURIComponent(name)}`, watchScene);
  await eventually(() => trailOf(page, name)).not.toEqual([]);
  return page;
}

/** The game as `npm start` runs it. */
export async function startFrontier() {
  const [server, browser] = await Promise.all([
    startServer("0"),
    launchChromium(UDP_FLAGS, { pixelRatio: PIXEL_RATIO }),
  ]);
  return { server, browser, join: (name) => joinAs(browser, server.url, name) };
}

/** Where a page has drawn a character, frame by frame. */
export const trailOf = (page, name) => page.evaluate((name) => window.trails[name] ?? [], name);
export const placeOf = async (page, name) => (await trailOf(page, name)).at(-1);

/** Waits until all these pages have drawn a character within a centimetre of one place for ten frames. */
export async function comesToRest(name, ...pages) {
  await eventually(async () => {
    const trails = await Promise.all(pages.map((page) => trailOf(page, name)));
    const [first, ...rest] = trails.flatMap((trail) => trail.slice(-10));
    return Math.max(...rest.map(({ x, z }) => Math.hypot(x - first.x, z - first.z)));
  }).toBeLessThan(0.01);
}

/** Runs in the page, where it can let go of the key in the very frame that the character arrives. */
async function walkAlong({ name, axis, goal, codes }) {
  const metresLeft = () => goal - window.trails[name].at(-1)[axis];
  const sign = Math.sign(metresLeft());
  const code = codes[sign < 0 ? 0 : 1];
  if (sign * metresLeft() < 0.6) return;
  dispatchEvent(new KeyboardEvent("keydown", { code }));
  while (sign * metresLeft() > 0.6) await new Promise(requestAnimationFrame);
  dispatchEvent(new KeyboardEvent("keyup", { code }));
}

/** Walks to within about a metre of a place this far east and south of the camp. */
export async function walkTo(page, name, east, south) {
  const goal = nearCamp(east, south);
  await page.evaluate(walkAlong, { name, axis: "x", goal: goal.x, codes: ["KeyA", "KeyD"] });
  await page.evaluate(walkAlong, { name, axis: "z", goal: goal.z, codes: ["KeyW", "KeyS"] });
  await comesToRest(name, page);
}
