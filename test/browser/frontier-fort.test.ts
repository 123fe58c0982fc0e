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

/** Runs in the page. It moves the mouse until the crosshair is on a point. */
async function aimAt({ name, point }) {
  const { camera, trails } = window;
  const pixelsPerRadian = 400;
  // Without a locked pointer the camera ignores the mouse.
  Object.defineProperty(document, "pointerLockElement", { value: document.body, configurable: true });
  for (;;) {
    await new Promise(requestAnimationFrame);
    // The camera swings round the character's head, so angles are taken from where its line of sight passes that.
    const ahead = camera.getWorldDirection(camera.position.clone());
    const feet = trails[name].at(-1);
    const armMetres = ahead.dot(
      camera.position
        .clone()
        .negate()
        .add({ ...feet, y: feet.y + 2 }),
    );
    const { x, y, z } = camera.position.clone().addScaledVector(ahead, armMetres).sub(point);
    const movementX = pixelsPerRadian * (camera.rotation.y - Math.atan2(x, z));
    const movementY = pixelsPerRadian * (camera.rotation.x + Math.atan2(y, Math.hypot(x, z)));
    if (Math.hypot(movementX, movementY) < 2) break;
    dispatchEvent(new MouseEvent("mousemove", { movementX, movementY }));
  }
  delete document.pointerLockElement;
}

const host = shareFrontier();

/** Its players are armed, and put at the fort. */
async function siege() {
  const { server, browser, join: open, playerNamed, putAt } = await host();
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
  return { server, browser, join, putAt };
}

test("a wall blocks a player, is shot, lets the player through, and looks the same to a late joiner", async () => {
  const { server, browser, join, putAt } = await siege();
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

  await putAt(ada, "Ada", viewpoint);
  await ada.keyboard.press("2");
  await eventually(() => ada.textContent(".slot.chosen .label")).toBe("Gun");
  const { x, y, z } = wall.position;
  // Each shot is just outside the holes of the others, so it meets the wall, and together they make a doorway.
  for (const east of [-0.9, -0.2]) {
    for (const up of [0.15, 0.85, 1.55, 2.25]) {
      await ada.evaluate(aimAt, { name: "Ada", point: { x: x + east, y: y + up, z: z + 0.2 } });
      const before = wall.damageChecksum;
      await ada.keyboard.press("q");
      await eventually(() => wall.damageChecksum).not.toBe(before);
      const cooledAt = server.time + 0.3;
      await eventually(() => server.time).toBeGreaterThan(cooledAt);
    }
  }
  await eventually(() => ada.evaluate(shapeAt, { ...wall.position })).not.toEqual(whole);
  await ada.evaluate(aimAt, { name: "Ada", point: { x, y: y - 100, z: z - 1000 } });
  await screenshot(ada, "frontier-fort-shot");

  await putAt(ada, "Ada", inFort(5.45, 11));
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
  for (let thrown = 0; thrown < 8 && server.count(Debris) === 0; thrown++) {
    const east = thrown % 2 ? 0.7 : -0.7;
    await putAt(bob, "Bob", inFort(east - 0.8, 7.5));
    await bob.evaluate(aimAt, { name: "Bob", point: inFort(east, 0.1) });
    await eventually(async () => {
      await bob.keyboard.press("q");
      return sapper.bag.find(({ item }) => item === GRENADE).amount;
    }).toBeLessThan(10 - thrown);
    await eventually(() => server.count(Grenade)).toBe(0);
  }
  await eventually(() => server.count(Debris)).toBeGreaterThan(10);
  server.teleport(sapper, inFort(-4, 14));
  await bob.evaluate(aimAt, { name: "Bob", point: { ...inFort(0, 0), y: sapper.position.y + 2.2 } });
  await screenshot(bob, "frontier-fort-falling");
  await comesToRest("Bob", bob);
  await screenshot(bob, "frontier-fort-fallen");
  expect(browser.errors).toEqual([]);
});
