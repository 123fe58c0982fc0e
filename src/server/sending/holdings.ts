import { grown, type IntList } from "../../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { type Baselines, NO_BASELINES, newerAge } from "../../protocol/motion.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import { CatchUp } from "./catch-up.ts";
import { Cohorts } from "./cohorts.ts";
import type { Due } from "./due.ts";
import { BLOCK, COHORTS, IN_STEP, PAGE, PageEntries, STRAGGLING } from "./page-entries.ts";
import { Stragglers } from "./stragglers.ts";
import type { Viewer, World } from "./viewer.ts";

/**
 * What one client holds of the entities that are awake; a sleeping one that it has is simply up to date.
 *
 * Most entities are in step: each tick carries all that they changed since the last tick known to have wholly arrived.
 * Any tick that arrives is then a baseline for all of them, so sends and acks leave nothing to record. The rest, such as
 * those that have just woken or been left out of a tick, are stragglers, with baselines of their own until they catch up.
 * Entities with a rate catch up into `Cohorts`.
 */
export class Holdings extends PageEntries {
  readonly stragglers = new Stragglers();
  /** False while the budget is short, when stragglers would only fall behind again. */
  mayCatchUp = true;
  /** By slot: the tick that the client has of an entity whose changes are held back from it. */
  private readonly parked = new Map<number, number>();
  private stragglingEntries = 0;
  /** The last tick that carried what was in step, and the one before. */
  collectedTick = 0;
  private previousTick = 0;
  private readonly catchUp: CatchUp;
  private readonly cohorts: Cohorts;
  private readonly world: World;
  private readonly viewer: Viewer;

  constructor(world: World, viewer: Viewer) {
    super(world.tiers.most);
    this.catchUp = new CatchUp(world, viewer, this);
    this.cohorts = new Cohorts(world, viewer, this);
    this.world = world;
    this.viewer = viewer;
  }

  /** Whether every change that is to be sent is known to have arrived. */
  get isIdle(): boolean {
    for (let at = 0; at < this.length; at += this.entrySize) {
      const page = this.world.store.pages[this.items[at + PAGE]];
      for (let rest = this.rowsOf(at); rest !== 0; rest = withoutLowestBit(rest)) {
        if (this.lacks(page, lowestBit(rest))) return false;
      }
    }
    return true;
  }

  /** Whether the client is not known to have a change that it is to be sent. */
  lacks(page: Page, row: number): boolean {
    return !this.hasAsOf(page.index * PAGE_ROWS + row, Infinity);
  }

  /** Whether the client is known to have all that the slot changed up to `tick`, as far as it is to be sent. */
  hasAsOf(slot: number, tick: number): boolean {
    const { store, pacing } = this.world;
    const page = store.pages[slot >>> 5];
    if (!this.isListed(slot)) return true;
    return (
      this.heldTick(slot) >= Math.min(tick, page.changedAt[slot & 31], pacing.heldAfter(this.viewer, page, slot & 31))
    );
  }

  /** The last tick as of which the client is known to have a slot that is in view. */
  heldTick(slot: number): number {
    return this.ownTick(slot, "arrived") ?? this.viewer.deliveries.newerTick;
  }

  /** The last tick in which a slot was sent, or arrived, if that is kept: it is not for one that is in step or asleep. */
  ownTick(slot: number, which: "sent" | "arrived"): number | undefined {
    const at = this.search(slot >>> 5);
    if (at < 0 || (this.rowsOf(at) & ~this.items[at + IN_STEP] & (1 << slot)) === 0) return this.parkedAt(slot);
    if ((this.items[at + STRAGGLING] & (1 << slot)) === 0) return this.cohorts.lastTurn(at, slot & 31, which);
    const straggler = this.items[at + BLOCK] + (slot & 31);
    const tick = this.world.store.capturedTick;
    return which === "sent"
      ? tick - this.stragglers.sentAge(straggler, tick)
      : this.stragglers.heldTick(straggler, tick);
  }

  /** An entity that the client has has woken, `quietTicks` after it last changed. */
  wake(slot: number, quietTicks: number): void {
    if (this.parkedAt(slot) !== undefined) this.reconsider(slot);
    else if (!this.isListed(slot)) this.rouse(slot, quietTicks);
  }

  /** The client is known to have got the whole entity as it was at `tick`. */
  adopt(slot: number, tick: number): void {
    const { store, changes } = this.world;
    const page = store.pages[slot >>> 5];
    const hasChanged = page.lastChangedAt > tick && page.changedAt[slot & 31] > tick;
    const age = store.capturedTick - tick;
    if (hasChanged || (changes.awake[page.index] & (1 << slot)) !== 0)
      this.straggle(this.open(page.index), 1 << slot, age, age, age);
  }

  /** What holds an entity's changes back may have changed. */
  reconsider(slot: number): void {
    const { store } = this.world;
    const parkedAt = this.parkedAt(slot);
    if (parkedAt !== undefined) {
      const age = store.capturedTick - parkedAt;
      this.parked.delete(slot);
      this.straggle(this.open(slot >>> 5), 1 << slot, age, age, age);
    } else if ((store.pages[slot >>> 5].metered & (1 << slot)) !== 0) {
      this.leaveOut(slot >>> 5, 1 << slot);
    }
  }

  /** Stops sending changes of the entity. */
  drop(slot: number): void {
    if (this.parked.size > 0) this.parked.delete(slot);
    const at = this.search(slot >>> 5);
    if (at < 0) return;
    this.unlist(at, 1 << slot);
    this.release(at, 1 << slot);
  }

  /** Some rows may be left out of this tick, so they can no longer count as in step. Returns their block. */
  leaveOut(page: number, rows: number): number {
    const at = this.search(page);
    if (at < 0) return -1;
    this.fallOutOfStep(at, this.items[at + IN_STEP] & rows);
    this.cohorts.dissolve(at, rows);
    return this.items[at + BLOCK];
  }

  /** Lists what this tick is to send. `usual` is the baselines of the entities in step. */
  collect(tick: number, usual: Baselines, due: Due): void {
    const { items, length, entrySize } = this;
    const { changes, tiers } = this.world;
    const hasCohorts = entrySize > COHORTS && this.viewer.border === undefined;
    // A tick that was not sent may have been a turn.
    for (let at = 0; hasCohorts && tick > this.collectedTick + 1 && at < length; at += entrySize)
      this.cohorts.dissolve(at, -1);
    this.previousTick = this.collectedTick;
    this.collectedTick = tick;
    for (let at = 0; usual === NO_BASELINES && at < length; at += entrySize)
      this.fallOutOfStep(at, items[at + IN_STEP]);
    const changed = changes.changedWithin(usual === NO_BASELINES ? 1 : newerAge(usual));
    const runs = grown(due.runs.items, 2 * (1 + tiers.most) * ((length / entrySize) | 0));
    let runsLength = 0;
    let anyAsleep = false;
    due.runs.items = runs;
    due.mixed.length = 0;
    due.usual = usual;
    for (let at = 0; at < length; at += entrySize) {
      const page = items[at + PAGE];
      let straggling = items[at + STRAGGLING] === 0 ? 0 : this.catchUp.collect(at, tick, usual);
      if (hasCohorts) {
        due.runs.length = runsLength;
        straggling = this.cohorts.collect(at, straggling, tick, due);
        runsLength = due.runs.length;
      }
      const rows = (items[at + IN_STEP] & changed[page]) | straggling;
      if (rows === 0) {
        items[at + IN_STEP] &= changes.awake[page];
        anyAsleep ||= this.rowsOf(at) === 0;
        continue;
      }
      if (straggling !== 0) due.addMixed(runsLength, straggling, items[at + BLOCK]);
      runs[runsLength] = page;
      runs[runsLength + 1] = rows;
      runsLength += 2;
    }
    due.runs.length = runsLength;
    if (anyAsleep) this.removeEmpty();
  }

  /** A packet sent at `tick`, with these runs, has arrived. */
  acknowledge(tick: number, runs: IntList): void {
    if (this.stragglingEntries === 0) return;
    const { items, length } = this;
    let at = 0;
    for (let run = 0; run < runs.length; run += 2) {
      while (at < length && items[at + PAGE] < runs.items[run]) at += this.entrySize;
      if (at === length) return;
      if (items[at + PAGE] !== runs.items[run]) continue;
      for (let rest = items[at + STRAGGLING] & runs.items[run + 1]; rest !== 0; rest = withoutLowestBit(rest)) {
        this.stragglers.markArrived(items[at + BLOCK] + lowestBit(rest), tick);
      }
    }
  }

  private isListed(slot: number): boolean {
    const at = this.search(slot >>> 5);
    return at >= 0 && (this.rowsOf(at) & (1 << slot)) !== 0;
  }

  private parkedAt(slot: number): number | undefined {
    return this.parked.size > 0 ? this.parked.get(slot) : undefined;
  }

  /** The client had the slot right in the last tick, although it was last sent long before. */
  private rouse(slot: number, quietTicks: number): void {
    const tick = this.world.store.capturedTick;
    const at = this.open(slot >>> 5);
    this.straggle(at, 1 << slot, 1, 1, quietTicks, 0);
    this.stragglers.cover(this.items[at + BLOCK] + (slot & 31), tick - 1);
  }

  private fallOutOfStep(at: number, rows: number): void {
    const tick = this.world.store.capturedTick;
    const { newerTick, olderTick } = this.viewer.deliveries;
    const sentAge = tick - (this.collectedTick === tick ? this.previousTick : this.collectedTick);
    if (rows !== 0) this.straggle(at, rows, tick - newerTick, tick - olderTick, sentAge);
  }

  /** The ages and `turns` are those of `Stragglers.start`. */
  straggle(at: number, rows: number, newerAge: number, olderAge: number, sentAge: number, turns = -1): void {
    const { items, stragglers } = this;
    if (items[at + STRAGGLING] === 0) {
      items[at + BLOCK] = stragglers.open();
      this.stragglingEntries++;
    }
    this.unlist(at, rows);
    items[at + STRAGGLING] |= rows;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      stragglers.start(
        items[at + BLOCK] + lowestBit(rest),
        this.world.store.capturedTick,
        newerAge,
        olderAge,
        sentAge,
        turns,
      );
    }
  }

  /** Sets aside a straggler whose changes are held back, until `reconsider`. */
  park(at: number, row: number): void {
    const heldTick = this.stragglers.heldTick(this.items[at + BLOCK] + row, this.collectedTick);
    this.parked.set(this.items[at + PAGE] * PAGE_ROWS + row, heldTick);
    this.release(at, 1 << row);
  }

  /** Ends the straggling of rows. */
  release(at: number, rows: number): void {
    if ((this.items[at + STRAGGLING] & rows) === 0) return;
    this.items[at + STRAGGLING] &= ~rows;
    if (this.items[at + STRAGGLING] !== 0) return;
    this.stragglers.close(this.items[at + BLOCK]);
    this.stragglingEntries--;
  }
}
