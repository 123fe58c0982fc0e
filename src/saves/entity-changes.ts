import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { slotOf } from "../core/ids.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store, WriteReader } from "../store/store.ts";
import { type Columns, type Details, encodeColumns } from "./batch.ts";
import { Copier } from "./copier.ts";
import type { EntityData, Row } from "./format.ts";
import type { Identities } from "./identities.ts";
import { goneName, type Level } from "./level.ts";
import { namesOf } from "./names.ts";
import { writeNet } from "./net-data.ts";
import type { References } from "./references.ts";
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
  private readonly server: Server;

  constructor(server: Server, pending: Pending, version: number) {
    const { game } = server;
    const { store } = server.replication;
    const names = namesOf(server);
    this.store = store;
    this.pending = pending;
    this.version = version;
    this.server = server;
    this.level = names.level;
    this.identities = names.identities;
    this.references = names.references;
    this.copiers = game.entityTypes.map((type) => new Copier(type, this.identities));
    this.hasSavedFields = game.parts.map((part) => part.type.saved?.some((column) => column.part === part) === true);
    names.onRelease.push((entity, name) => this.released(entity, name));
    store.settle();
    store.readers.push(this);
  }

  written(page: Page, rows: number): void {
    if (page.type.saved === undefined) return;
    this.changed.add(page.main.index, this.hasSavedFields[page.part.index] ? rows : rows & page.fresh);
  }

  edited(entity: Handle, property: string): void {
    if (property === "net.forceUpdate") return;
    this.markChanged(entity);
    if (property === "owner" || property === "persistent")
      for (const owned of this.store.ownership.allOwnedBy(entity)) this.markChanged(owned);
  }

  despawned(): void {}

  turned(entity: Handle): void {
    this.markChanged(entity);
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
    this.changed.drain((index, changed) => {
      const page = this.store.pages[index];
      const rows = changed & ~page.copies;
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
    return this.rowsOf(this.store.ownership.allOwnedBy(owner), (entity) => this.references.leaving(entity));
  }

  /** The rows of entities that are going to another zone. The next save deletes their records. */
  handOver(entities: readonly Handle[]): Row[] {
    const rows = this.rowsOf(entities, (entity) => this.pending.set(this.identities.nameAt(entity._slot), undefined));
    // The next zone has the level too, and must know what a player has taken from it.
    return [...rows, ...entities.filter((entity) => this.gone.has(entity)).map((entity) => this.goneRowOf(entity))];
  }

  leftoversOf(entity: Handle): Leftovers | undefined {
    const kept = this.leftovers.get(entity);
    return kept && { fields: JSON.parse(`{${kept.unknownFields}}`), aside: kept.aside };
  }

  private rowsOf(entities: readonly Handle[], letGo: (entity: Handle) => void): Row[] {
    this.store.settle();
    for (const entity of entities.filter((entity) => this.copy(entity))) {
      this.recorded.delete(entity._slot);
      letGo(entity);
    }
    return this.copiers
      .flatMap((copier) => copier.take())
      .flatMap((columns) => [...encodeColumns(columns, this.version)]);
  }

  private released(entity: Handle, name: string | undefined): void {
    if (entity._type.saved === undefined) return;
    this.changed.delete(slotOf(entity.id));
    const wasRecorded = this.recorded.delete(slotOf(entity.id));
    if (this.withLeftovers.delete(slotOf(entity.id))) this.leftovers.delete(entity);
    if (entity.isCopy) return;
    if (wasRecorded) this.pending.set(name as string, undefined);
    this.setGone(entity, true);
  }

  /** Returns whether it is saved. If not, any record of it is deleted. */
  private copy(entity: Handle): boolean {
    if (entity._type.saved === undefined || entity.isCopy) return false;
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
      seen: account === null || owner instanceof Handle ? undefined : this.server.time,
    };
    return { account, unknownFields, rest: membersOf(rest) };
  }

  /** One that a player has taken is gone from the level too, and has a record like any other entity. */
  private setGone(entity: Handle, isGone: boolean): void {
    if (!this.level.places.has(entity) || this.gone.has(entity) === isGone) return;
    if (isGone) this.gone.add(entity);
    else this.gone.delete(entity);
    const row = this.goneRowOf(entity);
    this.pending.set(row.id, isGone ? row : undefined);
  }

  private goneRowOf(entity: Handle): Row {
    const placed = this.level.places.get(entity) as string;
    const type = entity._type.name;
    const data = JSON.stringify({ fields: {}, placed, gone: true } satisfies EntityData);
    return { id: goneName(type, placed), account: null, type, version: this.version, data };
  }
}
