import { Client, type ClientOptions } from "../client/client.ts";
import { BitReader } from "../core/bit-stream.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import { NO_TRANSPORT } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import { type Entry, STATE } from "./file.ts";

export interface Player {
  /** The client's clock, which runs with the recording but never goes back. */
  now(): number;
  beforeFrame(): void;
}

const reader = new BitReader();

/** A client with no server: it is fed a recording's entries, and what it sends goes nowhere. */
export class PlaybackClient extends Client {
  private readonly player: Player;

  constructor(game: Game, player: Player, options: ClientOptions) {
    super(game, NO_TRANSPORT, { now: player.now, wake() {} }, options);
    this.player = player;
  }

  get isWelcomed(): boolean {
    return this.lifecycle.session.clock !== undefined;
  }

  override get isPlayback(): boolean {
    return true;
  }

  override frame(): void {
    this.player.beforeFrame();
    super.frame();
  }

  override send(): void {}

  override async request(): Promise<{ ok: false; error: "disconnected" }> {
    return { ok: false, error: "disconnected" };
  }

  /** Nothing runs ahead of a recording, so the recorded player is drawn where the server had it. */
  override addOverlay(): Unsubscribe {
    return () => {};
  }

  /** Empties the mirror, as for joining afresh. */
  startSession(): void {
    this.lifecycle.join(NO_TRANSPORT);
    const { streams } = this.lifecycle.session;
    if (streams !== undefined) streams.isRecorded = true;
    this.update();
  }

  /** What an update and a frame would do for streams, without the rest of their work. */
  deliverStreams(): void {
    this.lifecycle.session.streams?.router.deliver(true);
  }

  apply({ kind, bytes }: Entry): void {
    const { session } = this.lifecycle;
    if (kind === STATE) session.readBody(reader.load(bytes), this.player.now());
    else session.readMessage(bytes, this.player.now());
  }
}
