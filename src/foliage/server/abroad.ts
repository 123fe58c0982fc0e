import { type Entity, type Peer, type Server, type Tile, t, type Vec3 } from "../../index.ts";
import type { FoliageEntity } from "../entity.ts";
import { type FoliageInstance, idOf, tileOf } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import type { FoliageServer, HitOptions } from "./foliage-server.ts";

/** What a foliage does in its own zone when another has news for it. */
export interface Home {
  /** An instance in another zone's tile has fallen or grown. */
  changed(id: number): void;
  struck(id: number, point: Vec3, hitter: Peer | undefined, by: Entity | undefined): void;
  /** A peer's hit has come too late. */
  missed(peer: Peer, id: number): void;
}

const id = t.float64();

const instanceIdOf = ({ origin }: FoliageEntity): number => idOf(origin.tile, origin.index);

/** The peer that an entity's chain of owners ends in. */
function peerOf(entity: Entity | undefined): Peer | undefined {
  let owner = entity?.owner;
  while (owner !== undefined && "alive" in owner) owner = owner.owner;
  return owner;
}

/** A foliage's dealings with other zones: each tile is one zone's, which alone fells, swaps and regrows in it. */
export class Abroad<Kind extends FoliageKind> {
  /** By instance: the copy of its entity. */
  private readonly copies = new Map<number, FoliageEntity>();
  private readonly errands;
  private readonly forest: FoliageServer<Kind>;

  /** Make this before anything is written to the foliage's sets. */
  constructor(server: Server, forest: FoliageServer<Kind>, home: Home) {
    const { name, grid, viewMetres, messages, entityTypes } = forest.definition;
    const tileOfSection = (section: number): Tile | undefined => grid.tileWithId(section);
    this.forest = forest;
    server.placeSections(messages.respawns, {
      tileOf: tileOfSection,
      reachMetres: viewMetres + grid.sizeMetres / 2,
      onCopy: (tile, index) => home.changed(idOf(tile, index)),
    });
    server.placeSections(messages.damage, { tileOf: tileOfSection, reachMetres: 0 });
    server.placeSections(messages.checksums, { tileOf: tileOfSection, reachMetres: 0 });
    const come = (entity: FoliageEntity): void => {
      if (entity.origin.stamp === 0) return;
      this.copies.set(instanceIdOf(entity), entity);
      forest.plots.heardStamp(entity.origin.tile, entity.origin.stamp);
    };
    const go = (entity: FoliageEntity): unknown =>
      this.copies.get(instanceIdOf(entity)) === entity && this.copies.delete(instanceIdOf(entity));
    for (const type of entityTypes) {
      server.onSpawn(type, come, { copies: "only" });
      server.onDespawn(type, go, { copies: "only" });
    }
    const find = (instance: number): FoliageInstance<Kind> => forest.instance(instance) as FoliageInstance<Kind>;
    const hit = { id, damage: t.float64(), by: t.ref(), hitter: t.ref(), point: t.optional(t.vector()) };
    this.errands = {
      hit: server.errand(`${name}Hit`, hit, ({ id, damage, by, hitter, point }) => {
        const peer = peerOf(hitter);
        if (peer?.isVisitor) peer.viewTarget = hitter;
        if (forest.hit(find(id), damage, { by, peer, point }) === undefined && peer) home.missed(peer, id);
      }),
      swap: server.errand(`${name}Swap`, { id }, ({ id }) => forest.swap(find(id))),
      regrow: server.errand(`${name}Regrow`, { id }, ({ id }) => forest.regrow({ id })),
      struck: server.bulletin(`${name}Struck`, { id, point: t.vector(), hitter: t.ref() }, ({ id, point, hitter }) =>
        home.struck(id, point, peerOf(hitter), hitter),
      ),
    };
  }

  /** Whether an instance is another zone's. */
  has(instance: number): boolean {
    return !this.forest.ledger.owns(tileOf(instance));
  }

  /** A hidden one is on its way back to data. */
  entityOf(instance: number): FoliageEntity | undefined {
    const entity = this.copies.get(instance);
    return entity?.net.hidden ? undefined : entity;
  }

  hit(id: number, damage: number, { peer, by = peer?.viewTarget, point }: HitOptions): void {
    const finite = Math.min(damage, Number.MAX_VALUE);
    this.errands.hit(this.middleOf(id), { id, damage: finite, by, hitter: peer?.viewTarget, point });
  }

  swap(id: number): void {
    this.errands.swap(this.middleOf(id), { id });
  }

  regrow(id: number): void {
    this.errands.regrow(this.middleOf(id), { id });
  }

  struck(id: number, point: Vec3, hitter: Peer | undefined, radius: number): void {
    this.errands.struck({ near: point, radius }, { id, point, hitter: hitter?.viewTarget });
  }

  /** What decides whose a tile is. */
  private middleOf(instance: number): Vec3 {
    const { minX, minZ, maxX, maxZ } = this.forest.definition.grid.tileWithId(tileOf(instance)) as Tile;
    return { x: (minX + maxX) / 2, y: 0, z: (minZ + maxZ) / 2 };
  }
}
