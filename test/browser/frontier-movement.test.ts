import { expect, test } from "vitest";
import { CAMP } from "../../examples/frontier/land/terrain.ts";
import { YARD } from "../../examples/frontier/yard/shared.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { comesToRest, placeOf, startFrontier, trailOf, walkTo } from "./support/frontier.ts";

const GHOST = "server's position";

test("with 300 ms of added latency, a key press moves the character on the next frame, ahead of the server", async () => {
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  await ada.keyboard.press("i");
  await ada.fill("#delay", "300");
  await ada.keyboard.press("p");
  await eventually(async () => Number.parseFloat(await ada.textContent("#ping"))).toBeGreaterThan(280);
  await comesToRest("Ada", ada);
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
  const { browser, join } = await startFrontier();
  const ada = await join("Ada");
  const [east, south] = [YARD.x - CAMP.x, YARD.z - CAMP.z];
  await walkTo(ada, "Ada", east - 12, south + 10);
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
