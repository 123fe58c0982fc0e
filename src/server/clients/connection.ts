import { retain } from "../../core/arrays.ts";
import { BitReader } from "../../core/bit-stream.ts";
import { MalformedError } from "../../core/errors.ts";
import { TokenBucket } from "../../core/token-bucket.ts";
import { expectBulk } from "../../link/doubts.ts";
import { type CloseCode, CloseReason, connectionLost } from "../../link/goodbye.ts";
import { Link, type LinkOwner } from "../../link/link.ts";
import type { Endpoint, Transport } from "../../link/transport.ts";
import {
  CLIENT_BYTES_PER_SECOND,
  DELAY,
  encodeDefinitions,
  encodeWelcome,
  FIRST_COMMAND,
  HELLO,
  maxClientMessageBytes,
  READY,
  readDelayMs,
  readHello,
  readPayload,
  STREAM,
} from "../../protocol/messages.ts";
import type { Game } from "../../schema/game.ts";
import type { Store } from "../../store/store.ts";
import { maxClientStreamBytes } from "../../streams/wire.ts";
import type { Viewer } from "../sending/viewer.ts";
import type { ServerSettings } from "../settings.ts";
import { CommandQueue } from "./command-queue.ts";
import { Outbox } from "./outbox.ts";

const PACKETS_PER_SECOND = 1000;
const BYTES_PER_SECOND = 2 * CLIENT_BYTES_PER_SECOND;
/** What a stalled network can deliver at once is forgiven, up to this much of the rates above. */
const BURST_SECONDS = 2;
const SERVER_MESSAGE_BYTES_PER_SECOND = 4 * 1024 * 1024;
/** A game may act on any other code, such as by forgiving a player who was in a fight, so only the server gives those. */
const CLIENT_CODES: readonly CloseCode[] = ["left", "lost", "timeout", "mismatch", "malformed", "limit"];

const reader = new BitReader();

/** How a client came in, if through something that lets it come back. */
export interface Admission {
  /** Whether it reconnected by itself. Nobody asked for that, so it never takes an account from another client. */
  readonly isRejoin: boolean;
  /** Called once the server has let go of the connection. */
  readonly onEnd?: (reason: CloseReason) => void;
}

/** Takes a client's packets in place of its link, and hands them on later or never. */
export interface Inlet {
  receive(packet: Uint8Array, isDatagram: boolean): void;
  /** The transport has closed, so what came before that must be handed on now. */
  drain(): void;
}

/** The server's end of one client's link: the handshake, the limits on what it sends, and its commands. */
export class Connection implements LinkOwner, Endpoint {
  readonly link: Link;
  readonly commands = new CommandQueue();
  readonly outbox: Outbox;
  /** How many requests have been handled. Replies name them by their number. */
  requestCount = 0;
  /** `mismatched` waits for the client to read the server's definitions and leave. */
  stage: "greeting" | "mismatched" | "greeted" = "greeting";
  /** A client that is crossing from or to another zone only watches. */
  standing: "member" | "expected" | "departed" = "member";
  holdsWelcome = false;
  /** While this is set, state goes only with heartbeats. */
  isResting = false;
  viewer: Viewer | undefined = undefined;
  inlet: Inlet | undefined = undefined;
  isLoading = false;
  /** As the client last reported it, which it only does in a game with hit shapes. */
  interpolationDelayMs = 0;
  /** What the game's hooks have been told, which lags `isLoading` and the link until the next tick. */
  isReady = false;
  isAway = false;
  readonly account: string | undefined;
  readonly admission: Admission | undefined;
  /** The slots that the client must have before it is welcomed; `undefined` until its first tick. */
  private essentials: number[] | undefined = undefined;
  private isWelcomed = false;
  private handshakeTicks = 0;
  private awayTicks = 0;
  private packetAllowance = allowanceOf(PACKETS_PER_SECOND);
  private byteAllowance = allowanceOf(BYTES_PER_SECOND);
  private readonly game: Game;
  private readonly settings: ServerSettings;

  constructor(
    game: Game,
    store: Store,
    settings: ServerSettings,
    transport: Transport,
    account?: string,
    admission?: Admission,
  ) {
    this.account = account;
    this.game = game;
    this.admission = admission;
    this.settings = settings;
    this.link = new Link(transport, this, {
      timeoutMs: 1000 * settings.timeoutSeconds,
      messageBytesPerSecond: SERVER_MESSAGE_BYTES_PER_SECOND,
      maxMessageBytes: Math.max(maxClientMessageBytes(game), maxClientStreamBytes(game.streams)),
      isResumable: admission !== undefined && settings.resumeSeconds > 0,
    });
    expectBulk(this.link);
    this.outbox = new Outbox(this.link, store);
  }

  /** Whether the client has all that is due to it, and all its commands have been handled. */
  get isIdle(): boolean {
    const { viewer, link } = this;
    if (viewer === undefined || !this.isWelcomed || link.closeReason !== undefined) return false;
    if (this.isAway || link.lostReason !== undefined) return false;
    const hasEntities = viewer.isPaused || viewer.presence.isIdle;
    return (
      hasEntities &&
      viewer.holdings.isIdle &&
      link.isIdle &&
      link.hasRoom &&
      this.commands.isEmpty &&
      this.outbox.isEmpty
    );
  }

  receive(packet: Uint8Array, nowMs: number): void {
    this.charge(packet, nowMs);
    if (this.inlet === undefined) this.link.receive(packet, nowMs);
    else this.inlet.receive(packet, false);
  }

  disconnect(reason: CloseReason): void {
    if (reason.code === "kicked") this.outbox.drain();
    else if (reason.code === "lost" || reason.code === "left") this.inlet?.drain();
    this.link.end(reason);
  }

  /** The client is back, so its old socket is dead even if it looks alive. Says what the client should do. */
  prepareToResume(): "resume" | "rejoin" | CloseReason {
    this.link.lose(connectionLost());
    const { closeReason } = this.link;
    if (closeReason === undefined) return "resume";
    return barsRejoining(closeReason) ? closeReason : "rejoin";
  }

  resume(transport: Transport): void {
    this.link.resume(transport);
    this.commands.expectBacklog();
    // What the client now sends again has been paid for once.
    this.packetAllowance = allowanceOf(PACKETS_PER_SECOND);
    this.byteAllowance = allowanceOf(BYTES_PER_SECOND);
  }

  /** Give what arrives on `transport` to the result. */
  addDatagrams(transport: Transport): Endpoint {
    return this.link.addDatagrams(transport, (datagram, nowMs) => {
      this.charge(datagram, nowMs);
      if (this.inlet === undefined) this.link.receiveDatagram(datagram, nowMs);
      else this.inlet.receive(datagram, true);
    });
  }

  /** Sends this tick's state and messages. */
  flush(tick: number, nowMs: number, peerId: number): void {
    const { link, viewer, settings, outbox } = this;
    if (link.lostReason === undefined) this.awayTicks = 0;
    else if (!this.isWelcomed || ++this.awayTicks > settings.resumeSeconds * settings.tickRate)
      link.close(link.lostReason);
    if (link.closeReason !== undefined) return;
    if (viewer !== undefined) {
      const mayWelcome = !this.isWelcomed && !this.holdsWelcome;
      if (mayWelcome) this.essentials ??= viewer.presence.essentialSlots();
      // What can go at once rides with the state. What waited for this tick's state follows it.
      if (!outbox.isEmpty) outbox.release(viewer);
      if (!this.isResting || link.needsProbe(nowMs)) viewer.replicate(tick, nowMs);
      if (!outbox.isEmpty) outbox.release(viewer);
      if (mayWelcome) this.welcomeWhenReady(viewer, tick, peerId);
    } else if (this.stage !== "greeted" && ++this.handshakeTicks > settings.handshakeSeconds * settings.tickRate) {
      // One that has greeted waits for the server, as when its player is read behind a slow save.
      link.close(new CloseReason("timeout", `The handshake took over ${settings.handshakeSeconds} s`));
    }
    link.flush(nowMs);
  }

  readBody(): boolean {
    throw new MalformedError("a client's packet has state in it");
  }

  readMessage(message: Uint8Array, nowMs: number): void {
    const kind = reader.load(message).readSmall();
    if (kind === HELLO) {
      this.readGreeting();
    } else if (kind === READY) {
      this.isLoading = false;
    } else if (kind === DELAY) {
      this.interpolationDelayMs = readDelayMs(reader);
    } else if (this.standing !== "member") {
      // Its client sends the next server whatever this one has not handled, but repeats only its latest inputs.
      if (this.standing === "expected" && this.game.commands[kind - FIRST_COMMAND]?.isRepeatable)
        this.commands.keepForArrival(readPayload(reader, this.game.commands, kind - FIRST_COMMAND));
    } else if (kind === STREAM) {
      if (this.viewer?.streams === undefined) throw new MalformedError("it speaks of a stream that cannot be open");
      this.viewer.streams.read(reader);
    } else if (this.stage === "greeted") {
      this.commands.push(readPayload(reader, this.game.commands, kind - FIRST_COMMAND), message.length, nowMs);
    } else if (this.stage === "greeting" && this.game.commands[kind - FIRST_COMMAND]?.reliable !== false) {
      // An unreliable command can overtake a greeting that was lost, and is just dropped.
      throw new MalformedError("a command came before the greeting");
    }
  }

  doubtGoodbye({ code }: CloseReason): CloseReason | undefined {
    return CLIENT_CODES.includes(code) ? undefined : new CloseReason("left", "The client left");
  }

  private charge(packet: Uint8Array, nowMs: number): void {
    if (!this.packetAllowance.trySpend(1, nowMs)) {
      this.link.close(new CloseReason("limit", `The client sent over ${PACKETS_PER_SECOND} packets a second`));
    } else if (!this.byteAllowance.trySpend(packet.length, nowMs)) {
      this.link.close(new CloseReason("limit", `The client sent over ${BYTES_PER_SECOND} bytes a second`));
    }
  }

  private readGreeting(): void {
    if (this.stage !== "greeting") throw new MalformedError("the greeting came twice");
    const { hash, isLoading } = readHello(reader);
    this.isLoading = isLoading;
    this.stage = hash === this.game.hash ? "greeted" : "mismatched";
    if (this.stage === "mismatched") this.link.send(encodeDefinitions(this.game.manifest), true);
  }

  private welcomeWhenReady(viewer: Viewer, tick: number, peerId: number): void {
    const essentials = this.essentials as number[];
    retain(essentials, (slot) => viewer.presence.isEssential(slot));
    if (essentials.length > 0) return;
    this.isWelcomed = true;
    this.outbox.post({ bytes: encodeWelcome({ tick, tickRate: this.settings.tickRate, peerId }), named: [] }, true);
  }
}

/** Whether a client that missed this reason must still hear of it, since it would otherwise just join again. */
export function barsRejoining({ code }: CloseReason): boolean {
  return code === "kicked" || code === "replaced" || code === "shutdown";
}

function allowanceOf(perSecond: number): TokenBucket {
  return new TokenBucket(perSecond, BURST_SECONDS * perSecond);
}
