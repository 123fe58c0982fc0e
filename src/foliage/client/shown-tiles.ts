import {
  type Client,
  CloseReason,
  createTiles,
  type Place,
  type Tile,
  type Tiles,
  type Unsubscribe,
} from "../../index.ts";
import type { Foliage } from "../definition.ts";
import type { Patch } from "../placement/patch.ts";

/** A tile that the server is telling this client about. */
interface Section {
  readonly tile: Tile;
  readonly middle: Place;
  checksum: number;
  isListed: boolean;
  /** For one that an earlier connection left: how much longer it is shown if this one does not list it. */
  graceMs: number | undefined;
}

/** Long enough for a crowd that rejoins a restarted server to get its tiles. */
const GRACE_MS = 15_000;

/** A tile is shown while it is loaded and all that is gone from it is known, so that no felled tree is ever drawn. */
export class ShownTiles {
  readonly patches = new Map<number, Patch>();
  readonly stop: Unsubscribe;
  private readonly loaded = new Map<number, Patch>();
  private readonly sections = new Map<number, Section>();
  private readonly client: Client;
  private readonly definition: Foliage;
  private readonly onChange: (tile: Tile, isShown: boolean) => void;

  constructor(client: Client, definition: Foliage, given: Tiles | undefined, onChange: ShownTiles["onChange"]) {
    this.client = client;
    this.definition = definition;
    this.onChange = onChange;
    const tiles = given ?? createTiles(client, definition.grid, { radiusMetres: 0, hysteresisMetres: 0 });
    if (given === undefined) tiles.keepAround(() => Array.from(this.sections.values(), ({ middle }) => middle));
    const remove = tiles.add({
      name: definition.name,
      load: (tile) => definition.layout.patchOf(tile),
      onLoad: (tile, patch) => {
        this.loaded.set(tile.id, patch);
        this.review(tile);
      },
      onUnload: (tile) => {
        this.loaded.delete(tile.id);
        this.review(tile);
      },
    });
    this.stop = given === undefined ? () => tiles.close() : remove;
  }

  /** Whether the server is telling this client about a tile. */
  follows(tile: number): boolean {
    return this.sections.has(tile);
  }

  /** A tile's instances, whether or not it is shown. */
  anyPatchOf(tile: Tile): Patch {
    return this.loaded.get(tile.id) ?? this.definition.layout.patchOf(tile);
  }

  opened(id: number, checksum: number): void {
    const tile = this.definition.grid.tileWithId(id) as Tile;
    const middle = { x: (tile.minX + tile.maxX) / 2, y: (tile.minZ + tile.maxZ) / 2 };
    this.sections.set(id, { tile, middle, isListed: false, graceMs: undefined, ...this.sections.get(id), checksum });
  }

  listed(id: number): void {
    const section = this.sections.get(id);
    if (section === undefined) return;
    section.isListed = true;
    section.graceMs = undefined;
    this.review(section.tile);
  }

  closed(id: number): void {
    const section = this.sections.get(id);
    if (section !== undefined && section.graceMs === undefined) this.drop(section);
  }

  /** The client is joining afresh. What it shows stays meanwhile, so that the forest does not blink. */
  carryOver(): void {
    for (const section of this.sections.values()) section.graceMs = GRACE_MS;
  }

  age(ms: number): void {
    if (this.client.away) return;
    for (const section of this.sections.values()) {
      if (section.graceMs === undefined) continue;
      section.graceMs -= ms;
      if (section.graceMs <= 0) this.drop(section);
    }
  }

  private drop({ tile }: Section): void {
    this.sections.delete(tile.id);
    this.review(tile);
  }

  private review(tile: Tile): void {
    const patch = this.loaded.get(tile.id);
    const section = this.sections.get(tile.id);
    const isShown = patch !== undefined && section?.isListed === true && this.agrees(patch, section);
    if (isShown === this.patches.has(tile.id)) return;
    if (isShown) this.patches.set(tile.id, patch);
    else this.patches.delete(tile.id);
    this.onChange(tile, isShown);
  }

  private agrees({ tile, checksum }: Patch, section: Section): boolean {
    if (checksum === section.checksum) return true;
    const message =
      `${this.definition.name}: the client's placement differs from the server's in tile ${tile.column}, ${tile.row} ` +
      `(checksum ${checksum.toString(16)}, not ${section.checksum.toString(16)}). Both need the same terrain and rules`;
    this.client.disconnect(new CloseReason("mismatch", message));
    return false;
  }
}
