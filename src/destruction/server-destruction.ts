import { within } from "../core/errors.ts";
import { type Entity, type Peer, type Server, t, type Unsubscribe, type Vec3 } from "../index.ts";
import { Activities } from "./activities.ts";
import { type Change, ChangeList, type Hit, readChanges } from "./changes.ts";
import { claimedCell } from "./claims.ts";
import { type Break, Collapse, type CollapseOptions } from "./collapse.ts";
import type { ColliderOptions, DirtyChunk } from "./colliders.ts";
import { Copied, type CopyHost } from "./copied.ts";
import { Custody } from "./custody.ts";
import type { Cut } from "./cut.ts";
import { type DebrisOptions, Pieces } from "./debris.ts";
import { CellChanges, Debris, type Destructible, type DestructibleTypes, FetchCells } from "./definitions.ts";
import { Destruction } from "./destruction.ts";
import { applyHit, toHit } from "./hits.ts";
import { anchorsOf, Islands } from "./islands.ts";
import { Listeners } from "./listeners.ts";
import type { CellBits } from "./rows.ts";
import { SavedDamages } from "./saved-damage.ts";
import { type DestructibleEntity, ServerStructure } from "./server-structure.ts";
import { packPiece, Snapshots } from "./snapshots.ts";
import { centreOf, distanceBetween, type FullPose, toWorld } from "./space.ts";
import { extentOf, type PlacedSolid, toVolume } from "./volumes.ts";
import { footprintOf, LAG_METRES } from "./whereabouts.ts";

export interface ServerDestructionOptions extends ColliderOptions, CollapseOptions, DebrisOptions {
  /** Makes whole the saved entities whose type's cells have changed, instead of refusing the save (default `false`). */
  readonly restoreChanged?: boolean;
}

export interface DamageOptions {
  /** Against each material's toughness (default 1). */
  readonly strength?: number;
  /** Spares all others. */
  readonly only?: DestructibleEntity;
  /** Who did it, for `onDamage`. */
  readonly by?: Entity;
}

/** What a hit did to one entity. */
export interface Damage {
  readonly entity: DestructibleEntity;
  readonly removedCells: number;
  readonly by?: Entity;
}

/** Decides the damage to a server's destructibles. */
export class ServerDestruction extends Destruction<DestructibleEntity, ServerStructure> {
  private readonly server: Server;
  private readonly activities: Activities;
  private readonly islands = new Islands<ServerStructure>();
  private readonly collapse: Collapse;
  private readonly custody: Custody;
  private readonly snapshots = new Snapshots();
  private readonly saved: SavedDamages;
  private readonly copied: Copied<ServerStructure>;
  private readonly atOwner;
  private readonly pieces: Pieces | undefined;
  private readonly damageListeners = new Listeners<(damage: Damage) => unknown>();
  private readonly breakListeners = new Listeners<(broken: Break) => unknown>();

  /** @internal */
  constructor(server: Server, types: DestructibleTypes, options: ServerDestructionOptions) {
    const saved = new SavedDamages(server, types, options.restoreChanged ?? false);
    super(server, types, options);
    const { physics } = this;
    this.server = server;
    this.saved = saved;
    this.pieces = physics && new Pieces(server, physics, options);
    this.copied = this.followOtherZones();
    this.activities = new Activities(server, this.copied.announce);
    const { structures, islands, snapshots, activities, copied, pieces, colliders } = this;
    const [poseAt, record, replace] = [this.colliderPose.bind(this), this.record.bind(this), this.replace.bind(this)];
    this.collapse = new Collapse({ server, islands, activities, pieces, colliders, poseAt, record }, options);
    this.custody = new Custody(
      { server, types: this.types, structures, saved, snapshots, islands, activities, copied, replace },
      this.subscriptions,
    );
    this.atOwner = {
      hit: server.errand("CellHit", { hit: CellChanges.fields.changes, by: t.ref() }, ({ hit, by }, entity) => {
        const structure = this.structureOf(entity as Entity, "damage");
        const [change] = readChanges(hit, structure.grid.size);
        this.tellOf(this.land(structure, change as Hit, by));
      }),
      restore: server.errand("RestoreCells", {}, (_, entity) => this.restore(entity as DestructibleEntity)),
    };
    const [all, only] = [{ copies: true }, { copies: "only" }] as const;
    for (const type of this.types) {
      if (type.rules.anchors !== "all") anchorsOf(type);
      this.subscriptions.push(
        server.onSpawn(type, (entity) => this.come(type, entity), all),
        server.onDespawn(type, (entity, reason) => this.go(entity, reason === "owner-left"), all),
        server.onSpawn(type, (entity) => this.custody.turn(entity), only),
        server.onDespawn(type, (entity) => this.custody.turn(entity), only),
        server.onChange(
          type,
          "damageChecksum",
          (entity) => this.copied.doubt(this.structureOf(entity, "a copy")),
          only,
        ),
        server.onChange(type, "position", (entity) => this.follow(entity), all),
        server.onChange(type, "rotation", (entity) => this.follow(entity), all),
      );
    }
    const advance = (): void => this.advance();
    this.subscriptions.push(
      physics?.beforeStep(advance) ?? server.onTick(advance),
      server.onTick(() => this.publish()),
      server.onDespawn(Debris, (entity) => this.pieces?.forget(entity)),
      server.onCommand(FetchCells, (peer, { target, ticket }) => this.fetch(peer, target, ticket)),
      server.beforeSave(() => saved.flush()),
      server.onClose(() => this.close()),
      ...this.monitor(),
    );
  }

  /** The work that is waiting, and all that has been done. */
  get counts(): { dirtyChunks: number; rebuiltChunks: number; searchedWords: number; pieces: number } {
    return {
      dirtyChunks: this.colliders?.dirtyCount ?? 0,
      rebuiltChunks: this.colliders?.rebuiltCount ?? 0,
      searchedWords: this.islands.visitedCount,
      pieces: this.pieces?.all.size ?? 0,
    };
  }

  /** Whether all that was cut off has fallen, and the colliders agree with the cells. */
  get isSettled(): boolean {
    return this.islands.isIdle && (this.colliders?.isIdle ?? true);
  }

  /** Removes the cells whose centres are in a shape, and says which of this zone's entities lost any. */
  damage(shape: PlacedSolid, { strength = 1, only, by }: DamageOptions = {}): Damage[] {
    within("strength", strength, 0, Infinity);
    const volume = toVolume(shape);
    const extent = extentOf(volume);
    const centre = centreOf(extent);
    const reach = distanceBetween(centre, extent.max);
    const done: Damage[] = [];
    for (const structure of only ? [this.structureOf(only, "damage")] : this.whereabouts.near(centre, reach)) {
      const pose = this.shownPose(structure);
      const middle = toWorld(structure.grid, pose, centreOf(structure.grid.bounds));
      if (distanceBetween(middle, centre) > reach + structure.radiusMetres) continue;
      const hit = toHit(structure, pose, volume, strength);
      if (structure.isCopy) this.forward(structure, hit, by);
      else done.push(...this.land(structure, hit, by));
    }
    this.tellOf(done);
    return done;
  }

  /** Makes an entity whole again, and takes away its debris. */
  restore(entity: DestructibleEntity): void {
    const structure = this.structureOf(entity, "restore");
    if (structure.isCopy) this.atOwner.restore(entity);
    if (structure.isCopy || structure.removedCount === 0) return;
    for (const piece of this.server.ownedBy(entity, Debris)) this.server.despawn(piece);
    this.replace(structure, structure.grid);
    this.saved.erase(structure);
    entity.damageKey = entity.damageChecksum = 0;
    this.activities.queue(structure, { kind: "restore" });
  }

  /** Runs within `damage`, for each entity that lost cells. */
  onDamage(handler: (damage: Damage) => unknown): Unsubscribe {
    return this.damageListeners.add(handler);
  }

  /** Runs in the tick, for each piece or crumb that falls off. */
  onBreak(handler: (broken: Break) => unknown): Unsubscribe {
    return this.breakListeners.add(handler);
  }

  override close(): void {
    this.saved.flush();
    for (const entity of this.pieces?.all.keys() ?? []) {
      this.pieces?.forget(entity);
      if (!this.server.closed) this.server.despawn(entity as Entity);
    }
    super.close();
  }

  /** @internal The point of an entity, as it is now, that a client meant by a point that it saw. */
  locate(
    id: number,
    point: Readonly<Vec3>,
    peer: Peer,
    shownTime: number,
    actionTime: number,
  ): Vec3 | "dead" | "unseen" | "missed" {
    const entity = this.server.get(id);
    const structure = entity && this.structures.get(entity);
    if (structure === undefined) return "dead";
    if (!this.server.explain(peer, structure.entity).relevant) return "unseen";
    const poseAt = (time: number): FullPose => this.colliderPose(structure, time);
    const claim = { point, shownTime, actionTime, tickRate: this.server.settings.tickRate };
    const found = claimedCell(structure, this.activities.pastOf(structure), poseAt, claim);
    return found ? toWorld(structure.grid, this.shownPose(structure), found) : "missed";
  }

  /** @internal */
  protected shownPose(structure: ServerStructure): FullPose {
    return this.colliderPose(structure, this.server.time);
  }

  /** @internal */
  protected fieldPose(structure: ServerStructure): FullPose {
    return structure.fieldPose;
  }

  private come(type: Destructible, entity: DestructibleEntity): void {
    const structure = new ServerStructure(type, entity);
    structure.isCopy = entity.isCopy;
    if (type.rules.poseAt) this.catchUp(structure, 0);
    structure.lastPose = this.fieldPose(structure);
    if (structure.isCopy) this.copied.doubt(structure);
    else this.custody.takeCharge(structure);
    this.place(structure);
  }

  private followOtherZones(): Copied<ServerStructure> {
    const { server, physics, types } = this;
    const host: CopyHost<ServerStructure> = {
      server,
      physics,
      types,
      structureOf: (entity) => entity && this.structures.get(entity),
      cut: (structure, cut) => cut.count > 0 && this.noteCut(structure, cut),
      replace: (structure, cells) => this.replace(structure, cells),
      enqueue: (structure, fetch) => this.snapshots.enqueue(structure, fetch),
      piecesOf: ({ entity }) => server.ownedBy(entity, Debris).flatMap((piece) => this.pieces?.all.get(piece) ?? []),
    };
    return new Copied(host, this.subscriptions);
  }

  private forward({ entity, grid }: ServerStructure, hit: Hit, by: Entity | undefined): void {
    const changes = new ChangeList();
    changes.add(grid.size, hit);
    this.atOwner.hit(entity, { hit: Uint8Array.from(changes.bytes), by });
  }

  private land(structure: ServerStructure, hit: Hit, by: Entity | undefined): Damage[] {
    const cut = applyHit(structure, hit);
    if (cut.count === 0) return [];
    this.record(structure, hit, cut);
    this.islands.review(structure, cut);
    return [{ entity: structure.entity, removedCells: cut.count, ...(by && { by }) }];
  }

  private tellOf(done: Damage[]): void {
    this.damageListeners.callForEach(done, (listener, damage) => listener(damage));
  }

  /** Gives a structure other cells altogether, and returns their damage. */
  private replace(structure: ServerStructure, cells: CellBits): Cut {
    const damage = structure.replace(cells);
    this.islands.forget(structure);
    this.snapshots.clear(structure);
    if (damage.count > 0) this.snapshots.noteChanged(structure, damage);
    this.colliders?.reset(structure);
    return damage;
  }

  private go(entity: DestructibleEntity, leavesWithOwner: boolean): void {
    const structure = this.structures.get(entity);
    if (structure === undefined) return;
    this.displace(structure);
    this.activities.forget(structure);
    this.islands.forget(structure);
    this.snapshots.clear(structure);
    this.copied.forget(structure);
    if (!structure.isCopy) this.custody.giveUp(structure, leavesWithOwner);
  }

  private follow(entity: DestructibleEntity): void {
    const structure = this.structures.get(entity);
    if (structure?.lastPose === undefined) return;
    const [before, pose] = [structure.lastPose, this.fieldPose(structure)];
    structure.lastPose = pose;
    this.place(structure);
    if (structure.type.rules.poseAt) return;
    this.activities.of(structure).past.noteMove(this.server.time, 1 / this.server.settings.tickRate, before, pose);
  }

  /** Relevancy goes by an entity's position, so that is kept near where `poseAt` says. */
  private catchUp(structure: ServerStructure, lagMetres: number): void {
    if (structure.isCopy) return;
    const { position } = this.shownPose(structure);
    if (distanceBetween(position, structure.entity.position) > lagMetres) structure.entity.position = position;
  }

  private advance(): void {
    for (const structure of this.whereabouts.movers) this.catchUp(structure, LAG_METRES);
    const broken = this.collapse.advance();
    this.colliders?.update();
    this.pieces?.update();
    this.breakListeners.callForEach(broken, (listener, each) => listener(each));
  }

  /** Tells all that depends on a structure's cells of a cut. */
  private record(structure: ServerStructure, change: Change, cut: Cut): DirtyChunk[] {
    const { entity } = structure;
    this.activities.queue(structure, change);
    this.saved.write(structure, cut);
    if (entity.damageChecksum === 0) entity.damageChecksum = structure.checksum;
    return this.noteCut(structure, cut);
  }

  /** What a copy needs too. */
  private noteCut(structure: ServerStructure, cut: Cut): DirtyChunk[] {
    this.activities.of(structure).past.noteCut(this.server.time, cut);
    this.snapshots.noteChanged(structure, cut);
    return this.colliders?.dirty(structure, cut) ?? [];
  }

  private publish(): void {
    this.activities.publish();
    this.copied.update();
    if (!this.snapshots.isIdle) this.snapshots.answer();
  }

  /** A reference arrives only if its sender has the entity, but everyone has those of the level. */
  private fetch(peer: Peer, target: Entity | undefined, ticket: number): void {
    const structure = target && this.structures.get(target);
    const piece = target && (this.pieces?.all.get(target) ?? this.copied.pieces.get(target));
    const isSeen =
      piece !== undefined || (structure !== undefined && this.server.explain(peer, structure.entity).relevant);
    const fetch = this.snapshots.admit(peer, ticket, isSeen ? target : undefined);
    if (fetch && structure && !this.copied.holds(structure, fetch)) this.snapshots.enqueue(structure, fetch);
    if (!fetch || !piece) return;
    piece.packed ??= packPiece(this.types.indexOf(piece.type), piece.type, piece.cells);
    fetch.deliver([{ brick: 0, bytes: piece.packed }]);
  }

  private monitor(): Unsubscribe[] {
    const { monitor } = this.server;
    return [
      monitor.gauge(
        "dirty_chunks",
        "Chunks of destructibles that wait for new colliders",
        () => this.counts.dirtyChunks,
      ),
      monitor.gauge("debris_pieces", "Pieces of debris that are bodies", () => this.counts.pieces),
      monitor.layer("Destructibles", () =>
        Array.from(this.structures.values(), (structure) => {
          const { centre, radius } = footprintOf(structure);
          const label = `${Math.floor(100 * this.remainingOf(structure.entity))}%`;
          return { x: centre.x, z: centre.z, radius, ...(structure.removedCount > 0 && { color: "orange", label }) };
        }),
      ),
    ];
  }
}
