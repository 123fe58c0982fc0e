import { expect, test } from "vitest";
import { eventually, launchChromium } from "./support/chromium.ts";
import { servePage } from "./support/page.ts";

// Under Vitest the page gets React's development build, which logs an error for a snapshot that is not stable.
test("React follows an entity, a query, a singleton and the connection, and renders only the row that changed", async () => {
  const url = await servePage("react");
  const browser = await launchChromium();
  const page = await browser.open(url, () => {});
  const texts = () => page.locator("h1, li").allTextContents();
  await eventually(texts).toEqual(["connected lobby", "Ann 0", "<b>Bob</b> 0"]);

  await page.evaluate(() => {
    window.rendered.clear();
    window.bob.score = 7;
    window.match.phase = "play";
  });
  await eventually(texts).toEqual(["connected play", "Ann 0", "<b>Bob</b> 7"]);
  const walked = async () => Number(await page.textContent("output"));
  const before = await walked();
  await eventually(walked).toBeGreaterThan(before + 0.2);
  expect(await page.evaluate(() => [...window.rendered])).toEqual(["<b>Bob</b>"]);

  await page.evaluate(() => window.server.close());
  await eventually(() => page.textContent("h1")).toBe("closed play");
  expect(browser.errors).toEqual([]);
});
