import { grown, IntList } from "../core/arrays.ts";
import { lowestBit } from "../core/bits.ts";
import { show } from "../core/errors.ts";
import { History } from "../core/history.ts";
import { idOf, MAX_GENERATION, MAX_SLOTS, NO_ENTITY, slotOf } from "../core/ids.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { StateDefinition } from "../schema/definitions.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { LiveScope } from "../schema/field.ts";
import type { Game } from "../schema/game.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import { liveValue, writeExact } from "./accessors.ts";
import { carry } from "./attachments.ts";
import { enliven } from "./collections/enliven.ts";
import { Handle, handleClassOf } from "./handle.ts";
import { Ownership } from "./ownership.ts";
import { PAGE_ROWS, Page } from "./page.ts";
import { Space } from "./space.ts";

/** Something that follows writes on its own schedule, beside replication. */
export interface WriteReader {
  written?(page: Page, rows: number): void;
  despawned?(entity: Handle): void;
  /** Its `persistent` has changed, or its `owner` or a setting of its `net` is being set. */
  edited?(entity: Handle, property: string): void;
  /** It has become a copy, or ceased to be one. */
  turned?(entity: Handle): void;
}

/**
 * `"owner-left"`: it went with a peer that left. If it is saved, it will be back with all that it holds.
 * `"moved"`: it has changed zones, and is still alive here. `"out-of-range"`: a copy is no longer kept.
 */
export type DespawnReason = "despawned" | "owner-left" | "moved" | "out-of-range";

/** The pages of one entity type's main part. */
interface Shelf {
  readonly pages: Page[];
  /** Those with a free row. */
  readonly open: Page[];
  /** Of originals and of copies. */
  count: number;
  copyCount: number;
}

const found = new IntList();

/** All the entities of one server. */
export class Store implements LiveScope {
  readonly enliven = enliven;
  readonly pages: Page[] = [];
  readonly shelves: readonly Shelf[];
  /** By part. */
  readonly histories: readonly History[];
  readonly readers: WriteReader[] = [];
  /** Told of each despawned entity once all that goes with it has gone, so it may spawn and despawn. */
  afterDespawn: ((entity: Handle, reason: DespawnReason) => void) | undefined = undefined;
  /** Entities for which something has changed in this tick about who gets them, and about when. */
  readonly reconfigured = new Set<Handle>();
  readonly retimed = new Set<Handle>();
  /** Set while the game's rules are being asked who sees what, which they may not change. */
  isLocked = false;
  /** In a cluster: what tells clients a slot's entity from those on other servers, in 48 bits, or 0 if its id does. */
  tagAt: ((slot: number) => number) | undefined = undefined;
  /** Makes an entity's `net`. */
  readonly controlsFor: (entity: Handle) => object;
  readonly space = new Space();
  readonly ownership: Ownership = new Ownership(this);
  /** The pages whose `written` mask is set, and those whose `dirty` mask is. */
  readonly writtenPages = new IntList();
  readonly dirtyPages = new IntList();
  /** The slots of all the parts of entities that have despawned. They are not reused until clients have been told. */
  readonly despawned = new IntList();
  /** Those among them that are only out of this zone's range. */
  readonly withdrawn = new Set<number>();
  startTick: number;
  capturedTick: number;
  /** By slot: that of its entity, or of its last one. */
  generations = new Int32Array(0);
  private isCopying = false;
  private readonly game: Game;

  constructor(game: Game, tick: number, controlsFor: (entity: Handle) => object) {
    this.game = game;
    this.startTick = tick;
    this.capturedTick = tick;
    this.controlsFor = controlsFor;
    this.histories = game.parts.map((part) => new History(part.axes.length));
    this.shelves = game.entityTypes.map(() => ({ pages: [], open: [], count: 0, copyCount: 0 }));
    for (const { type, values } of game.level) {
      const { _page: page, _row: row } = this.spawn(type, values, undefined);
      page.placed |= 1 << row;
      for (const part of page.parts) part.captureFresh(1 << row, tick);
    }
  }

  /** `values` are from `type.accept`. */
  spawn(type: EntityType, values: readonly unknown[], owner: object | undefined, isCopy = false): Handle {
    this.checkUnlocked(`${type.name}: spawning`);
    this.ownership.check(owner, `${type.name}.owner`);
    const handle = this.allocate(type);
    const { _page: main, _row: row } = handle;
    let next = 0;
    for (const column of type.columns.values()) {
      const page = main.parts[column.part.position];
      const stored = values[next++];
      if (column.field instanceof SmoothField) writeExact(page, row, column as Column<SmoothField>, stored);
      else
        page.values[row * column.part.discrete.length + column.at] = liveValue(
          handle,
          column,
          stored,
          this.capturedTick,
        );
    }
    for (const page of main.parts) {
      const { teleports, discrete } = page.part;
      if (teleports !== undefined) page.values[row * discrete.length + teleports.at] = 0;
      page.touch(row, type.name);
      page.fresh |= 1 << row;
    }
    if (isCopy) this.markCopy(handle, true);
    if (owner !== undefined) this.ownership.assign(handle, owner);
    return handle;
  }

  /** Turns an original into a copy or back, in place. */
  setCopy(entity: Handle, isCopy: boolean): void {
    // Readers must hear of earlier writes as what they were.
    this.settle();
    this.markCopy(entity, isCopy);
    for (const reader of this.readers) reader.turned?.(entity);
  }

  /** Lets `edit`, which runs none of the game's code, write to copies. */
  editCopies(edit: () => void): void {
    const { isCopying } = this;
    this.isCopying = true;
    try {
      edit();
    } finally {
      this.isCopying = isCopying;
    }
  }

  checkCopying(path: string): void {
    if (this.isCopying) return;
    throw new Error(`${path}: this is a read-only copy of another zone's entity; check .isCopy, or use server.errand`);
  }

  /** Despawns an entity and all that it owns. Copies among those stay, as their own zones have the say. */
  despawn(entity: Handle, reason: DespawnReason = "despawned"): void {
    if (!entity.alive) return;
    this.checkUnlocked(`${entity._type.name}: despawning`);
    const going = [entity];
    for (const owner of going) {
      if (((owner._page.leading >>> owner._row) & 1) === 0) continue;
      for (const owned of [...this.ownership.directlyOwnedBy(owner)]) {
        if (owned.isCopy) this.ownership.assign(owned, undefined);
        else going.push(owned);
      }
    }
    for (const handle of going) {
      const { _page: main, _row: row } = handle;
      this.ownership.release(handle);
      this.ownership.transferred.delete(handle);
      for (const other of main.overridesOf(row)?.unlink(handle) ?? []) this.reconfigured.add(other);
      this.reconfigured.delete(handle);
      this.retimed.delete(handle);
      this.shelves[handle._type.index][handle.isCopy ? "copyCount" : "count"]--;
      for (const page of main.parts) {
        this.space.remove(page, row);
        this.despawned.push(page.index * PAGE_ROWS + row);
        if (reason === "out-of-range") this.withdrawn.add(page.index * PAGE_ROWS + row);
      }
      handle._detach();
      for (const reader of this.readers) reader.despawned?.(handle);
    }
    for (const handle of going) this.afterDespawn?.(handle, reason);
  }

  /** Notes a change to something other than a field. Throws unless the game may now change who sees `entity`. */
  beginEdit(entity: Handle, property: string, apply?: () => void): void {
    const path = `${entity._type.name}.${property}`;
    if (!entity.alive) entity._page.touch(0, path);
    // Who controls an entity is each server's own business.
    if (entity.isCopy && property !== "net.controller") this.checkCopying(path);
    this.checkUnlocked(`${path}: changing this`);
    apply?.();
    for (const reader of this.readers) if (entity.alive) reader.edited?.(entity, property);
  }

  checkUnlocked(action: string): void {
    if (this.isLocked) throw new Error(`${action} is not possible from inside a rule, which may only read`);
  }

  /** Lets the slots of despawned entities be used again. */
  releaseDespawned(): void {
    for (let i = 0; i < this.despawned.length; i++) {
      const slot = this.despawned.items[i];
      const page = this.pages[slot >>> 5];
      // A slot that has used up its generations stays taken, so that no id ever comes twice. So does one of the level's.
      if (page.main !== page || this.generations[slot] === MAX_GENERATION || (page.placed & (1 << slot)) !== 0)
        continue;
      if (page.taken === -1) this.shelves[page.type.index].open.push(page);
      page.taken &= ~(1 << slot);
    }
    this.despawned.length = 0;
    if (this.withdrawn.size > 0) this.withdrawn.clear();
  }

  /** Brings `space` up to date with what has been written. Assignments leave this for later, which keeps them cheap. */
  settle(): void {
    const { writtenPages } = this;
    for (let i = 0; i < writtenPages.length; i++) {
      const page = this.pages[writtenPages.items[i]];
      const { written, main } = page;
      if (written === 0) continue;
      if (page.dirty === 0) this.dirtyPages.push(page.index);
      page.dirty |= written;
      page.written = 0;
      if ((written & main.overridden) !== 0) carry(page, written & main.overridden);
      if (page.part.teleports !== undefined)
        for (const part of page.parts) if (part.layer) this.space.follow(part, written);
      for (const reader of this.readers) reader.written?.(page, written);
    }
    writtenPages.length = 0;
  }

  handleAt(slot: number): Handle | undefined {
    return this.pages[slot >>> 5]?.handles[slot & 31];
  }

  all(type: EntityType): Handle[] {
    const all: Handle[] = [];
    for (const page of this.shelves[type.index].pages) {
      for (const handle of page.handles) if (handle !== undefined) all.push(handle);
    }
    return all;
  }

  within(types: readonly EntityType[], { x, y, z }: Vec3, radius: number): Handle[] {
    const parts = types.map(({ name, place, parts }) => {
      if (place === undefined) throw new TypeError(`${name}: a query by radius needs a t.position() field`);
      return parts[0];
    });
    this.settle();
    found.length = 0;
    this.space.collectNear(parts, x, y, z, radius, found);
    const near: Handle[] = [];
    for (let i = 0; i < found.length; i++) {
      const page = this.pages[found.items[i] >>> 5];
      const row = found.items[i] & 31;
      const isMeant = parts.length > 1 || page.part === parts[0];
      if (isMeant && page.distanceSquared(row, x, y, z) <= radius ** 2 && parts.includes(page.part))
        near.push(page.handles[row] as Handle);
    }
    return near;
  }

  /** `entity` as a handle; throws unless it is an entity of this store, living or not. */
  handleOf(entity: unknown, path: string): Handle {
    if (entity instanceof Handle && entity._page.store === this) return entity;
    throw new TypeError(`${path}: ${show(entity)} is not an entity of this server`);
  }

  /** As `handleOf`, but it also throws for a singleton, or for an entity that is not of `definition`. */
  entityOf(entity: unknown, path: string, definition?: object): Handle {
    const handle = this.handleOf(entity, path);
    this.game.checkReference(handle._type, definition as StateDefinition | undefined, path);
    return handle;
  }

  idOf(entity: unknown, definition: object | undefined, path: string): number {
    const handle = this.entityOf(entity, path, definition);
    return handle.alive ? handle.id : NO_ENTITY;
  }

  find(id: number, definition: object | undefined): Handle | undefined {
    const handle = this.handleAt(slotOf(id));
    return handle?.id === id && (definition === undefined || handle.is(definition)) ? handle : undefined;
  }

  private markCopy({ _page: main, _row: row, _type: type }: Handle, isCopy: boolean): void {
    const shelf = this.shelves[type.index];
    for (const page of main.parts) page.copies ^= 1 << row;
    shelf.count += isCopy ? -1 : 1;
    shelf.copyCount += isCopy ? 1 : -1;
  }

  private allocate(type: EntityType): Handle {
    const shelf = this.shelves[type.index];
    if (shelf.open.length === 0) {
      if ((this.pages.length + type.parts.length) * PAGE_ROWS > MAX_SLOTS)
        throw new RangeError(
          `A server holds at most ${MAX_SLOTS} entities, counting each once more for each condition on its fields`,
        );
      const [page] = Page.create(this, type, this.pages.length);
      this.pages.push(...page.parts);
      shelf.pages.push(page);
      shelf.open.push(page);
      this.generations = grown(this.generations, this.pages.length * PAGE_ROWS);
    }
    const page = shelf.open[shelf.open.length - 1];
    const row = lowestBit(~page.taken);
    const slot = page.index * PAGE_ROWS + row;
    page.taken |= 1 << row;
    if (page.taken === -1) shelf.open.pop();
    shelf.count++;
    const handle = new (handleClassOf(type))(idOf(slot, ++this.generations[slot]), page, row);
    page.handles[row] = handle;
    return handle;
  }
}
