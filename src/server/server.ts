import { setting } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import { toWorldPoint, type Vec2, type Vec3 } from "../core/vectors.ts";
import { type CloseOptions, type CloseReason, shutdownReason } from "../link/goodbye.ts";
import type { Endpoint, Transport } from "../link/transport.ts";
import type {
  CommandDefinition,
  EntityDefinition,
  EventDefinition,
  RequestDefinition,
  SingletonDefinition,
  StateDefinition,
} from "../schema/definitions.ts";
import type { ElementHandlers } from "../schema/element-changes.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Game } from "../schema/game.ts";
import type { CollectionName, ElementOf, Inputs, PayloadArgument, ValueOf, Values } from "../schema/values.ts";
import { markTeleport } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import { type DespawnReason, Store } from "../store/store.ts";
import type { MirroredSetDefinition, Read, StreamDefinition } from "../streams/definitions.ts";
import type { StreamReceiver } from "../streams/router.ts";
import { type CopyOptions, covers, type SectionPlaces } from "./borders.ts";
import { ChangeCallbacks } from "./change-callbacks.ts";
import { Closing } from "./closing.ts";
import type { Admission, Connection } from "./connection.ts";
import type { Entity, ServerSide, SpawnValues, State } from "./entity.ts";
import { type Carried, EntityLuggage } from "./entity-luggage.ts";
import { Errands } from "./errands.ts";
import { type EmitOptions, emit, isConcealed, sendToPeers, sendToViewers } from "./events.ts";
import { type Explanation, explain } from "./explain.ts";
import { Group } from "./group.ts";
import type { Identity } from "./identity.ts";
import { Lifetimes } from "./lifetimes.ts";
import type { MirroredSet } from "./mirrored-set.ts";
import { Monitor } from "./monitor/monitor.ts";
import { applyNetOptions, Net, type NetOptions } from "./net.ts";
import { Peer } from "./peer.ts";
import { Peers } from "./peers.ts";
import type { PriorityFactors } from "./priorities.ts";
import { Replication } from "./replication.ts";
import type { Answer } from "./requests.ts";
import { Past } from "./rewind/past.ts";
import { Rewound } from "./rewind/rewound.ts";
import type { RelevancyRuleOptions, RuleOptions } from "./rules.ts";
import { ServerStreams, type Upload } from "./server-streams.ts";
import { type ServerOptions, type ServerSettings, serverSettings } from "./settings.ts";
import { TickSchedule } from "./tick-schedule.ts";
import { Timers } from "./timers.ts";
import { transfer } from "./transfer.ts";

export interface SpawnOptions extends NetOptions {
  readonly owner?: Peer | Entity;
  /** `false` leaves this entity of a persistent type out of saves. */
  readonly persistent?: boolean;
}

/** An entity of the type, or the singleton. */
type Watched<D extends StateDefinition> = D extends EntityDefinition ? Entity<D> : State<D>;

/** A ball in a 3D world, or a disc in a 2D one. */
export interface Area {
  readonly near: Readonly<Vec2 | Vec3>;
  readonly radius: number;
}

/** One world and its clients. It has no clock or socket of its own: `listen`, `run` or a simulation drives it. */
export class Server<Data = unknown> {
  readonly game: Game;
  readonly settings: ServerSettings;
  private currentTick: number;
  private nowMs = 0;
  /** @internal */
  isTicking = false;
  /** @internal While it is set, no tick runs, because the world is still being set up. */
  isHeld = false;
  private closeReason: CloseReason | undefined = undefined;
  /** @internal */
  readonly errors = new ErrorReports();
  /** Publishes counters, timings and map layers for the inspector and for metrics. */
  readonly monitor: Monitor = new Monitor(this.errors.report);
  private readonly tickHooks = new Hooks<[number]>("onTick", this.errors.report);
  private readonly viewMoveHooks = new Hooks<[Peer, Vec3]>("onViewMove", this.errors.report);
  private readonly persistenceHooks = new Hooks<[Handle]>("onPersistence", this.errors.report);
  private readonly closing = new Closing(this.errors.report);
  private readonly store: Store;
  private readonly singletons = new Map<EntityType, Handle>();
  /** @internal */
  readonly replication: Replication;
  private readonly past: Past;
  private readonly changeCallbacks: ChangeCallbacks;
  /** @internal */
  readonly lifetimes: Lifetimes;
  /** @internal */
  readonly clients: Peers;
  /** @internal */
  readonly streams: ServerStreams;
  /** @internal */
  readonly errands: Errands;
  /** @internal */
  readonly luggage = new EntityLuggage(this.errors.report);
  private readonly timers: Timers;
  /** @internal A zone keeps to the cluster's clock instead. */
  schedule: Pick<TickSchedule, "take" | "nextMs">;

  /** @internal */
  constructor(game: Game, options: ServerOptions) {
    this.game = game;
    this.settings = serverSettings(options);
    const { tickRate, startTick } = this.settings;
    this.errors.logger = this.logger;
    this.currentTick = startTick;
    this.store = new Store(game, startTick, (entity) => new Net(entity));
    this.store.onPersistence = (entity) => this.persistenceHooks.call(entity);
    this.replication = new Replication(game, this.store, this.settings, this.errors.report);
    this.past = new Past(this.replication);
    this.changeCallbacks = new ChangeCallbacks(this.store, this.errors.report);
    this.lifetimes = new Lifetimes(game, this.store, this.errors.report);
    this.clients = new Peers(game, this.settings, this.replication, this.errors.report);
    this.streams = new ServerStreams(game, this.clients, this.errors.report);
    this.errands = new Errands(this.replication);
    this.timers = new Timers(tickRate, this.errors.report);
    this.schedule = new TickSchedule(1000 / tickRate);
    for (const type of game.entityTypes) {
      if (type.definition.kind === "singleton")
        this.singletons.set(type, this.store.spawn(type, type.accept({}, this.store), undefined));
    }
  }

  /** The number of the tick that is running, or that ran last. */
  get tick(): number {
    return this.currentTick;
  }

  /** The game's clock in seconds. It advances by exactly one tick's length each tick. */
  get time(): number {
    return this.currentTick / this.settings.tickRate;
  }

  /** The clients that have joined. */
  get peers(): readonly Peer<Data>[] {
    return this.clients.joined as readonly Peer<Data>[];
  }

  /** Players of other zones who are near enough to cross into this one. They watch, but are not yet among `peers`. */
  get approaching(): readonly Peer<Data>[] {
    return this.replication.borders === undefined ? [] : (this.clients.expected as Peer<Data>[]);
  }

  /** The clients that count towards `maxClients`: `peers`, and those still in the handshake. */
  get clientCount(): number {
    return this.clients.count;
  }

  get closed(): boolean {
    return this.closeReason !== undefined;
  }

  /** Resolves after `close`, once what the `onClose` handlers returned has settled: with false if any failed. */
  get finished(): Promise<boolean> {
    return this.closing.finished;
  }

  /** @internal Resolves after `close`, once any last save has been written or has failed. */
  get saved(): Promise<unknown> {
    return this.closing.saved;
  }

  /** The name of its zone, or `undefined` on a single server. */
  get zone(): string | undefined {
    return this.replication.borders?.name;
  }

  /** Whether the singletons, and all else that has no place, are this server's: it is the only one, or the first zone. */
  get ownsWorld(): boolean {
    return this.replication.borders?.ownsWorld ?? true;
  }

  get logger(): Logger {
    return this.settings.logger;
  }

  /** @internal Whether nothing changed in the last tick, and nothing is owed to any client. */
  get isIdle(): boolean {
    return this.replication.changes.isIdle && this.clients.isIdle && this.streams.isIdle;
  }

  /** Whether a place is in this server's zone, as every place is on a single server. */
  owns(place: Readonly<Vec2 | Vec3>): boolean {
    const { x, z } = toWorldPoint(place, "owns");
    return this.replication.borders?.owns(x, z) ?? true;
  }

  spawn<D extends EntityDefinition>(definition: D, values: SpawnValues<D> = {}, options: SpawnOptions = {}): Entity<D> {
    const type = this.game.typeOf(definition, "entity");
    const entity = this.store.spawn(type, type.accept(values, this.store), options.owner);
    try {
      if (options.persistent !== undefined) entity.persistent = options.persistent;
      applyNetOptions(entity, options);
    } catch (error) {
      this.store.despawn(entity);
      throw error;
    }
    this.lifetimes.spawned(entity);
    return entity as never;
  }

  /** Removes an entity and all that it owns. Does nothing if it has already despawned. */
  despawn(entity: Entity): void {
    const handle = this.store.handleOf(entity, "despawn");
    this.game.checkReference(handle._type, undefined, "despawn");
    if (handle.alive && handle.isCopy) this.store.checkCopying(`${handle._type.name}: despawn`);
    this.store.despawn(handle);
  }

  /** Moves an entity so that clients snap to the new place, however near it is. */
  teleport(entity: Entity, position: Readonly<Vec2 | Vec3>): void {
    const handle = this.store.handleOf(entity, "teleport");
    const { place, name } = handle._type;
    if (place === undefined) throw new TypeError(`${name}: a teleport needs a t.position() field`);
    Reflect.set(handle, place.name, position);
    markTeleport(handle._page, handle._row);
  }

  /** The living entity with this id. */
  get(id: number): Entity | undefined {
    return this.store.find(id, undefined) as never;
  }

  /** The entities of a type, or only those in an area. The array is the caller's own. */
  query<D extends EntityDefinition>(definition: D, where: (Area & CopyOptions) | CopyOptions = {}): Entity<D>[] {
    const type = this.game.typeOf(definition, "entity");
    const { near, radius } = where as Partial<Area>;
    const found =
      near === undefined && radius === undefined
        ? this.store.all(type)
        : this.store.within(
            type,
            toWorldPoint(near as Vec3, "near"),
            setting("radius", radius, Number.NaN, 0, Infinity),
          );
    const isMixed = where.copies === "only" || this.store.shelves[type.index].copyCount > 0;
    return (isMixed ? found.filter((entity) => covers(where, entity.isCopy)) : found) as never;
  }

  /** Hit shapes where a peer saw them: at the `client.shownTime` that it claims, or else where its latency suggests. */
  rewind(peer: Peer, shownTime?: number): Rewound {
    if (peer.isVisitor)
      throw new Error("rewind: only a peer's own zone knows what it saw; define its command with { forward: false }");
    return new Rewound(this.replication, this.past, peer, this.currentTick, shownTime);
  }

  count(definition: EntityDefinition, options: CopyOptions = {}): number {
    const { count, copyCount } = this.store.shelves[this.game.typeOf(definition, "entity").index];
    return (covers(options, false) ? count : 0) + (covers(options, true) ? copyCount : 0);
  }

  /** The entities of a type that `owner` owns, directly or through other entities. */
  ownedBy<D extends EntityDefinition>(owner: Peer | Entity, definition: D): Entity<D>[] {
    const type = this.game.typeOf(definition, "entity");
    return this.store.ownership.allOwnedBy(owner).filter((entity) => entity._type === type) as never;
  }

  state<D extends SingletonDefinition>(definition: D): State<D> {
    return this.singletons.get(this.game.typeOf(definition, "singleton")) as never;
  }

  /** One section of a mirrored set. Sections are numbered as the game likes, such as by tile. */
  mirroredSet<Key, Value>(set: MirroredSetDefinition<Key, Value>, section = 0): MirroredSet<Key, Value> {
    return this.streams.section(set, section) as never;
  }

  /** The numbers of a mirrored set's sections that have entries. */
  sectionsOf(set: MirroredSetDefinition): number[] {
    this.streams.haveBeenListed = true;
    const sections = [...this.streams.contentsOf(set).sections.values()];
    return sections.filter(({ entries }) => entries.size > 0).map(({ number }) => number);
  }

  /** Shares a mirrored set's sections out among zones by where they lie. Without this, the first zone owns them all. */
  placeSections<Key, Value>(set: MirroredSetDefinition<Key, Value>, places: NoInfer<SectionPlaces<Read<Key>>>): void {
    const contents = this.streams.contentsOf(set);
    setting(`${contents.type.name}: reachMetres`, places.reachMetres, Number.NaN, 0, Infinity);
    this.replication.borders?.sets.place(contents, places);
  }

  /**
   * Returns a function that has `handler` run once by the zone that owns an entity or a place, or with neither by the
   * first zone. If that is this server, it runs at once. It does not run for an entity that has despawned.
   */
  errand<Fields extends object>(
    name: string,
    fields: Fields,
    handler: (payload: Values<Fields, ServerSide>, entity: Entity | undefined) => unknown,
  ): (to: Entity | Readonly<Vec2 | Vec3> | undefined, ...payload: PayloadArgument<Fields, ServerSide>) => void {
    return this.errands.addErrand(name, fields, handler as never) as never;
  }

  /**
   * Returns a function that has `handler` run by each other zone that has a copy of an entity, or can have peers in an
   * area. On a single server it does nothing.
   */
  bulletin<Fields extends object>(
    name: string,
    fields: Fields,
    handler: (payload: Values<Fields, ServerSide>, copy: Entity | undefined) => unknown,
  ): (about: Entity | Area, ...payload: PayloadArgument<Fields, ServerSide>) => void {
    return this.errands.addBulletin(name, fields, handler as never) as never;
  }

  /**
   * Runs `exchange` with all these entities writable, and resolves with its result once one transaction has saved them. That
   * is at once unless some are copies, which are first borrowed from their zones. If that fails, it rejects without running.
   */
  transfer<Result>(entities: readonly Entity[], exchange: () => Result): Promise<Result> {
    return transfer(
      this.clients.keeper,
      entities.map((entity) => this.store.handleOf(entity, "transfer")),
      exchange,
    );
  }

  /** Has something that is kept beside entities, and not in their fields, go with each to its next zone. */
  carry<Packed>(key: string, carried: Carried<Packed>): Unsubscribe {
    return this.luggage.add(key, carried);
  }

  /** @internal Runs a handler of the game's. */
  guard<Args extends unknown[]>(source: string, handler: (...args: Args) => unknown, ...args: Args): void {
    guarded(this.errors.report, source, handler, ...args);
  }

  /** A list of handlers for a kit's own occasion. What one throws goes to `onError`, and the others still run. */
  createHooks<Args extends unknown[]>(source: string): Hooks<Args> {
    return new Hooks(source, this.errors.report);
  }

  /** A new, empty group of peers, such as a party or a team. */
  createGroup(): Group {
    return new Group(this.replication);
  }

  /** Gives the last word on who sees entities of a type. `undefined` removes the rule. */
  setRelevancyRule<D extends EntityDefinition>(
    definition: D,
    rule: ((peer: Peer<Data>, entity: Entity<D>, byDefault: boolean) => boolean) | undefined,
    options: RelevancyRuleOptions = {},
  ): void {
    const { parts, name } = this.game.typeOf(definition, "entity");
    this.replication.rules.set(parts[0], `setRelevancyRule(${name})`, rule, options);
  }

  /** Says who gets a `byRule()` field, among the clients that pass its other conditions. */
  setFieldRule<D extends StateDefinition>(
    definition: D,
    field: keyof D["fields"] & string,
    rule: ((peer: Peer<Data>, entity: Watched<D>) => boolean) | undefined,
    options: RuleOptions = {},
  ): void {
    const { part, path } = this.game.typeOf(definition).column(field);
    if (!part.condition.byRule)
      throw new TypeError(`${path}: to have a rule, the field must be defined with .byRule()`);
    this.replication.rules.set(part, `setFieldRule(${path})`, rule, options);
  }

  /** Has the rules asked again in this tick: about one entity or singleton, for one peer, or all of them. */
  invalidate(subject?: Entity | State<SingletonDefinition> | Peer): void {
    this.store.checkUnlocked("Invalidating");
    if (subject === undefined || subject instanceof Peer) {
      for (const peer of subject ? [subject] : this.peers) this.replication.visibility.doubt(peer);
    } else if (this.store.handleOf(subject, "invalidate").alive) {
      this.store.reconfigured.add(subject as never);
    }
  }

  /** Replaces the product of the factors as the priority of a change when a budget is short. */
  setPriorityRule(rule: ((peer: Peer<Data>, entity: Entity, factors: PriorityFactors) => number) | undefined): void {
    this.replication.priorities.rule = rule as never;
  }

  /** Whether what a peer owns will be back when it returns: a save is open, and the peer has an account. */
  isSaved(peer: Peer): boolean {
    return this.clients.keeper !== undefined && peer.account !== undefined;
  }

  /** Whether a peer would not see an entity however near it came. Tell it of nothing that gives such an entity away. */
  isConcealed(peer: Peer, entity: Entity): boolean {
    const handle = this.store.handleOf(entity, "isConcealed");
    const viewer = this.replication.visibility.viewerOf(peer);
    return viewer === undefined || !handle.alive || isConcealed(this.replication, viewer, handle);
  }

  /** Why a peer does or does not get an entity, how urgent it is, and when it was last sent. */
  explain(peer: Peer, entity: Entity): Explanation {
    const handle = this.store.handleOf(entity, "explain");
    const viewer = this.replication.visibility.viewerOf(peer);
    if (viewer === undefined || !handle.alive)
      throw new Error("explain needs a peer that has joined and a living entity");
    return explain(this.replication, viewer, handle);
  }

  /** Whether any client has a living entity, or may still have it, as of the last tick. */
  isOnAnyClient(entity: Entity): boolean {
    const { _slot: slot, alive } = this.store.handleOf(entity, "isOnAnyClient");
    const { visibility } = this.replication;
    const mayHave = (peer: Peer): boolean => {
      const viewer = visibility.viewerOf(peer);
      return viewer !== undefined && (visibility.hasSlot(viewer, slot) || viewer.presence.isUnsettled(slot));
    };
    return alive && this.peers.some(mayHave);
  }

  /** Sends an event to every peer. */
  broadcast<Fields>(event: EventDefinition<Fields>, ...[payload]: PayloadArgument<Fields, ServerSide>): void {
    const type = this.game.typeOf(event, "event");
    sendToPeers(this.store, this.peers, type, payload);
    this.replication.borders?.events.broadcast(type, payload);
  }

  /** Sends an event to the peers that see an entity. */
  sendToViewers<Fields>(
    entity: Entity,
    event: EventDefinition<Fields>,
    ...[payload]: PayloadArgument<Fields, ServerSide>
  ): void {
    const handle = this.store.handleOf(entity, "sendToViewers");
    const type = this.game.typeOf(event, "event");
    sendToViewers(this.replication, this.peers, handle, type, payload);
    this.replication.borders?.events.sendToViewers(handle, type, payload);
  }

  /** Sends an event that happens at a place: reliably to peers within 150 m, and unreliably to others within 300 m. */
  emit<Fields>(event: EventDefinition<Fields>, payload: Inputs<Fields, ServerSide>, options: EmitOptions = {}): void {
    const type = this.game.typeOf(event, "event");
    const emission = emit(this.replication, this.peers, type, payload, options);
    this.replication.borders?.events.emit(type, payload, emission);
  }

  onJoin(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.joinHooks.add(handler as never);
  }

  /** Runs once a client has loaded its level: straight after the join hooks, unless it connected with `ready: false`. */
  onReady(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.readyHooks.add(handler as never);
  }

  /** Runs in the tick after a peer's view is first placed, and after each 4 m or more that it moves. */
  onViewMove(handler: (peer: Peer<Data>, point: Readonly<Vec3>) => unknown): Unsubscribe {
    this.replication.visibility.proximity.movers ??= [];
    return this.viewMoveHooks.add(handler as never);
  }

  /** Runs when a client has lost its connection and may still resume. `onBack` or `onLeave` follows. */
  onAway(handler: (peer: Peer<Data>, reason: CloseReason) => unknown): Unsubscribe {
    return this.clients.awayHooks.add(handler as never);
  }

  onBack(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.backHooks.add(handler as never);
  }

  /** What the peer still owns after these handlers despawns. */
  onLeave(handler: (peer: Peer<Data>, reason: CloseReason) => unknown): Unsubscribe {
    return this.clients.leaveHooks.add(handler as never);
  }

  /** Runs whenever a peer comes to this server: after the join hooks, or as it crosses from another zone. */
  onArrive(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.arriveHooks.add(handler as never);
  }

  /** Runs whenever a peer goes from this server: before the leave hooks, or as it crosses to another zone. */
  onDepart(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.departHooks.add(handler as never);
  }

  /** The payload has been checked against its definition. A reference to an entity that the peer cannot see is absent. */
  onCommand<Fields>(
    command: CommandDefinition<Fields>,
    handler: (peer: Peer<Data>, payload: Values<Fields, ServerSide>) => unknown,
  ): Unsubscribe {
    return this.clients.commandHooks[this.game.typeOf(command, "command").index].add(handler as never);
  }

  /** The handler returns, or promises, the reply or the name of an error. The client gets it after what the handler wrote. */
  onRequest<Fields, Reply, ErrorName extends string>(
    request: RequestDefinition<Fields, Reply, ErrorName>,
    handler: (
      peer: Peer<Data>,
      payload: Values<Fields, ServerSide>,
    ) => Answer<Reply, ErrorName> | Promise<Answer<Reply, ErrorName>>,
  ): Unsubscribe {
    return this.clients.requests.on(this.game.typeOf(request, "request"), handler as never);
  }

  /** Receives the streams that clients send. It runs in the tick, after commands. */
  onStream<Fields>(
    stream: StreamDefinition<Fields, "client">,
    receiver: NoInfer<StreamReceiver<Fields, Upload<Data>>>,
  ): Unsubscribe {
    return this.streams.on(stream, receiver);
  }

  /** Called from `spawn` for each entity of the type, starting with those already there. */
  onSpawn<D extends EntityDefinition>(
    definition: D,
    handler: (entity: Entity<D>) => unknown,
    options: CopyOptions = {},
  ): Unsubscribe {
    return this.lifetimes.onSpawn(this.game.typeOf(definition, "entity"), handler as never, options);
  }

  /** Called as soon as an entity of the type has despawned, for whatever reason. */
  onDespawn<D extends EntityDefinition>(
    definition: D,
    handler: (entity: Entity<D>, reason: DespawnReason) => unknown,
    options: CopyOptions = {},
  ): Unsubscribe {
    return this.lifetimes.onDespawn(this.game.typeOf(definition, "entity"), handler as never, options);
  }

  /** Called at the end of a tick in which a field got a different value, as on a client. */
  onChange<D extends StateDefinition, Name extends keyof D["fields"] & string>(
    definition: D,
    field: Name,
    handler: (
      entity: Watched<D>,
      value: ValueOf<D["fields"][Name], ServerSide>,
      previous: ValueOf<D["fields"][Name], ServerSide>,
    ) => unknown,
    options: CopyOptions = {},
  ): Unsubscribe {
    return this.changeCallbacks.onChange(this.game.typeOf(definition).column(field), handler as never, options);
  }

  /** Called at the end of a tick for each element of a list, map or set that was added, changed or removed, as on a client. */
  onElements<D extends StateDefinition, Name extends CollectionName<D["fields"]>>(
    definition: D,
    field: Name,
    handlers: ElementHandlers<
      Watched<D>,
      ElementOf<D["fields"][Name], ServerSide>["value"],
      ElementOf<D["fields"][Name], ServerSide>["at"]
    >,
    options: CopyOptions = {},
  ): Unsubscribe {
    return this.changeCallbacks.onElements(this.game.typeOf(definition).column(field), handlers as never, options);
  }

  /** Runs at once when an entity's `persistent` changes, for whatever is saved beside the entity. */
  onPersistence(handler: (entity: Entity) => unknown): Unsubscribe {
    return this.persistenceHooks.add(handler as never);
  }

  /** Runs every tick, after commands and timers. It is given the tick's length in seconds, which never varies. */
  onTick(handler: (seconds: number) => unknown): Unsubscribe {
    return this.tickHooks.add(handler);
  }

  /** Told of what any other handler throws. Without one, errors go to the logger. The tick goes on either way. */
  onError(handler: ErrorHandler): Unsubscribe {
    return this.errors.handlers.add(handler);
  }

  /** Runs once, after the last leave hook. `finished`, and so a drain, waits for the promise that it returns. */
  onClose(handler: () => unknown): Unsubscribe {
    return this.closing.add(handler);
  }

  /** Runs `handler` once, in the first tick that is at least `seconds` later. Returns a function that cancels it. */
  after(seconds: number, handler: () => unknown): Unsubscribe {
    return this.timers.add(this.currentTick, seconds, false, handler);
  }

  /** Runs `handler` every `seconds`, and at most once a tick. Returns a function that cancels it. */
  every(seconds: number, handler: () => unknown): Unsubscribe {
    return this.timers.add(this.currentTick, seconds, true, handler);
  }

  /** Takes on a client over any transport. Give each packet that arrives to the result. */
  accept(transport: Transport, identity: Identity<Data>): Endpoint {
    return this.admit(transport, identity, undefined);
  }

  /** @internal With an `admission`, the client can resume. */
  admit(transport: Transport, identity: Identity, admission: Admission | undefined): Connection {
    return this.clients.accept(transport, identity, this.closeReason, admission);
  }

  /** Runs the ticks that are due at `nowMs`, and returns when the next one is. */
  update(nowMs: number): number {
    for (let due = this.schedule.take(nowMs); due > 0; due--) this.step(nowMs);
    return this.schedule.nextMs;
  }

  /** @internal Sets the clock of a server that has not ticked yet. */
  startAt(tick: number): void {
    this.currentTick = tick;
    this.store.startTick = tick;
    this.store.capturedTick = tick;
  }

  /** Runs one tick. */
  step(nowMs: number = this.nowMs + 1000 / this.settings.tickRate): void {
    if (this.closed || this.isHeld) return;
    if (this.isTicking) throw new Error("A tick cannot be run from inside another");
    this.isTicking = true;
    this.nowMs = nowMs;
    const tick = ++this.currentTick;
    const stopwatch = this.monitor.stopwatch?.start();
    try {
      this.replication.borders?.beforeTick();
      this.clients.handleArrivals(nowMs);
      this.streams.router.deliver(true);
      stopwatch?.lap("commands");
      this.reportViewMoves();
      this.timers.run(tick);
      this.tickHooks.call(1 / this.settings.tickRate);
      this.changeCallbacks.fire();
      stopwatch?.lap("game");
      this.streams.pull(this.time);
      stopwatch?.lap("streams");
      this.store.isLocked = true;
      this.replication.prepare(tick, stopwatch);
      this.past.record(tick);
      stopwatch?.lap("capture");
      this.clients.flush(tick, nowMs);
      this.replication.borders?.afterTick();
      stopwatch?.lap("sending");
    } finally {
      this.store.isLocked = false;
      this.isTicking = false;
    }
    if (this.closeReason !== undefined) {
      this.finish(this.closeReason);
      return;
    }
    this.clients.keeper?.afterTick();
    if (stopwatch !== undefined) this.monitor.tickHooks.call(stopwatch.times);
  }

  /** Disconnects every client with this message, and stops ticking. Called from a handler, it lets the tick end first. */
  close(message?: string, options?: CloseOptions): void {
    if (this.closed) return;
    this.closeReason = shutdownReason(message, options);
    if (!this.isTicking) this.finish(this.closeReason);
  }

  private reportViewMoves(): void {
    const { movers } = this.replication.visibility.proximity;
    if (movers === undefined || movers.length === 0) return;
    for (const viewer of movers.splice(0)) {
      const peer = viewer.peer as Peer;
      const { x, y, z } = viewer.viewpoint;
      const { standing } = peer.connection;
      viewer.viewpoint.unreportedMetres = 0;
      if (!this.replication.visibility.viewerOf(peer) || standing === "departed") continue;
      if (standing !== "expected") this.viewMoveHooks.call(peer, { x, y, z });
      else if (!movers.includes(viewer)) movers.push(viewer);
    }
  }

  private finish(reason: CloseReason): void {
    this.clients.closeAll(reason);
    this.closing.run(this.clients.keeper);
  }
}

/** `Data` is the type of `peer.data`, which the auth hook then has to give. */
export function createServer<Data = unknown>(game: Game, options: ServerOptions = {}): Server<Data> {
  return new Server(game, options);
}
