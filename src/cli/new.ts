import { existsSync } from "node:fs";
import { cp, mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { CAC } from "cac";
import { manifestOf, TEMPLATES, type Template } from "./new/manifest.ts";
import { provideWildwire } from "./new/origin.ts";
import { PACKAGE_ROOT } from "./package.ts";
import { choiceOption, UsageError } from "./usage.ts";

/** A folder that holds only these counts as empty. */
const IGNORED = [".git", ".DS_Store"];

export function addNew(cli: CAC): void {
  cli
    .command("new <folder>", "Make a small game to start from, in a new or empty folder")
    .option("--template <name>", "three for 3D with three.js, or canvas for 2D", { default: "three" })
    .example("  $ wildwire new my-game\n  $ wildwire new my-game --template canvas")
    .action(makeProject);
}

async function makeProject(given: string, flags: { readonly template: unknown }): Promise<void> {
  const template = choiceOption("--template", flags.template, TEMPLATES);
  const folder = resolve(given);
  if (existsSync(folder) && !(await stat(folder)).isDirectory()) throw new UsageError(`${given}: it is a file`);
  const firstMade = await mkdir(folder, { recursive: true });
  if ((await contentsOf(folder)).length > 0) throw new UsageError(`${given}: it is not empty. Choose another folder`);
  try {
    await fill(folder, template);
  } catch (error) {
    const made = firstMade ? [firstMade] : (await contentsOf(folder)).map((name) => join(folder, name));
    for (const path of made) await rm(path, { recursive: true });
    throw error;
  }
  const path = folder === process.cwd() ? undefined : given;
  const steps = [...(path === undefined ? [] : [`cd ${quoted(path)}`]), "npm install", "npm run dev"];
  console.log(`Made a ${template} game in ${folder}. To play it:\n\n${steps.map((step) => `  ${step}\n`).join("")}`);
}

async function fill(folder: string, template: Template): Promise<void> {
  for (const part of ["common", template]) await cp(join(PACKAGE_ROOT, "templates", part), folder, { recursive: true });
  // npm leaves a file called .gitignore out of a package.
  await rename(join(folder, "gitignore"), join(folder, ".gitignore"));
  const manifest = manifestOf(basename(folder), template, await provideWildwire(folder, PACKAGE_ROOT));
  await writeFile(join(folder, "package.json"), `${JSON.stringify(manifest, undefined, 2)}\n`);
}

async function contentsOf(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => !IGNORED.includes(name));
}

/** The steps get pasted into a shell. */
function quoted(path: string): string {
  if (/^[\w./-]+$/.test(path)) return path;
  return process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
}
