import type { Server } from "../../index.ts";
import type { Foliage } from "../definition.ts";
import { type FoliageInstance, idOf, indexOf, tileOf } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { CHECKSUM_KEY, type Messages } from "../messages.ts";
import type { RespawnRecord } from "../respawn/record.ts";

const MAX_TILES_NAMED = 3;

/** All that is saved of a foliage: respawn records, damage, and the checksum of each tile that has either. */
export class Ledger {
  felledCount = 0;
  private readonly server: Server;
  private readonly messages: Messages;
  private readonly kinds: ReadonlyMap<string, FoliageKind>;
  private readonly checksumOf: (tile: number) => number;

  constructor(server: Server, { messages, kinds }: Foliage, checksumOf: (tile: number) => number) {
    this.server = server;
    this.messages = messages;
    this.kinds = new Map(kinds.map((kind) => [kind.name, kind]));
    this.checksumOf = checksumOf;
  }

  /** Takes up what a save has left, and returns its records. An index means nothing in a tile that has changed. */
  restore({ name, grid, layout }: Foliage, mayForget: boolean): RespawnRecord[] {
    const { server } = this;
    const { respawns, damage, checksums } = this.messages;
    const tiles = [...new Set([...server.sectionsOf(respawns), ...server.sectionsOf(damage)])];
    const changed = tiles.filter((id) => {
      const tile = grid.tileWithId(id);
      return (
        tile === undefined || layout.patchOf(tile).checksum !== server.mirroredSet(checksums, id).get(CHECKSUM_KEY)
      );
    });
    if (changed.length > 0 && !mayForget) {
      const named = changed.slice(0, MAX_TILES_NAMED).map((id) => {
        const tile = grid.tileWithId(id);
        return tile === undefined ? "one outside the grid" : `tile ${tile.column}, ${tile.row}`;
      });
      throw new Error(
        `${name}: its placement has changed since the save was written, so what was felled or damaged in ` +
          `${changed.length} of its tiles cannot be found again (${named.join("; ")}). Restore the seed, kinds, terrain ` +
          `and grid that it had, or pass { changedPlacement: "regrow" } to let those tiles start afresh`,
      );
    }
    for (const tile of changed.filter((id) => this.owns(id))) {
      server.mirroredSet(respawns, tile).clear();
      server.mirroredSet(damage, tile).clear();
      this.vouchFor(tile);
    }
    const records = tiles.filter((tile) => this.owns(tile)).flatMap((tile) => this.recordsIn(tile));
    this.felledCount = records.length;
    return records;
  }

  /** Whether a tile is this zone's, and not a copy of another's. */
  owns(tile: number): boolean {
    return !this.server.mirroredSet(this.messages.respawns, tile).isCopy;
  }

  isFelled(id: number): boolean {
    return this.server.mirroredSet(this.messages.respawns, tileOf(id)).has(indexOf(id));
  }

  read(id: number): RespawnRecord | undefined {
    const kept = this.server.mirroredSet(this.messages.respawns, tileOf(id)).get(indexOf(id));
    return kept && { ...kept, id, seconds: this.kindNamed(kept.kind).respawnSeconds };
  }

  recordsIn(tile: number): RespawnRecord[] {
    return this.felledIn(tile).map((index) => this.read(idOf(tile, index)) as RespawnRecord);
  }

  felledIn(tile: number): number[] {
    return Array.from(this.server.mirroredSet(this.messages.respawns, tile), ([index]) => index);
  }

  /** The checksums have shown that every record's kind is still there. */
  kindNamed(name: string): FoliageKind {
    return this.kinds.get(name) as FoliageKind;
  }

  fell({ id, kind, position, rotation, scale }: FoliageInstance): void {
    const record = { kind: kind.name, tag: kind.tag, position, rotation, scale, time: this.server.time };
    this.server.mirroredSet(this.messages.respawns, tileOf(id)).set(indexOf(id), record);
    this.felledCount++;
    this.setDamage(id, 0);
  }

  regrow(id: number): void {
    this.server.mirroredSet(this.messages.respawns, tileOf(id)).delete(indexOf(id));
    this.felledCount--;
    this.vouchFor(tileOf(id));
  }

  damageOf(id: number): number {
    return this.server.mirroredSet(this.messages.damage, tileOf(id)).get(indexOf(id)) ?? 0;
  }

  setDamage(id: number, amount: number): void {
    const section = this.server.mirroredSet(this.messages.damage, tileOf(id));
    if (amount > 0) section.set(indexOf(id), amount);
    else section.delete(indexOf(id));
    this.vouchFor(tileOf(id));
  }

  /** Keeps a tile's checksum for just as long as it has records. */
  private vouchFor(tile: number): void {
    const { server, messages } = this;
    const checksums = server.mirroredSet(messages.checksums, tile);
    const count = server.mirroredSet(messages.respawns, tile).size + server.mirroredSet(messages.damage, tile).size;
    if (count === 0) checksums.delete(CHECKSUM_KEY);
    else if (!checksums.has(CHECKSUM_KEY)) checksums.set(CHECKSUM_KEY, this.checksumOf(tile));
  }
}
