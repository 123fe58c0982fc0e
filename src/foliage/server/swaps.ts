import type { Server } from "../../index.ts";
import type { Foliage } from "../definition.ts";
import type { FoliageEntity, FoliageEntityDefinition } from "../entity.ts";
import { addressOf, type FoliageInstance, idOf, tileOf } from "../instance.ts";
import type { Ledger } from "./ledger.ts";
import type { Plots } from "./plots.ts";

interface Swap {
  readonly instance: FoliageInstance;
  readonly entity: FoliageEntity;
  /** The game time of its last use, or of being put to rest. */
  time: number;
}

export interface SwapHost {
  readonly server: Server;
  readonly definition: Foliage;
  readonly ledger: Ledger;
  readonly plots: Plots;
  readonly quietSeconds: number;
  /** The game itself has despawned an entity, or set its health to zero. */
  destroyed(instance: FoliageInstance, entity: FoliageEntity): void;
}

const typesInUse = new WeakMap<Server, Set<FoliageEntityDefinition>>();

/**
 * The instances that are entities. One that goes back to data is hidden first, and despawns once no client has it. So to a
 * client, leaving as "destroyed" always means felled.
 */
export class Swaps {
  /** The one that has been quiet for longest comes first. */
  private readonly active = new Map<number, Swap>();
  private readonly resting = new Map<number, Swap>();
  private readonly host: SwapHost;
  private arriving: FoliageInstance | undefined;

  constructor(host: SwapHost) {
    const { server, definition } = host;
    const inUse = typesInUse.get(server) ?? new Set();
    this.host = host;
    for (const type of definition.entityTypes) {
      if (inUse.has(type))
        throw new Error(`${server.game.outline(type).name}: a foliage of this server uses it already`);
      server.onSpawn(type, (entity) => this.adopt(entity));
      server.onChange(type, "health", (entity) => this.review(entity));
      server.onDespawn(type, (entity, reason) => (reason === "moved" ? this.drop(entity) : this.review(entity)));
    }
    typesInUse.set(server, new Set([...inUse, ...definition.entityTypes]));
  }

  get count(): number {
    return this.active.size;
  }

  entityOf(id: number): FoliageEntity | undefined {
    return this.active.get(id)?.entity;
  }

  /** The entity of a standing instance, which is made if there is none. Its quiet time starts again. */
  take(instance: FoliageInstance): FoliageEntity {
    const { id } = instance;
    const swap = this.active.get(id) ?? this.resting.get(id);
    if (swap === undefined) return this.spawn(instance);
    if (this.resting.delete(id)) swap.entity.net.hidden = false;
    swap.time = this.host.server.time;
    this.active.delete(id);
    this.active.set(id, swap);
    return swap.entity;
  }

  /** Damage is written as it happens, so that any save has it. */
  keepDamage({ id, kind }: FoliageInstance, { health }: FoliageEntity): void {
    if (!kind.heals) this.host.ledger.setDamage(id, (kind.health as number) - health);
  }

  /** Despawns an instance's entity, if it has one, as no doing of the game's. */
  remove(id: number): void {
    const swap = this.active.get(id) ?? this.resting.get(id);
    this.active.delete(id);
    this.resting.delete(id);
    if (swap !== undefined) this.host.server.despawn(swap.entity);
  }

  restTile(tile: number): void {
    for (const swap of this.active.values()) if (tileOf(swap.instance.id) === tile) this.rest(swap);
  }

  update(): void {
    if (this.active.size + this.resting.size === 0) return;
    const { server, quietSeconds } = this.host;
    for (const { instance, entity, time } of this.resting.values())
      if (time < server.time && !server.isOnAnyClient(entity)) this.remove(instance.id);
    for (const swap of this.active.values()) {
      if (server.time - swap.time < quietSeconds) return;
      this.rest(swap);
    }
  }

  private drop(entity: FoliageEntity): void {
    const id = this.swapOf(entity)?.instance.id ?? -1;
    this.active.delete(id);
    this.resting.delete(id);
  }

  private swapOf(entity: FoliageEntity): Swap | undefined {
    const id = idOf(entity.origin.tile, entity.origin.index);
    const swap = this.active.get(id) ?? this.resting.get(id);
    return swap?.entity === entity ? swap : undefined;
  }

  private spawn(instance: FoliageInstance): FoliageEntity {
    const { server, ledger, plots } = this.host;
    const { id, kind, position, rotation, scale } = instance;
    const full = kind.health as number;
    const left = kind.heals ? full : full - ledger.damageOf(id);
    this.arriving = instance;
    const entity = server.spawn(kind.entity, {
      position,
      rotation,
      scale,
      // A kind's health may have been lowered since the damage was saved.
      health: left > 0 ? left : Math.min(1, full),
      origin: { ...addressOf(id), stamp: plots.nextStamp(tileOf(id)) },
    });
    // A handler that the game added before the foliage was made has despawned it.
    if (this.arriving !== undefined) this.adopt(entity);
    if (!entity.alive) this.review(entity);
    return entity;
  }

  /** Runs ahead of the game's own spawn handlers, so that they find the swap made. */
  private adopt(entity: FoliageEntity): void {
    const { arriving: instance, host } = this;
    if (instance === undefined) return;
    this.arriving = undefined;
    this.active.set(instance.id, { instance, entity, time: host.server.time });
    // What is written in the tick of a spawn is no change.
    host.server.after(0, () => this.review(entity));
  }

  private rest(swap: Swap): void {
    const { instance, entity } = swap;
    this.review(entity);
    if (!this.active.delete(instance.id)) return;
    if (instance.kind.heals) entity.health = instance.kind.health as number;
    entity.net.hidden = true;
    swap.time = this.host.server.time;
    this.resting.set(instance.id, swap);
  }

  /** Takes account of what the game has done to an entity. */
  private review(entity: FoliageEntity): void {
    const instance = this.swapOf(entity)?.instance;
    if (instance === undefined) return;
    if (entity.alive && entity.health > 0) this.keepDamage(instance, entity);
    else this.host.destroyed(instance, entity);
  }
}
