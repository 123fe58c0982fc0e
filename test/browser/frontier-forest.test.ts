import { expect, test } from "vitest";
import { createServer } from "wildwire";
import { createFoliageServer } from "wildwire/foliage";
import { Forest, Hut } from "../../examples/frontier/forest/shared.ts";
import { game } from "../../examples/frontier/game.ts";
import { nearCamp } from "../../examples/frontier/land/space.ts";
import { heightAt } from "../../examples/frontier/land/terrain.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { shareFrontier } from "./support/frontier-host.ts";

const nearby = createFoliageServer(createServer(game), Forest).near(nearCamp(23, -31), 10);
const [oak, bush] = ["oak", "bush"].map((name) => nearby.find(({ kind }) => kind.name === name).position);

const host = shareFrontier();

/** Runs in the page. It notes each change in what the frames draw of the forest at a place. */
function filmAt({ x, z }) {
  window.film = [];
  window.__THREE_DEVTOOLS__ = new EventTarget();
  window.__THREE_DEVTOOLS__.addEventListener("observe", ({ detail: scene }) => {
    if (!scene.isScene) return;
    scene.onAfterRender = (renderer) => {
      const drawn = [];
      scene.children
        .find(({ children }) => children.some(({ name }) => name.startsWith("Foliage")))
        ?.traverseVisible((mesh) => {
          for (let i = 0; mesh.isInstancedMesh && i < mesh.count; i++) {
            const { array } = mesh.instanceMatrix;
            const [east, south] = [12, 14].map((part) => array[16 * i + part] + mesh.matrixWorld.elements[part]);
            if (Math.hypot(east - x, south - z) < 0.01) drawn.push(mesh.children.length > 0 ? "notched" : "whole");
          }
        });
      if (drawn.join() !== window.film.at(-1)) window.film.push(drawn.join());
      window.triangles = renderer.info.render.triangles;
    };
  });
}

test("a player fells an oak, picks berries, calls its workers and builds a hut", async () => {
  const { server, browser, url } = await host();
  const ada = await browser.open(`${url}?name=Ada`, `(${filmAt})(${JSON.stringify(oak)})`);
  const amountOf = async (label) => Number((await ada.innerText("#hotbar")).match(`${label}\\s+(\\d+)`)?.[1] ?? 0);
  function standSouthOf({ x, z }, metres) {
    server.teleport(server.peers[0].viewTarget, { x: x - 0.7, y: heightAt(x - 0.7, z + metres), z: z + metres });
  }
  await eventually(() => amountOf("Axe")).toBe(1);
  standSouthOf(oak, 1.7);
  for (const key of ["h", "1"]) await ada.keyboard.press(key);
  await eventually(() => ada.innerText("#focus")).toMatch(/Oak.*chop/s);

  await ada.keyboard.press("q");
  await eventually(() => ada.locator("#focus meter").getAttribute("value")).toBe("30");
  await screenshot(ada, "frontier-forest-chop");
  await eventually(async () => {
    await ada.keyboard.press("q");
    return amountOf("Wood");
  }).toBeGreaterThanOrEqual(5);
  await eventually(() => ada.evaluate(() => window.film)).toEqual(["", "whole", "notched", ""]);

  // What is left of the combo would cut the bush down.
  const lastPress = server.time;
  await eventually(() => server.time).toBeGreaterThan(lastPress + 3);
  standSouthOf(bush, 2);
  await eventually(() => ada.innerText("#prompt")).toContain("Pick berries");
  await ada.keyboard.press("e");
  await eventually(() => amountOf("Berries")).toBe(2);
  expect(await ada.textContent("#menu")).toBe("");

  for (const key of ["v", "t"]) await ada.keyboard.press(key);
  await eventually(() => amountOf("Wood")).toBeGreaterThanOrEqual(8);
  standSouthOf(bush, 6);
  await ada.keyboard.press("b");
  await eventually(() => server.count(Hut)).toBe(1);
  await eventually(() => ada.innerText("#hotbar .purse")).toContain("70");
  await screenshot(ada, "frontier-forest-hut");

  standSouthOf(nearCamp(-70, 90), 0);
  await eventually(() => ada.innerText("#compass")).toMatch(/giant 1\d\d m/);
  await screenshot(ada, "frontier-forest");
  expect(await ada.evaluate(() => window.triangles)).toBeLessThan(120_000);
  expect(browser.errors).toEqual([]);
});
