import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findChromium } from "../../../scripts/find-chromium.ts";

const FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"];
const SCREENSHOTS = join(import.meta.dirname, "../../../screenshots");

// The first keeps WebRTC's packets on loopback, and the second keeps it from announcing itself on the local network.
export const UDP_FLAGS = ["--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"];

/** Software rendering on a busy machine is slow. This only bounds how long a failure takes. */
const PATIENCE = { timeout: 90_000 };

/** A Chromium that closes when the test ends, or `atEnd`. `errors` gathers what its pages throw or log as errors. */
export async function launchChromium(flags = [], { pixelRatio = 1, atEnd = onTestFinished } = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: [...FLAGS, ...flags] });
  atEnd(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 960, height: 680 }, deviceScaleFactor: pixelRatio });
  context.setDefaultTimeout(PATIENCE.timeout);
  const errors = [];
  context.on("weberror", (event) => errors.push(event.error().stack));
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  /** `probe` runs in the page before its own scripts. */
  async function open(url, probe) {
    const page = await context.newPage();
    await page.addInitScript(probe);
    await page.goto(url);
    return page;
  }
  return { context, errors, open };
}

export function eventually(read) {
  return expect.poll(read, PATIENCE);
}

export function screenshot(page, name) {
  return page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}
