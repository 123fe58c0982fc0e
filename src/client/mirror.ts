import { show } from "../core/errors.ts";
import { HISTORY_TICKS, History } from "../core/history.ts";
import { slotOf } from "../core/ids.ts";
import { type DiscreteSink, VIEW_TARGET } from "../protocol/state.ts";
import type { StateDefinition } from "../schema/definitions.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { EntityScope } from "../schema/field.ts";
import type { Game } from "../schema/game.ts";
import type { Callbacks } from "./callbacks.ts";
import type { LeaveReason } from "./entity.ts";
import { References } from "./references.ts";
import { Replica, replicaClassOf } from "./replica.ts";

/** The entities that a client has in 32 neighbouring slots. The server gives each page to one type. */
export interface MirrorPage {
  readonly type: EntityType;
  readonly rows: (Replica | undefined)[];
  count: number;
}

/** All of an entity, as an ENTER notice gives it. */
export interface Whole {
  readonly id: number;
  readonly type: EntityType;
  readonly role: number;
  readonly codes: number[];
  readonly stored: unknown[];
}

/** The entities that one client holds. Changing it runs none of the game's code: see `Callbacks`. */
export class Mirror implements EntityScope, DiscreteSink<Replica> {
  readonly pages = new Map<number, MirrorPage>();
  /** By type index. */
  readonly histories: readonly History[];
  readonly entities: readonly Set<Replica>[];
  readonly references: References;
  readonly callbacks: Callbacks;
  /** While the view target changes, notices about the old one and the new can arrive in either order. */
  readonly viewTargets = new Set<Replica>();
  /** The newest tick heard of, counted from the first one's low 16 bits; -1 before that. */
  tick = -1;
  private readonly game: Game;

  constructor(game: Game, callbacks: Callbacks) {
    this.game = game;
    this.callbacks = callbacks;
    this.histories = game.entityTypes.map((type) => new History(type.axes.length));
    this.entities = game.entityTypes.map(() => new Set());
    this.references = new References(this, callbacks);
  }

  advance(tick: number): void {
    if (tick <= this.tick) return;
    this.tick = tick;
    for (const history of this.histories) history.advance(tick);
  }

  at(slot: number): Replica | undefined {
    return this.pages.get(slot >>> 5)?.rows[slot & 31];
  }

  /** Takes an entity as it was at `tick`, whether or not it is already here. */
  put(slot: number, whole: Whole, tick: number): void {
    let entity = this.at(slot);
    if (entity?.id === whole.id) {
      this.overwrite(entity, whole, tick);
    } else {
      this.remove(slot, "destroyed");
      entity = this.add(slot, whole);
    }
    entity._role = whole.role;
    if (whole.role & VIEW_TARGET) this.viewTargets.add(entity);
    else this.viewTargets.delete(entity);
  }

  remove(slot: number, reason: LeaveReason): void {
    const page = this.pages.get(slot >>> 5);
    const entity = page?.rows[slot & 31];
    if (page === undefined || entity === undefined) return;
    page.rows[slot & 31] = undefined;
    if (--page.count === 0) this.pages.delete(slot >>> 5);
    if (entity._track >= 0) entity._history.close(entity);
    this.viewTargets.delete(entity);
    entity._stage = "left";
    this.entities[page.type.index].delete(entity);
    this.references.cameOrWent(entity);
    this.callbacks.left(entity, reason);
  }

  setDiscrete(entity: Replica, at: number, stored: unknown): void {
    const column = entity._type.discrete[at];
    if (column.field.equals(stored, entity._stored[at])) return;
    if (column === entity._type.teleports) entity._cuts |= 1;
    if (column.field.holdsEntities) this.references.invalidate(entity);
    else this.callbacks.mayChange(entity, column);
    entity._stored[at] = stored;
    if (!column.field.holdsEntities) entity._values[at] = stored;
  }

  /** `entity` as a replica; throws unless this client gave it out. */
  replicaOf(entity: unknown, path: string): Replica {
    if (entity instanceof Replica && entity._history === this.histories[entity._type.index]) return entity;
    throw new TypeError(`${path}: ${show(entity)} is not an entity of this client`);
  }

  idOf(entity: unknown, definition: object | undefined, path: string): number {
    const replica = this.replicaOf(entity, path);
    this.game.checkReference(replica._type, definition as StateDefinition | undefined, path);
    return replica.id;
  }

  find(id: number, definition: object | undefined): Replica | undefined {
    const entity = this.at(slotOf(id));
    return entity?.id === id && (definition === undefined || entity.is(definition)) ? entity : undefined;
  }

  private add(slot: number, { id, type, codes, stored }: Whole): Replica {
    const entity = new (replicaClassOf(type))(id, this.histories[type.index], codes, stored, this.tick);
    const page = this.pages.get(slot >>> 5) ?? { type, rows: new Array(32).fill(undefined), count: 0 };
    this.pages.set(slot >>> 5, page);
    page.rows[slot & 31] = entity;
    page.count++;
    this.entities[type.index].add(entity);
    this.references.cameOrWent(entity);
    this.callbacks.entered(entity);
    return entity;
  }

  private overwrite(entity: Replica, { type, codes, stored }: Whole, tick: number): void {
    if (this.callbacks.byType[type.index].watchesMotion) this.callbacks.mayMove(entity);
    entity._sample(this.tick, 0);
    // A large entity can arrive some ticks late, and any tick since then can be a baseline.
    for (let frame = Math.max(tick, this.tick - HISTORY_TICKS + 1); frame <= this.tick; frame++) {
      entity._history.codes.set(codes, entity._history.at(entity._track, frame));
    }
    for (const [at, value] of stored.entries()) this.setDiscrete(entity, at, value);
  }
}
