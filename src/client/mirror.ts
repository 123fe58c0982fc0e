import { show } from "../core/errors.ts";
import { HISTORY_TICKS, History } from "../core/history.ts";
import { idOf, NO_ENTITY, slotOf } from "../core/ids.ts";
import { type DiscreteSink, VIEW_TARGET } from "../protocol/state.ts";
import type { StateDefinition } from "../schema/definitions.ts";
import type { EntityScope } from "../schema/field.ts";
import type { Game } from "../schema/game.ts";
import type { Part } from "../schema/part.ts";
import type { Callbacks } from "./callbacks.ts";
import type { LeaveReason } from "./entity.ts";
import { References } from "./references.ts";
import { Replica, replicaClassOf } from "./replica.ts";

/** The entities that a client has in 32 neighbouring slots. The server gives each page to one part of one type. */
export interface MirrorPage {
  readonly part: Part;
  readonly rows: (Replica | undefined)[];
  count: number;
}

/** All of a part of an entity, as an ENTER notice gives it. */
export interface Whole {
  readonly id: number;
  readonly tag?: number;
  readonly part: Part;
  readonly role: number;
  readonly codes: number[];
  readonly stored: unknown[];
}

/** The entities that one client holds. Changing it runs none of the game's code: see `Callbacks`. */
export class Mirror implements EntityScope, DiscreteSink<Replica> {
  readonly pages = new Map<number, MirrorPage>();
  /** By part. */
  histories: readonly History[] = [];
  /** Those, and the ones of earlier servers. */
  readonly #everyHistory = new WeakSet<History>();
  /** By type. */
  readonly entities: readonly Set<Replica>[];
  /** By type, the last to have come. A singleton thus outlasts its server, so that drawing can go on. */
  readonly newest: Replica[] = [];
  readonly references: References;
  readonly callbacks: Callbacks;
  readonly parts: readonly Part[];
  /** While the view target changes, notices about the old one and the new can arrive in either order. */
  readonly viewTargets = new Set<Replica>();
  /** The newest tick heard of, counted from the first one's low 16 bits; -1 before that. */
  tick = -1;
  readonly #game: Game;

  constructor(game: Game, callbacks: Callbacks) {
    this.#game = game;
    this.callbacks = callbacks;
    this.parts = game.parts;
    this.entities = game.entityTypes.map(() => new Set());
    this.references = new References(this, callbacks);
  }

  advance(tick: number): void {
    if (tick <= this.tick) return;
    const isFirst = this.tick < 0;
    this.dropFormer();
    this.tick = tick;
    for (const history of this.histories) history.advance(tick);
    if (!isFirst) return;
    for (const placed of this.#game.level) {
      for (const part of placed.parts) {
        const slot = placed.slot + 32 * part.position;
        this.#add(slot, { id: idOf(slot, 1), part, role: 0, ...placed.asSent(part) });
      }
    }
  }

  /** Gets ready for a server. Each connection starts with this. The last one's entities stay until `dropFormer`. */
  clear(): void {
    this.useHistories(
      this.parts.map((part) => new History(part.axes.length)),
      -1,
    );
  }

  /** The server has something to show, so what is left from the last one leaves. */
  dropFormer(): void {
    if (this.tick >= 0) return;
    for (const [page, { rows }] of [...this.pages].sort(([a], [b]) => a - b)) {
      for (const row of rows.keys()) this.remove(32 * page + row, "out-of-range");
    }
  }

  useHistories(histories: readonly History[], tick: number): void {
    this.tick = tick;
    this.histories = histories;
    for (const history of histories) this.#everyHistory.add(history);
  }

  at(slot: number): Replica | undefined {
    return this.pages.get(slot >>> 5)?.rows[slot & 31];
  }

  /** Takes an entity as it was at `tick`, whether or not it is already here. */
  put(slot: number, whole: Whole, tick: number): void {
    let entity = this.at(slot);
    if (entity?.id === whole.id) {
      this.#overwrite(entity, whole, tick);
    } else {
      this.remove(slot, "destroyed");
      entity = this.#add(slot, whole);
    }
    entity._role = whole.role;
    entity._tag = whole.tag;
    if (whole.role & VIEW_TARGET) this.viewTargets.add(entity);
    else this.viewTargets.delete(entity);
  }

  remove(slot: number, reason: LeaveReason): void {
    const page = this.pages.get(slot >>> 5);
    const entity = page?.rows[slot & 31];
    if (page === undefined || entity === undefined) return;
    page.rows[slot & 31] = undefined;
    if (--page.count === 0) this.pages.delete(slot >>> 5);
    if (entity._track >= 0) entity._history.close(entity._track);
    this.viewTargets.delete(entity);
    entity._stage = "left";
    this.references.cameOrWent(entity);
    if (entity._main === entity) {
      this.entities[entity._type.index].delete(entity);
      this.callbacks.left(entity, reason);
    } else if (entity._main?.alive) {
      this.#link(entity._main, entity, undefined);
    }
  }

  setDiscrete(entity: Replica, at: number, stored: unknown): void {
    const column = entity._part.discrete[at];
    if (column.field.equals(stored, entity._stored[at])) return;
    if (column === entity._part.teleports && stored !== 0) entity._cuts |= 1;
    const isExposed = entity._part.exposed.includes(column);
    if (isExposed) this.references.invalidate(entity);
    else this.callbacks.mayChange(entity, column);
    entity._stored[at] = stored;
    if (!isExposed) entity._values[at] = stored;
  }

  /** `entity` as a replica; throws unless this client gave it out. */
  replicaOf(entity: unknown, path: string): Replica {
    if (entity instanceof Replica && (this.#isPresent(entity) || this.#everyHistory.has(entity._history)))
      return entity;
    throw new TypeError(`${path}: ${show(entity)} is not an entity of this client`);
  }

  idOf(entity: unknown, definition: object | undefined, path: string): number {
    const replica = this.replicaOf(entity, path);
    this.#game.checkReference(replica._type, definition as StateDefinition | undefined, path);
    // An earlier server's id could name another entity of this one.
    return this.#isPresent(replica) ? replica.id : NO_ENTITY;
  }

  find(id: number, definition: object | undefined): Replica | undefined {
    const entity = this.at(slotOf(id));
    return entity?.id === id && entity._main === entity && (definition === undefined || entity.is(definition))
      ? entity
      : undefined;
  }

  /** Whether it came from the present server. */
  #isPresent(entity: Replica): boolean {
    return entity._history === this.histories[entity._part.index];
  }

  #add(slot: number, { id, part, codes, stored }: Whole): Replica {
    const entity = new (replicaClassOf(part.type))(id, part, this.histories[part.index], codes, stored, this.tick);
    const page = this.pages.get(slot >>> 5) ?? { part, rows: new Array(32).fill(undefined), count: 0 };
    this.pages.set(slot >>> 5, page);
    page.rows[slot & 31] = entity;
    page.count++;
    this.references.cameOrWent(entity);
    if (part.position === 0) {
      this.entities[part.type.index].add(entity);
      this.newest[part.type.index] = entity;
      this.callbacks.entered(entity);
    }
    // The parts of an entity have the same generation, and slots a page apart.
    for (const other of part.position === 0 ? part.type.parts.slice(1) : [part]) {
      const main = this.at(slot - 32 * part.position);
      const follower = this.at(slot + 32 * (other.position - part.position));
      if (main !== undefined && follower?.id === main.id + 32 * other.position) this.#link(main, follower, follower);
    }
    return entity;
  }

  /** Gives an entity one of its other parts, or with no `present` takes that away. */
  #link(main: Replica, { _part: part }: Replica, present: Replica | undefined): void {
    for (const column of [...part.smooth, ...part.discrete]) this.callbacks.mayChange(main, column);
    (main._parts as (Replica | undefined)[])[part.position] = present;
    if (present !== undefined) present._main = main;
  }

  #overwrite(entity: Replica, { part, codes, stored }: Whole, tick: number): void {
    if (this.callbacks.byType[part.type.index].watchesMotion) this.callbacks.mayMove(entity);
    entity._sample(this.tick, 0, true);
    // A large entity can arrive some ticks late, and any tick since then can be a baseline.
    for (let frame = Math.max(tick, this.tick - HISTORY_TICKS + 1); frame <= this.tick; frame++) {
      entity._history.codes.set(codes, entity._history.at(entity._track, frame));
    }
    for (const [at, value] of stored.entries()) this.setDiscrete(entity, at, value);
  }
}
