// Writes docs/api/ from the declarations that the package ships. With --check it only says whether that is up to date.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DeclarationFile } from "./declarations.ts";
import { pagesOf } from "./pages.ts";

const ROOT = join(import.meta.dirname, "../..");
const API = join(ROOT, "docs/api");

function generate(folder: string): Map<string, string> {
  const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
  const flags = ["-p", "tsconfig.build.json", "--emitDeclarationOnly", "--outDir", join(folder, "dist")];
  execFileSync(process.execPath, [compiler, ...flags], { cwd: ROOT, stdio: "inherit" });
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const subpaths = Object.entries<{ types?: string }>(exports).flatMap(([path, { types }]) =>
    types ? [[`wildwire${path.slice(1)}`, DeclarationFile.at(join(folder, types))] as const] : [],
  );
  return pagesOf(new Map(subpaths));
}

function check(pages: ReadonlyMap<string, string>): void {
  const present = new Map(readdirSync(API).map((name) => [name, readFileSync(join(API, name), "utf8")]));
  const stale = [...new Set([...pages.keys(), ...present.keys()])].filter(
    (name) => pages.get(name) !== present.get(name),
  );
  if (stale.length === 0) return;
  console.error(`docs/api is out of date (${stale.join(", ")}). Run: npm run reference`);
  process.exitCode = 1;
}

function write(pages: ReadonlyMap<string, string>): void {
  rmSync(API, { recursive: true, force: true });
  mkdirSync(API);
  for (const [name, text] of pages) writeFileSync(join(API, name), text);
}

const scratch = mkdtempSync(join(tmpdir(), "wildwire-reference-"));
try {
  (process.argv.includes("--check") ? check : write)(generate(scratch));
} finally {
  rmSync(scratch, { recursive: true });
}
