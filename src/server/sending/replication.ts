import { HISTORY_TICKS } from "../../core/history.ts";
import type { ErrorHandler } from "../../core/hooks.ts";
import type { Link } from "../../link/link.ts";
import type { Game } from "../../schema/game.ts";
import { Changes } from "../../store/changes.ts";
import type { Store } from "../../store/store.ts";
import type { Stopwatch } from "../monitor/stopwatch.ts";
import type { ServerSettings } from "../settings.ts";
import { Rules } from "../visibility/rules.ts";
import type { Watcher } from "../visibility/viewpoint.ts";
import { Visibility } from "../visibility/visibility.ts";
import type { Borders } from "../zone/borders.ts";
import { Due } from "./due.ts";
import { Pacing } from "./pacing.ts";
import { Priorities } from "./priorities.ts";
import { Records } from "./records.ts";
import { RunWriter } from "./run-writer.ts";
import { StatePackets } from "./state-packets.ts";
import { Tiers } from "./tiers.ts";
import { Viewer, type World } from "./viewer.ts";

/** Any move, however short, is followed by a look at who sees what within this time. */
export const REVIEW_SECONDS = 0.5;

/** The part of a tick that all clients share: what changed, and who sees it. */
export class Replication implements World {
  readonly game: Game;
  readonly store: Store;
  readonly changes: Changes;
  readonly rules: Rules;
  readonly visibility: Visibility;
  readonly pacing: Pacing;
  readonly tiers: Tiers;
  readonly priorities: Priorities;
  readonly records: Records;
  readonly due = new Due();
  readonly packets = new StatePackets();
  readonly runWriter: RunWriter;
  readonly tickRate: number;
  readonly budgetBytesPerSecond: number;
  borders: Borders | undefined = undefined;

  constructor(game: Game, store: Store, { tickRate, budgetBytesPerSecond }: ServerSettings, report: ErrorHandler) {
    // An entity must be reviewed before it can fall asleep.
    const reviewTicks = Math.min(Math.ceil(REVIEW_SECONDS * tickRate), HISTORY_TICKS - 1);
    this.game = game;
    this.store = store;
    this.tickRate = tickRate;
    this.budgetBytesPerSecond = budgetBytesPerSecond;
    this.changes = new Changes(store, reviewTicks);
    this.rules = new Rules(store, tickRate, report);
    this.visibility = new Visibility(store, this.changes, this.rules, game.level);
    this.pacing = new Pacing(this.visibility.relevancy, tickRate);
    this.tiers = new Tiers(game.entityTypes, this.pacing, tickRate);
    this.priorities = new Priorities(store, tickRate, report);
    this.records = new Records(store, this.changes);
    this.runWriter = new RunWriter(this.packets, this.records);
  }

  addViewer(peer: Watcher, link: Link, border?: Viewer["border"]): Viewer {
    const viewer = new Viewer(this, this.visibility.freeIndex, peer, link, border);
    this.visibility.add(viewer);
    return viewer;
  }

  prepare(tick: number, stopwatch: Stopwatch | undefined): void {
    this.changes.capture(tick);
    stopwatch?.lap("capture");
    this.borders?.afterCapture();
    this.visibility.update(tick);
    this.store.releaseDespawned();
    this.records.clear();
    stopwatch?.lap("visibility");
  }
}
