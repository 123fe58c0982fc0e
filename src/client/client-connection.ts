import { setting } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import { CloseReason } from "../link/goodbye.ts";
import { MAX_QUEUED_BYTES } from "../link/link.ts";
import type { Endpoint, Transport, TransportKind } from "../link/transport.ts";
import { encodePayload, FIRST_COMMAND } from "../protocol/messages.ts";
import type { OpenRequests, RequestResult } from "../protocol/open-requests.ts";
import type { BulkDefinition, CommandDefinition, RequestDefinition } from "../schema/definitions.ts";
import type { Game } from "../schema/game.ts";
import type { MessageType, ReplyType } from "../schema/message-type.ts";
import type { PayloadArgument, Values } from "../schema/values.ts";
import type { ClientStreams } from "../streams/client-streams.ts";
import type { SourceOf, StreamDefinition } from "../streams/definitions.ts";
import type { SendOptions, Transfer } from "../streams/transfer.ts";
import type { StreamType } from "../streams/wire.ts";
import { Callbacks } from "./callbacks.ts";
import type { Crossing } from "./crossing.ts";
import type { ClientSide } from "./entity.ts";
import { EventInbox } from "./event-inbox.ts";
import type { ClientExtension, ClientExtensionClass } from "./extension.ts";
import { type ClientHost, type Comeback, Lifecycle, type LifecycleOptions } from "./lifecycle.ts";
import { Mirror } from "./mirror.ts";
import { Session, type SessionSettings } from "./session.ts";

export interface ClientOptions extends LifecycleOptions {
  /** How far behind the newest state `interpolate` shows the world (default: it follows jitter and loss). */
  readonly interpolationDelaySeconds?: number;
  /** Keeps what the client receives. `createRecorder` from `wildwire/recording` makes one. */
  readonly recorder?: SessionTap;
  /** Where errors go while there is no `onError` handler (default: the console). */
  readonly logger?: Logger;
}

/** Listens in on each of a client's sessions. */
export interface SessionTap {
  readonly isFull: boolean;
  /** @internal */
  tap(client: ClientConnection, session: Session): void;
}

/** With no frame for this long, as in a hidden tab, interpolated events stop waiting for one. */
const LONGEST_FRAME_MS = 250;

/** The part of a `Client` that talks to the server. */
export class ClientConnection implements Endpoint {
  readonly game: Game;
  /** @internal */
  readonly lifecycle: Lifecycle;
  /** @internal */
  protected readonly errors = new ErrorReports();
  /** @internal */
  readonly crossHooks = this.createHooks<[Crossing]>("onCross");
  readonly #resetHooks = this.createHooks<[]>("onReset");
  readonly #updateHooks = this.createHooks<[nowMs: number]>("onUpdate");
  /** @internal */
  readonly mirror: Mirror;
  /** @internal */
  readonly inbox: EventInbox;
  /** @internal */
  readonly streams: ClientStreams | undefined;
  /** @internal */
  readonly host: ClientHost;
  /** @internal */
  readonly recorder: SessionTap | undefined;
  /** @internal */
  protected frameAtMs = -Infinity;
  readonly #delayMs: number | undefined;
  readonly #extension: ClientExtension | undefined;

  /** For a transport of your own. Give it each packet that arrives, and call `update` at least every 100 ms. */
  constructor(game: Game, transport: Transport, host: ClientHost, options: ClientOptions = {}) {
    const delay = options.interpolationDelaySeconds;
    const { report } = this.errors;
    this.game = game;
    this.host = host;
    this.recorder = options.recorder;
    if (options.logger) this.errors.logger = options.logger;
    this.#delayMs = delay === undefined ? undefined : 1000 * setting("interpolationDelaySeconds", delay, 0, 0, 30);
    this.mirror = new Mirror(game, new Callbacks(game.entityTypes, report));
    this.inbox = new EventInbox(game.events, this.mirror, report);
    const [streamed] = game.streams as readonly StreamType[];
    this.streams = streamed && new streamed.definition.ClientStreams(game, report, () => host.wake());
    this.lifecycle = new Lifecycle(transport, this.#openSession.bind(this), host, options, report);
    this.onDisconnect(() => {
      this.inbox.abandon();
      this.streams?.run(false);
    });
    const Extension = game.ClientExtension as ClientExtensionClass | undefined;
    this.#extension = Extension && new Extension(this as never);
  }

  /** True from when the singletons, the view target and what the client owns have arrived, until it closes. */
  get connected(): boolean {
    return this.lifecycle.isConnected;
  }

  get closeReason(): CloseReason | undefined {
    return this.lifecycle.closeReason;
  }

  /** True while it has lost its connection and is trying to get it back. It is still `connected`. */
  get away(): boolean {
    return this.lifecycle.isAway;
  }

  /** True if it plays a recording. Nobody hears what it sends, and it gets the answers to what the recorded client sent. */
  get isPlayback(): boolean {
    return false;
  }

  /** What its packets go over at the moment. */
  get transport(): TransportKind {
    return this.lifecycle.session.link.transportKind;
  }

  /** The server's `peer.id` for this client. */
  get peerId(): number {
    return this.lifecycle.session.peerId;
  }

  get roundTripMs(): number {
    return this.lifecycle.session.link.roundTripMs;
  }

  /** Totals with Wildwire's headers but not the transport's. */
  get bytesReceived(): number {
    return this.lifecycle.session.link.bytesReceived;
  }

  get bytesSent(): number {
    return this.lifecycle.session.link.bytesSent;
  }

  /** An estimate of what `server.time` is at this moment, in seconds. */
  get serverTime(): number {
    const { clock, epoch } = this.lifecycle.session;
    return clock ? (epoch * clock.tickMs + clock.serverMsAt(this.host.now(), this.roundTripMs)) / 1000 : 0;
  }

  /** The server's ticks a second, or 0 until it has answered. */
  get tickRate(): number {
    return this.lifecycle.session.clock?.tickRate ?? 0;
  }

  /** @internal Whether all that it has sent has arrived. */
  get isIdle(): boolean {
    if (this.closeReason !== undefined) return true;
    return this.connected && !this.away && this.lifecycle.session.link.isIdle && this.streams?.isIdle !== false;
  }

  /** Sends a command. Does nothing once the connection has closed. */
  send<Fields>(command: CommandDefinition<Fields>, ...[payload]: PayloadArgument<Fields, ClientSide>): void {
    this.post(this.game.typeOf(command, "command"), payload);
  }

  /** Sends a request. The promise never rejects, and resolves only once what the server's handler wrote is in the mirror. */
  request<Fields, Reply, ErrorName extends string>(
    request: RequestDefinition<Fields, Reply, ErrorName>,
    ...[payload]: PayloadArgument<Fields, ClientSide>
  ): Promise<RequestResult<Values<Reply, ClientSide>, ErrorName>> {
    const type = this.game.typeOf(request, "request");
    if (!this.post(type, payload)) return Promise.resolve({ ok: false, error: "disconnected" });
    const reply = type.reply as ReplyType;
    this.inbox.requests ??= new (reply.OpenRequests as typeof OpenRequests)(this.mirror);
    return this.inbox.requests.add(reply, this.host.now()) as never;
  }

  /** Sends records or a blob behind commands. The source is read as the link has room, so leave it unchanged meanwhile. */
  stream<Fields>(
    stream: StreamDefinition<Fields, "client">,
    source: NoInfer<SourceOf<Fields>>,
    options?: SendOptions,
  ): Transfer {
    return this.streamsWith(stream, "stream").exchange.send(stream, source, options);
  }

  /** Says that the level has loaded, after connecting with `ready: false`. */
  ready(): void {
    this.lifecycle.markReady();
  }

  /** Called once `connected` is true; at once if it already is. */
  onConnect(handler: () => unknown): Unsubscribe {
    return this.lifecycle.onConnect(handler);
  }

  /** Called when it has lost its connection and starts trying to get it back. `onBack` or `onDisconnect` follows. */
  onAway(handler: (reason: CloseReason) => unknown): Unsubscribe {
    return this.lifecycle.awayHooks.add(handler);
  }

  onBack(handler: (how: Comeback) => unknown): Unsubscribe {
    return this.lifecycle.backHooks.add(handler);
  }

  /** Called as it starts to join afresh: before it is told that the old world has left, and before any of the new one. */
  onReset(handler: () => unknown): Unsubscribe {
    return this.#resetHooks.add(handler);
  }

  /** Called as it moves to another zone's server, when its entities have their new ids and before their callbacks. */
  onCross(handler: (crossing: Crossing) => unknown): Unsubscribe {
    return this.crossHooks.add(handler);
  }

  /** Called once the client has closed for good; at once if it already has. */
  onDisconnect(handler: (reason: CloseReason) => unknown): Unsubscribe {
    return this.lifecycle.onDisconnect(handler);
  }

  /** Told of what any other handler throws. Without one, errors go to the logger. */
  onError(handler: ErrorHandler): Unsubscribe {
    return this.errors.handlers.add(handler);
  }

  /** A list of handlers for a kit's own occasion. What one throws goes to `onError`, and the others still run. */
  createHooks<Args extends unknown[]>(source: string): Hooks<Args> {
    return new Hooks(source, this.errors.report);
  }

  /** Called soon after anything arrives and at least every 100 ms, with the client's own clock. It needs no frames. */
  onUpdate(handler: (nowMs: number) => unknown): Unsubscribe {
    return this.#updateHooks.add(handler);
  }

  close(): void {
    this.disconnect(new CloseReason("left", "The client left"));
  }

  disconnect(reason: CloseReason): void {
    this.lifecycle.disconnect(reason);
  }

  receive(packet: Uint8Array, nowMs: number): void {
    this.lifecycle.session.link.receive(packet, nowMs);
    this.announce();
    this.host.wake();
  }

  /** @internal Give what arrives on `transport` to the result. */
  addDatagrams(transport: Transport, { link }: Session = this.lifecycle.session): Endpoint {
    return link.addDatagrams(transport, (datagram, nowMs) => {
      link.receiveDatagram(datagram, nowMs);
      this.announce();
      this.host.wake();
    });
  }

  /** Sends commands, acks and heartbeats, and notices a server that has gone quiet. */
  update(): void {
    this.streams?.run(false);
    // The server takes streams only from a client that has joined.
    if (this.lifecycle.session.clock !== undefined) this.streams?.pace(this.host.now());
    if (this.closeReason === undefined) this.lifecycle.session.flush(this.host.now());
    this.#releaseWithoutFrames();
    this.inbox.requests?.expire(this.host.now());
    this.lifecycle.announce();
    if (!this.#updateHooks.isEmpty) this.#updateHooks.call(this.host.now());
  }

  /** @internal Returns false if the connection has closed. */
  post(type: MessageType, payload: unknown): boolean {
    const message = encodePayload(FIRST_COMMAND, type, payload, this.mirror);
    const isOpen = this.lifecycle.session.link.closeReason === undefined;
    if (isOpen && !this.lifecycle.session.link.send(message, type.reliable)) {
      throw new RangeError(`${type.name}: not sent, as ${MAX_QUEUED_BYTES} bytes of commands are already waiting`);
    }
    if (isOpen) this.#extension?.posted(type, message);
    this.host.wake();
    return isOpen;
  }

  /** @internal */
  protected streamsWith(definition: BulkDefinition, kind: BulkDefinition["kind"]): ClientStreams {
    this.game.typeOf(definition, kind);
    return this.streams as ClientStreams;
  }

  /** @internal */
  protected shownTick(): number {
    return this.lifecycle.session.clock?.shownTickAt(this.host.now()) ?? Infinity;
  }

  #releaseWithoutFrames(): void {
    if (this.inbox.isHolding && this.host.now() - this.frameAtMs > LONGEST_FRAME_MS)
      this.inbox.release(this.shownTick());
  }

  /** @internal Runs the callbacks for what has been applied. */
  announce(): void {
    this.mirror.references.resolve();
    this.mirror.callbacks.fire();
    this.inbox.fire();
    this.#releaseWithoutFrames();
    this.lifecycle.announce();
  }

  #openSession(transport: Transport, settings: SessionSettings): Session {
    this.#resetHooks.call();
    this.mirror.clear();
    this.inbox.abandon();
    const session = new Session(this.game, transport, this.mirror, this.inbox, settings);
    session.fixedDelayMs = this.#delayMs;
    session.streams = this.streams?.open(session.link);
    this.recorder?.tap(this, session);
    return session;
  }
}
