import type { Entity, Server } from "../index.ts";
import { type Change, ChangeList } from "./changes.ts";
import type { Copied } from "./copied.ts";
import { CellChanges, type Debris, MAX_CHANGE_BYTES, MAX_PIECES_PER_EVENT } from "./definitions.ts";
import { PAST_SECONDS, RecentPast } from "./recent-past.ts";
import type { ServerStructure } from "./server-structure.ts";

type Announce = Copied<ServerStructure>["announce"];

/** `damageChecksum` follows the cells once they have been left alone this long. */
const REST_SECONDS = 1;
const LONGEST_CHANGE_BYTES = 64;

/** What a structure needs only while things are happening to it. */
class Activity {
  readonly past = new RecentPast();
  changes = new ChangeList();
  pieces: Entity<typeof Debris>[] = [];
  /** Of the cells after the last of `changes`. */
  check = 0;
  cutTime = -Infinity;
  endTime = 0;
}

/** The structures that have lately changed or moved, and the sending of their changes to viewers and to other zones. */
export class Activities {
  private readonly active = new Map<ServerStructure, Activity>();
  private readonly server: Server;
  private readonly announce: Announce;

  constructor(server: Server, announce: Announce) {
    this.server = server;
    this.announce = announce;
  }

  pastOf(structure: ServerStructure): RecentPast {
    return this.active.get(structure)?.past ?? new RecentPast();
  }

  forget(structure: ServerStructure): void {
    this.active.delete(structure);
  }

  /** Sends the changes that are queued, ahead of the end of the tick. */
  flush(structure: ServerStructure): void {
    const activity = this.active.get(structure);
    if (activity?.changes.bytes.length) this.send(structure, activity);
  }

  publish(): void {
    const { time } = this.server;
    for (const [structure, activity] of this.active) {
      const { entity, checksum } = structure;
      if (activity.changes.bytes.length > 0) this.send(structure, activity);
      if (!structure.isCopy && time >= activity.cutTime + REST_SECONDS && entity.damageChecksum !== checksum)
        entity.damageChecksum = checksum;
      if (time >= activity.endTime) this.active.delete(structure);
    }
  }

  queue(structure: ServerStructure, change: Change): void {
    const activity = this.of(structure);
    if (
      activity.changes.bytes.length > MAX_CHANGE_BYTES - LONGEST_CHANGE_BYTES ||
      activity.pieces.length === MAX_PIECES_PER_EVENT
    )
      this.send(structure, activity);
    activity.changes.add(structure.grid.size, change);
    activity.check = structure.check;
    activity.cutTime = this.server.time;
  }

  of(structure: ServerStructure): Activity {
    const activity = this.active.get(structure) ?? new Activity();
    this.active.set(structure, activity);
    activity.endTime = this.server.time + PAST_SECONDS;
    return activity;
  }

  private send({ entity }: ServerStructure, activity: Activity): void {
    const { changes, check } = activity;
    const pieces =
      activity.pieces.length > 0 ? activity.pieces.map((piece) => (piece.alive ? piece : undefined)) : undefined;
    activity.changes = new ChangeList();
    activity.pieces = [];
    const payload = { target: entity, changes: new Uint8Array(changes.bytes), pieces, check };
    this.server.sendToViewers(entity, CellChanges, payload);
    this.announce(entity, payload);
  }
}
