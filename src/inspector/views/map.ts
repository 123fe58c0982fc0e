import type { MapArea } from "../../server/monitor/monitor.ts";
import type { Peer } from "../../server/peer.ts";
import type { Replication } from "../../server/sending/replication.ts";
import type { Viewer } from "../../server/sending/viewer.ts";
import type { Page } from "../../store/page.ts";
import { type Dot, type MapView, STANDINGS, type Standing, type Wish } from "../page/messages.ts";
import { NOT_RELEVANT, standingOf } from "./standing.ts";

const MAX_DOTS = 6000;
/** A type with no more entities than this keeps its dots in a crowd. */
const RARE_COUNT = 500;
const DENSITY_SIDE = 96;
const MAX_LISTED = 100;
/** A scan pauses after this many pages, so that it never holds a tick up for long. */
const PAGES_PER_SLICE = 512;
const NOWHERE: MapArea = { minX: 0, minZ: 0, maxX: 0, maxZ: 0 };

const centimetres = (metres: number): number => Math.round(metres * 100) / 100;

/** One pass over every entity. What it keeps has a fixed limit, however many there are. */
class Scan {
  private readonly bounds = { minX: Infinity, minZ: Infinity, maxX: -Infinity, maxZ: -Infinity };
  private countInArea = 0;
  private readonly notable: Dot[] = [];
  private readonly others: Dot[] = [];
  private readonly counts = new Int32Array(DENSITY_SIDE ** 2);
  private readonly standings = STANDINGS.map(() => 0);
  private readonly listed: [number, Standing][] = [];
  private readonly replication: Replication;
  private readonly wish: Wish;
  private readonly area: MapArea;

  constructor(replication: Replication, wish: Wish) {
    this.replication = replication;
    this.wish = wish;
    this.area = wish.area ?? NOWHERE;
  }

  visit(page: Page, viewer: Viewer | undefined): void {
    const { handles, type } = page;
    const isListed = type.index === this.wish.listedType;
    const isShown = type.place !== undefined && !this.wish.hiddenTypes.includes(type.index);
    const isRare = page.store.shelves[type.index].count <= RARE_COUNT;
    for (let row = 0; row < handles.length; row++) {
      const entity = handles[row];
      if (entity === undefined) continue;
      const standing = viewer === undefined ? NOT_RELEVANT : standingOf(this.replication, viewer, page, row);
      this.standings[standing]++;
      if (isListed && this.listed.length < MAX_LISTED) this.listed.push([entity.id, standing]);
      if (!isShown || !this.count(page.x(row), page.z(row))) continue;
      const dots = isRare || standing !== NOT_RELEVANT ? this.notable : this.others;
      if (dots.length < MAX_DOTS)
        dots.push([entity.id, type.index, centimetres(page.x(row)), centimetres(page.z(row)), standing]);
    }
  }

  result(): MapView {
    const { bounds, countInArea, standings, listed, notable, area } = this;
    const isCrowded = countInArea > MAX_DOTS;
    return {
      bounds: bounds.minX <= bounds.maxX ? bounds : undefined,
      countInArea,
      dots: isCrowded ? notable : [...this.others, ...notable],
      density: isCrowded ? { area, side: DENSITY_SIDE, counts: Array.from(this.counts) } : undefined,
      standings,
      listed,
    };
  }

  /** Returns whether the place is in the area. */
  private count(x: number, z: number): boolean {
    const { bounds } = this;
    const { minX, minZ, maxX, maxZ } = this.area;
    if (x < bounds.minX) bounds.minX = x;
    if (x > bounds.maxX) bounds.maxX = x;
    if (z < bounds.minZ) bounds.minZ = z;
    if (z > bounds.maxZ) bounds.maxZ = z;
    if (x < minX || x >= maxX || z < minZ || z >= maxZ) return false;
    const column = (((x - minX) * DENSITY_SIDE) / (maxX - minX)) | 0;
    const row = (((z - minZ) * DENSITY_SIDE) / (maxZ - minZ)) | 0;
    this.counts[row * DENSITY_SIDE + column]++;
    this.countInArea++;
    return true;
  }
}

/** Ticks may run wherever it yields. */
export function* scanMap(replication: Replication, wish: Wish, player: Peer | undefined): Generator<void, MapView> {
  const scan = new Scan(replication, wish);
  const { pages } = replication.store;
  for (let first = 0; first < pages.length; first += PAGES_PER_SLICE) {
    if (first > 0) yield;
    const viewer = player && replication.visibility.viewerOf(player);
    for (const page of pages.slice(first, first + PAGES_PER_SLICE)) if (page.main === page) scan.visit(page, viewer);
  }
  return scan.result();
}
