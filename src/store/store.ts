import { grown, IntList } from "../core/arrays.ts";
import { lowestBit } from "../core/bits.ts";
import { show } from "../core/errors.ts";
import { History } from "../core/history.ts";
import { idOf, MAX_GENERATION, MAX_SLOTS, NO_ENTITY, slotOf } from "../core/ids.ts";
import type { Vec3 } from "../core/vectors.ts";
import { checkMembers } from "../schema/composite-fields.ts";
import type { StateDefinition } from "../schema/definitions.ts";
import type { Column, EntityType } from "../schema/entity-type.ts";
import type { EntityScope } from "../schema/field.ts";
import type { Game } from "../schema/game.ts";
import { Handle, handleClassOf, writeExact } from "./handle.ts";
import { Ownership } from "./ownership.ts";
import { PAGE_ROWS, Page } from "./page.ts";
import { type Layer, Space } from "./space.ts";

/** The pages of one entity type. */
interface Shelf {
  readonly pages: Page[];
  /** Those with a free row. */
  readonly open: Page[];
  readonly history: History;
  readonly layer: Layer | undefined;
  count: number;
}

const found = new IntList();

/** All the entities of one server. */
export class Store implements EntityScope {
  readonly pages: Page[] = [];
  readonly shelves: readonly Shelf[];
  readonly space = new Space();
  readonly ownership: Ownership = new Ownership(this);
  /** The pages whose `written` mask is set, and those whose `dirty` mask is. */
  readonly writtenPages = new IntList();
  readonly dirtyPages = new IntList();
  /** Slots whose entities have despawned. They are not reused until clients have been told. */
  readonly despawned = new IntList();
  capturedTick: number;
  /** By slot: that of its entity, or of its last one. */
  generations = new Int32Array(0);
  private readonly game: Game;

  constructor(game: Game, tick: number) {
    this.game = game;
    this.capturedTick = tick;
    this.shelves = game.entityTypes.map((type) => ({
      pages: [],
      open: [],
      history: new History(type.axes.length),
      layer: type.place && this.space.layerFor(type.cullDistance),
      count: 0,
    }));
  }

  spawn(type: EntityType, given: unknown, owner: object | undefined): Handle {
    // Everything is checked first, so that a mistake leaves nothing behind.
    checkMembers(given, type.definition.fields as object, type.name);
    const accept = ({ name, field, path, initial }: Column): unknown =>
      field.isGivenIn(given, name) ? field.accept(given[name], path, this) : initial;
    const smooth = type.smooth.map(accept);
    const discrete = type.discrete.map(accept);
    this.ownership.check(owner, `${type.name}.owner`);

    const handle = this.allocate(type);
    const { _page: page, _row: row } = handle;
    for (const [i, column] of type.smooth.entries()) writeExact(page, row, column, column.field.axes.length, smooth[i]);
    for (const [at, stored] of discrete.entries()) page.values[row * discrete.length + at] = stored;
    page.touch(row, type.name);
    page.fresh |= 1 << row;
    if (owner !== undefined) this.ownership.assign(handle, owner);
    return handle;
  }

  /** Despawns an entity and all that it owns. */
  despawn(entity: Handle): void {
    if (!entity.alive) return;
    for (const handle of [entity, ...this.ownership.allOwnedBy(entity)]) {
      this.ownership.release(handle);
      this.ownership.transferred.delete(handle);
      this.space.remove(handle._page, handle._row);
      this.shelves[handle._type.index].count--;
      this.despawned.push(handle._slot);
      handle._detach();
    }
  }

  /** Lets the slots of despawned entities be used again. */
  releaseDespawned(): void {
    for (let i = 0; i < this.despawned.length; i++) {
      const slot = this.despawned.items[i];
      // A slot that has used up its generations stays taken, so that no id ever comes twice.
      if (this.generations[slot] === MAX_GENERATION) continue;
      const page = this.pages[slot >>> 5];
      if (page.taken === -1) this.shelves[page.type.index].open.push(page);
      page.taken &= ~(1 << slot);
    }
    this.despawned.length = 0;
  }

  /** Brings `space` up to date with what has been written. Assignments leave this for later, which keeps them cheap. */
  settle(): void {
    const { writtenPages } = this;
    for (let i = 0; i < writtenPages.length; i++) {
      const page = this.pages[writtenPages.items[i]];
      if (page.written === 0) continue;
      if (page.dirty === 0) this.dirtyPages.push(page.index);
      if (page.layer !== undefined) this.space.follow(page, page.written);
      page.dirty |= page.written;
      page.written = 0;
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

  within(type: EntityType, { x, y, z }: Vec3, radius: number): Handle[] {
    const { layer } = this.shelves[type.index];
    if (layer === undefined) throw new TypeError(`${type.name}: a query by radius needs a t.position() field`);
    this.settle();
    found.length = 0;
    this.space.collectNear(layer, x, y, z, radius, found);
    const near: Handle[] = [];
    for (let i = 0; i < found.length; i++) {
      const page = this.pages[found.items[i] >>> 5];
      const row = found.items[i] & 31;
      if (page.type === type && page.distanceSquared(row, x, y, z) <= radius ** 2)
        near.push(page.handles[row] as Handle);
    }
    return near;
  }

  /** `entity` as a handle; throws unless it is an entity of this store, living or not. */
  handleOf(entity: unknown, path: string): Handle {
    if (entity instanceof Handle && entity._page.store === this) return entity;
    throw new TypeError(`${path}: ${show(entity)} is not an entity of this server`);
  }

  idOf(entity: unknown, definition: object | undefined, path: string): number {
    const handle = this.handleOf(entity, path);
    this.game.checkReference(handle._type, definition as StateDefinition | undefined, path);
    return handle.alive ? handle.id : NO_ENTITY;
  }

  find(id: number, definition: object | undefined): Handle | undefined {
    const handle = this.handleAt(slotOf(id));
    return handle?.id === id && (definition === undefined || handle.is(definition)) ? handle : undefined;
  }

  private allocate(type: EntityType): Handle {
    const shelf = this.shelves[type.index];
    if (shelf.open.length === 0) {
      if (this.pages.length * PAGE_ROWS === MAX_SLOTS)
        throw new RangeError(`A server holds at most ${MAX_SLOTS} entities`);
      const page = new Page(this, type, shelf.history, shelf.layer, this.pages.length);
      this.pages.push(page);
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
