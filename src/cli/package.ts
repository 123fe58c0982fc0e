import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder of Wildwire's own package, from src/ and from dist/. */
export const PACKAGE_ROOT: string = fileURLToPath(new URL("../..", import.meta.url));

export const PACKAGE: { readonly version: string; readonly devDependencies: Readonly<Record<string, string>> } =
  JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
