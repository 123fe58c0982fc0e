import { HISTORY_TICKS } from "../core/history.ts";
import type { Link } from "../link/link.ts";
import { Changes } from "../store/changes.ts";
import type { Store } from "../store/store.ts";
import { Due } from "./holdings.ts";
import { Records } from "./records.ts";
import { RunWriter } from "./run-writer.ts";
import { StatePackets } from "./state-packets.ts";
import { Viewer, type Watcher, type World } from "./viewer.ts";
import { Visibility } from "./visibility.ts";

/** Any move, however short, is followed by a look at who sees what within this time. */
export const REVIEW_SECONDS = 0.5;

/** The part of a tick that all clients share: what changed, and who sees it. */
export class Replication implements World {
  readonly store: Store;
  readonly changes: Changes;
  readonly records: Records;
  readonly due = new Due();
  readonly packets = new StatePackets();
  readonly runWriter: RunWriter;
  readonly visibility: Visibility;
  readonly tickRate: number;

  constructor(store: Store, tickRate: number) {
    // An entity must be reviewed before it can fall asleep.
    const reviewTicks = Math.min(Math.ceil(REVIEW_SECONDS * tickRate), HISTORY_TICKS - 1);
    this.store = store;
    this.tickRate = tickRate;
    this.changes = new Changes(store, reviewTicks);
    this.records = new Records(store, this.changes);
    this.runWriter = new RunWriter(this.packets, this.records);
    this.visibility = new Visibility(this, reviewTicks);
  }

  addViewer(peer: Watcher, link: Link): Viewer {
    const viewer = new Viewer(this, peer, link);
    this.visibility.add(viewer);
    return viewer;
  }

  prepare(tick: number): void {
    this.changes.capture(tick);
    this.visibility.update(tick);
    this.store.releaseDespawned();
    this.records.clear();
  }
}
