import { within } from "../core/errors.ts";
import { type Client, Random, type Unsubscribe } from "../index.ts";

/** Short enough for a frame after each packet at 30 ticks a second, even if they come unevenly. */
const SHORTEST_FRAME_MS = 20;
/** Spreads neighbouring seeds apart, so that bot 1 of one seed is not bot 0 of the next. */
const SEED_STRIDE = 0x10001;

/** One bot's own things. Its frames and timers follow its client's clock, so they work in a simulation too. */
export class Bot {
  /** Counts from 0 among the bots that run together. */
  readonly index: number;
  /** Seeded, and different for each index. */
  readonly random: Random;
  private readonly client: Client;
  private elapsedMs = 0;
  private frameAtMs: number | undefined = undefined;

  /** @internal */
  constructor(client: Client, index: number, seed: number) {
    this.client = client;
    this.index = index;
    this.random = new Random(Math.imul(seed, SEED_STRIDE) + index);
    const stop = client.onUpdate((nowMs) => this.advance(nowMs));
    client.onDisconnect(stop);
  }

  /** Seconds that it has played for. Time spent away does not count. */
  get time(): number {
    return this.elapsedMs / 1000;
  }

  /** Runs `handler` once, in the first frame that is late enough. */
  after(seconds: number, handler: () => unknown): Unsubscribe {
    const stop = this.every(seconds, () => {
      stop();
      return handler();
    });
    return stop;
  }

  /** Runs `handler` again and again, at most once a frame. */
  every(seconds: number, handler: () => unknown): Unsubscribe {
    let due = this.time + within("seconds", seconds, 0, Infinity);
    return this.client.onFrame(() => {
      if (this.time < due) return undefined;
      due = Math.max(due + seconds, this.time);
      return handler();
    });
  }

  /** For a script that is written as a sequence. It never resolves once the client has closed, which ends the script. */
  wait(seconds: number): Promise<void> {
    return new Promise((resolve) => this.after(seconds, resolve));
  }

  private advance(nowMs: number): void {
    const gapMs = nowMs - (this.frameAtMs ?? nowMs);
    if (this.frameAtMs !== undefined && gapMs < SHORTEST_FRAME_MS) return;
    this.frameAtMs = nowMs;
    if (!this.client.connected || this.client.away) return;
    this.elapsedMs += gapMs;
    this.client.frame();
  }
}
