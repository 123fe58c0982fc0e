import { existsSync } from "node:fs";
import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../browser/support/chromium.ts";
import { openHello } from "../browser/support/hello.ts";
import { startProgram } from "../browser/support/program.ts";
import { CHECKOUT, makeFolder, USER_ENV } from "./support/folder.ts";

const { devDependencies } = JSON.parse(await readFile(join(CHECKOUT, "package.json"), "utf8"));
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
  let folder: Awaited<ReturnType<typeof makeFolder>>;

  beforeAll(async () => {
    folder = await makeFolder();
    await cp(join(CHECKOUT, "examples/hello"), folder.path, { recursive: true });
    await cp(join(import.meta.dirname, "consumer"), folder.path, { recursive: true });
    await folder.write({ "package.json": JSON.stringify({ private: true, type: "module" }) });
    await folder.run("npm", ...INSTALL, await SOURCES[source](folder), ...versioned("vite"), "tsx");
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

  describe("with three.js and TypeScript added", () => {
    beforeAll(async () => {
      await folder.run("npm", ...INSTALL, ...versioned("three", "@types/three", "@types/node", "typescript"));
    });

    test("wildwire/three and wildwire/testing run", async () => {
      expect(await folder.run("npx", "tsx", "scene.ts")).toBe("A coin is at 3,0,4");
    });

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
      await folder.write({ "tsconfig.json": JSON.stringify({ compilerOptions }) });
      expect(await folder.run("npx", "tsc")).toBe("");
    });
  });
});
