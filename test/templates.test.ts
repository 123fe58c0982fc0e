import { resolve } from "node:path";
import { isFileLoadingAllowed, resolveConfig } from "vite";
import { expect, test } from "vitest";
import template from "../templates/common/vite.config.ts";

test("a new project's development server serves no save, and nothing that Vite holds back by default", async () => {
  const root = resolve("templates/common");
  const usual = await resolveConfig({ root, configFile: false }, "serve");
  const config = await resolveConfig({ root, configFile: false, server: template.server }, "serve");
  const files = ["world.db", "data/world.db-wal", "src/shared/game.ts"];
  expect(files.map((file) => isFileLoadingAllowed(config, resolve(root, file)))).toEqual([false, false, true]);
  expect(config.server.fs.deny).toEqual(expect.arrayContaining(usual.server.fs.deny));
});
