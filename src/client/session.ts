import { BitReader } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { TokenBucket } from "../core/token-bucket.ts";
import { CloseReason } from "../link/goodbye.ts";
import { Link, type LinkOwner } from "../link/link.ts";
import type { Transport } from "../link/transport.ts";
import {
  CLIENT_BYTES_PER_SECOND,
  DEFINITIONS,
  encodeDelay,
  encodeHello,
  FIRST_EVENT,
  LARGE_ENTITY,
  MAX_SERVER_MESSAGE_BYTES,
  REPLY,
  readDefinitions,
  readPayload,
  readWelcome,
  STREAM,
  WELCOME,
} from "../protocol/messages.ts";
import type { Game } from "../schema/game.ts";
import { describeDifferences } from "../schema/manifest.ts";
import type { Exchange } from "../streams/exchange.ts";
import type { EventInbox } from "./event-inbox.ts";
import type { Mirror } from "./mirror.ts";
import { ServerClock } from "./server-clock.ts";
import { StateReader } from "./state-reader.ts";

export interface SessionSettings {
  readonly timeoutMs: number;
  readonly isResumable: boolean;
  isLoading: boolean;
}

/** Half the packets that a server allows. Beyond it, commands and acks share packets. */
const SENDS_PER_SECOND = 500;

/** The server is told of a change of delay once it amounts to this much. */
const REPORTED_STEP_MS = 8;

const reader = new BitReader();

/** A client's end of the link: it greets the server, and sorts what comes back into the mirror and the inbox. */
export class Session implements LinkOwner {
  readonly link: Link;
  /** Set by the server's welcome. */
  clock: ServerClock | undefined = undefined;
  peerId = 0;
  /** The server's number for the mirror's tick 0. */
  epoch = 0;
  /** Set if the game has streams or mirrored sets. */
  streams: Exchange | undefined = undefined;
  /** Replaces the adaptive delay. */
  fixedDelayMs: number | undefined = undefined;
  #reportedDelayMs = -Infinity;
  /** Only rewinding needs to know the delay. */
  readonly #reportsDelay: boolean;
  readonly #sends = new TokenBucket(SENDS_PER_SECOND, SENDS_PER_SECOND / 10);
  readonly #game: Game;
  readonly #inbox: EventInbox;
  protected readonly state: StateReader;

  constructor(game: Game, transport: Transport, mirror: Mirror, inbox: EventInbox, settings: SessionSettings) {
    const { timeoutMs, isResumable, isLoading } = settings;
    this.#game = game;
    this.#inbox = inbox;
    this.#reportsDelay = game.entityTypes.some((type) => type.hitShapes !== undefined);
    this.state = new StateReader(mirror);
    this.link = new Link(transport, this, {
      timeoutMs,
      messageBytesPerSecond: CLIENT_BYTES_PER_SECOND,
      maxMessageBytes: MAX_SERVER_MESSAGE_BYTES,
      isResumable,
    });
    this.link.send(encodeHello(game.hash, isLoading), true);
  }

  flush(nowMs: number): void {
    const { link } = this;
    const sends = this.#sends;
    if (sends.available(nowMs) < 1) return;
    if (this.#reportsDelay && this.clock !== undefined) this.#reportDelay(this.clock.delayMsAt(nowMs));
    const before = link.bytesSent;
    link.flush(nowMs);
    if (link.bytesSent > before) sends.spend(1);
  }

  readBody(body: BitReader, nowMs: number): boolean {
    if (!this.state.readBody(body)) return false;
    this.clock?.observe(this.state.mirror.tick, this.state.baselineTick, nowMs);
    return true;
  }

  readMessage(message: Uint8Array, nowMs: number): void {
    const kind = reader.load(message).readSmall();
    if (kind !== DEFINITIONS) this.state.mirror.dropFormer();
    if (kind === WELCOME) this.#readWelcome(nowMs);
    else if (kind === LARGE_ENTITY) this.state.readLargeEntity(reader);
    else if (kind === STREAM && this.streams) this.streams.read(reader);
    else if (kind === REPLY) this.#inbox.requests?.read(reader);
    else if (kind !== DEFINITIONS) this.#inbox.push(readPayload(reader, this.#game.events, kind - FIRST_EVENT));
    else throw new CloseReason("mismatch", describeDifferences(this.#game.manifest, readDefinitions(reader)));
  }

  #readWelcome(nowMs: number): void {
    const { tick, tickRate, peerId } = readWelcome(reader);
    if (!(tickRate >= 1 && tickRate <= 240) || !Number.isSafeInteger(tick))
      throw new MalformedError("the welcome is out of range");
    this.epoch = tick - this.state.reach(tick & 0xffff);
    this.peerId = peerId;
    this.clock = new ServerClock(tickRate, this.state.mirror.tick, nowMs, this.fixedDelayMs);
  }

  #reportDelay(delayMs: number): void {
    if (Math.abs(delayMs - this.#reportedDelayMs) >= REPORTED_STEP_MS && this.link.send(encodeDelay(delayMs), true))
      this.#reportedDelayMs = delayMs;
  }
}
