import { retain } from "../core/arrays.ts";
import { BitReader } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { TokenBucket } from "../core/token-bucket.ts";
import { CloseReason } from "../link/goodbye.ts";
import { Link, type LinkOwner, MAX_QUEUED_BYTES } from "../link/link.ts";
import type { Endpoint, Transport } from "../link/transport.ts";
import {
  CLIENT_BYTES_PER_SECOND,
  encodeDefinitions,
  encodeWelcome,
  FIRST_COMMAND,
  HELLO,
  maxClientMessageBytes,
  PROTOCOL_VERSION,
  readHello,
  readPayload,
  versionMismatch,
} from "../protocol/messages.ts";
import type { Game } from "../schema/game.ts";
import { CommandQueue } from "./command-queue.ts";
import type { ServerSettings } from "./settings.ts";
import type { Viewer } from "./viewer.ts";

const PACKETS_PER_SECOND = 1000;
const BYTES_PER_SECOND = 2 * CLIENT_BYTES_PER_SECOND;
/** What a stalled network can deliver at once is forgiven, up to this much of the rates above. */
const BURST_SECONDS = 2;
const SERVER_MESSAGE_BYTES_PER_SECOND = 2 * 1024 * 1024;

const reader = new BitReader();

/** The server's end of one client's link: the handshake, the limits on what it sends, and its commands. */
export class Connection implements LinkOwner, Endpoint {
  readonly link: Link;
  readonly commands = new CommandQueue();
  /** `mismatched` waits for the client to read the server's definitions and leave. */
  stage: "greeting" | "mismatched" | "greeted" = "greeting";
  viewer: Viewer | undefined = undefined;
  /** The slots that the client must have before it is welcomed; `undefined` until its first tick. */
  private essentials: number[] | undefined = undefined;
  private isWelcomed = false;
  private handshakeTicks = 0;
  private readonly packetAllowance = new TokenBucket(PACKETS_PER_SECOND, BURST_SECONDS * PACKETS_PER_SECOND);
  private readonly byteAllowance = new TokenBucket(BYTES_PER_SECOND, BURST_SECONDS * BYTES_PER_SECOND);
  private readonly game: Game;
  private readonly settings: ServerSettings;

  constructor(game: Game, settings: ServerSettings, transport: Transport) {
    this.game = game;
    this.settings = settings;
    this.link = new Link(transport, this, {
      timeoutMs: 1000 * settings.timeoutSeconds,
      messageBytesPerSecond: SERVER_MESSAGE_BYTES_PER_SECOND,
      maxMessageBytes: maxClientMessageBytes(game),
    });
  }

  /** Whether the client has all that is due to it, and all its commands have been handled. */
  get isIdle(): boolean {
    const { viewer, link } = this;
    if (viewer === undefined || !this.isWelcomed || link.closeReason !== undefined) return false;
    return viewer.presence.isIdle && viewer.holdings.isIdle && link.isIdle && link.hasRoom && this.commands.isEmpty;
  }

  receive(packet: Uint8Array, nowMs: number): void {
    if (!this.packetAllowance.trySpend(1, nowMs)) {
      this.link.close(new CloseReason("limit", `The client sent over ${PACKETS_PER_SECOND} packets a second`));
    } else if (!this.byteAllowance.trySpend(packet.length, nowMs)) {
      this.link.close(new CloseReason("limit", `The client sent over ${BYTES_PER_SECOND} bytes a second`));
    }
    this.link.receive(packet, nowMs);
  }

  disconnect(reason: CloseReason): void {
    this.link.close(reason);
  }

  /** Queues an event. A client too far behind to be given a reliable one is closed, since it may not miss any. */
  send(message: Uint8Array, reliable: boolean): void {
    if (this.link.closeReason !== undefined || this.link.send(message, reliable)) return;
    this.link.close(new CloseReason("limit", `Over ${MAX_QUEUED_BYTES} bytes of events were waiting for the client`));
  }

  /** Sends this tick's state and messages. */
  flush(tick: number, nowMs: number, peerId: number): void {
    const { link, viewer, settings } = this;
    if (link.closeReason !== undefined) return;
    if (viewer !== undefined) {
      if (!this.isWelcomed) this.essentials ??= viewer.presence.essentialSlots();
      viewer.replicate(tick, nowMs);
      if (!this.isWelcomed) this.welcomeWhenReady(viewer, tick, peerId);
    } else if (++this.handshakeTicks > settings.handshakeSeconds * settings.tickRate) {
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
    } else if (this.stage === "greeted") {
      this.commands.push(readPayload(reader, this.game.commands, kind - FIRST_COMMAND), message.length, nowMs);
    } else if (this.stage === "greeting" && this.game.commands[kind - FIRST_COMMAND]?.reliable !== false) {
      // An unreliable command can overtake a greeting that was lost, and is just dropped.
      throw new MalformedError("a command came before the greeting");
    }
  }

  private readGreeting(): void {
    if (this.stage !== "greeting") throw new MalformedError("the greeting came twice");
    const { version, hash } = readHello(reader);
    if (version !== PROTOCOL_VERSION) throw versionMismatch(version);
    this.stage = hash === this.game.hash ? "greeted" : "mismatched";
    if (this.stage === "mismatched") this.link.send(encodeDefinitions(this.game.manifest), true);
  }

  private welcomeWhenReady(viewer: Viewer, tick: number, peerId: number): void {
    const essentials = this.essentials as number[];
    retain(essentials, (slot) => viewer.presence.isUnsettled(slot));
    if (essentials.length > 0) return;
    this.isWelcomed = true;
    this.send(encodeWelcome({ tick, tickRate: this.settings.tickRate, peerId }), true);
  }
}
