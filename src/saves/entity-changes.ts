import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { slotOf } from "../core/ids.ts";
import type { Game } from "../schema/game.ts";
import type { Peer } from "../server/peer.ts";
import { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store, WriteReader } from "../store/store.ts";
import { type Columns, type Details, encodeColumns } from "./batch.ts";
import { Copier } from "./copier.ts";
import type { EntityData, Row } from "./format.ts";
import { Identities } from "./identities.ts";
import { goneName, Level, levelName } from "./level.ts";
import { writeNet } from "./net-data.ts";
import { References } from "./references.ts";
import { RowMarks } from "./row-marks.ts";

/** By id: the rows that the next save writes besides those of living entities, or `undefined` for one that it deletes. */
export type Pending = Map<string, Row | undefined>;

/** What an entity's record holds that today's definitions have no place for. It is written back with the entity. */
export type Leftovers = Pick<EntityData, "fields" | "aside">;

const membersOf = (object: object): string => JSON.stringify(object).slice(1, -1);

/** Follows which entities differ from their records. Its memory is bounded by the world's size, however long saving fails. */
export class EntityChanges implements WriteReader {
  readonly level: Level;
  readonly identities: Identities;
  readonly references: References;
  /** The level's entities whose record says that they are gone. */
  readonly gone = new Set<Handle>();
  private readonly leftovers = new Map<Handle, Pick<Details, "unknownFields"> & Pick<Leftovers, "aside">>();
  private readonly withLeftovers = new RowMarks();
  private readonly changed = new RowMarks();
  /** Those that have a record, or will once the saves that have been taken are written. */
  private readonly recorded = new RowMarks();
  private readonly copiers: readonly Copier[];
  /** By part. */
  private readonly hasSavedFields: readonly boolean[];
  private readonly store: Store;
  private readonly pending: Pending;
  private readonly version: number;

  constructor(game: Game, store: Store, pending: Pending, version: number) {
    this.store = store;
    this.pending = pending;
    this.version = version;
    this.level = new Level(game, store);
    this.identities = new Identities(store);
    this.references = new References(game, store, this.identities);
    this.copiers = game.entityTypes.map((type) => new Copier(type, this.identities));
    this.hasSavedFields = game.parts.map((part) => part.type.saved?.some((column) => column.part === part) === true);
    for (const [entity, place] of this.level.places) this.identities.adopt(entity, levelName(entity._type.name, place));
    for (const type of game.entityTypes)
      if (type.definition.kind === "singleton") this.identities.adopt(store.all(type)[0], type.name);
    store.settle();
    store.readers.push(this);
  }

  written(page: Page, rows: number): void {
    if (page.type.saved === undefined) return;
    this.changed.add(page.main.index, this.hasSavedFields[page.part.index] ? rows : rows & page.fresh);
    this.references.written(page, rows);
  }

  edited(entity: Handle, property: string): void {
    if (property === "net.forceUpdate") return;
    if (property === "net.instigator") this.references.absentInstigators.delete(entity);
    this.markChanged(entity);
    if (property === "owner" || property === "persistent")
      for (const owned of this.store.ownership.allOwnedBy(entity)) this.markChanged(owned);
  }

  despawned(entity: Handle): void {
    const name = this.identities.release(entity);
    this.references.despawned(entity);
    if (entity._type.saved === undefined) return;
    this.changed.delete(slotOf(entity.id));
    if (this.recorded.delete(slotOf(entity.id))) this.pending.set(name as string, undefined);
    if (this.withLeftovers.delete(slotOf(entity.id))) this.leftovers.delete(entity);
    this.setGone(entity, true);
  }

  markChanged({ _type, _page, _row }: Handle): void {
    if (_type.saved !== undefined) this.changed.add(_page.index, 1 << _row);
  }

  keepLeftovers(entity: Handle, { fields, aside }: Leftovers): void {
    this.leftovers.set(entity, { unknownFields: membersOf(fields), aside });
    this.withLeftovers.add(entity._page.index, 1 << entity._row);
  }

  /** The entity has been made from its record. Call this once the store has settled. */
  markLoaded(entity: Handle, isAsRecorded: boolean): void {
    this.recorded.add(entity._page.index, 1 << entity._row);
    if (isAsRecorded) this.changed.delete(entity._slot);
    else this.markChanged(entity);
  }

  /** Copies what has changed since the last time. */
  take(): Columns[] {
    this.store.settle();
    this.changed.drain((index, rows) => {
      const page = this.store.pages[index];
      const special =
        rows & (page.owned | page.overridden | page.placed | page.unsaved | this.withLeftovers.rowsOf(index));
      this.copiers[page.type.index].add(page, rows & ~special);
      this.recorded.add(index, rows & ~special);
      for (let rest = special; rest !== 0; rest = withoutLowestBit(rest))
        this.copy(page.handles[lowestBit(rest)] as Handle);
    });
    return this.copiers.flatMap((copier) => copier.take());
  }

  /** The rows of all that `owner` owns, which is about to despawn. Its records are then left as they are. */
  pack(owner: object): Row[] {
    this.store.settle();
    const packed = this.store.ownership.allOwnedBy(owner).filter((entity) => this.copy(entity));
    for (const entity of packed) {
      this.recorded.delete(entity._slot);
      this.references.leaving(entity);
    }
    return this.copiers.flatMap((copier) => copier.take()).flatMap((columns) => encodeColumns(columns, this.version));
  }

  /** Returns whether it is saved. If not, any record of it is deleted. */
  private copy(entity: Handle): boolean {
    if (entity._type.saved === undefined) return false;
    const account = this.accountOf(entity);
    this.setGone(entity, account !== null);
    if (account === undefined) {
      if (this.recorded.delete(entity._slot)) this.pending.set(this.identities.nameAt(entity._slot), undefined);
      return false;
    }
    this.recorded.add(entity._page.index, 1 << entity._row);
    this.copiers[entity._type.index].addWithDetails(entity._page, entity._row, this.detailsOf(entity, account));
    return true;
  }

  /** `null` for the world's. `undefined` if it is not saved, or despawns with something that is not. */
  private accountOf(entity: Handle): string | null | undefined {
    for (let link = entity; ; ) {
      const { owner, _type: type } = link;
      // The level and the singletons are there after any load.
      const isGiven = type.saved === undefined && (type.definition.kind === "singleton" || this.level.places.has(link));
      if (owner === undefined) return link.persistent || isGiven ? null : undefined;
      if (!link.persistent) return undefined;
      if (!(owner instanceof Handle)) return (owner as Peer).account;
      link = owner;
    }
  }

  private detailsOf(entity: Handle, account: string | null): Details {
    const { owner } = entity;
    const { unknownFields = "", aside } = this.leftovers.get(entity) ?? {};
    const placed = account === null ? this.level.places.get(entity) : undefined;
    const rest: Omit<EntityData, "fields"> = {
      owner: owner instanceof Handle ? this.identities.nameAt(owner._slot) : undefined,
      placed,
      net: writeNet(entity, placed !== undefined, this.identities, this.references),
      aside,
    };
    return { account, unknownFields, rest: membersOf(rest) };
  }

  /** One that a player has taken is gone from the level too, and has a record like any other entity. */
  private setGone(entity: Handle, isGone: boolean): void {
    const placed = this.level.places.get(entity);
    if (placed === undefined || this.gone.has(entity) === isGone) return;
    if (isGone) this.gone.add(entity);
    else this.gone.delete(entity);
    const type = entity._type.name;
    const id = goneName(type, placed);
    const data = JSON.stringify({ fields: {}, placed, gone: true } satisfies EntityData);
    this.pending.set(id, isGone ? { id, account: null, type, version: this.version, data } : undefined);
  }
}
