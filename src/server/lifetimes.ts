import { type ErrorHandler, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Game } from "../schema/game.ts";
import type { Handle } from "../store/handle.ts";
import type { DespawnReason, Store, WriteReader } from "../store/store.ts";
import { type CopyOptions, covers } from "./zone/borders.ts";

type Handler = (entity: Handle) => unknown;

/** The handlers of `onSpawn`, `onDespawn`, `onPersistence` and `beforeSave`. */
export class Lifetimes {
  readonly saveHooks: Hooks<[]>;
  private readonly spawnHooks: readonly Hooks<[Handle, hasTurned: boolean]>[];
  private readonly despawnHooks: readonly Hooks<[Handle, DespawnReason]>[];
  private readonly persistenceHooks: Hooks<[Handle]>;
  /** Apart from this class, whose `turned` the store would call too, before a newcomer has its values. */
  private readonly reader: WriteReader = {
    edited: (entity, property) => void (property === "persistent" && this.persistenceHooks.call(entity)),
  };
  private readonly store: Store;
  private readonly report: ErrorHandler;

  constructor(game: Game, store: Store, report: ErrorHandler) {
    this.store = store;
    this.report = report;
    this.spawnHooks = game.entityTypes.map(({ name }) => new Hooks(`onSpawn(${name})`, report));
    this.despawnHooks = game.entityTypes.map(({ name }) => new Hooks(`onDespawn(${name})`, report));
    this.persistenceHooks = new Hooks("onPersistence", report);
    this.saveHooks = new Hooks("beforeSave", report);
    store.afterDespawn = (entity, reason) => this.despawnHooks[entity._type.index].call(entity, reason);
  }

  spawned(entity: Handle): void {
    this.spawnHooks[entity._type.index].call(entity, false);
  }

  /** An original has become a copy, or a copy an original. To hooks that cover only one kind, it has gone or come. */
  turned(entity: Handle): void {
    this.despawnHooks[entity._type.index].call(entity, "moved");
    this.spawnHooks[entity._type.index].call(entity, true);
  }

  onPersistence(handler: Handler): Unsubscribe {
    if (!this.store.readers.includes(this.reader)) this.store.readers.push(this.reader);
    return this.persistenceHooks.add(handler);
  }

  onSpawn(type: EntityType, handler: Handler, options: CopyOptions): Unsubscribe {
    // An earlier handler may have despawned it.
    const ifCovered = (entity: Handle, hasTurned: boolean): unknown =>
      entity.alive && covers(options, entity.isCopy) && !(hasTurned && options.copies === true) && handler(entity);
    const unsubscribe = this.spawnHooks[type.index].add(ifCovered);
    for (const entity of this.store.all(type)) guarded(this.report, `onSpawn(${type.name})`, ifCovered, entity, false);
    return unsubscribe;
  }

  onDespawn(
    type: EntityType,
    handler: (entity: Handle, reason: DespawnReason) => unknown,
    options: CopyOptions,
  ): Unsubscribe {
    return this.despawnHooks[type.index].add(
      (entity, reason) => covers(options, entity.isCopy) !== (reason === "moved") && handler(entity, reason),
    );
  }
}
