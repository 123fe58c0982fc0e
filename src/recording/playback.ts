import type { Client, ClientOptions } from "../client/client.ts";
import { BitReader } from "../core/bit-stream.ts";
import { MalformedError, show, within } from "../core/errors.ts";
import { CloseReason } from "../link/goodbye.ts";
import { FIRST_EVENT } from "../protocol/messages.ts";
import type { Game } from "../schema/game.ts";
import { damaged, type Entry, FileReader, FURTHER_MESSAGE, MESSAGE, SESSION } from "./file.ts";
import { PlaybackClient } from "./playback-client.ts";

export interface PlaybackOptions extends Pick<ClientOptions, "interpolationDelaySeconds" | "logger"> {
  /** Whether it starts paused (default false). */
  readonly paused?: boolean;
  /** What it starts at (default 1). */
  readonly speed?: number;
}

/** A longer wait for a frame, as in a hidden tab, is not made up. */
const LONGEST_FRAME_MS = 250;
const MOST_SPEED = 64;
const head = new BitReader();

/** Plays a recording into a client. Time passes in `client.frame()`, so a game's own loop drives it. */
export class Playback {
  /** While true, frames show the same moment. */
  paused: boolean;
  private readonly viewer: PlaybackClient;
  private readonly file: FileReader;
  private next: Entry | undefined;
  /** Both count from the file's first entry. Time 0 is when the client had connected. */
  private positionMs = 0;
  private readonly startMs: number;
  /** How far it has been wound back in all, which keeps the client's clock from going back. */
  private rewoundMs = 0;
  private frameAtMs: number | undefined = undefined;
  private rate = 1;
  private activity: "none" | "playing" | "seeking" = "none";
  private readonly deferred: (() => void)[] = [];

  /** @internal */
  constructor(game: Game, bytes: Uint8Array, { paused = false, speed = 1, ...options }: PlaybackOptions) {
    const player = { now: () => this.rewoundMs + this.positionMs, beforeFrame: () => this.followRealTime() };
    this.paused = paused;
    this.speed = speed;
    this.file = new FileReader(game, bytes);
    this.viewer = new PlaybackClient(game, player, options);
    this.next = this.file.sessions[0];
    while (!this.viewer.isWelcomed && this.isPlayableUntil(Infinity)) this.playPacket();
    if (!this.viewer.connected) throw damaged(this.viewer.closeReason?.message ?? "its client never connects");
    this.startMs = this.positionMs;
  }

  /** Draw and watch it like any other. What it sends goes nowhere. */
  get client(): Client {
    return this.viewer;
  }

  /** Seconds from the start. */
  get time(): number {
    return (this.positionMs - this.startMs) / 1000;
  }

  get durationSeconds(): number {
    return (this.file.endMs - this.startMs) / 1000;
  }

  /** Whether it stands at the end. The client stays connected, so it can be wound back. */
  get ended(): boolean {
    return this.next === undefined;
  }

  /** True in the callbacks that `seek` runs, which should play no sounds or effects. */
  get seeking(): boolean {
    return this.activity === "seeking";
  }

  /** Recorded seconds for each real one, from 0 to 64. */
  get speed(): number {
    return this.rate;
  }

  set speed(speed: number) {
    this.rate = within("speed", speed, 0, MOST_SPEED);
  }

  /** Plays `seconds` on at once, even while paused: for stepping frame by frame, and where there are no frames. */
  step(seconds: number): void {
    const stepMs = 1000 * within("seconds", seconds, 0, Infinity);
    this.perform("playing", () => this.playUntil(this.positionMs + stepMs));
  }

  /** Goes to a time, or to the nearer end. To go back, the client joins afresh and catches up within this call. */
  seek(seconds: number): void {
    const targetMs = this.startMs + 1000 * Math.max(0, within("seconds", seconds, -Infinity, Infinity));
    this.perform("seeking", () => {
      const session = this.file.sessions.findLast(({ atMs }) => atMs <= targetMs) as Entry;
      if (targetMs < this.positionMs || session.atMs > this.positionMs) {
        this.rewoundMs += Math.max(0, this.positionMs - session.atMs);
        this.positionMs = session.atMs;
        this.next = session;
      }
      this.playUntil(targetMs);
    });
  }

  private followRealTime(): void {
    const nowMs = performance.now();
    const gapMs = Math.min(nowMs - (this.frameAtMs ?? nowMs), LONGEST_FRAME_MS);
    this.frameAtMs = nowMs;
    if (this.activity === "none") this.step(this.paused ? 0 : (this.rate * gapMs) / 1000);
  }

  /** A callback may seek, but not while the packet that it was told of is still being announced. */
  private perform(activity: "playing" | "seeking", work: () => void): void {
    if (this.activity !== "none") {
      this.deferred.push(() => this.perform(activity, work));
      return;
    }
    this.activity = activity;
    try {
      work();
    } finally {
      this.activity = "none";
    }
    for (const deferred of this.deferred.splice(0)) deferred();
  }

  private playUntil(targetMs: number): void {
    // The margin lets a time that was read from `time` lead back to the same packet, whatever the rounding.
    while (this.isPlayableUntil(targetMs + 1e-6)) this.playPacket();
    if (!this.viewer.connected) return;
    this.positionMs = Math.max(this.positionMs, Math.min(targetMs, this.file.endMs));
    this.viewer.update();
  }

  private isPlayableUntil(targetMs: number): boolean {
    return this.next !== undefined && this.next.atMs <= targetMs && this.viewer.closeReason === undefined;
  }

  /** Applies the next entry and the messages that came with it, and only then runs callbacks, as a live client does. */
  private playPacket(): void {
    const { viewer } = this;
    const isRejoining = viewer.connected && !viewer.isWelcomed;
    const first = this.next as Entry;
    this.positionMs = first.atMs;
    if (first.kind === SESSION) {
      this.next = this.file.after(first);
      viewer.startSession();
      return;
    }
    try {
      do {
        const entry = this.next as Entry;
        this.next = this.file.after(entry);
        if (!(this.seeking && this.isUnreliableEvent(entry))) viewer.apply(entry);
      } while (this.next?.kind === FURTHER_MESSAGE);
    } catch (error) {
      if (!(error instanceof MalformedError || error instanceof CloseReason)) throw error;
      viewer.disconnect(new CloseReason("malformed", `A recorded packet cannot be read: ${error.message}`));
    }
    viewer.announce();
    if (isRejoining && viewer.isWelcomed) viewer.lifecycle.backHooks.call("rejoined");
    if (this.seeking) viewer.deliverStreams();
    else viewer.update();
  }

  private isUnreliableEvent({ kind, bytes }: Entry): boolean {
    return kind >= MESSAGE && this.viewer.game.events[head.load(bytes).readSmall() - FIRST_EVENT]?.reliable === false;
  }
}

/** Opens what `recorder.save()` gave, with its client connected at time 0. Throws a `RecordingError` if it cannot. */
export function openPlayback(game: Game, bytes: Uint8Array | ArrayBuffer, options: PlaybackOptions = {}): Playback {
  if (bytes instanceof ArrayBuffer) return new Playback(game, new Uint8Array(bytes), options);
  if (bytes instanceof Uint8Array) return new Playback(game, bytes, options);
  throw new TypeError(`openPlayback: ${show(bytes)} is not a file's bytes, as a Uint8Array or an ArrayBuffer`);
}
