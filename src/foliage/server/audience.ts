import type { Peer, Server, Tile, Vec3 } from "../../index.ts";
import type { Foliage } from "../definition.ts";
import { pointOf } from "../place-of.ts";
import type { Plots } from "./plots.ts";

interface View {
  readonly tiles: Set<number>;
  /** Those that it is near and has not been given yet, with the nearest last. */
  wanted: Tile[];
}

/** Tiles are given this much early, since a shorter move is not reported. */
const EARLY_METRES = 4;
/** Making a tile takes about 0.1 ms, so a crowd that joins at once must not make all of its tiles in one tick. */
const TILES_PER_TICK = 32;

/** Keeps each peer subscribed to the tiles that are near its view. */
export class Audience {
  private readonly views = new Map<Peer, View>();
  /** Those with tiles to come, which take turns. */
  private readonly waiting = new Set<Peer>();
  private readonly definition: Foliage;
  private readonly plots: Plots;

  constructor(server: Server, definition: Foliage, plots: Plots) {
    this.definition = definition;
    this.plots = plots;
    const greet = (peer: Peer): void => {
      const point = pointOf(peer);
      if (point !== undefined) this.review(peer, point);
    };
    server.peers.forEach(greet);
    server.onViewMove((peer, point) => this.review(peer, point));
    const joined = new WeakSet<Peer>();
    server.onJoin((peer) => joined.add(peer));
    // One that comes from another zone may be in the middle of a swing.
    server.onArrive((peer) => {
      if (joined.has(peer)) return;
      greet(peer);
      this.serve();
    });
    server.onDepart((peer) => {
      for (const tile of this.views.get(peer)?.tiles ?? []) plots.unwatch(peer, tile);
      this.views.delete(peer);
      this.waiting.delete(peer);
    });
  }

  sees(peer: Peer, tile: number): boolean {
    return this.views.get(peer)?.tiles.has(tile) === true;
  }

  private review(peer: Peer, point: Readonly<Vec3>): void {
    const { grid, viewMetres } = this.definition;
    const view = this.views.get(peer) ?? { tiles: new Set(), wanted: [] };
    const { tiles } = view;
    this.views.set(peer, view);
    const left = new Set(tiles);
    const wanted: { tile: Tile; metres: number }[] = [];
    grid.forEachNear(point, viewMetres + EARLY_METRES + grid.sizeMetres / 2, (id, column, row, metres) => {
      if (!left.delete(id) && metres <= viewMetres + EARLY_METRES)
        wanted.push({ tile: grid.tile(column, row), metres });
    });
    for (const tile of left) {
      tiles.delete(tile);
      this.plots.unwatch(peer, tile);
    }
    view.wanted = wanted.sort((a, b) => b.metres - a.metres).map(({ tile }) => tile);
    if (wanted.length > 0) this.waiting.add(peer);
  }

  /** Gives out this tick's share of the tiles that are wanted. */
  serve(): void {
    if (this.waiting.size === 0) return;
    let work = 0;
    for (const peer of this.waiting) {
      if (work >= TILES_PER_TICK) return;
      const { tiles, wanted } = this.views.get(peer) as View;
      const tile = wanted.pop();
      this.waiting.delete(peer);
      if (tile === undefined) continue;
      this.waiting.add(peer);
      work += this.plots.has(tile.id) ? 1 / 4 : 1;
      this.plots.watch(peer, tile);
      tiles.add(tile.id);
    }
  }
}
