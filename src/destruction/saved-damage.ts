// A damaged structure has a section of `SavedDamage`, which its entity names in `damageKey`:
//
//   key -1        its grid's hash (4 bytes), then its type's name
//   key n ≥ 0     brick n: a bit for each row that has lost cells (8 bytes), then those cells (4 bytes a row)
//
// A hit only notes its bricks. They are written when a save next takes what has changed.

import { hashText, type Server } from "../index.ts";
import { SAVED_BRICKS } from "./bricks.ts";
import { Cut } from "./cut.ts";
import { type DestructibleTypes, MAX_SAVED_BYTES, SavedDamage } from "./definitions.ts";
import type { CellGrid } from "./grid.ts";
import { bitCount, CellBits } from "./rows.ts";
import type { Placed, Structure } from "./structure.ts";

const HEADER = -1;
const ROW_FLAG_BYTES = 8;
const scratch = new Uint8Array(MAX_SAVED_BYTES);
const scratchView = new DataView(scratch.buffer);

type Saved = Structure<Placed & { damageKey: number; readonly persistent: boolean }>;

export class SavedDamages {
  private readonly server: Server;
  private readonly types: DestructibleTypes;
  /** So that an entity which is spawned with another's values gets a section of its own. */
  private readonly keysInUse = new Set<number>();
  private readonly staleBricks = new Map<Saved, Set<number>>();
  private lastKey: number;

  /** Throws, before it changes anything, if damage was saved for other cells than its type now has. */
  constructor(server: Server, types: DestructibleTypes, restoreChanged: boolean) {
    this.server = server;
    this.types = types;
    // Zones start far apart, so that a wall which a new map gives to another zone does not find another's damage there.
    this.lastKey = server.zone === undefined ? 0 : hashText(server.zone) >>> 2;
    const keys = server.sectionsOf(SavedDamage);
    for (const key of keys) this.lastKey = Math.max(this.lastKey, key);
    if (restoreChanged) return;
    // A section's own name stands in for an entity that is away with its player.
    const names = new Map(keys.map((key) => [key, this.headerOf(key)?.name]));
    for (const [name, type] of Object.entries(types))
      for (const { damageKey } of server.query(type)) if (names.has(damageKey)) names.set(damageKey, name);
    for (const [key, name] of names) if (name !== undefined && Object.hasOwn(types, name)) this.check(key, name);
  }

  /** Gives a structure that has just spawned its saved cells, and returns their damage. */
  load(structure: Saved): Cut | undefined {
    const { entity, grid } = structure;
    const key = entity.damageKey;
    if (key === 0) return undefined;
    const isOwn = !this.keysInUse.has(key);
    if (isOwn) this.keysInUse.add(key);
    else {
      this.flush();
      entity.damageKey = 0;
    }
    if (!this.fits(key, grid)) {
      this.erase(structure);
      entity.damageKey = 0;
      return undefined;
    }
    const cells = new CellBits(grid.bounds, grid.words.slice());
    for (const [brick, bytes] of this.server.mirroredSet(SavedDamage, key)) {
      if (brick === HEADER) continue;
      scratch.set(bytes);
      let next = ROW_FLAG_BYTES;
      SAVED_BRICKS.forEachWord(grid, brick, (at, row) => {
        if (((scratch[row >> 3] >> (row & 7)) & 1) === 0) return;
        cells.words[at] &= ~scratchView.getInt32(next, true);
        next += 4;
      });
    }
    const damage = structure.replace(cells);
    if (!isOwn) this.write(structure, damage);
    return damage;
  }

  write(structure: Saved, cut: Cut): void {
    const { entity, grid } = structure;
    if (entity.damageKey === 0 && !entity.persistent) return;
    const damage = entity.damageKey === 0 ? this.begin(structure) : cut;
    this.staleBricks.set(structure, SAVED_BRICKS.touchedBy(grid, damage, this.staleBricks.get(structure)));
  }

  flush(): void {
    for (const structure of this.staleBricks.keys()) this.writeBricks(structure);
  }

  private writeBricks(structure: Saved): void {
    const { entity, grid, cells } = structure;
    const bricks = this.staleBricks.get(structure) ?? [];
    const section = this.server.mirroredSet(SavedDamage, entity.damageKey);
    this.staleBricks.delete(structure);
    for (const brick of bricks) {
      let next = ROW_FLAG_BYTES;
      scratch.fill(0, 0, next);
      SAVED_BRICKS.forEachWord(grid, brick, (at, row) => {
        if (cells.words[at] === grid.words[at]) return;
        scratch[row >> 3] |= 1 << (row & 7);
        scratchView.setInt32(next, grid.words[at] ^ cells.words[at], true);
        next += 4;
      });
      section.set(brick, scratch.subarray(0, next));
    }
  }

  /** For an entity that has opted in or out of saving. */
  followPersistence(structure: Saved): void {
    const { entity, grid, cells } = structure;
    if (entity.persistent) {
      const damage = Cut.between(grid, cells);
      if (damage.count > 0) this.write(structure, damage);
    } else {
      this.erase(structure);
      entity.damageKey = 0;
    }
  }

  erase(structure: Saved): void {
    const { entity } = structure;
    this.staleBricks.delete(structure);
    if (this.keysInUse.delete(entity.damageKey)) this.server.mirroredSet(SavedDamage, entity.damageKey).clear();
  }

  /** Keeps the section of an entity that will be back with its player. */
  release(structure: Saved): void {
    this.writeBricks(structure);
    this.keysInUse.delete(structure.entity.damageKey);
  }

  /** Makes a section, and returns all the damage so far. */
  private begin({ entity, grid, cells, type }: Saved): Cut {
    const name = new TextEncoder().encode(Object.keys(this.types).find((key) => this.types[key] === type));
    entity.damageKey = ++this.lastKey;
    this.keysInUse.add(this.lastKey);
    scratchView.setInt32(0, grid.hash, true);
    scratch.set(name, 4);
    this.server.mirroredSet(SavedDamage, this.lastKey).set(HEADER, scratch.subarray(0, 4 + name.length));
    return Cut.between(grid, cells);
  }

  private check(key: number, name: string): void {
    const { grid } = this.types[name];
    if (this.fits(key, grid)) return;
    const cause =
      this.headerOf(key)?.hash === grid.hash
        ? `section ${key} of the saved damage is malformed. Go back to a backup`
        : "the save has damage to other cells than this type now has, so its mesh or its cell size has changed. Go back to the old one";
    throw new Error(
      `${name}: ${cause}, or pass { restoreChanged: true } to createDestruction to make those entities whole`,
    );
  }

  /** Whether a section is for these cells, and each brick is one of theirs and as long as its flags say. */
  private fits(key: number, grid: CellGrid): boolean {
    if (this.headerOf(key)?.hash !== grid.hash) return false;
    for (const [brick, bytes] of this.server.mirroredSet(SavedDamage, key)) {
      if (brick === HEADER) continue;
      let length = ROW_FLAG_BYTES;
      for (let at = 0; at < ROW_FLAG_BYTES; at++) length += 4 * bitCount(bytes[at]);
      if (bytes.length !== length || !SAVED_BRICKS.has(grid, brick)) return false;
    }
    return true;
  }

  private headerOf(key: number): { name: string; hash: number } | undefined {
    const bytes = this.server.mirroredSet(SavedDamage, key).get(HEADER);
    if (bytes === undefined || bytes.length < 4) return undefined;
    scratch.set(bytes);
    return { name: new TextDecoder().decode(scratch.subarray(4, bytes.length)), hash: scratchView.getInt32(0, true) };
  }
}
