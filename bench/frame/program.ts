// Builds the page as a game's would be, runs each case in a fresh tab of Chromium, and prints the timings as JSON.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { build, defaultClientConditions, type InlineConfig, preview } from "vite";
import { findChromium } from "../../scripts/find-chromium.ts";
import type { Flags } from "../benchmark.ts";
import { SCALE } from "../scaling/measure.ts";
import { cases } from "./cases.ts";
import type { Time, Timing } from "./page.ts";

/** At the usual size, and at ten times that. */
export type Timings = Record<string, Timing[]>;

const { seed, only }: Flags = JSON.parse(process.argv[3]);
const names = only?.split(",") ?? Object.keys(cases);
const unknown = names.find((name) => !Object.hasOwn(cases, name));
if (unknown) throw new Error(`There is no case "${unknown}"; there are ${Object.keys(cases).join(", ")}`);

const outDir = await mkdtemp(join(tmpdir(), "wildwire-frame-"));
const config: InlineConfig = {
  configFile: false,
  root: import.meta.dirname,
  logLevel: "silent",
  resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
  build: { outDir },
  preview: {
    host: "127.0.0.1",
    port: 0,
    // A page that is isolated has a clock of 5 µs, and not 100.
    headers: { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" },
  },
};
await build(config);
const pages = await preview(config);
// On a busy machine, code that is compiled in the background is not ready when the warm-up ends.
const args = [
  "--js-flags=--no-concurrent-recompilation",
  "--enable-precise-memory-info",
  "--disable-background-networking",
];
const browser = await chromium.launch({ executablePath: findChromium(), args });

const timings: Timings = {};
try {
  for (const name of names) {
    const page = await browser.newPage();
    await page.goto(pages.resolvedUrls?.local[0] as string);
    timings[name] = [];
    for (const scale of [1, SCALE]) {
      const inPage = (given: Parameters<Time>): Promise<Timing> =>
        (globalThis as unknown as { time: Time }).time(...given);
      timings[name].push(await page.evaluate(inPage, [name, scale, seed] as Parameters<Time>));
    }
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), pages.close()]);
  await rm(outDir, { recursive: true });
}
console.log(JSON.stringify(timings));
