import type { Server, Unsubscribe } from "../index.ts";
import type { Activities } from "./activities.ts";
import type { Copied } from "./copied.ts";
import type { Cut } from "./cut.ts";
import { Debris, type Destructible } from "./definitions.ts";
import type { Islands } from "./islands.ts";
import type { CellBits } from "./rows.ts";
import type { SavedDamages } from "./saved-damage.ts";
import type { DestructibleEntity, ServerStructure } from "./server-structure.ts";
import { packBricks, type Snapshots, unpackBricks } from "./snapshots.ts";

/** What custody needs from the server's destruction. */
export interface CustodyHost {
  readonly server: Server;
  readonly types: readonly Destructible[];
  readonly structures: ReadonlyMap<object, ServerStructure>;
  readonly saved: SavedDamages;
  readonly snapshots: Snapshots;
  readonly islands: Islands<ServerStructure>;
  readonly activities: Activities;
  readonly copied: Copied<ServerStructure>;
  readonly replace: (structure: ServerStructure, cells: CellBits) => Cut;
}

/** Takes a structure's cells over from a save or from another zone, and gives them up again. */
export class Custody {
  private readonly host: CustodyHost;
  /** The cells of those that are arriving from another zone. */
  private readonly carried = new WeakMap<object, CellBits>();
  /** Of the peer that left last, whose entities despawn straight after. */
  private isLeaverSaved = false;

  constructor(host: CustodyHost, subscriptions: Unsubscribe[]) {
    const { server } = host;
    this.host = host;
    subscriptions.push(
      this.carryCells(),
      server.onPersistence((entity) => {
        const structure = host.structures.get(entity);
        if (structure !== undefined && !structure.isCopy) host.saved.followPersistence(structure);
      }),
      server.onLeave((peer) => {
        this.isLeaverSaved = server.isSaved(peer);
      }),
    );
  }

  /** Gives an original the cells that it was saved with, or that it has brought from another zone. */
  takeCharge(structure: ServerStructure): void {
    const { server, saved, snapshots, islands, replace } = this.host;
    const { entity } = structure;
    const carried = this.carried.get(entity);
    // Each zone numbers its own sections.
    if (this.carried.delete(entity)) entity.damageKey = 0;
    const damage = carried === undefined ? saved.load(structure) : replace(structure, carried);
    if (entity.damageChecksum !== structure.checksum) entity.damageChecksum = structure.checksum;
    if (!damage?.count) return;
    snapshots.noteChanged(structure, damage);
    // It may have been in the middle of a collapse.
    islands.searchBeside(structure, damage);
    if (carried === undefined) return;
    saved.write(structure, damage);
    for (const piece of server.ownedBy(entity, Debris)) server.after(0, () => piece.isCopy || server.despawn(piece));
  }

  /** A copy has become the original, or the other way round. */
  turn(entity: DestructibleEntity): void {
    const { structures, activities, islands, saved, copied } = this.host;
    const structure = structures.get(entity);
    if (structure === undefined || structure.isCopy === entity.isCopy) return;
    structure.isCopy = entity.isCopy;
    if (structure.isCopy) {
      activities.flush(structure);
      islands.forget(structure);
      saved.erase(structure);
    } else {
      copied.forget(structure);
      // A handoff that was given up brings no cells, and has lost none.
      this.carried.set(entity, this.carried.get(entity) ?? structure.cells);
      this.takeCharge(structure);
    }
  }

  /** For an original that has despawned. Its damage stays only if it will be back with its player. */
  giveUp(structure: ServerStructure, leavesWithOwner: boolean): void {
    if (leavesWithOwner && this.isLeaverSaved && structure.entity.persistent) this.host.saved.release(structure);
    else this.host.saved.erase(structure);
  }

  private carryCells(): Unsubscribe {
    const { server, structures, types } = this.host;
    return server.carry("cells", {
      pack: (entity) => {
        const structure = structures.get(entity);
        return structure && packBricks(structure);
      },
      unpack: (entity, bricks) => {
        const { grid } = types.find((type) => entity.is(type)) as Destructible;
        this.carried.set(entity, unpackBricks(grid, bricks));
      },
    });
  }
}
