import type { Peer, Server, Tile } from "../../index.ts";
import type { Foliage } from "../definition.ts";
import { indexOf, tileOf } from "../instance.ts";
import { CHECKSUM_KEY } from "../messages.ts";
import type { Patch } from "../placement/patch.ts";
import type { Ledger } from "./ledger.ts";

/** A tile whose instances are in memory. */
interface Plot {
  readonly patch: Patch;
  /** Replaced, never edited. */
  watchers: readonly Peer[];
  /** How many sets of tiles have it loaded. */
  holds: number;
}

const NOBODY: readonly Peer[] = [];
/** A tile that was made only for a query is kept this long after the last. */
const SPARE_SECONDS = 10;

/** The tiles that a server has made, and what it tells the clients that are near them. */
export class Plots {
  private readonly plots = new Map<number, Plot>();
  /** When each plot that nothing keeps was last used, oldest first. */
  private readonly spare = new Map<number, number>();
  private readonly stamps = new Map<number, number>();
  private readonly server: Server;
  private readonly definition: Foliage;
  private readonly ledger: Ledger;
  private readonly onUnload: (tile: number) => void;

  constructor(server: Server, definition: Foliage, ledger: Ledger, onUnload: (tile: number) => void) {
    this.server = server;
    this.definition = definition;
    this.ledger = ledger;
    this.onUnload = onUnload;
  }

  get count(): number {
    return this.plots.size;
  }

  has(tile: number): boolean {
    return this.plots.has(tile);
  }

  patchOf(tile: Tile): Patch {
    const plot = this.plotOf(tile);
    if (plot.holds + plot.watchers.length === 0) {
      this.spare.delete(tile.id);
      this.spare.set(tile.id, this.server.time);
    }
    return plot.patch;
  }

  watchersOf(tile: number): readonly Peer[] {
    return this.plots.get(tile)?.watchers ?? NOBODY;
  }

  hold(tile: Tile): void {
    this.plotOf(tile).holds++;
    this.spare.delete(tile.id);
  }

  release(tile: number): void {
    const plot = this.plots.get(tile) as Plot;
    plot.holds--;
    this.unloadIfFree(plot);
  }

  watch(peer: Peer, tile: Tile): void {
    const plot = this.plotOf(tile);
    const gone = this.goneIn(tile.id);
    if (plot.watchers.length === 0) {
      gone.set(CHECKSUM_KEY, plot.patch.checksum);
      for (const index of this.ledger.felledIn(tile.id)) gone.set(index, this.stampOf(tile.id));
    }
    plot.watchers = plot.watchers.concat(peer);
    this.spare.delete(tile.id);
    gone.subscribe(peer);
  }

  unwatch(peer: Peer, tile: number): void {
    const plot = this.plots.get(tile) as Plot;
    const gone = this.goneIn(tile);
    gone.unsubscribe(peer);
    plot.watchers = plot.watchers.filter((other) => other !== peer);
    if (plot.watchers.length === 0) gone.clear();
    this.unloadIfFree(plot);
  }

  /**
   * A tile's swaps and fellings are numbered, since clients hear of them by ways that keep no order. The numbers keep up
   * with the tick, so that they go on rising from one zone's server to another's.
   */
  stampOf(tile: number): number {
    const tick = this.server.tick >>> 0;
    const stamp = this.stamps.get(tile) ?? tick;
    return ((stamp - tick) | 0) > 0 ? stamp : tick;
  }

  nextStamp(tile: number): number {
    this.stamps.set(tile, (this.stampOf(tile) + 1) >>> 0);
    return this.stampOf(tile);
  }

  /** Another zone has given out this stamp. */
  heardStamp(tile: number, stamp: number): void {
    if (((stamp - this.stampOf(tile)) | 0) > 0) this.stamps.set(tile, stamp);
  }

  /** The stamp that clients know, or will know, a felled instance by. */
  felledStampOf(id: number): number {
    return this.goneIn(tileOf(id)).get(indexOf(id)) ?? this.stampOf(tileOf(id));
  }

  announce(id: number, isFelled: boolean): void {
    const tile = tileOf(id);
    const stamp = isFelled ? this.nextStamp(tile) : undefined;
    if (this.watchersOf(tile).length === 0) return;
    if (stamp === undefined) this.goneIn(tile).delete(indexOf(id));
    else this.goneIn(tile).set(indexOf(id), stamp);
  }

  dropSpare(): void {
    for (const [tile, usedAt] of this.spare) {
      if (this.server.time - usedAt < SPARE_SECONDS) return;
      this.spare.delete(tile);
      this.plots.delete(tile);
    }
  }

  private goneIn(tile: number) {
    return this.server.mirroredSet(this.definition.messages.gone, tile);
  }

  private plotOf(tile: Tile): Plot {
    let plot = this.plots.get(tile.id);
    if (plot === undefined) {
      plot = { patch: this.definition.layout.patchOf(tile), watchers: NOBODY, holds: 0 };
      this.plots.set(tile.id, plot);
    }
    return plot;
  }

  private unloadIfFree({ patch, watchers, holds }: Plot): void {
    if (holds + watchers.length > 0) return;
    this.plots.delete(patch.tile.id);
    this.onUnload(patch.tile.id);
  }
}
