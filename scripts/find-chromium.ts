import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The program that the browser tests and the `frame` benchmark run. */
export function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  const path = process.env.CHROMIUM_PATH || onPath;
  if (path === undefined) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM_PATH to its program");
  return path;
}
