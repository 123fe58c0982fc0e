import { type ErrorHandler, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Game } from "../schema/game.ts";
import type { Handle } from "../store/handle.ts";
import type { DespawnReason, Store } from "../store/store.ts";

type Handler = (entity: Handle) => unknown;

/** The handlers of `onSpawn` and `onDespawn`, by entity type. */
export class Lifetimes {
  private readonly spawnHooks: readonly Hooks<[Handle]>[];
  private readonly despawnHooks: readonly Hooks<[Handle, DespawnReason]>[];
  private readonly store: Store;
  private readonly report: ErrorHandler;

  constructor(game: Game, store: Store, report: ErrorHandler) {
    this.store = store;
    this.report = report;
    this.spawnHooks = game.entityTypes.map(({ name }) => new Hooks(`onSpawn(${name})`, report));
    this.despawnHooks = game.entityTypes.map(({ name }) => new Hooks(`onDespawn(${name})`, report));
    store.afterDespawn = (entity, reason) => this.despawnHooks[entity._type.index].call(entity, reason);
  }

  spawned(entity: Handle): void {
    this.spawnHooks[entity._type.index].call(entity);
  }

  onSpawn(type: EntityType, handler: Handler): Unsubscribe {
    // An earlier handler may have despawned it.
    const ifAlive: Handler = (entity) => entity.alive && handler(entity);
    const unsubscribe = this.spawnHooks[type.index].add(ifAlive);
    for (const entity of this.store.all(type)) guarded(this.report, `onSpawn(${type.name})`, ifAlive, entity);
    return unsubscribe;
  }

  onDespawn(type: EntityType, handler: (entity: Handle, reason: DespawnReason) => unknown): Unsubscribe {
    return this.despawnHooks[type.index].add(handler);
  }
}
