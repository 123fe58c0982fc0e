import { expect, test } from "vitest";
import { Debris } from "wildwire/destruction";
import { GRENADE, Grenade, GUN, Rampart } from "../../examples/frontier/fort/shared.ts";
import { FORT, heightAt } from "../../examples/frontier/land/terrain.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { comesToRest, placeOf } from "./support/frontier.ts";
import { shareFrontier } from "./support/frontier-host.ts";

const inFort = (east, south) => ({ x: FORT.x + east, y: heightAt(FORT.x + east, FORT.z + south), z: FORT.z + south });

/** Runs in the page. It counts and sums the corners of what is drawn for the entity at a place, whatever their order. */
function shapeAt({ x, z }) {
  const group = window.scene.children.find(
    (child) => child.isGroup && Math.hypot(child.position.x - x, child.position.z - z) < 0.01,
  );
  const shape = { corners: 0, sum: 0 };
  group?.traverseVisible(({ geometry }) => {
    if (!geometry) return;
    const { position } = geometry.attributes;
    const count = Math.min(geometry.drawRange.count, geometry.index?.count ?? position.count);
    for (let i = 0; i < count; i++) {
      const at = geometry.index?.getX(i) ?? i;
      shape.corners++;
      shape.sum += Math.round(1000 * Math.abs(position.getX(at) + 3 * position.getY(at) + 7 * position.getZ(at)));
    }
  });
  return shape;
}

/** Runs in the page. Without a locked pointer the camera ignores the mouse. */
async function turnCamera({ right, down }) {
  Object.defineProperty(document, "pointerLockElement", { value: document.body, configurable: true });
  dispatchEvent(new MouseEvent("mousemove", { movementX: right, movementY: down }));
  delete document.pointerLockElement;
  // Longer than the gun's cooldown, and the camera follows in a frame.
  await new Promise((resolve) => setTimeout(resolve, 250));
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
}

const host = shareFrontier();

/** Its players are armed, and put at the fort. */
async function siege() {
  const { server, browser, join: open, playerNamed } = await host();
  let uid = 10_000;
  async function join(name, position) {
    const stop = server.onJoin(({ viewTarget: player }) => {
      player.bag.push({ item: GUN, amount: 1, uid: ++uid }, { item: GRENADE, amount: 10, uid: ++uid });
      server.teleport(player, position);
      stop();
    });
    const page = await open(name);
    await page.keyboard.press("h");
    return [page, playerNamed(name)];
  }
  return { server, browser, join };
}

test("a wall blocks a player, is shot, lets the player through, and looks the same to a late joiner", async () => {
  const { server, browser, join } = await siege();
  const [wall] = server.query(Rampart).filter(({ position }) => position.z > FORT.z + 9);
  const viewpoint = inFort(5.2, 13);
  const [ada, player] = await join("Ada", viewpoint);
  await eventually(async () => (await ada.evaluate(shapeAt, { ...wall.position })).corners).toBeGreaterThan(0);
  const whole = await ada.evaluate(shapeAt, { ...wall.position });

  await ada.keyboard.down("w");
  await eventually(() => player.position.z - wall.position.z).toBeLessThan(0.7);
  await comesToRest("Ada", ada);
  await screenshot(ada, "frontier-fort-blocked");
  await ada.keyboard.up("w");
  expect((await placeOf(ada, "Ada")).z - wall.position.z).toBeCloseTo(0.57, 1);

  server.teleport(player, viewpoint);
  await comesToRest("Ada", ada);
  await ada.keyboard.press("2");
  await eventually(() => ada.textContent(".slot.chosen .label")).toBe("Gun");
  // Down one side of a doorway and up the other.
  const column = [75, 70, 55];
  const turns = [[0, -50], ...column.map((down) => [0, down]), [-80, 0], ...column.toReversed().map((up) => [0, -up])];
  for (const [right, down] of turns) {
    await ada.evaluate(turnCamera, { right, down });
    await ada.keyboard.press("q");
  }
  await eventually(() => ada.evaluate(shapeAt, { ...wall.position })).not.toEqual(whole);
  await ada.evaluate(turnCamera, { right: 80, down: 50 });
  await screenshot(ada, "frontier-fort-shot");

  server.teleport(player, inFort(5.45, 11));
  await comesToRest("Ada", ada);
  await ada.keyboard.down("w");
  await eventually(() => player.position.z - wall.position.z).toBeLessThan(-2);
  await ada.keyboard.up("w");
  await screenshot(ada, "frontier-fort-through");

  const holed = await ada.evaluate(shapeAt, { ...wall.position });
  await ada.close();
  const [bob, sapper] = await join("Bob", viewpoint);
  await eventually(() => bob.evaluate(shapeAt, { ...wall.position })).toEqual(holed);
  expect(holed.corners).toBeGreaterThan(whole.corners);
  await screenshot(bob, "frontier-fort-late");
  await bob.keyboard.press("k");
  await screenshot(bob, "frontier-fort-boxes");
  await bob.keyboard.press("k");

  await bob.keyboard.press("3");
  await eventually(() => bob.textContent(".slot.chosen .label")).toBe("Grenade");
  await bob.evaluate(turnCamera, { right: 0, down: 58 });
  for (let thrown = 0; thrown < 8 && server.count(Debris) === 0; thrown++) {
    server.teleport(sapper, inFort(thrown % 2 ? -0.1 : -1.5, 7.5));
    await eventually(async () => (await placeOf(bob, "Bob")).x).toBeCloseTo(sapper.position.x, 1);
    await eventually(async () => {
      await bob.keyboard.press("q");
      return sapper.bag.find(({ item }) => item === GRENADE).amount;
    }).toBeLessThan(10 - thrown);
    await eventually(() => server.count(Grenade)).toBe(0);
  }
  await eventually(() => server.count(Debris)).toBeGreaterThan(10);
  server.teleport(sapper, inFort(-4, 14));
  await bob.evaluate(turnCamera, { right: 90, down: -110 });
  await screenshot(bob, "frontier-fort-falling");
  await comesToRest("Bob", bob);
  await screenshot(bob, "frontier-fort-fallen");
  expect(browser.errors).toEqual([]);
});
