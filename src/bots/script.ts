import type { Client, Game } from "../index.ts";
import { Bot } from "./bot.ts";

/** Who a bot says it is. It fits the options of both `connect` and `connectLocal`. */
export interface BotCredentials {
  readonly name: string;
  readonly token: (() => string | Promise<string>) | undefined;
}

export interface BotScriptOptions {
  /** The name that a bot asks for (default "Bot 1", "Bot 2", …). */
  readonly name?: (index: number) => string;
  /** A bot's token for the server's auth hook. It is asked for on each attempt to connect. */
  readonly token?: (index: number) => string | Promise<string>;
}

export interface PlayOptions {
  /** Becomes `bot.index` (default 0). */
  readonly index?: number;
  /** The seed of `bot.random`, together with the index (default 1). */
  readonly seed?: number;
}

/** How a game's bots play. `defineBot` makes one. */
export class BotScript {
  readonly game: Game;
  /** @internal */
  readonly play: (client: Client, bot: Bot) => unknown;
  private readonly options: BotScriptOptions;

  /** @internal */
  constructor(game: Game, play: BotScript["play"], options: BotScriptOptions) {
    this.game = game;
    this.play = play;
    this.options = options;
  }

  /** @internal */
  credentialsOf(index: number): BotCredentials {
    const { name, token } = this.options;
    return { name: name?.(index) ?? `Bot ${index + 1}`, token: token && (() => token(index)) };
  }
}

/**
 * Describes a bot. `play` runs once for each, when its client has connected, and may be async. `client.frame()` is
 * called for it, so `predict` and `onFrame` work as in a page.
 */
export function defineBot(
  game: Game,
  play: (client: Client, bot: Bot) => unknown,
  options: BotScriptOptions = {},
): BotScript {
  return new BotScript(game, play, options);
}

/** Lets a script play a client that you have made, such as a simulation's. What it throws goes to `client.onError`. */
export function playBot(script: BotScript, client: Client, { index = 0, seed = 1 }: PlayOptions = {}): Bot {
  const bot = new Bot(client, index, seed);
  client.onConnect(() => script.play(client, bot));
  return bot;
}
