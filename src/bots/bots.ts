import { setting, within } from "../core/errors.ts";
import type { Client } from "../index.ts";
import { type BotCredentials, type BotScript, playBot } from "./script.ts";

/** As many clients as a server can have. */
export const MAX_BOTS = 65_536;

/** Connects one bot, as in `(credentials) => connectLocal(server, credentials)`. */
export type JoinBot = (credentials: BotCredentials, index: number) => Promise<Client>;

/** Why a bot has stopped against its will. */
export interface BotFailure {
  readonly index: number;
  /** It could not join, its connection ended, or its script threw. */
  readonly stage: "joining" | "playing" | "script";
  /** A `CloseReason`, or what was thrown. */
  readonly error: unknown;
}

export interface BotsOptions {
  /** How many bots to start with (default 1). */
  readonly count?: number;
  /** How many start joining in a second (default 20). */
  readonly perSecond?: number;
  /** The seed of each `bot.random`, together with its index (default 1). */
  readonly seed?: number;
  /** Told once of each bot that fails. Without it, failures go to the console. */
  readonly onFailure?: (failure: BotFailure) => void;
}

interface Seat {
  client?: Client;
}

/** Bots that play one script in real time. One that has failed or left is not replaced until its place is made anew. */
export class Bots {
  private readonly seats: Seat[] = [];
  private wanted = 0;
  private rampTimer: ReturnType<typeof setTimeout> | undefined = undefined;
  private nextJoinMs = 0;
  private readonly gapMs: number;
  private readonly script: BotScript;
  private readonly join: JoinBot;
  private readonly options: BotsOptions;

  /** @internal */
  constructor(script: BotScript, join: JoinBot, options: BotsOptions) {
    this.script = script;
    this.join = join;
    this.options = options;
    this.gapMs = 1000 / setting("perSecond", options.perSecond, 20, 0.001, Infinity);
    this.count = options.count ?? 1;
  }

  /** How many bots there should be. More join at `perSecond`; for fewer, the newest leave at once. */
  get count(): number {
    return this.wanted;
  }

  set count(count: number) {
    this.wanted = Math.floor(within("count", count, 0, MAX_BOTS));
    for (const { client } of this.seats.splice(this.wanted)) client?.close();
    clearTimeout(this.rampTimer);
    this.nextJoinMs = Math.max(this.nextJoinMs, performance.now());
    this.scheduleJoins();
  }

  /** The clients of those that have joined and not closed. */
  get clients(): Client[] {
    return this.seats.flatMap(({ client }) => (client?.connected ? [client] : []));
  }

  /** Makes them all leave. */
  stop(): void {
    this.count = 0;
  }

  private scheduleJoins(): void {
    if (this.seats.length === this.wanted) return;
    const joinThoseDue = (): void => {
      for (const nowMs = performance.now(); this.seats.length < this.wanted && this.nextJoinMs <= nowMs; ) {
        this.nextJoinMs += this.gapMs;
        void this.fillSeat();
      }
      clearTimeout(this.rampTimer);
      this.scheduleJoins();
    };
    this.rampTimer = setTimeout(joinThoseDue, Math.max(0, Math.ceil(this.nextJoinMs - performance.now())));
  }

  private async fillSeat(): Promise<void> {
    const seat: Seat = {};
    const index = this.seats.push(seat) - 1;
    let hasFailed = false;
    const fail = (stage: BotFailure["stage"], error: unknown): void => {
      if (hasFailed || this.seats[index] !== seat) return;
      hasFailed = true;
      seat.client?.close();
      (this.options.onFailure ?? logFailure)({ index, stage, error });
    };
    try {
      seat.client = await this.join(this.script.credentialsOf(index), index);
    } catch (error) {
      return fail("joining", error);
    }
    const { client } = seat;
    if (this.seats[index] !== seat) return client.close();
    client.onError((error) => fail("script", error));
    client.onDisconnect((reason) => reason.code === "left" || fail("playing", reason));
    playBot(this.script, client, { index, seed: this.options.seed });
  }
}

function logFailure({ index, stage, error }: BotFailure): void {
  console.error(`wildwire: bot ${index + 1} failed (${stage}):`, error);
}

/** Runs a script's bots in this process or page, each on the client that `join` makes for it. */
export function runBots(script: BotScript, join: JoinBot, options: BotsOptions = {}): Bots {
  return new Bots(script, join, options);
}
