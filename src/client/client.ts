import { setting } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import { CloseReason } from "../link/goodbye.ts";
import { MAX_QUEUED_BYTES } from "../link/link.ts";
import type { Endpoint, Transport, TransportKind } from "../link/transport.ts";
import { encodePayload, FIRST_COMMAND } from "../protocol/messages.ts";
import type {
  BulkDefinition,
  CommandDefinition,
  EntityDefinition,
  EventDefinition,
  RequestDefinition,
  SingletonDefinition,
  StateDefinition,
} from "../schema/definitions.ts";
import type { ElementHandlers } from "../schema/element-changes.ts";
import type { Game } from "../schema/game.ts";
import type { MessageType, ReplyType } from "../schema/message-type.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import type { CollectionName, DefinedBy, ElementOf, PayloadArgument, Values } from "../schema/values.ts";
import type { ClientStreams } from "../streams/client-streams.ts";
import type { MirroredSetDefinition, SourceOf, StreamDefinition } from "../streams/definitions.ts";
import type { FrameBudget, StreamReceiver } from "../streams/router.ts";
import type { MirroredSetHandlers, MirroredSetView } from "../streams/set-replica.ts";
import type { SendOptions, Transfer } from "../streams/transfer.ts";
import type { StreamType } from "../streams/wire.ts";
import { Callbacks } from "./callbacks.ts";
import type { Crossing } from "./crossing.ts";
import type { ClientEntity, ClientSide, ClientState, LeaveReason } from "./entity.ts";
import { EventInbox } from "./event-inbox.ts";
import type { ClientExtension, ClientExtensionClass } from "./extension.ts";
import { interpolate, type Motion } from "./interpolation.ts";
import { type ClientHost, type Comeback, Lifecycle, type LifecycleOptions } from "./lifecycle.ts";
import { Mirror } from "./mirror.ts";
import type { RequestResult } from "./open-requests.ts";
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
  tap(client: Client, session: Session): void;
}

/** Something that runs ahead of the mirror, as prediction does. */
export interface Overlay {
  /** Called by `frame`, before `onFrame`, with the client's own clock. */
  advance(nowMs: number): void;
  /** The server time of the newest step that it has predicted, if it takes any. */
  stepTime?(): number | undefined;
  /** The server time at which it draws what it predicts, if it does. */
  drawnTime?(): number | undefined;
  /** What `interpolate` gives instead of its own answer, unless this is `undefined`. */
  show?(entity: object, field: string, into: object | undefined): unknown;
}

/** What `onChange` watches in: an entity of the type, or the singleton. */
type Watched<D extends StateDefinition> = D extends EntityDefinition ? ClientEntity<D> : ClientState<D>;
/** Anything with an entity's id. A server's entity also says which type it is. */
type Identified<D extends EntityDefinition> =
  { readonly id: number } | ({ readonly id: number } & DefinedBy<D, unknown>);
type Mutable<Value> = { -readonly [Part in keyof Value]: Value[Part] };

/** With no frame for this long, as in a hidden tab, interpolated events stop waiting for one. */
const LONGEST_FRAME_MS = 250;

/** One connection to a server, and a read-only mirror of what it may see. `connect` makes one and drives it. */
export class Client implements Endpoint {
  readonly game: Game;
  /** @internal */
  readonly lifecycle: Lifecycle;
  /** What `state` gives between joining afresh and the new singletons' arrival, so that drawing can go on. */
  readonly #formerStates = new Map<object, unknown>();
  #hasCleared = false;
  /** The tick that `interpolate` shows, once `frame` has been called. */
  #frameTick: number | undefined = undefined;
  #frameAtMs = -Infinity;
  readonly #delayMs: number | undefined;
  readonly #errors = new ErrorReports();
  readonly #frameHooks = new Hooks<[]>("onFrame", this.#errors.report);
  /** @internal */
  readonly crossHooks = new Hooks<[Crossing]>("onCross", this.#errors.report);
  readonly #resetHooks = new Hooks<[]>("onReset", this.#errors.report);
  readonly #updateHooks = new Hooks<[nowMs: number]>("onUpdate", this.#errors.report);
  readonly #overlays = new Set<Overlay>();
  readonly #callbacks: Callbacks;
  readonly #mirror: Mirror;
  readonly #inbox: EventInbox;
  readonly #streams: ClientStreams | undefined;
  readonly #host: ClientHost;
  readonly #extension: ClientExtension | undefined;
  readonly #recorder: SessionTap | undefined;

  /** For a transport of your own. Give it each packet that arrives, and call `update` at least every 100 ms. */
  constructor(game: Game, transport: Transport, host: ClientHost, options: ClientOptions = {}) {
    const delay = options.interpolationDelaySeconds;
    this.game = game;
    this.#host = host;
    this.#recorder = options.recorder;
    if (options.logger) this.#errors.logger = options.logger;
    this.#delayMs = delay === undefined ? undefined : 1000 * setting("interpolationDelaySeconds", delay, 0, 0, 30);
    this.#callbacks = new Callbacks(game.entityTypes, this.#errors.report);
    this.#mirror = new Mirror(game, this.#callbacks);
    this.#inbox = new EventInbox(game.events, this.#mirror, this.#errors.report);
    const [streamed] = game.streams as readonly StreamType[];
    this.#streams = streamed && new streamed.definition.ClientStreams(game, this.#errors.report, () => host.wake());
    this.lifecycle = new Lifecycle(transport, this.#openSession.bind(this), host, options, this.#errors.report);
    this.lifecycle.onDisconnect(() => this.#inbox.requests.abandon());
    this.lifecycle.onDisconnect(() => this.#inbox.release(Infinity));
    this.lifecycle.onDisconnect(() => this.#streams?.run(false));
    const mirror = this.#mirror;
    const inbox = this.#inbox;
    const streams = this.#streams;
    const recorder = this.#recorder;
    const insides = {
      host,
      mirror,
      inbox,
      streams,
      recorder,
      post: this.#post.bind(this),
      announce: this.announce.bind(this),
    };
    const Extension = game.ClientExtension as ClientExtensionClass | undefined;
    this.#extension = Extension && new Extension(this, insides);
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
    return this.#session.link.transportKind;
  }

  /** The server's `peer.id` for this client. */
  get peerId(): number {
    return this.#session.peerId;
  }

  get viewTarget(): ClientEntity | undefined {
    let newest: unknown;
    for (newest of this.#mirror.viewTargets);
    return newest as never;
  }

  get roundTripMs(): number {
    return this.#session.link.roundTripMs;
  }

  /** Totals with Wildwire's headers but not the transport's. */
  get bytesReceived(): number {
    return this.#session.link.bytesReceived;
  }

  get bytesSent(): number {
    return this.#session.link.bytesSent;
  }

  /** An estimate of what `server.time` is at this moment, in seconds. */
  get serverTime(): number {
    const { clock, epoch } = this.#session;
    return clock ? (epoch * clock.tickMs + clock.serverMsAt(this.#host.now(), this.roundTripMs)) / 1000 : 0;
  }

  /** The moment that `interpolate` shows, on the clock of `server.time`. Put it in a command for `server.rewind`. */
  get shownTime(): number {
    const { clock, epoch } = this.#session;
    return clock ? ((epoch + (this.#frameTick ?? this.#shownTick())) * clock.tickMs) / 1000 : 0;
  }

  /** The server time at which what the player does now takes effect: that of the newest predicted step, if there is one. */
  get actionTime(): number {
    for (const overlay of this.#overlays) {
      const time = overlay.stepTime?.();
      if (time !== undefined) return time;
    }
    return this.serverTime + this.roundTripMs / 2000;
  }

  /** The server time at which the controlled entity and moving platforms are drawn; `actionTime` without prediction. */
  get predictedTime(): number {
    for (const overlay of this.#overlays) {
      const time = overlay.drawnTime?.();
      if (time !== undefined) return time;
    }
    return this.actionTime;
  }

  /** The server's ticks a second, or 0 until it has answered. */
  get tickRate(): number {
    return this.#session.clock?.tickRate ?? 0;
  }

  /** How far behind the newest state the world is shown at present. */
  get interpolationDelaySeconds(): number {
    return (this.#session.clock?.delayMsAt(this.#host.now()) ?? 0) / 1000;
  }

  /** @internal Whether all that it has sent has arrived. */
  get isIdle(): boolean {
    if (this.closeReason !== undefined) return true;
    return this.connected && !this.away && this.#session.link.isIdle && this.#streams?.isIdle !== false;
  }

  /** The entities of a type that are in view. The array is the caller's own. */
  query<D extends EntityDefinition>(definition: D): ClientEntity<D>[] {
    return [...this.#mirror.entities[this.game.typeOf(definition, "entity").index]] as never;
  }

  /** How many entities are in view, of one type or of all. */
  count(definition?: EntityDefinition): number {
    const types = definition ? [this.game.typeOf(definition, "entity")] : this.game.entityTypes;
    return types.reduce(
      (sum, type) => sum + (type.definition.kind === "entity" ? this.#mirror.entities[type.index].size : 0),
      0,
    );
  }

  /** The entity with an id, or with the id of a server's entity, if it is in view and of `definition`. */
  get<D extends EntityDefinition>(id: number | Identified<D>, definition?: D): ClientEntity<D> | undefined {
    return this.#mirror.find(typeof id === "number" ? id : id.id, definition) as never;
  }

  state<D extends SingletonDefinition>(definition: D): ClientState<D> {
    const type = this.game.typeOf(definition, "singleton");
    const [state = this.#formerStates.get(type)] = this.#mirror.entities[type.index];
    if (state === undefined) throw new Error(`${type.name}: it has not arrived, as the client has not connected yet`);
    return state as never;
  }

  /** Sends a command. Does nothing once the connection has closed. */
  send<Fields>(command: CommandDefinition<Fields>, ...[payload]: PayloadArgument<Fields, ClientSide>): void {
    this.#post(this.game.typeOf(command, "command"), payload);
  }

  /** Sends a request. The promise never rejects, and resolves only once what the server's handler wrote is in the mirror. */
  request<Fields, Reply, ErrorName extends string>(
    request: RequestDefinition<Fields, Reply, ErrorName>,
    ...[payload]: PayloadArgument<Fields, ClientSide>
  ): Promise<RequestResult<Values<Reply, ClientSide>, ErrorName>> {
    const type = this.game.typeOf(request, "request");
    if (!this.#post(type, payload)) return Promise.resolve({ ok: false, error: "disconnected" });
    return this.#inbox.requests.add(type.reply as ReplyType, this.#host.now()) as never;
  }

  /** Sends records or a blob behind commands. The source is read as the link has room, so leave it unchanged meanwhile. */
  stream<Fields>(
    stream: StreamDefinition<Fields, "client">,
    source: NoInfer<SourceOf<Fields>>,
    options?: SendOptions,
  ): Transfer {
    return this.#streamsWith(stream, "stream").exchange.send(stream, source, options);
  }

  /** A live, read-only copy of one section of a mirrored set. */
  mirroredSet<Key, Value>(set: MirroredSetDefinition<Key, Value>, section = 0): MirroredSetView<Key, Value> {
    return this.#streamsWith(set, "mirroredSet").replicaOf(set).view(section) as never;
  }

  /** Says that the level has loaded, after connecting with `ready: false`. */
  ready(): void {
    this.lifecycle.markReady();
  }

  /** Called for each entity of the type that comes into view, starting with those that already are. */
  onEnter<D extends EntityDefinition>(definition: D, handler: (entity: ClientEntity<D>) => unknown): Unsubscribe {
    const type = this.game.typeOf(definition, "entity");
    return this.#callbacks.onEnter(type, this.#mirror.entities[type.index], handler as never);
  }

  onLeave<D extends EntityDefinition>(
    definition: D,
    handler: (entity: ClientEntity<D>, reason: LeaveReason) => unknown,
  ): Unsubscribe {
    return this.#callbacks.byType[this.game.typeOf(definition, "entity").index].leave.add(handler as never);
  }

  /** Called when a field of an entity in view, or of a singleton, gets a different value. Entering is not a change. */
  onChange<D extends StateDefinition, Name extends keyof D["fields"] & string>(
    definition: D,
    field: Name,
    handler: (entity: Watched<D>, value: ClientState<D>[Name], previous: ClientState<D>[Name]) => unknown,
  ): Unsubscribe {
    return this.#callbacks.onChange(this.game.typeOf(definition).column(field), handler as never);
  }

  /** Called for each element of a list, map or set that is added, changed or removed, starting with those already there. */
  onElements<D extends StateDefinition, Name extends CollectionName<D["fields"]>>(
    definition: D,
    field: Name,
    handlers: ElementHandlers<
      Watched<D>,
      ElementOf<D["fields"][Name], ClientSide>["value"],
      ElementOf<D["fields"][Name], ClientSide>["at"]
    >,
  ): Unsubscribe {
    const type = this.game.typeOf(definition);
    return this.#callbacks.onElements(type.column(field), this.#mirror.entities[type.index], handlers as never);
  }

  /** The first handler of a reliable event is also given those that arrived before it was added, up to the last 256. */
  onEvent<Fields>(
    event: EventDefinition<Fields>,
    handler: (payload: Values<Fields, ClientSide>) => unknown,
  ): Unsubscribe {
    return this.#inbox.on(this.game.typeOf(event, "event"), handler);
  }

  /** Receives the streams of a definition. Those that arrived before there was a receiver have waited for it. */
  onStream<Fields>(
    stream: StreamDefinition<Fields, "server">,
    receiver: NoInfer<StreamReceiver<Fields>> & FrameBudget,
  ): Unsubscribe {
    return this.#streamsWith(stream, "stream").on(stream, receiver);
  }

  /** Called for each entry that is added, changed or removed in any section, starting with those already there. */
  onMirroredSet<Key, Value>(
    set: MirroredSetDefinition<Key, Value>,
    handlers: NoInfer<MirroredSetHandlers<Key, Value>>,
  ): Unsubscribe {
    return this.#streamsWith(set, "mirroredSet")
      .replicaOf(set)
      .on(handlers as never);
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
    return this.#errors.handlers.add(handler);
  }

  /** A list of handlers for a kit's own occasion. What one throws goes to `onError`, and the others still run. */
  createHooks<Args extends unknown[]>(source: string): Hooks<Args> {
    return new Hooks(source, this.#errors.report);
  }

  /** Called by `frame`. */
  onFrame(handler: () => unknown): Unsubscribe {
    return this.#frameHooks.add(handler);
  }

  /** Called soon after anything arrives and at least every 100 ms, with the client's own clock. It needs no frames. */
  onUpdate(handler: (nowMs: number) => unknown): Unsubscribe {
    return this.#updateHooks.add(handler);
  }

  addOverlay(overlay: Overlay): Unsubscribe {
    this.#overlays.add(overlay);
    return () => void this.#overlays.delete(overlay);
  }

  /** Call this before drawing. It fixes the moment that `interpolate` shows until the next call, and runs `onFrame`. */
  frame(): void {
    this.#frameTick = this.#shownTick();
    this.#frameAtMs = this.#host.now();
    this.#inbox.release(this.#frameTick);
    this.#streams?.run(true);
    for (const overlay of this.#overlays)
      guarded(this.#errors.report, "frame", () => overlay.advance(this.#host.now()));
    this.#frameHooks.call();
  }

  /** A float, angle, vector, position or quaternion as it should be drawn. Parts are written to `into` if it is given. */
  interpolate<E extends object, Name extends keyof E & string>(
    entity: E,
    field: Name,
    into?: Mutable<NonNullable<E[Name]>>,
  ): Mutable<E[Name]> {
    for (const overlay of this.#overlays) {
      const value = overlay.show?.(entity, field, into as object);
      if (value !== undefined) return value as never;
    }
    const replica = this.#mirror.replicaOf(entity, "interpolate");
    const column = replica._type.column(field);
    if (!(column.field instanceof SmoothField)) {
      throw new TypeError(
        `${column.path}: only floats, angles, vectors, positions and quaternions can be interpolated`,
      );
    }
    const shown = this.#frameTick ?? this.#shownTick();
    const holder = replica._holderOf(column);
    if (holder === undefined) return Reflect.get(replica, field) as never;
    return interpolate(
      holder,
      column as Column<SmoothField>,
      shown,
      this.#mirror.tick,
      this.#session.clock,
      into as object,
    ) as never;
  }

  /** Where the value that `interpolate` gives for a field comes from. */
  motionOf<E extends object>(entity: E, field: keyof E & string): Motion {
    this.interpolate(entity, field);
    const replica = this.#mirror.replicaOf(entity, "motionOf");
    return replica._holderOf(replica._type.column(field))?._playhead?.motion ?? "resting";
  }

  close(): void {
    this.disconnect(new CloseReason("left", "The client left"));
  }

  disconnect(reason: CloseReason): void {
    this.lifecycle.disconnect(reason);
  }

  receive(packet: Uint8Array, nowMs: number): void {
    this.#announceClearing();
    this.#session.link.receive(packet, nowMs);
    this.announce();
    this.#host.wake();
  }

  /** @internal Give what arrives on `transport` to the result. */
  addDatagrams(transport: Transport, { link }: Session = this.#session): Endpoint {
    return link.addDatagrams(transport, (datagram, nowMs) => {
      link.receiveDatagram(datagram, nowMs);
      this.announce();
      this.#host.wake();
    });
  }

  /** Sends commands, acks and heartbeats, and notices a server that has gone quiet. */
  update(): void {
    this.#announceClearing();
    this.#streams?.run(false);
    // The server takes streams only from a client that has joined.
    if (this.#session.clock !== undefined) this.#streams?.pace(this.#host.now());
    if (this.closeReason === undefined) this.#session.flush(this.#host.now());
    this.#releaseWithoutFrames();
    this.#inbox.requests.expire(this.#host.now());
    this.lifecycle.announce();
    if (!this.#updateHooks.isEmpty) this.#updateHooks.call(this.#host.now());
  }

  /** Returns false if the connection has closed. */
  #post(type: MessageType, payload: unknown): boolean {
    const message = encodePayload(FIRST_COMMAND, type, payload, this.#mirror);
    const isOpen = this.#session.link.closeReason === undefined;
    if (isOpen && !this.#session.link.send(message, type.reliable)) {
      throw new RangeError(`${type.name}: not sent, as ${MAX_QUEUED_BYTES} bytes of commands are already waiting`);
    }
    if (isOpen) this.#extension?.posted(type, message);
    this.#host.wake();
    return isOpen;
  }

  #streamsWith(definition: BulkDefinition, kind: BulkDefinition["kind"]): ClientStreams {
    this.game.typeOf(definition, kind);
    return this.#streams as ClientStreams;
  }

  #shownTick(): number {
    return this.#session.clock?.shownTickAt(this.#host.now()) ?? Infinity;
  }

  #releaseWithoutFrames(): void {
    if (this.#inbox.isHolding && this.#host.now() - this.#frameAtMs > LONGEST_FRAME_MS)
      this.#inbox.release(this.#shownTick());
  }

  get #session(): Session {
    return this.lifecycle.session;
  }

  #openSession(transport: Transport, settings: SessionSettings): Session {
    this.#resetHooks.call();
    for (const type of this.game.entityTypes) {
      if (type.definition.kind !== "singleton") continue;
      for (const state of this.#mirror.entities[type.index]) this.#formerStates.set(type, state);
    }
    this.#mirror.clear();
    this.#inbox.requests.abandon();
    this.#hasCleared = true;
    const session = new Session(this.game, transport, this.#mirror, this.#inbox, settings);
    session.fixedDelayMs = this.#delayMs;
    session.streams = this.#streams?.open(session.link);
    this.#recorder?.tap(this, session);
    return session;
  }

  /** The old world's entities leave before any of the new one's enter, since their ids can be the same. */
  #announceClearing(): void {
    if (!this.#hasCleared) return;
    this.#hasCleared = false;
    this.#inbox.release(Infinity);
    this.announce();
  }

  /** @internal Runs the callbacks for what has been applied. */
  announce(): void {
    this.#mirror.references.resolve();
    this.#callbacks.fire();
    this.#inbox.fire();
    this.#releaseWithoutFrames();
    this.lifecycle.announce();
  }
}
