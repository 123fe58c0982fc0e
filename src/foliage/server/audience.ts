import type { Peer, Server, Tile, Vec3 } from "../../index.ts";
import type { Foliage } from "../definition.ts";
import { pointOf } from "../place-of.ts";
import type { Plots } from "./plots.ts";

interface View {
  readonly tiles: Set<number>;
  /** Those that it is near and has not been given yet, with the nearest last. */
  wanted: Tile[];
  reviewedAt: Vec3 | undefined;
}

const REVIEWS_PER_SECOND = 4;
/** Making a tile takes about 0.1 ms, so a crowd that joins at once must not make all of its tiles in one tick. */
const TILES_PER_TICK = 32;

/** Keeps each peer subscribed to the tiles that are near its view. */
export class Audience {
  private readonly views = new Map<Peer, View>();
  /** Those with tiles to come, which take turns. */
  private readonly waiting = new Set<Peer>();
  private readonly server: Server;
  private readonly definition: Foliage;
  private readonly plots: Plots;
  private readonly reviewTicks: number;

  constructor(server: Server, definition: Foliage, plots: Plots) {
    this.server = server;
    this.definition = definition;
    this.plots = plots;
    this.reviewTicks = Math.ceil(server.settings.tickRate / REVIEWS_PER_SECOND);
    const joined = new WeakSet<Peer>();
    server.onJoin((peer) => joined.add(peer));
    // One that comes from another zone may be in the middle of a swing.
    server.onArrive((peer) => {
      if (joined.has(peer)) return;
      this.review(peer);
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

  update(): void {
    const { peers, tick } = this.server;
    for (let i = tick % this.reviewTicks; i < peers.length; i += this.reviewTicks) this.review(peers[i]);
    if (this.waiting.size > 0) this.serve();
  }

  private review(peer: Peer): void {
    const { grid, viewMetres } = this.definition;
    const point = pointOf(peer);
    if (point === undefined) return;
    const view = this.views.get(peer) ?? { tiles: new Set(), wanted: [], reviewedAt: undefined };
    const { reviewedAt, tiles } = view;
    // Tiles are given this much early, so that a move which is too short for a review leaves none out.
    const stepMetres = grid.sizeMetres / 16;
    if (reviewedAt && (point.x - reviewedAt.x) ** 2 + (point.z - reviewedAt.z) ** 2 < stepMetres ** 2) return;
    view.reviewedAt = point;
    this.views.set(peer, view);

    const left = new Set(tiles);
    const wanted: { tile: Tile; metres: number }[] = [];
    grid.forEachNear(point, viewMetres + grid.sizeMetres / 2, (id, column, row, metres) => {
      if (!left.delete(id) && metres <= viewMetres + stepMetres) wanted.push({ tile: grid.tile(column, row), metres });
    });
    for (const tile of left) {
      tiles.delete(tile);
      this.plots.unwatch(peer, tile);
    }
    view.wanted = wanted.sort((a, b) => b.metres - a.metres).map(({ tile }) => tile);
    if (wanted.length > 0) this.waiting.add(peer);
  }

  private serve(): void {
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
