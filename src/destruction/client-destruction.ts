import { setting } from "../core/errors.ts";
import { type Client, type ClientEntity, type ClientState, Random, type Unsubscribe } from "../index.ts";
import type { Collider } from "../physics/index.ts";
import type { ColliderOptions } from "./colliders.ts";
import { Crumb, meshPose, type Obstacles } from "./crumbs.ts";
import { Cut } from "./cut.ts";
import { pivotOf, shapeOfPiece } from "./debris.ts";
import { CellChanges, Debris, type Destructible, type DestructibleTypes } from "./definitions.ts";
import { Destruction } from "./destruction.ts";
import { Fetches } from "./fetches.ts";
import { Listeners } from "./listeners.ts";
import { RecordedFetches } from "./recorded-fetches.ts";
import { replay, type Changes as SentChanges } from "./replay.ts";
import type { CellBits } from "./rows.ts";
import type { Sight, SightHandlers, Sights } from "./sights.ts";
import { unpackPiece, withBrick } from "./snapshots.ts";
import type { FullPose } from "./space.ts";
import { Structure } from "./structure.ts";

/** A destructible of any type, on a client. */
export type ClientDestructibleEntity = ClientEntity & ClientState<Destructible>;
type DebrisEntity = ClientEntity<typeof Debris>;

export interface ClientDestructionOptions extends ColliderOptions {
  /** The most crumbs at once; the oldest makes room for a new one (default 128). */
  readonly maxCrumbs?: number;
  /** How long a crumb lasts (default 2.5). */
  readonly crumbSeconds?: number;
}

type Changes = SentChanges<DebrisEntity>;

/** `damageChecksum` may differ for this long after a change, since the server lets the cells rest before it renews that. */
const TRUST_SECONDS = 2.5;
/** State can arrive ahead of the changes that explain it. */
const PATIENCE_SECONDS = 0.15;
/** More changes than this behind a snapshot, and a newer one is asked for. */
const MAX_HELD_CHANGES = 4096;
const LONGEST_FRAME_SECONDS = 0.1;

class ClientStructure extends Structure<ClientDestructibleEntity> {
  /** Set once its cells are known. */
  sight: Sight | undefined;
  isFetching = false;
  /** While fetching: the changes since the snapshot was taken, once it has been. */
  held: Changes[] | undefined;
  changedTime = -Infinity;
}

/** Keeps a client's copy of the destructibles in view. */
export class ClientDestruction extends Destruction<ClientDestructibleEntity, ClientStructure> implements Sights {
  readonly client: Client;
  private readonly fetches: Fetches | RecordedFetches;
  private readonly watchers = new Listeners<SightHandlers>();
  /** What the watchers are still to be told. They hear only once the state is whole, so that what they throw harms nothing. */
  private readonly news: ((handlers: SightHandlers) => unknown)[] = [];
  private readonly pieces = new Map<object, { readonly sight: Sight; readonly collider: Collider | undefined }>();
  /** Oldest first. */
  private readonly crumbs = new Set<Crumb>();
  /** Those whose `damageChecksum` has changed, each with when. */
  private readonly doubts = new Map<ClientStructure, number>();
  private readonly random = new Random(1);
  private readonly maxCrumbs: number;
  private readonly crumbSeconds: number;
  private frameTime = 0;
  private repairs = 0;

  /** @internal */
  constructor(client: Client, types: DestructibleTypes, options: ClientDestructionOptions) {
    super(client, types, options);
    const { colliders, physics } = this;
    this.client = client;
    this.maxCrumbs = setting("maxCrumbs", options.maxCrumbs, 128, 0, 65_536);
    this.crumbSeconds = setting("crumbSeconds", options.crumbSeconds, 2.5, 0, 3600);
    this.fetches = client.isPlayback ? new RecordedFetches(client) : new Fetches(client);
    if (colliders) colliders.isReady = ({ sight }) => sight !== undefined;
    const telling =
      <Args extends unknown[]>(handle: (...args: Args) => void) =>
      (...args: Args): void => {
        handle(...args);
        this.tell();
      };
    for (const type of this.types) {
      this.subscriptions.push(
        client.onEnter(
          type,
          telling((entity) => this.come(type, entity)),
        ),
        client.onLeave(
          type,
          telling((entity) => this.go(entity)),
        ),
        client.onChange(type, "position", (entity) => this.place(this.structures.get(entity))),
        client.onChange(type, "rotation", (entity) => this.place(this.structures.get(entity))),
        client.onChange(type, "damageChecksum", (entity) => this.doubt(this.structures.get(entity))),
      );
    }
    const movePiece = (entity: DebrisEntity): void => this.pieces.get(entity)?.collider?.move(entity);
    this.subscriptions.push(
      ...this.fetches.subscriptions,
      client.onEnter(Debris, (entity) => this.expectPiece(entity)),
      client.onLeave(
        Debris,
        telling((entity) => this.removePiece(entity)),
      ),
      client.onChange(Debris, "position", movePiece),
      client.onChange(Debris, "rotation", movePiece),
      client.onEvent(
        CellChanges,
        telling(({ target, ...changes }) => this.receive(target, changes)),
      ),
      client.onUpdate(telling(() => this.update())),
      client.onFrame(telling(() => this.moveCrumbs())),
      ...(physics ? [physics.beforeStep(() => colliders?.update())] : []),
    );
  }

  /** The work that is waiting, what there is to draw, and how often a checksum has been wrong. */
  get counts(): { dirtyChunks: number; rebuiltChunks: number; pieces: number; crumbs: number; repairs: number } {
    return {
      dirtyChunks: this.colliders?.dirtyCount ?? 0,
      rebuiltChunks: this.colliders?.rebuiltCount ?? 0,
      pieces: this.pieces.size,
      crumbs: this.crumbs.size,
      repairs: this.repairs,
    };
  }

  /** Whether the cells of all in view have arrived, and the colliders agree with them. */
  get isSettled(): boolean {
    return this.fetches.isIdle && (this.colliders?.isIdle ?? true);
  }

  /** Tells a renderer what to draw, starting with what is there. */
  watch(handlers: SightHandlers): Unsubscribe {
    this.tell();
    for (const sight of this.sights()) handlers.add?.(sight);
    return this.watchers.add(handlers);
  }

  override close(): void {
    for (const sight of this.sights()) this.news.push((handlers) => handlers.remove?.(sight));
    for (const { collider } of this.pieces.values()) collider?.remove();
    this.pieces.clear();
    this.crumbs.clear();
    super.close();
    this.tell();
  }

  /** @internal */
  protected shownPose(structure: ClientStructure): FullPose {
    const { type, entity } = structure;
    return type.rules.poseAt ? this.colliderPose(structure, this.client.predictedTime) : this.interpolated(entity);
  }

  /** @internal */
  protected fieldPose({ entity: { position, rotation } }: ClientStructure): FullPose {
    return { position: { ...position }, rotation };
  }

  private interpolated(entity: FullPose & { readonly alive: boolean }): FullPose {
    const { client } = this;
    if (!entity.alive) return entity;
    return { position: client.interpolate(entity, "position"), rotation: client.interpolate(entity, "rotation") };
  }

  private sights(): Sight[] {
    const kept = [...this.structures.values(), ...this.pieces.values()];
    return [...kept.flatMap(({ sight }) => sight ?? []), ...this.crumbs];
  }

  private tell(): void {
    if (this.news.length > 0) this.watchers.callForEach(this.news.splice(0), (handlers, item) => item(handlers));
  }

  private come(type: Destructible, entity: ClientDestructibleEntity): void {
    const structure = new ClientStructure(type, entity);
    this.place(structure);
    if (entity.damageChecksum === 0) this.show(structure);
    else this.fetch(structure);
  }

  private go(entity: ClientDestructibleEntity): void {
    const structure = this.structures.get(entity);
    if (structure === undefined) return;
    const { sight } = structure;
    this.displace(structure);
    this.doubts.delete(structure);
    this.fetches.cancel(entity);
    if (sight) this.news.push((handlers) => handlers.remove?.(sight));
  }

  private show(structure: ClientStructure): void {
    const { type, grid, entity } = structure;
    const sight: Sight = {
      role: "standing",
      type,
      entity,
      grid,
      get cells() {
        return structure.cells;
      },
      pose: () => this.shownPose(structure),
      chunks: () => this.colliders?.describe(structure) ?? [],
    };
    structure.sight = sight;
    this.news.push((handlers) => handlers.add?.(sight));
  }

  private doubt(structure: ClientStructure | undefined): void {
    if (structure) this.doubts.set(structure, this.client.serverTime);
  }

  private update(): void {
    const now = this.client.serverTime;
    for (const [structure, since] of this.doubts) {
      if (structure.isFetching) continue;
      const isWrong = structure.checksum !== structure.entity.damageChecksum;
      if (isWrong && now < Math.max(since + PATIENCE_SECONDS, structure.changedTime + TRUST_SECONDS)) continue;
      this.doubts.delete(structure);
      if (isWrong) this.repair(structure);
    }
    this.fetches.sendDue();
  }

  private receive(target: object | undefined, changes: Changes): void {
    const structure = target && this.structures.get(target);
    if (structure === undefined) return;
    if (!structure.isFetching) this.apply(structure, changes);
    else if ((structure.held?.push(changes) ?? 0) > MAX_HELD_CHANGES) this.fetch(structure);
  }

  private apply(structure: ClientStructure, changes: Changes): void {
    const broken = replay(
      structure,
      changes,
      (cut) => this.announce(structure, cut),
      () => this.replace(structure, structure.grid),
    );
    structure.changedTime = this.client.serverTime;
    if (structure.check !== changes.check) {
      this.repair(structure);
      return;
    }
    for (const { cells, entity } of broken) {
      if (entity) this.addPiece(entity, structure.type, cells);
      else this.addCrumb(structure, cells);
    }
  }

  private announce(structure: ClientStructure, cut: Cut): void {
    const { sight } = structure;
    if (cut.count === 0 || sight === undefined) return;
    this.colliders?.dirty(structure, cut);
    this.news.push((handlers) => handlers.change?.(sight, { min: cut.min, max: cut.max }));
  }

  private replace(structure: ClientStructure, cells: CellBits): void {
    const { sight, cells: before } = structure;
    structure.replace(cells);
    if (sight === undefined) this.show(structure);
    else {
      const { min, max, count } = Cut.between(before, cells);
      if (count === 0) return;
      this.news.push((handlers) => handlers.change?.(sight, { min, max }));
    }
    this.colliders?.reset(structure);
  }

  private repair(structure: ClientStructure): void {
    this.repairs++;
    this.fetch(structure);
  }

  private fetch(structure: ClientStructure): void {
    const { grid, entity } = structure;
    let cells: CellBits = grid;
    structure.isFetching = true;
    structure.held = undefined;
    this.fetches.start(entity, {
      marked: () => {
        structure.held = [];
      },
      part: (brick, bytes) => {
        cells = withBrick(grid, cells, brick, bytes);
      },
      done: () => {
        const { held = [] } = structure;
        structure.isFetching = false;
        structure.held = undefined;
        structure.changedTime = this.client.serverTime;
        this.replace(structure, cells);
        for (const changes of held) this.receive(entity, changes);
        this.tell();
      },
    });
  }

  /** One that has just broken off is explained by a change that follows at once. Any other has to be asked for. */
  private expectPiece(entity: DebrisEntity): void {
    let piece: ReturnType<typeof unpackPiece>;
    const part = (_brick: number, bytes: ArrayLike<number>): void => {
      piece = unpackPiece(this.types, bytes);
    };
    const done = (): void => {
      if (piece) this.addPiece(entity, piece.type, piece.cells);
      this.tell();
    };
    this.fetches.start(entity, { part, done }, PATIENCE_SECONDS + this.client.roundTripMs / 1000);
  }

  private addPiece(entity: DebrisEntity, type: Destructible, cells: CellBits): void {
    if (!entity.alive || this.pieces.has(entity)) return;
    const pivot = pivotOf(type, cells);
    const pose = (): FullPose => meshPose(this.interpolated(entity), pivot);
    const sight: Sight = { role: "piece", type, entity, grid: type.grid, cells, pose, chunks: () => [] };
    this.fetches.cancel(entity);
    this.pieces.set(entity, { sight, collider: this.physics?.addCollider(shapeOfPiece(type, cells), entity, entity) });
    this.news.push((handlers) => handlers.add?.(sight));
  }

  private removePiece(entity: DebrisEntity): void {
    const piece = this.pieces.get(entity);
    this.fetches.cancel(entity);
    if (piece === undefined) return;
    this.pieces.delete(entity);
    piece.collider?.remove();
    this.news.push((handlers) => handlers.remove?.(piece.sight));
  }

  private addCrumb(structure: ClientStructure, cells: CellBits): void {
    if (this.maxCrumbs < 1) return;
    const endTime = this.client.serverTime + this.crumbSeconds;
    const crumb = new Crumb(structure.type, cells, this.shownPose(structure), endTime, this.random);
    this.crumbs.add(crumb);
    this.news.push((handlers) => handlers.add?.(crumb));
    this.endCrumbs();
  }

  private endCrumbs(): void {
    for (const crumb of this.crumbs) {
      if (this.crumbs.size <= this.maxCrumbs && crumb.endTime > this.client.serverTime) return;
      this.crumbs.delete(crumb);
      this.news.push((handlers) => handlers.remove?.(crumb));
    }
  }

  private moveCrumbs(): void {
    const seconds = Math.min(LONGEST_FRAME_SECONDS, this.client.serverTime - this.frameTime);
    this.frameTime = this.client.serverTime;
    this.endCrumbs();
    // The cells, and not their boxes, since those may still hold the crumb itself.
    const obstacles: Obstacles = (from, direction, maxMetres) => {
      const cell = this.castRay(from, direction, maxMetres);
      const except = (entity: object): boolean => this.has(entity);
      return this.physics?.castRay(from, direction, cell?.metres ?? maxMetres, { except }) ?? cell;
    };
    for (const crumb of this.crumbs) crumb.fall(seconds, obstacles);
  }
}
