import { expect, test } from "vitest";
import { CAMP, DEN } from "../../examples/frontier/land/terrain.ts";
import { eventually, screenshot } from "./support/chromium.ts";
import { placeOf } from "./support/frontier.ts";
import { shareFrontier } from "./support/frontier-host.ts";

const host = shareFrontier();

/** Runs in the page, and notes each label that appears, since a slow test could miss one. */
function watchLabels() {
  window.labels = [];
  new MutationObserver((changes) => {
    for (const { className, textContent } of changes.flatMap(({ addedNodes }) => [...addedNodes]))
      window.labels.push(`${className} ${textContent}`.trim());
  }).observe(document.body, { childList: true, subtree: true });
}

/** Runs in the page. It walks south until a wolf has bitten. */
async function provoke() {
  dispatchEvent(new KeyboardEvent("keydown", { code: "KeyS" }));
  const isThere = () => window.trails.Ada.at(-1).z > window.denZ;
  while (!isThere() && !document.querySelector(".damage.taken")) await new Promise(requestAnimationFrame);
  dispatchEvent(new KeyboardEvent("keyup", { code: "KeyS" }));
}

test("a player dashes, casts a spell, fights wolves, falls and wakes at the camp", async () => {
  const { browser, join, put } = await host();
  const ada = await join("Ada");
  const labels = () => ada.evaluate(() => window.labels);
  await ada.evaluate(watchLabels);
  await ada.keyboard.press("h");
  await ada.keyboard.press("1");
  await eventually(() => ada.textContent(".slot.chosen .label")).toBe("Axe");

  const start = await placeOf(ada, "Ada");
  await ada.keyboard.press("c");
  await eventually(async () => start.z - (await placeOf(ada, "Ada")).z).toBeGreaterThan(4);

  await ada.keyboard.press("r");
  await eventually(() => ada.textContent("#aiming")).toContain("cast");
  await screenshot(ada, "frontier-spell-aim");
  await ada.keyboard.press("q");
  await eventually(async () => (await labels()).join()).toMatch(/bar mana Mana 6\d/);

  await put(ada, "Ada", DEN.x - CAMP.x, 36);
  await ada.evaluate((z) => Object.assign(window, { denZ: z }), DEN.z + 3);
  await ada.evaluate(provoke);
  await eventually(labels).toContain("damage taken 8");
  await ada.keyboard.press("j");
  await eventually(async () => {
    await ada.keyboard.press("q");
    return labels();
  }).toContain("damage dealt 15");
  await ada.keyboard.press("q");
  await screenshot(ada, "frontier-combat");
  await eventually(labels).toContain("bar health");

  await eventually(() => ada.textContent("#death")).toContain("You have fallen");
  await screenshot(ada, "frontier-death");
  await eventually(() => ada.textContent("#vitals .health")).toBe("Health 100");
  await eventually(async () => Math.abs((await placeOf(ada, "Ada")).z - CAMP.z)).toBeLessThan(1);
  expect(browser.errors).toEqual([]);
});
