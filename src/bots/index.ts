export type { Bot } from "./bot.ts";
export type { BotFailure, Bots, BotsOptions, JoinBot } from "./bots.ts";
export { runBots } from "./bots.ts";
export type { BotCredentials, BotScript, BotScriptOptions, PlayOptions } from "./script.ts";
export { defineBot, playBot } from "./script.ts";
