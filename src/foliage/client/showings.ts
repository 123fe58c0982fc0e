import type { Client, Hooks, Tile, Tiles, Unsubscribe } from "../../index.ts";
import type { Foliage } from "../definition.ts";
import type { FoliageClientEntity } from "../entity.ts";
import { addressOf, type FoliageInstance, idOf, indexOf, tileOf } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { CHECKSUM_KEY } from "../messages.ts";
import { Knowledge } from "./knowledge.ts";
import { ShownTiles } from "./shown-tiles.ts";

/** How an instance that stands is shown. */
export type ShownAs = "instance" | "stand-in" | "entity";

/** Draws a foliage, or follows it. Between any two calls, each instance is shown in at most one way. */
export interface FoliageWatcher<Kind extends FoliageKind = FoliageKind> {
  /** Draw these as instances. */
  addTile?(tile: Tile, instances: readonly FoliageInstance<Kind>[]): unknown;
  /** Stop drawing a tile's instances. Its stand-ins and entities stay. */
  removeTile?(tile: Tile): unknown;
  /** `undefined` is not shown at all: it is felled, or its tile is not shown. */
  change?(instance: FoliageInstance<Kind>, now: ShownAs | undefined, before: ShownAs | undefined): unknown;
}

/** An instance of which there is anything to say. The others have no object. */
interface Showing {
  readonly id: number;
  known: Knowledge;
  instance: FoliageInstance | undefined;
  form: ShownAs | "gone";
  standIn: { hits: number; sinceMs: number | undefined } | undefined;
  /** When the client last heard of it, or asked. */
  heardAtMs: number;
}

export interface ShowingSettings {
  readonly tiles: Tiles | undefined;
  readonly maxChangesPerFrame: number;
  readonly standInMs: number;
  /** A tile has been shown or hidden, or an instance has fallen or grown. */
  tileChanged(tile: Tile): void;
  instanceChanged(id: number, fallen: FoliageInstance | undefined): void;
}

const SWEEP_MS = 500;
/** The set usually follows an entity's end within a tick or two. After this long, the server is asked. */
const DOUBT_MS = 1000;
const DOUBTS_PER_SWEEP = 8;
/** What is known of an instance outside the client's tiles is kept until nothing older can still be on its way. */
const FORGET_MS = 30_000;

/** Decides how each instance is shown, from all that the client hears, and tells the watchers. */
export class Showings {
  readonly tiles: ShownTiles;
  readonly subscriptions: Unsubscribe[];
  private readonly byTile = new Map<number, Map<number, Showing>>();
  private readonly standIns = new Set<Showing>();
  /** Those that are ahead of the set, in the order of asking. */
  private readonly doubted = new Set<Showing>();
  private readonly watchers: Hooks<[(watcher: FoliageWatcher) => unknown]>;
  private readonly client: Client;
  private readonly definition: Foliage;
  private readonly settings: ShowingSettings;
  private nowMs = 0;
  private sweptAtMs = 0;

  constructor(client: Client, definition: Foliage, settings: ShowingSettings) {
    const { messages, entityTypes, name } = definition;
    this.client = client;
    this.definition = definition;
    this.settings = settings;
    this.watchers = client.createHooks(`${name}: watch`);
    this.tiles = new ShownTiles(client, definition, settings.tiles, (tile, isShown) => this.showTile(tile, isShown));
    const put = (index: number, value: number, tile: number): void => {
      if (index === CHECKSUM_KEY) this.tiles.opened(tile, value);
      else this.learn(idOf(tile, index), (known) => known.recordAdded(value));
    };
    const entityId = ({ origin }: FoliageClientEntity): number => idOf(origin.tile, origin.index);
    this.subscriptions = [
      client.onMirroredSet(messages.gone, {
        perFrame: settings.maxChangesPerFrame,
        add: put,
        change: (index, value, _previous, tile) => put(index, value, tile),
        remove: (index, _value, tile) => {
          if (index === CHECKSUM_KEY) this.tiles.closed(tile);
          else this.learn(idOf(tile, index), (known) => known.recordRemoved());
        },
        complete: (tile) => {
          for (const { id } of this.byTile.get(tile)?.values() ?? []) this.learn(id, (known) => known.tileListed());
          this.tiles.listed(tile);
        },
      }),
      ...[...entityTypes].flatMap((type) => [
        client.onEnter(type, (entity) => this.learn(entityId(entity), (known) => known.entered(entity))),
        client.onLeave(type, (entity, why) =>
          this.learn(entityId(entity), (known) => known.left(entity, why === "destroyed")),
        ),
      ]),
      client.onEvent(messages.felled, ({ tile, index, stamp }) =>
        this.learn(idOf(tile, index), (known) => known.felled(stamp)),
      ),
      client.onEvent(messages.stands, ({ tile, index, stamp, now }) =>
        this.learn(idOf(tile, index), (known) => known.stands(stamp, now)),
      ),
      client.onReset(() => this.carryOver()),
      client.addOverlay({ advance: (nowMs) => this.advance(nowMs) }),
      this.tiles.stop,
    ];
  }

  isGone(id: number): boolean {
    return this.find(id)?.form === "gone";
  }

  shownAs(id: number): ShownAs | undefined {
    return this.visibleForm(id, this.find(id)?.form ?? "instance");
  }

  entityOf(id: number): FoliageClientEntity | undefined {
    return this.find(id)?.known.entity;
  }

  /** Starts with all that is shown. */
  watch(watcher: FoliageWatcher): Unsubscribe {
    for (const { tile } of this.tiles.patches.values()) watcher.addTile?.(tile, this.instancesIn(tile));
    for (const showing of this.all())
      if (showing.form === "entity" || showing.form === "stand-in")
        watcher.change?.(this.instanceOf(showing), showing.form, undefined);
    return this.watchers.add((tell) => tell(watcher));
  }

  /** Shows a stand-in for one more hit, unless there is an entity to show. */
  addHit(instance: FoliageInstance): void {
    const showing = this.showingOf(instance.id);
    showing.instance = instance;
    showing.standIn = { hits: (showing.standIn?.hits ?? 0) + 1, sinceMs: undefined };
    this.review(showing);
  }

  /** A stand-in stays while any of its hits may still count. */
  withdrawHit(id: number): void {
    const showing = this.find(id);
    if (showing?.standIn !== undefined && --showing.standIn.hits === 0) this.withdraw(showing);
  }

  /** Takes away every stand-in and entity. */
  carryOver(): void {
    this.tiles.carryOver();
    for (const showing of this.all()) {
      showing.known = showing.known.carriedOver();
      this.withdraw(showing);
    }
  }

  private *all(): Generator<Showing> {
    for (const showings of this.byTile.values()) yield* showings.values();
  }

  private find(id: number): Showing | undefined {
    return this.byTile.get(tileOf(id))?.get(indexOf(id));
  }

  private showingOf(id: number): Showing {
    let showing = this.find(id);
    if (showing === undefined) {
      showing = { id, known: new Knowledge(), instance: undefined, form: "instance", standIn: undefined, heardAtMs: 0 };
      this.byTile.set(tileOf(id), (this.byTile.get(tileOf(id)) ?? new Map()).set(indexOf(id), showing));
    }
    return showing;
  }

  private instanceOf(showing: Showing): FoliageInstance {
    const { id } = showing;
    showing.instance ??= this.tiles
      .anyPatchOf(this.definition.grid.tileWithId(tileOf(id)) as Tile)
      .instance(indexOf(id));
    return showing.instance;
  }

  private instancesIn(tile: Tile): FoliageInstance[] {
    const patch = this.tiles.anyPatchOf(tile);
    const showings = this.byTile.get(tile.id);
    const instances: FoliageInstance[] = [];
    for (let index = 0; index < patch.count; index++)
      if ((showings?.get(index)?.form ?? "instance") === "instance") instances.push(patch.instance(index));
    return instances;
  }

  private visibleForm(id: number, form: Showing["form"]): ShownAs | undefined {
    return form === "gone" || (form === "instance" && !this.tiles.patches.has(tileOf(id))) ? undefined : form;
  }

  private learn(id: number, update: (known: Knowledge) => void): void {
    const showing = this.showingOf(id);
    update(showing.known);
    this.review(showing);
  }

  private withdraw(showing: Showing): void {
    showing.standIn = undefined;
    this.review(showing);
  }

  /** The one place where an instance's form changes. */
  private review(showing: Showing): void {
    const { id, known, form: former } = showing;
    if (known.isGone || known.entity !== undefined) showing.standIn = undefined;
    const form = known.isGone ? "gone" : known.entity ? "entity" : showing.standIn ? "stand-in" : "instance";
    showing.form = form;
    showing.heardAtMs = this.nowMs;
    if (form === "stand-in") this.standIns.add(showing);
    else this.standIns.delete(showing);
    if (known.isAheadOfSet) this.doubted.add(showing);
    else this.doubted.delete(showing);

    const [now, before] = [this.visibleForm(id, form), this.visibleForm(id, former)];
    if (now === before) return;
    const instance = this.instanceOf(showing);
    this.watchers.call((watcher) => watcher.change?.(instance, now, before));
    if (form === "gone" || former === "gone") this.settings.instanceChanged(id, form === "gone" ? instance : undefined);
  }

  private showTile(tile: Tile, isShown: boolean): void {
    this.settings.tileChanged(tile);
    let instances: FoliageInstance[] | undefined;
    this.watchers.call((watcher) => {
      if (!isShown) return watcher.removeTile?.(tile);
      if (watcher.addTile === undefined) return undefined;
      instances ??= this.instancesIn(tile);
      return watcher.addTile(tile, instances);
    });
  }

  private advance(nowMs: number): void {
    this.nowMs = nowMs;
    for (const showing of this.standIns) {
      const standIn = showing.standIn as NonNullable<Showing["standIn"]>;
      standIn.sinceMs ??= this.nowMs;
      if (this.nowMs - standIn.sinceMs >= this.settings.standInMs) this.withdraw(showing);
    }
    if (this.nowMs - this.sweptAtMs < SWEEP_MS) return;
    this.sweptAtMs = this.nowMs;
    this.tiles.age(SWEEP_MS);
    this.askAboutDoubts();
    this.forgetFarTiles();
  }

  private askAboutDoubts(): void {
    if (this.client.away) return;
    const isDue = ({ id, heardAtMs }: Showing): boolean =>
      this.nowMs - heardAtMs >= DOUBT_MS && this.tiles.follows(tileOf(id));
    for (const showing of [...this.doubted].filter(isDue).slice(0, DOUBTS_PER_SWEEP)) {
      showing.heardAtMs = this.nowMs;
      this.doubted.delete(showing);
      this.doubted.add(showing);
      this.client.send(this.definition.messages.doubt, { ...addressOf(showing.id), stamp: showing.known.goneAt });
    }
  }

  private forgetFarTiles(): void {
    for (const [tile, showings] of this.byTile) {
      if (this.tiles.follows(tile)) continue;
      for (const [index, showing] of showings) {
        if (showing.known.entity || showing.standIn || this.nowMs - showing.heardAtMs < FORGET_MS) continue;
        showings.delete(index);
        this.doubted.delete(showing);
      }
      if (showings.size === 0) this.byTile.delete(tile);
    }
  }
}
