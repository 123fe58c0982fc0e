import { readdir, readFile } from "node:fs/promises";
import * as nodeModule from "node:module";
import { extname } from "node:path";
import type { Reply } from "../node/tool-port.ts";

/** Compiled in the package; TypeScript in a checkout that runs from source. */
const SCRIPTS = new URL("page/", import.meta.url);
const IS_SOURCE = import.meta.url.endsWith(".ts");
/** The package ships src/ beside dist/, so this is right from both. */
const SOURCES = new URL("../../src/inspector/page/", import.meta.url);

const TYPES: Readonly<Record<string, string>> = { ".html": "text/html", ".css": "text/css" };
const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** The page's files by path. None holds anything about the game, and no request ever names a file on disk. */
export async function loadAssets(): Promise<Map<string, Reply>> {
  const assets = new Map<string, Reply>();
  const add = (path: string, body: string): void => {
    const type = TYPES[extname(path) || ".html"] ?? "text/javascript";
    assets.set(path, { status: 200, body, headers: { ...HEADERS, "Content-Type": `${type}; charset=utf-8` } });
  };
  const read = (file: URL | string): Promise<string> => readFile(file, "utf8");
  const { resolve } = nodeModule.createRequire(import.meta.url);
  add("/", await read(new URL("index.html", SOURCES)));
  add("/style.css", await read(new URL("style.css", SOURCES)));
  add("/uplot.js", await read(resolve("uplot/dist/uPlot.iife.min.js")));
  add("/uplot.css", await read(resolve("uplot/dist/uPlot.min.css")));
  for (const name of await readdir(SCRIPTS)) {
    if (extname(name) !== (IS_SOURCE ? ".ts" : ".js")) continue;
    const text = await read(new URL(name, SCRIPTS));
    add(name.startsWith("main.") ? "/main.js" : `/${name}`, IS_SOURCE ? nodeModule.stripTypeScriptTypes(text) : text);
  }
  return assets;
}
