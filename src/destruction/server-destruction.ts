import { setting, within } from "../core/errors.ts";
import { type Entity, geometry, type Peer, type Server, type State, t, type Unsubscribe, type Vec3 } from "../index.ts";
import { pieceAt, removePiece } from "./breaks.ts";
import { type Change, ChangeList, type Hit, readChanges } from "./changes.ts";
import type { ColliderOptions, DirtyChunk } from "./colliders.ts";
import { Copied, type CopyHost } from "./copied.ts";
import type { Cut } from "./cut.ts";
import { type DebrisOptions, Pieces } from "./debris.ts";
import {
  CellChanges,
  Debris,
  type Destructible,
  type DestructibleTypes,
  FetchCells,
  MAX_CHANGE_BYTES,
  MAX_PIECES_PER_EVENT,
  POSITION_STEPS,
  ROTATION_STEPS,
} from "./definitions.ts";
import { Destruction } from "./destruction.ts";
import { applyHit, toHit } from "./hits.ts";
import { anchorsOf, Islands } from "./islands.ts";
import { Listeners } from "./listeners.ts";
import { PAST_SECONDS, RecentPast } from "./recent-past.ts";
import type { CellBits } from "./rows.ts";
import { SavedDamages } from "./saved-damage.ts";
import { packBricks, packPiece, Snapshots, unpackBricks } from "./snapshots.ts";
import { centreOf, distanceBetween, type FullPose, normalised, perAxis, toCells, toWorld, ZERO } from "./space.ts";
import { Structure } from "./structure.ts";
import { extentOf, type PlacedSolid, toVolume } from "./volumes.ts";
import { footprintOf, LAG_METRES } from "./whereabouts.ts";

/** A destructible of any type, on a server. */
export type DestructibleEntity = Entity & State<Destructible>;

export interface ServerDestructionOptions extends ColliderOptions, DebrisOptions {
  /** The most pieces and crumbs that break off in a tick (default 8). */
  readonly breaksPerTick?: number;
  /** About how many words of 32 cells the search for islands visits in a tick (default 8,192). */
  readonly searchWordsPerTick?: number;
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

/** Cells that have fallen off an entity. */
export interface Break {
  readonly entity: DestructibleEntity;
  readonly cells: CellBits;
  /** Absent for a crumb. */
  readonly piece: Entity<typeof Debris> | undefined;
}

/** `damageChecksum` follows the cells once they have been left alone this long. */
const REST_SECONDS = 1;
/** A change can reach a client this much later than the state of its tick, when it has to be sent again. */
const RESEND_SECONDS = 0.5;
/** A frame shows a platform between two steps. These are tried in turn, the likeliest first. */
const DRAWN_TICKS_BEHIND = [0.5, 0, 1, -0.5, 1.5];
const LONGEST_CHANGE_BYTES = 64;

/** What a structure needs only while things are happening to it. */
class Activity {
  readonly past = new RecentPast();
  changes = new ChangeList();
  pieces: Entity<typeof Debris>[] = [];
  /** Of the cells after the last of `changes`. */
  check = 0;
  cutTime = -Infinity;
  endTime = 0;
}

class ServerStructure extends Structure<DestructibleEntity> {
  /** As of the end of the last tick in which it moved. */
  lastPose: FullPose | undefined;
  /** Whether another zone decides its cells. It follows `entity.isCopy`. */
  isCopy = false;
}

/** Decides the damage to a server's destructibles. */
export class ServerDestruction extends Destruction<DestructibleEntity, ServerStructure> {
  private readonly server: Server;
  private readonly active = new Map<ServerStructure, Activity>();
  private readonly islands = new Islands<ServerStructure>();
  private readonly snapshots = new Snapshots();
  private readonly saved: SavedDamages;
  private readonly copied: Copied<ServerStructure>;
  /** The cells of those that are arriving from another zone. */
  private readonly carried = new WeakMap<object, CellBits>();
  private readonly atOwner;
  private readonly pieces: Pieces | undefined;
  private readonly damageListeners = new Listeners<(damage: Damage) => unknown>();
  private readonly breakListeners = new Listeners<(broken: Break) => unknown>();
  private readonly breaksPerTick: number;
  private readonly searchWordsPerTick: number;

  /** @internal */
  constructor(server: Server, types: DestructibleTypes, options: ServerDestructionOptions) {
    const saved = new SavedDamages(server, types, options.restoreChanged ?? false);
    super(server, types, options);
    const { physics } = this;
    this.server = server;
    this.saved = saved;
    this.breaksPerTick = setting("breaksPerTick", options.breaksPerTick, 8, 1, Infinity);
    this.searchWordsPerTick = setting("searchWordsPerTick", options.searchWordsPerTick, 8192, 1, 2 ** 30);
    this.pieces = physics && new Pieces(server, physics, options);
    this.copied = this.followOtherZones();
    this.atOwner = {
      hit: server.errand("CellHit", { hit: CellChanges.fields.changes, by: t.ref() }, ({ hit, by }, entity) => {
        const structure = this.structureOf(entity as Entity, "damage");
        const [change] = readChanges(hit, structure.grid.size);
        this.tellOf(this.land(structure, change as Hit, by));
      }),
      restore: server.errand("RestoreCells", {}, (_, entity) => this.restore(entity as DestructibleEntity)),
    };
    const [all, only] = [{ copies: true }, { copies: "only" }] as const;
    let isLeaverSaved = false;
    this.subscriptions.push(
      server.onLeave((peer) => {
        isLeaverSaved = server.isSaved(peer);
      }),
    );
    for (const type of this.types) {
      if (type.rules.anchors !== "all") anchorsOf(type);
      this.subscriptions.push(
        server.onSpawn(type, (entity) => this.come(type, entity), all),
        server.onDespawn(
          type,
          (entity, reason) => this.go(entity, reason === "owner-left" && isLeaverSaved && entity.persistent),
          all,
        ),
        server.onSpawn(type, (entity) => this.turn(entity), only),
        server.onDespawn(type, (entity) => this.turn(entity), only),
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
      this.carryCells(),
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
    this.queue(structure, { kind: "restore" });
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
    const { grid, cells, type } = structure;
    const past = this.active.get(structure)?.past ?? new RecentPast();
    const poses = type.rules.poseAt
      ? DRAWN_TICKS_BEHIND.map((ticks) =>
          this.colliderPose(structure, actionTime - ticks / this.server.settings.tickRate),
        )
      : [past.poseAt(shownTime) ?? this.fieldPose(structure)];
    for (const seen of poses) {
      const claimed = toCells(grid, seen, point);
      const found =
        distanceBetween(claimed, ZERO) < 1e6 && past.nearestSince(shownTime - RESEND_SECONDS, cells, claimed);
      if (found) return toWorld(grid, this.shownPose(structure), found);
    }
    return "missed";
  }

  /** @internal */
  protected shownPose(structure: ServerStructure): FullPose {
    return this.colliderPose(structure, this.server.time);
  }

  /** @internal */
  protected fieldPose({ entity: { position, rotation } }: ServerStructure): FullPose {
    const turn = (part: keyof typeof rotation): number => Math.round(rotation[part] * ROTATION_STEPS) / ROTATION_STEPS;
    return {
      position: perAxis((axis) => Math.round(position[axis] * POSITION_STEPS) / POSITION_STEPS),
      rotation: normalised({ x: turn("x"), y: turn("y"), z: turn("z"), w: turn("w") }),
    };
  }

  private come(type: Destructible, entity: DestructibleEntity): void {
    const structure = new ServerStructure(type, entity);
    structure.isCopy = entity.isCopy;
    if (type.rules.poseAt) this.catchUp(structure, 0);
    structure.lastPose = this.fieldPose(structure);
    if (structure.isCopy) this.copied.doubt(structure);
    else this.takeCharge(structure);
    this.place(structure);
  }

  /** Gives an original the cells that it was saved with, or that it has brought from another zone. */
  private takeCharge(structure: ServerStructure): void {
    const { server } = this;
    const { entity } = structure;
    const carried = this.carried.get(entity);
    // Each zone numbers its own sections.
    if (this.carried.delete(entity)) entity.damageKey = 0;
    const damage = carried === undefined ? this.saved.load(structure) : this.replace(structure, carried);
    if (entity.damageChecksum !== structure.checksum) entity.damageChecksum = structure.checksum;
    if (!damage?.count) return;
    this.snapshots.noteChanged(structure, damage);
    // It may have been in the middle of a collapse.
    this.islands.searchBeside(structure, damage);
    if (carried === undefined) return;
    this.saved.write(structure, damage);
    for (const piece of server.ownedBy(entity, Debris)) server.after(0, () => piece.isCopy || server.despawn(piece));
  }

  private turn(entity: DestructibleEntity): void {
    const structure = this.structures.get(entity);
    if (structure === undefined || structure.isCopy === entity.isCopy) return;
    structure.isCopy = entity.isCopy;
    if (structure.isCopy) {
      const activity = this.active.get(structure);
      if (activity?.changes.bytes.length) this.send(structure, activity);
      this.islands.forget(structure);
      this.saved.erase(structure);
    } else {
      this.copied.forget(structure);
      // A handoff that was given up brings no cells, and has lost none.
      this.carried.set(entity, this.carried.get(entity) ?? structure.cells);
      this.takeCharge(structure);
    }
  }

  private carryCells(): Unsubscribe {
    return this.server.carry("cells", {
      pack: (entity) => {
        const structure = this.structures.get(entity);
        return structure && packBricks(structure);
      },
      unpack: (entity, bricks) => {
        const { grid } = this.types.find((type) => entity.is(type)) as Destructible;
        this.carried.set(entity, unpackBricks(grid, bricks));
      },
    });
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
    this.active.delete(structure);
    this.islands.forget(structure);
    this.snapshots.clear(structure);
    this.copied.forget(structure);
    if (structure.isCopy) return;
    if (leavesWithOwner) this.saved.release(structure);
    else this.saved.erase(structure);
  }

  private follow(entity: DestructibleEntity): void {
    const structure = this.structures.get(entity);
    if (structure?.lastPose === undefined) return;
    const [before, pose] = [structure.lastPose, this.fieldPose(structure)];
    structure.lastPose = pose;
    this.place(structure);
    if (structure.type.rules.poseAt) return;
    this.activityOf(structure).past.noteMove(this.server.time, 1 / this.server.settings.tickRate, before, pose);
  }

  /** Relevancy goes by an entity's position, so that is kept near where `poseAt` says. */
  private catchUp(structure: ServerStructure, lagMetres: number): void {
    if (structure.isCopy) return;
    const { position } = this.shownPose(structure);
    if (distanceBetween(position, structure.entity.position) > lagMetres) structure.entity.position = position;
  }

  private advance(): void {
    for (const structure of this.whereabouts.movers) this.catchUp(structure, LAG_METRES);
    const broken: Break[] = [];
    if (!this.islands.isIdle) {
      this.islands.advance(this.searchWordsPerTick);
      while (broken.length < this.breaksPerTick && (this.pieces?.hasRoom ?? true)) {
        const loose = this.islands.nextLoose();
        if (loose === undefined) break;
        broken.push(this.breakOff(loose.structure, loose.cell));
      }
    }
    this.colliders?.update();
    this.pieces?.update();
    this.breakListeners.callForEach(broken, (listener, each) => listener(each));
  }

  private breakOff(structure: ServerStructure, cell: Vec3): Break {
    const { entity, type } = structure;
    const { pieces, colliders } = this;
    const cells = pieceAt(structure, cell) as CellBits;
    const cut = removePiece(structure, cells);
    // Where no colliders are loaded, nobody is near enough to be hit by it.
    const isPiece = pieces?.isLarge(type, cut.count) && colliders?.has(structure);
    const dirty = this.record(structure, { kind: isPiece ? "piece" : "crumb", cell }, cut);
    if (!isPiece || !pieces) return { entity, cells, piece: undefined };
    const pose = this.shownPose(structure);
    const { tickRate } = this.server.settings;
    const next = this.colliderPose(structure, this.server.time + 1 / tickRate);
    const [here, there] = [pose, next].map((each) => toWorld(type.grid, each, centreOf(cells.bounds)));
    const velocity = geometry.along(ZERO, geometry.minus(there, here), tickRate);
    const isClear = (): boolean => !dirty.some((chunk) => colliders?.isWaiting(chunk));
    const { entity: piece } = pieces.add({ entity, type, pose, velocity }, cells, isClear);
    this.activityOf(structure).pieces.push(piece);
    return { entity, cells, piece };
  }

  /** Tells all that depends on a structure's cells of a cut. */
  private record(structure: ServerStructure, change: Change, cut: Cut): DirtyChunk[] {
    const { entity } = structure;
    this.queue(structure, change);
    this.saved.write(structure, cut);
    if (entity.damageChecksum === 0) entity.damageChecksum = structure.checksum;
    return this.noteCut(structure, cut);
  }

  /** What a copy needs too. */
  private noteCut(structure: ServerStructure, cut: Cut): DirtyChunk[] {
    this.activityOf(structure).past.noteCut(this.server.time, cut);
    this.snapshots.noteChanged(structure, cut);
    return this.colliders?.dirty(structure, cut) ?? [];
  }

  private queue(structure: ServerStructure, change: Change): void {
    const activity = this.activityOf(structure);
    if (
      activity.changes.bytes.length > MAX_CHANGE_BYTES - LONGEST_CHANGE_BYTES ||
      activity.pieces.length === MAX_PIECES_PER_EVENT
    )
      this.send(structure, activity);
    activity.changes.add(structure.grid.size, change);
    activity.check = structure.check;
    activity.cutTime = this.server.time;
  }

  private activityOf(structure: ServerStructure): Activity {
    const activity = this.active.get(structure) ?? new Activity();
    this.active.set(structure, activity);
    activity.endTime = this.server.time + PAST_SECONDS;
    return activity;
  }

  private send({ entity }: ServerStructure, activity: Activity): void {
    const { changes, check } = activity;
    const pieces =
      activity.pieces.length > 0 ? activity.pieces.map((piece) => (piece.alive ? piece : undefined)) : undefined;
    activity.changes = new ChangeList();
    activity.pieces = [];
    const payload = { target: entity, changes: Uint8Array.from(changes.bytes), pieces, check };
    this.server.sendToViewers(entity, CellChanges, payload);
    this.copied.announce(entity, payload);
  }

  private publish(): void {
    const { time } = this.server;
    for (const [structure, activity] of this.active) {
      const { entity, checksum } = structure;
      if (activity.changes.bytes.length > 0) this.send(structure, activity);
      if (!structure.isCopy && time >= activity.cutTime + REST_SECONDS && entity.damageChecksum !== checksum)
        entity.damageChecksum = checksum;
      if (time >= activity.endTime) this.active.delete(structure);
    }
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
