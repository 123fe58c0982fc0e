import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { BotScript } from "../../bots/script.ts";
import { missingPeer } from "../../core/errors.ts";
import { UsageError } from "../usage.ts";

/** The default export of a game's module, which must come from `defineBot`. */
export async function loadBotScript(path: string): Promise<BotScript> {
  if (!existsSync(path)) throw new UsageError(`${path}: there is no such file`);
  const needsVite = /\.[cm]?ts$/.test(path) && !process.features.typescript;
  const load = needsVite ? await viteLoader() : nodeLoader;
  const { default: script } = await load(resolve(path)).catch((error: unknown) => {
    throw new Error(`${path} could not be loaded:\n${error instanceof Error ? error.stack : String(error)}`);
  });
  if (script instanceof BotScript) return script;
  if (script?.constructor?.name === BotScript.name)
    throw new Error(`${path} uses another copy of Wildwire than this command. Run "npx wildwire" in its project`);
  throw new UsageError(`${path}: it must have "export default defineBot(game, …)", from "wildwire/bots"`);
}

type Loader = (file: string) => Promise<{ readonly default?: unknown }>;

const nodeLoader: Loader = (file) => import(pathToFileURL(file).href);

/** Node runs TypeScript by itself only from 22.18. */
async function viteLoader(): Promise<Loader> {
  const { runnerImport } = await import("vite").catch((cause: unknown) => {
    throw missingPeer(`TypeScript on Node ${process.versions.node}`, "vite", cause);
  });
  return async (file) => (await runnerImport<{ default?: unknown }>(file)).module;
}
