// A check that cannot fail guards nothing, so each is shown a small tree that breaks it.

import { cp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, makeFolder } from "./support/folder.ts";

const importing = (path) => `import "${path}";\n`;
const SOUND_TREE = {
  "src/index.ts": importing("./server/a.ts"),
  "src/core/a.ts": 'import type { B } from "./b.ts";\n\nexport type A = B[];\n',
  "src/core/b.ts": 'import type { A } from "./a.ts";\n\nexport type B = { a: A };\n',
  "src/server/a.ts": importing("../core/a.ts"),
  "src/client/a.ts": importing("../core/a.ts"),
  "src/runtime/a.ts": importing("#websocket"),
  "src/node/websocket.ts": importing("node:http") + importing("ws"),
  "src/three/a.ts": importing("three") + importing("../index.ts"),
  "examples/one/a.ts": importing("wildwire"),
};

async function check(script, files) {
  const folder = await makeFolder();
  onTestFinished(folder.remove);
  for (const name of ["package.json", "biome.json", ".gitignore", ".dependency-cruiser.js"]) {
    await cp(join(CHECKOUT, name), join(folder.path, name));
  }
  await symlink(join(CHECKOUT, "node_modules"), join(folder.path, "node_modules"));
  await folder.write({ ...SOUND_TREE, ...files });
  return folder.attempt("npm", ["run", "--silent", script]);
}

test.each(["layers", "lint"])("npm run %s passes a tree that keeps the rules", async (script) => {
  expect(await check(script, {})).toMatchObject({ ok: true });
});

test.each([
  ["src/core/bad.ts", "../server/a.ts", "layer-core"],
  ["src/server/bad.ts", "../client/a.ts", "layer-server"],
  ["src/client/bad.ts", "../server/a.ts", "layer-client"],
  ["src/client/bad.ts", "../index.ts", "layer-client"],
  ["src/runtime/bad.ts", "../node/websocket.ts", "layer-runtime"],
  ["src/index.ts", "./node/websocket.ts", "entry-is-portable"],
  ["src/extras/bad.ts", "../core/a.ts", "folder-has-a-row"],
  ["src/three/bad.ts", "../client/a.ts", "public-api-only"],
  ["examples/one/bad.ts", "../../src/index.ts", "examples-use-public-names"],
  ["src/node/bad.ts", "../../examples/one/a.ts", "library-stands-alone"],
  ["src/runtime/bad.ts", "node:fs", "built-ins-only-in-node"],
  ["src/runtime/bad.ts", "ws", "sockets-only-in-node"],
  ["src/client/bad.ts", "three", "three-only-in-three"],
  ["examples/one/bad.ts", "wildwire/src/core/a.ts", "resolvable"],
])("the layer check refuses %s importing %s", async (file, path, rule) => {
  const result = await check("layers", { [file]: importing(path) });
  expect(result).toMatchObject({ ok: false, output: expect.stringContaining(`error ${rule}: ${file}`) });
});

test("the layer check refuses a cycle of code", async () => {
  const result = await check("layers", { "src/core/c.ts": importing("./d.ts"), "src/core/d.ts": importing("./c.ts") });
  expect(result).toMatchObject({ ok: false, output: expect.stringContaining("noImportCycles") });
});

test.each([
  ["Math.random()", "Use a seeded Random."],
  ["Date.now()", "Take the time as an argument."],
])("lint refuses %s in a layer without I/O", async (call, advice) => {
  const result = await check("lint", { "src/server/bad.ts": `export const value = ${call};\n` });
  expect(result).toMatchObject({ ok: false, output: expect.stringContaining(advice) });
});
