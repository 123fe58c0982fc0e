import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { manifestOf } from "../src/cli/new/manifest.ts";
import { provideWildwire } from "../src/cli/new/origin.ts";
import { makeFolder } from "./package/support/folder.ts";
import { wildwire } from "./support/cli.ts";

const COMMIT = "0123456789abcdef0123456789abcdef01234567";

async function folderWith(files) {
  const folder = await makeFolder();
  onTestFinished(folder.remove);
  await folder.write(files);
  return folder;
}

/** What a new project depends on, when the command runs from an install that asked for `asked`. */
async function dependencyFor(asked, files = {}) {
  const folder = await folderWith({
    "package.json": JSON.stringify({ dependencies: { wildwire: asked } }),
    "node_modules/.package-lock.json": JSON.stringify({
      packages: { "node_modules/wildwire": { resolved: `git+ssh://git@example.com/wildwire.git#${COMMIT}` } },
    }),
    ...files,
  });
  const project = join(folder.path, "game");
  return { folder, project, dependency: await provideWildwire(project, join(folder.path, "node_modules/wildwire")) };
}

test.each([
  ["github:someone/wildwire", `github:someone/wildwire#${COMMIT}`],
  ["git+ssh://git@example.com/wildwire.git#main", `git+ssh://git@example.com/wildwire.git#${COMMIT}`],
  ["git+https://ada:secret@example.com/wildwire.git", `git+https://example.com/wildwire.git#${COMMIT}`],
  ["https://example.com/wildwire.git#main", `https://example.com/wildwire.git#${COMMIT}`],
  ["https://example.com/wildwire-0.1.0.tgz", "https://example.com/wildwire-0.1.0.tgz"],
  ["^0.1.0", "^0.1.0"],
])("a Wildwire from %s gives a project that depends on %s", async (asked, expected) => {
  expect((await dependencyFor(asked)).dependency).toBe(expected);
});

test("a tarball is copied into the project", async () => {
  const { project, dependency } = await dependencyFor("file:downloads/w.tgz", { "downloads/w.tgz": "packed" });
  expect(dependency).toBe("file:vendor/w.tgz");
  expect(await readFile(join(project, "vendor/w.tgz"), "utf8")).toBe("packed");
});

test("if the tarball is gone, the installed package is packed without running its scripts", async () => {
  const manifest = { name: "wildwire", version: "0.1.0", files: ["dist"], scripts: { prepare: "exit 1" } };
  const installed = { "package.json": JSON.stringify(manifest), "dist/index.js": "", "README.md": "", LICENSE: "" };
  const { folder, dependency } = await dependencyFor(
    "file:gone.tgz",
    Object.fromEntries(Object.entries(installed).map(([name, text]) => [`node_modules/wildwire/${name}`, text])),
  );
  expect(dependency).toBe("file:vendor/wildwire-0.1.0.tgz");
  expect(await folder.run("tar", "tzf", "game/vendor/wildwire-0.1.0.tgz")).toContain("package/dist/index.js");
});

test.each([
  ["My Game (2)", "my-game-2"],
  ["遊戲", "game"],
  ["wildwire", "game"],
])("a folder called %s gets the package name %s", (folder, name) => {
  expect(manifestOf(folder, "three", "^0.1.0").name).toBe(name);
});

test.each([
  [["new", "mine"], "mine: it is not empty"],
  [["new", "mine/notes.txt"], "it is a file"],
  [["new", "fresh", "--template", "unity"], '--template: "unity" is not one of three, canvas'],
  [["new"], "missing required args"],
])("wildwire %j exits with 2 and changes nothing", async (args, problem) => {
  const { path } = await folderWith({ "mine/notes.txt": "keep" });
  expect(await wildwire(args, { cwd: path })).toMatchObject({ code: 2, stderr: expect.stringContaining(problem) });
  expect(await readdir(join(path, "mine"))).toEqual(["notes.txt"]);
  expect(existsSync(join(path, "fresh"))).toBe(false);
});
