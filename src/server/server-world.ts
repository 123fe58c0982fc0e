import { setting } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import { toWorldPoint, type Vec2, type Vec3 } from "../core/vectors.ts";
import type { EntityDefinition, SingletonDefinition, StateDefinition } from "../schema/definitions.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Game } from "../schema/game.ts";
import type { ValueOf } from "../schema/values.ts";
import { markTeleport } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import { type DespawnReason, Store } from "../store/store.ts";
import { ChangeCallbacks } from "./change-callbacks.ts";
import type { Entity, ServerSide, SpawnValues, State } from "./entity.ts";
import { Lifetimes } from "./lifetimes.ts";
import { applyNetOptions, Net, type NetOptions } from "./net.ts";
import type { Peer } from "./peer.ts";
import { Replication } from "./sending/replication.ts";
import { type ServerOptions, type ServerSettings, serverSettings } from "./settings.ts";
import { type CopyOptions, covers } from "./zone/borders.ts";

export interface SpawnOptions extends NetOptions {
  readonly owner?: Peer | Entity;
  /** `false` leaves this entity of a persistent type out of saves. */
  readonly persistent?: boolean;
}

/** An entity of the type, or the singleton. */
export type Watched<D extends StateDefinition> = D extends EntityDefinition ? Entity<D> : State<D>;

/** A ball in a 3D world, or a disc in a 2D one. */
export interface Area {
  readonly near: Readonly<Vec2 | Vec3>;
  readonly radius: number;
}

/** The first layer of a `Server`: its clock, its entities, and what hears of their changes. */
export abstract class ServerWorld {
  readonly game: Game;
  readonly settings: ServerSettings;
  /** @internal */
  readonly errors = new ErrorReports();
  /** @internal */
  readonly replication: Replication;
  /** @internal */
  readonly lifetimes: Lifetimes;
  /** @internal */
  protected currentTick: number;
  /** @internal */
  protected readonly store: Store;
  /** @internal */
  readonly changeCallbacks: ChangeCallbacks;
  private readonly singletons = new Map<EntityType, Handle>();

  /** @internal */
  constructor(game: Game, options: ServerOptions) {
    this.game = game;
    this.settings = serverSettings(options);
    this.errors.logger = this.logger;
    this.currentTick = this.settings.startTick;
    this.store = new Store(game, this.currentTick, (entity) => new Net(entity));
    this.replication = new Replication(game, this.store, this.settings, this.errors.report);
    this.changeCallbacks = new ChangeCallbacks(this.store, this.errors.report);
    this.lifetimes = new Lifetimes(game, this.store, this.errors.report);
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

  get logger(): Logger {
    return this.settings.logger;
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

  /** The entities of a type or of several, or only those in an area. The array is the caller's own. */
  query<D extends EntityDefinition>(
    definition: D | readonly D[],
    where: (Area & CopyOptions) | CopyOptions = {},
  ): Entity<D>[] {
    const { game, store } = this;
    const definitions: readonly D[] = Array.isArray(definition) ? definition : [definition];
    const types = definitions.map((each) => game.typeOf(each, "entity"));
    const { near, radius } = where as Partial<Area>;
    const found =
      near !== undefined || radius !== undefined
        ? store.within(types, toWorldPoint(near as Vec3, "near"), setting("radius", radius, Number.NaN, 0, Infinity))
        : types.length === 1
          ? store.all(types[0])
          : [...new Set(types)].flatMap((type) => store.all(type));
    const isMixed = where.copies === "only" || types.some(({ index }) => store.shelves[index].copyCount > 0);
    return (isMixed ? found.filter((entity) => covers(where, entity.isCopy)) : found) as never;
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

  /** Runs at once when an entity's `persistent` changes, for whatever is saved beside the entity. */
  onPersistence(handler: (entity: Entity) => unknown): Unsubscribe {
    return this.lifetimes.onPersistence(handler as never);
  }

  /** Runs just before a save takes what has changed, for state that is cheaper to write once than at every change. */
  beforeSave(handler: () => unknown): Unsubscribe {
    return this.lifetimes.saveHooks.add(handler);
  }

  /** Told of what any other handler throws. Without one, errors go to the logger. The tick goes on either way. */
  onError(handler: ErrorHandler): Unsubscribe {
    return this.errors.handlers.add(handler);
  }

  /** A list of handlers for a kit's own occasion. What one throws goes to `onError`, and the others still run. */
  createHooks<Args extends unknown[]>(source: string): Hooks<Args> {
    return new Hooks(source, this.errors.report);
  }

  /** @internal Runs a handler of the game's. */
  guard<Args extends unknown[]>(source: string, handler: (...args: Args) => unknown, ...args: Args): void {
    guarded(this.errors.report, source, handler, ...args);
  }
}
