import { setting, show, within } from "../../core/errors.ts";
import type { Entity, Hooks, MapArea, MapShape, Peer, Server, Tile, Tiles, Unsubscribe, Vec3 } from "../../index.ts";
import { geometry } from "../../index.ts";
import type { Physics } from "../../physics/index.ts";
import { TrunkColliders } from "../colliders.ts";
import type { Foliage } from "../definition.ts";
import type { FoliageEntity } from "../entity.ts";
import { addressOf, type FoliageInstance, idOf, metresTo, nearestOn, tileOf } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { placeOf, pointOf } from "../place-of.ts";
import type { Patch } from "../placement/patch.ts";
import type { RespawnRecord } from "../respawn/record.ts";
import { type Respawner, type RespawnSource, respawnerOf } from "../respawn/respawner.ts";
import { Stand } from "../stand.ts";
import { Abroad } from "./abroad.ts";
import { Audience } from "./audience.ts";
import { Ledger } from "./ledger.ts";
import { Plots } from "./plots.ts";
import { Requests } from "./requests.ts";
import { Swaps } from "./swaps.ts";
import { type FoliageTool, limitsOf, Pace } from "./swings.ts";

export interface FoliageServerOptions<Kind extends FoliageKind = FoliageKind> {
  /** What a client's `hit` is made with. Without a tool, it is refused. */
  readonly tool?: FoliageTool<Kind> | ((peer: Peer) => FoliageTool<Kind> | undefined);
  /** The game's own rule for what a client hits, aims at or gathers. */
  readonly canUse?: (instance: FoliageInstance<Kind>, peer: Peer) => boolean;
  /** Gives standing trunks colliders in the tiles that this has loaded. */
  readonly physics?: Physics;
  /** Keeps these tiles loaded too, besides those near peers and those of `physics`. */
  readonly tiles?: Tiles;
  /** An entity that nothing has hit or aimed at for this long goes back to data (default 30). */
  readonly quietSeconds?: number;
  /** What to do with a save whose records are of tiles that have changed since (default `"refuse"`). */
  readonly changedPlacement?: "refuse" | "regrow";
}

export interface HitOptions {
  /** Who did it (default: the view target of `peer`). */
  readonly by?: Entity;
  /** The client that has shown this hit already. */
  readonly peer?: Peer;
  /** Moved to the nearest point of the collider (default: the point that is nearest to `by`). */
  readonly point?: Readonly<Vec3>;
}

/** A hit that has counted. */
export interface FoliageHit<Kind extends FoliageKind = FoliageKind> {
  readonly instance: FoliageInstance<Kind>;
  /** In `onFell` it has despawned, and has its last values. */
  readonly entity: FoliageEntity;
  /** The health that it took. */
  readonly damage: number;
  readonly isFelled: boolean;
  readonly point: Vec3;
  readonly by: Entity | undefined;
  readonly peer: Peer | undefined;
}

/** Other clients this near are told of a hit, for its effects. */
const HEARD_METRES = 60;
/** A trunk does not respawn this near a player, who would be caught in it. */
const ROOM_METRES = 0.6;

/** A foliage on the server, which decides what stands. */
export class FoliageServer<Kind extends FoliageKind = FoliageKind> extends Stand<Kind> {
  readonly respawner: Respawner;
  /** @internal */
  readonly ledger: Ledger;
  /** @internal */
  readonly plots: Plots;
  private readonly abroad: Abroad<Kind>;
  private readonly audience: Audience;
  private readonly swaps: Swaps;
  private readonly requests: Requests<Kind>;
  private readonly colliders: TrunkColliders | undefined;
  private readonly source: RespawnSource;
  private readonly pace = new Pace();
  private readonly hitHooks: Hooks<[FoliageHit<Kind>]>;
  private readonly fellHooks: Hooks<[FoliageHit<Kind>]>;
  private readonly respawnHooks: Hooks<[RespawnRecord]>;
  private readonly server: Server;

  /** @internal */
  constructor(server: Server, definition: Foliage<Kind>, options: FoliageServerOptions<Kind>) {
    super(definition);
    const { name, grid } = definition;
    const { physics, tiles, changedPlacement = "refuse" } = options;
    const quietSeconds = setting("quietSeconds", options.quietSeconds, 30, 0.1, Infinity);
    if (changedPlacement !== "refuse" && changedPlacement !== "regrow")
      throw new RangeError(`changedPlacement: ${show(changedPlacement)} is not "refuse" or "regrow"`);
    const holders = definition.checkedTiles(server, physics?.tiles, tiles);
    this.abroad = new Abroad(server, this, {
      changed: (id) => this.announce(id, this.ledger.isFelled(id)),
      struck: (id, point, hitter, by) => this.tellOthers(id, point, hitter, by),
      missed: (peer, id) => this.requests.refuse(peer, id, "gone"),
    });
    const ledger = new Ledger(server, definition, (tile) => this.patchOf(grid.tileWithId(tile) as Tile).checksum);
    const records = ledger.restore(definition, changedPlacement === "regrow");
    const plots = new Plots(server, definition, ledger, (tile) => this.swaps.restTile(tile));
    const destroyed = (instance: FoliageInstance, entity: FoliageEntity): void =>
      this.fell(this.describe(instance as FoliageInstance<Kind>, entity, 0, true, {}));
    this.server = server;
    this.ledger = ledger;
    this.plots = plots;
    this.swaps = new Swaps({ server, definition, ledger, plots, quietSeconds, destroyed });
    this.audience = new Audience(server, definition, plots);
    this.requests = new Requests(server, this, options);
    this.hitHooks = server.createHooks(`${name}: onHit`);
    this.fellHooks = server.createHooks(`${name}: onFell`);
    this.respawnHooks = server.createHooks(`${name}: onRespawn`);
    this.respawner = respawnerOf(server);
    this.source = { read: (id) => ledger.read(id), respawn: (record) => this.hasRoom(record) && this.regrow(record) };
    for (const { id, time, seconds } of records) this.respawner.schedule(this.source, id, time, seconds);
    for (const holder of holders)
      holder.add({ name, onLoad: (tile) => plots.hold(tile), onUnload: ({ id }) => plots.release(id) });
    this.colliders = physics && new TrunkColliders(physics, this);
    server.onTick(() => {
      this.swaps.update();
      this.colliders?.flush();
      this.audience.serve();
    });
    server.every(1, () => plots.dropSpare());
    this.publish();
  }

  /** How many instances are felled and how many are entities, and how many tiles are in memory. */
  get counts(): { felled: number; entities: number; tiles: number } {
    return { felled: this.ledger.felledCount, entities: this.swaps.count, tiles: this.plots.count };
  }

  isFelled({ id }: FoliageInstance): boolean {
    return this.ledger.isFelled(id);
  }

  /** The respawn record of an instance that is felled. */
  recordOf({ id }: FoliageInstance): RespawnRecord | undefined {
    return this.ledger.read(id);
  }

  entityOf({ id }: FoliageInstance): FoliageEntity | undefined {
    return this.swaps.entityOf(id) ?? this.abroad.entityOf(id);
  }

  /** `undefined` for an entity that the game has spawned itself. */
  instanceOf({ origin }: FoliageEntity): FoliageInstance<Kind> | undefined {
    return origin.stamp === 0 ? undefined : this.instance(idOf(origin.tile, origin.index));
  }

  /**
   * Turns an instance into its entity, unless it is one already. One that is felled, or has no health, gives none. Nor does
   * one in another zone, which is asked to swap it.
   */
  swap(instance: FoliageInstance<Kind>): FoliageEntity | undefined {
    if (instance.kind.health === undefined || this.isFelled(instance)) return undefined;
    if (this.abroad.has(instance.id)) return void this.abroad.swap(instance.id);
    const entity = this.swaps.take(instance);
    return entity.alive ? entity : undefined;
  }

  /**
   * Swaps an instance and damages it, for a hit that the game has confirmed. `Infinity` fells or gathers it. A hit in
   * another zone gives nothing back: that zone lands it, and runs the handlers.
   */
  hit(instance: FoliageInstance<Kind>, damage: number, options: HitOptions = {}): FoliageHit<Kind> | undefined {
    within("hit: damage", damage, 0, Infinity);
    if (this.abroad.has(instance.id)) return void this.abroad.hit(instance.id, damage, options);
    const entity = this.swap(instance);
    if (entity === undefined) return undefined;
    const hit = this.describe(instance, entity, Math.min(damage, entity.health), damage >= entity.health, options);
    entity.health -= hit.damage;
    this.tellOthers(instance.id, hit.point, hit.peer, hit.by);
    this.abroad.struck(instance.id, hit.point, hit.peer, HEARD_METRES);
    if (hit.isFelled) {
      this.fell(hit, this.hitHooks);
    } else {
      this.swaps.keepDamage(instance, entity);
      this.hitHooks.call(hit);
    }
    return hit;
  }

  /** One swing by an entity that the server runs, held to the tool's reach and rate. It hits each instance once. */
  swing(by: Entity, instances: Iterable<FoliageInstance<Kind>>, tool: FoliageTool<Kind>): FoliageHit<Kind>[] {
    const { reachMetres, secondsPerSwing, maxTargets } = limitsOf(tool, this.definition.reachMetres);
    const point = pointOf(by);
    if (point === undefined) throw new TypeError("swing: the entity needs a field called position");
    if (!this.pace.allows(by, this.server.time, secondsPerSwing, 0)) return [];
    const hits: FoliageHit<Kind>[] = [];
    for (const instance of new Map(Array.from(instances, (each) => [each.id, each])).values()) {
      if (hits.length >= maxTargets || metresTo(instance, point) > reachMetres) continue;
      const damage = typeof tool.damage === "function" ? tool.damage(instance) : tool.damage;
      const hit = damage === 0 ? undefined : this.hit(instance, damage, { by });
      if (hit !== undefined) hits.push(hit);
    }
    return hits;
  }

  /** Brings a felled instance back now, whatever its time and the conditions. Returns false if it was standing. */
  regrow({ id }: { readonly id: number }): boolean {
    const record = this.ledger.read(id);
    if (record === undefined) return false;
    if (this.abroad.has(id)) {
      this.abroad.regrow(id);
      return true;
    }
    this.ledger.regrow(id);
    this.announce(id, false);
    this.respawnHooks.call(record);
    return true;
  }

  /** Runs for every hit, the last one included. */
  onHit(handler: (hit: FoliageHit<Kind>) => unknown): Unsubscribe {
    return this.hitHooks.add(handler);
  }

  /** Runs once for each felling or gathering, in the tick that writes its record: the place to give yields. */
  onFell(handler: (hit: FoliageHit<Kind>) => unknown): Unsubscribe {
    return this.fellHooks.add(handler);
  }

  onRespawn(handler: (record: RespawnRecord) => unknown): Unsubscribe {
    return this.respawnHooks.add(handler);
  }

  /** @internal */
  patchOf(tile: Tile): Patch {
    return this.plots.patchOf(tile);
  }

  /** @internal */
  override isSeenBy(peer: Peer, tile: number): boolean {
    return this.audience.sees(peer, tile);
  }

  private describe(
    instance: FoliageInstance<Kind>,
    entity: FoliageEntity,
    damage: number,
    isFelled: boolean,
    { peer, by = peer?.viewTarget, point }: HitOptions,
  ): FoliageHit<Kind> {
    const from = (point && geometry.toWorldPoint(point, "hit: point")) ?? (by && pointOf(by)) ?? instance.position;
    return { instance, entity, damage, isFelled, point: nearestOn(instance, from), by, peer };
  }

  /** The game's handlers run last, so that they find it felled and cannot fell it a second time. */
  private fell(hit: FoliageHit<Kind>, firstHooks?: Hooks<[FoliageHit<Kind>]>): void {
    const { id, kind } = hit.instance;
    this.ledger.fell(hit.instance);
    this.announce(id, true);
    this.respawner.schedule(this.source, id, this.server.time, kind.respawnSeconds);
    if (hit.peer !== undefined) this.requests.tellFelled(hit.peer, id);
    this.swaps.remove(id);
    firstHooks?.call(hit);
    this.fellHooks.call(hit);
  }

  private announce(id: number, isFelled: boolean): void {
    this.plots.announce(id, isFelled);
    this.colliders?.renew(id);
  }

  private tellOthers(id: number, point: Vec3, hitter: Peer | undefined, by: Entity | undefined): void {
    for (const peer of this.plots.watchersOf(tileOf(id))) {
      const at = peer === hitter ? undefined : pointOf(peer);
      if (at === undefined || (at.x - point.x) ** 2 + (at.z - point.z) ** 2 > HEARD_METRES ** 2) continue;
      // The point shows on which side the hitter stands.
      if (!by?.alive || !this.server.isConcealed(peer, by))
        peer.send(this.definition.messages.struck, { ...addressOf(id), point });
    }
  }

  private hasRoom(record: RespawnRecord): boolean {
    const { id, position, rotation, scale } = record;
    const instance = { id, kind: this.ledger.kindNamed(record.kind), position, rotation, scale };
    const reach = this.definition.layout.overhangMetres + ROOM_METRES;
    const isInTheWay = ({ viewTarget }: Peer): boolean => {
      const place = viewTarget && placeOf(viewTarget);
      if (place === undefined || Math.abs(place.x - position.x) > reach) return false;
      return metresTo(instance, geometry.toWorldPoint(place, "position")) < ROOM_METRES;
    };
    return !instance.kind.blocks || !this.plots.watchersOf(tileOf(record.id)).some(isInTheWay);
  }

  private publish(): void {
    const { monitor } = this.server;
    monitor.gauge("foliage_felled", "Instances that are felled", () => this.counts.felled);
    monitor.gauge("foliage_entities", "Instances that are entities", () => this.counts.entities);
    monitor.gauge("foliage_tiles", "Tiles whose instances are in memory", () => this.counts.tiles);
    monitor.layer(`${this.definition.name}: felled`, (area) => this.felledShapes(area));
  }

  private *felledShapes({ minX, maxX, minZ, maxZ }: MapArea): Generator<MapShape> {
    const { grid, messages } = this.definition;
    for (const id of this.server.sectionsOf(messages.respawns)) {
      const tile = grid.tileWithId(id) as Tile;
      if (tile.maxX < minX || tile.minX > maxX || tile.maxZ < minZ || tile.minZ > maxZ) continue;
      for (const { position } of this.ledger.recordsIn(id)) yield { x: position.x, z: position.z, radius: 1 };
    }
  }
}

/** Runs a foliage on a server. Open the save first: this throws if its records are of another placement. */
export function createFoliageServer<Kind extends FoliageKind>(
  server: Server,
  definition: Foliage<Kind>,
  options: FoliageServerOptions<NoInfer<Kind>> = {},
): FoliageServer<Kind> {
  return new FoliageServer(server, definition, options);
}
