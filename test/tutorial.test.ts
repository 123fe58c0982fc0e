// Follows the tutorial: each ```diff block is applied to a new project, which must then type-check and pass its tests.

import { existsSync, readFileSync } from "node:fs";
import { cp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, makeFolder } from "./package/support/folder.ts";

function patched(text, hunks) {
  return hunks.split(/^@@\n/m).reduce((result, hunk) => {
    const side = (without) => hunk.replace(without, "").replace(/^./gm, "");
    const [before, after] = [side(/^\+.*\n/gm), side(/^-.*\n/gm)];
    if (result !== "") expect(result.split(before), `places that have:\n${before}`).toHaveLength(2);
    return result.replace(before, () => after);
  }, text);
}

test("the tutorial's edits fit a new project, type-check and pass their test", async () => {
  const project = await makeFolder();
  onTestFinished(project.remove);
  for (const part of ["common", "three"])
    await cp(join(CHECKOUT, "templates", part), project.path, { recursive: true });
  await cp(join(CHECKOUT, "templates/sirv.d.ts"), join(project.path, "sirv.d.ts"));
  const conditions = ["wildwire-source", "node"];
  await project.write({
    "package.json": JSON.stringify({ type: "module" }),
    "vitest.config.js": `export default ${JSON.stringify({ ssr: { resolve: { conditions } } })}`,
    "node_modules/.keep": "",
  });
  await symlink(CHECKOUT, join(project.path, "node_modules/wildwire"), "junction");
  for (const name of ["@types", "three", "vite", "vitest"])
    await symlink(join(CHECKOUT, "node_modules", name), join(project.path, "node_modules", name), "junction");

  const page = readFileSync(join(CHECKOUT, "docs/tutorial.md"), "utf8");
  const edits = [...page.matchAll(/^```diff\n--- (\S+)\n(.*?)^```$/gms)];
  expect(edits).toHaveLength(page.split("```diff").length - 1);
  for (const [, file, hunks] of edits) {
    const path = join(project.path, file);
    await project.write({ [file]: patched(existsSync(path) ? readFileSync(path, "utf8") : "", hunks) });
  }

  const run = (tool, ...args) => project.run(process.execPath, join(CHECKOUT, "node_modules", tool), ...args);
  expect(await run("typescript/bin/tsc", "--customConditions", "wildwire-source")).toBe("");
  expect(await run("vitest/vitest.mjs", "run", "--maxWorkers=1", "--no-isolate")).toMatch(/Tests +3 passed \(3\)/);
});
