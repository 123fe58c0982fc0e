import { existsSync } from "node:fs";
import { cp, readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { KHRDracoMeshCompression } from "@gltf-transform/extensions";
import { beforeAll, describe, expect, test } from "vitest";
import { eventually, launchChromium } from "../browser/support/chromium.ts";
import { openHello } from "../browser/support/hello.ts";
import { startProgram } from "../browser/support/program.ts";
import { AWKWARD } from "../support/awkward-meshes.ts";
import { documentOf, gltfWriter } from "../support/gltf-files.ts";
import { CHECKOUT, folderAt, makeFolder, USER_ENV } from "./support/folder.ts";
import { openStarter } from "./support/starter.ts";

const { devDependencies, exports } = JSON.parse(await readFile(join(CHECKOUT, "package.json"), "utf8"));
const versioned = (...names) => names.map((name) => `${name}@${devDependencies[name]}`);
const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];

const SOURCES = {
  async "npm pack"(folder) {
    const printed = await folder.run("npm", "pack", "--silent", CHECKOUT);
    return `./${printed.split("\n").at(-1)}`;
  },
  // This installs the last commit, not the working tree.
  "a git URL": () => `git+${pathToFileURL(CHECKOUT)}`,
};

describe.each(Object.keys(SOURCES))("installed from %s", (source) => {
  const isTarball = source === "npm pack";
  let folder: Awaited<ReturnType<typeof makeFolder>>;
  let wildwire: string;

  beforeAll(async () => {
    folder = await makeFolder();
    await cp(join(CHECKOUT, "examples/hello"), folder.path, { recursive: true });
    await cp(join(import.meta.dirname, "consumer"), folder.path, { recursive: true });
    await folder.write({ "package.json": JSON.stringify({ private: true, type: "module" }) });
    wildwire = await SOURCES[source](folder);
    await folder.run("npm", ...INSTALL, wildwire, ...versioned("vite"), "tsx", "pino");
    return folder.remove;
  });

  test("hello runs without three.js, and both Node and a browser play it", async () => {
    expect(existsSync(join(folder.path, "node_modules/three"))).toBe(false);
    const { url } = await startProgram("npx", ["tsx", "server.ts"], { cwd: folder.path, env: USER_ENV });
    expect(await folder.run("npx", "tsx", "bot.ts", `${url}play`)).toBe("Collected one of 10 coins");

    const browser = await launchChromium();
    await (await openHello(browser, url)).collectCoin();
    expect(browser.errors).toEqual([]);
  });

  test("asking for UDP without node-datachannel says how to install it, on either side", async () => {
    const message = "udp: the package node-datachannel could not be loaded. Run: npm install node-datachannel";
    expect(await folder.run("npx", "tsx", "udp.ts")).toBe(`${message}\n${message}`);
  });

  test("the inspector's page needs no build or other package, and pino takes the log as it is", async () => {
    const env = { ...USER_ENV, INSPECTOR_TOKEN: "the-package-test's-token" };
    const { url } = await startProgram("npx", ["tsx", "inspected.ts"], { cwd: folder.path, env });
    const browser = await launchChromium();
    const page = await browser.open(`${url}#token=${env.INSPECTOR_TOKEN}`, () => {});
    await page.getByText("1 entity in view").waitFor();
    await page.locator("#tick-plot canvas").waitFor();
    expect(browser.errors).toEqual([]);
    expect(JSON.parse((await readFile(join(folder.path, "log.json"), "utf8")).split("\n")[0])).toMatchObject({
      msg: "error in onSpawn(Rock)",
      err: { message: "A rolling stone" },
    });
  });

  if (isTarball) {
    test("publint and attw find nothing wrong with its exports and types", async () => {
      const tool = (name) => join(CHECKOUT, "node_modules/.bin", name);
      expect(await folder.run(tool("publint"), "--strict", "--level=warning", wildwire)).toContain("All good");
      await folder.run(tool("attw"), wildwire, "--profile", "esm-only", "--no-definitely-typed");
    });
  }

  // Each template is tried with one source, as the two have nothing to do with each other.
  const template = isTarball ? "three" : "canvas";
  describe(`a new ${template} project`, () => {
    let project: typeof folder;

    beforeAll(async () => {
      const elsewhere = await makeFolder();
      await folder.run("npx", "wildwire", "new", "my game", "--template", template);
      // Away from where it was made, it has only what it says that it depends on.
      project = folderAt(join(elsewhere.path, "my game"));
      await rename(join(folder.path, "my game"), project.path);
      await project.run("npm", ...INSTALL);
      return elsewhere.remove;
    });

    test("depends on Wildwire the way that it was obtained, and passes its own tests", async () => {
      const { dependencies } = JSON.parse(await readFile(join(project.path, "package.json"), "utf8"));
      expect(dependencies.wildwire.replace(/#[\da-f]{40}$/, "#commit")).toBe(
        isTarball ? wildwire.replace("./", "file:vendor/") : `${wildwire}#commit`,
      );
      expect(await project.run("npm", "test")).toContain("2 passed");
    });

    test("builds, and one process serves the build to a browser and to bots", async () => {
      await project.run("npm", "run", "build");
      const { url, collectGem, errors } = await openStarter(project, ["start"]);
      await collectGem(`starter-${template}`);
      expect(errors).toEqual([]);
      const bots = ["bots", "src/bot.ts", "--url", `${url}play`, "--count", "5", "--seconds", "1", "--json"];
      expect(JSON.parse(await project.run("npx", "wildwire", ...bots))).toMatchObject({ joined: 5, failed: 0 });
      expect((await fetch(`${url}healthz`)).status).toBe(200);
      expect((await fetch(`${url}package.json`)).status).toBe(404);
    });

    if (!isTarball) {
      test("one command runs it, and follows edits to client, server and shared code", async () => {
        const { page, names, edit, output, errors } = await openStarter(project, ["run", "dev", "--", "--port", "0"]);
        const round = () => page.textContent("#round");

        await page.evaluate(() => Object.assign(window, { isSamePage: true }));
        await edit("src/server/host.ts", "count: 2", "count: (");
        await eventually(output).toContain("The game server's code failed");
        expect(await page.textContent("#status")).toBe("");
        await edit("src/server/host.ts", "count: (", "count: 1");
        await eventually(names).toEqual(["<i>Ada", "Bot 1"]);
        expect(await page.evaluate(() => window.isSamePage)).toBe(true);

        await edit("src/server/world.ts", 'from "wildwire";', 'from "wildwire"; console.log(new Error("Soon").stack);');
        // As an editor's formatter does, it writes the file again a moment later.
        await setTimeout(20);
        await edit("src/server/world.ts", "Soon", "Here");
        await eventually(output).toMatch(/Error: Here\n.*src\/server\/world\.ts:1:/);

        await edit("src/client/hud.ts", 'show("round", text)', 'show("round", JSON.stringify(client.state(Round)))');
        await eventually(round).toContain("endsAt");

        await edit("src/shared/game.ts", "singleton({", 'singleton({ motto: t.string().default("Carpe gemmam"),');
        await eventually(round).toContain("Carpe gemmam");
        expect(errors).toEqual([]);
      });
    }
  });

  describe("with three.js and TypeScript added", () => {
    beforeAll(async () => {
      await folder.run("npm", ...INSTALL, ...versioned("three", "@types/three", "@types/node", "typescript"));
    });

    test("wildwire/three and wildwire/testing run", async () => {
      expect(await folder.run("npx", "tsx", "scene.ts")).toBe("A coin is at 3,0,4");
    });

    if (isTarball) {
      test("with no set-up, Vite finds the worker that cuts holes and the Draco decoder, served and built", async () => {
        await folder.run(
          "npm",
          ...INSTALL,
          ...versioned("@gltf-transform/core", "@gltf-transform/extensions", "draco3dgltf"),
        );
        await cp(join(import.meta.dirname, "holes"), join(folder.path, "holes"), { recursive: true });
        const document = documentOf(AWKWARD["a closed wall"]);
        document.createExtension(KHRDracoMeshCompression).setRequired(true);
        await folder.write({ "holes/public/wall.glb": await (await gltfWriter()).writeBinary(document) });
        await folder.run("npx", "vite", "build", "holes");
        const browser = await launchChromium();
        browser.context.on("console", (message) => message.type() === "warning" && browser.errors.push(message.text()));
        for (const command of ["dev", "preview"]) {
          const args = ["vite", command, "holes", "--host", "127.0.0.1", "--port", "0"];
          const { url, stop } = await startProgram("npx", args, { cwd: folder.path, env: USER_ENV });
          const page = await browser.open(url, () => {});
          await eventually(async () => browser.errors[0] ?? page.title()).not.toBe("Loading");
          expect([browser.errors, await page.title()]).toEqual([[], "4800 cells, and a hole"]);
          expect(page.workers().map((worker) => worker.url())).toEqual([expect.stringContaining("cut-worker")]);
          await page.close();
          await stop();
        }
        expect(browser.errors).toEqual([]);
      });
    }

    test.each([
      ["nodenext", "nodenext"],
      ["preserve", "bundler"],
    ])("the declarations are valid and type the game (module %s, resolution %s)", async (module, moduleResolution) => {
      const compilerOptions = {
        module,
        moduleResolution,
        target: "es2023",
        types: ["node"],
        strict: true,
        skipLibCheck: false,
        allowImportingTsExtensions: true,
        noEmit: true,
      };
      // No subpath may need the types of an optional peer, unless that peer is in its API.
      const subpaths = Object.keys(exports).filter((path) => !["./package.json", "./metrics"].includes(path));
      await folder.write({
        "tsconfig.json": JSON.stringify({ compilerOptions }),
        "subpaths.ts": subpaths.map((path) => `import type {} from "wildwire${path.slice(1)}";\n`).join(""),
      });
      expect(await folder.run("npx", "tsc")).toBe("");
    });
  });
});
