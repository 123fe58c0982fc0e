import { expect, test } from "vitest";
import { eventually, launchChromium, screenshot } from "./support/chromium.ts";
import { openHello } from "./support/hello.ts";
import { startProgram } from "./support/program.ts";

test("in hello, a click collects a coin, and another tab sees the score", async () => {
  const { url } = await startProgram("npm", ["run", "hello"]);
  const browser = await launchChromium();
  const player = await openHello(browser, url);
  const watcher = await openHello(browser, url);
  await player.collectCoin();
  const [score] = await player.scores("self");
  await eventually(async () => (await watcher.scores("rival"))[0]).toBeGreaterThanOrEqual(score);
  expect(await watcher.drawn("coin")).toHaveLength(10);
  await screenshot(player.page, "hello");

  await player.page.close();
  await eventually(() => watcher.drawn("rival")).toEqual([]);
  expect(browser.errors).toEqual([]);
});
