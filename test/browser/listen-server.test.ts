import { expect, test } from "vitest";
import { eventually, launchChromium } from "./support/chromium.ts";
import { servePage } from "./support/page.ts";

test("a server runs inside a page with no socket, and its growing crowd reaches the screen", async () => {
  const url = await servePage("listen-server");
  const browser = await launchChromium();
  const page = await browser.context.newPage();
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await page.goto(url);
  await page.waitForFunction(() => window.countPixels !== undefined);
  const pixels = () => page.evaluate(() => window.countPixels());

  await page.evaluate(() => window.lay(10, 0xff0000));
  await eventually(pixels).toEqual({ "255,0,0": 10, "0,0,0": 246 });
  await page.evaluate(() => window.lay(200, 0x0000ff));
  await eventually(pixels).toEqual({ "255,0,0": 10, "0,0,255": 200, "0,0,0": 46 });
  expect(sockets).toEqual([]);
  expect(browser.errors).toEqual([]);
});
