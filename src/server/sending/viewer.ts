import type { BitWriter } from "../../core/bit-stream.ts";
import type { Link } from "../../link/link.ts";
import { BULK_LANE } from "../../link/messages.ts";
import type { LaneSender } from "../../link/reliable-lane.ts";
import { OWNED, VIEW_TARGET } from "../../protocol/state.ts";
import type { Changes } from "../../store/changes.ts";
import type { Handle } from "../../store/handle.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { Store } from "../../store/store.ts";
import type { Exchange } from "../../streams/exchange.ts";
import { Viewpoint, type Watcher } from "../visibility/viewpoint.ts";
import type { Visibility } from "../visibility/visibility.ts";
import { Budget } from "./budget.ts";
import { Deliveries, type DeliveryListener, type SentState } from "./deliveries.ts";
import type { Due } from "./due.ts";
import { Holdings } from "./holdings.ts";
import type { Pacing } from "./pacing.ts";
import { Presence } from "./presence.ts";
import type { Priorities } from "./priorities.ts";
import type { Records } from "./records.ts";
import type { RunWriter } from "./run-writer.ts";
import { SendLog } from "./send-log.ts";
import type { StatePackets } from "./state-packets.ts";
import type { Tiers } from "./tiers.ts";

/** What all the viewers of one server share. */
export interface World {
  readonly store: Store;
  readonly changes: Changes;
  readonly visibility: Visibility;
  readonly pacing: Pacing;
  readonly tiers: Tiers;
  readonly priorities: Priorities;
  readonly records: Records;
  readonly due: Due;
  readonly packets: StatePackets;
  readonly runWriter: RunWriter;
  readonly tickRate: number;
  readonly budgetBytesPerSecond: number;
}

/** The most that entities coming into view may take, however large the budget. */
const ENTER_BYTES_PER_SECOND = 128 * 1024;
/** When there are changes to send too, entering gets this share of a tick. */
const ENTER_SHARE = 0.5;
/** Rows are chosen by their expected size. Writing stops this far past the allowance, and the next tick pays. */
const OVERRUN = 1.9;

/** Replication to one client: each tick, it writes what enters, what leaves and what changed. */
export class Viewer implements DeliveryListener {
  readonly index: number;
  readonly peer: Watcher;
  readonly viewpoint = new Viewpoint();
  readonly deliveries: Deliveries;
  readonly holdings: Holdings;
  readonly presence: Presence;
  readonly budget: Budget;
  readonly sendLog: SendLog;
  /** By slot, for the types with hit shapes: the tick at which each came into view. */
  readonly targetsSeenAt = new Map<number, number>();
  /** The view target that the client is being told of. */
  target: Handle | undefined = undefined;
  targetSlot = -1;
  /** While this is set, only what is essential comes into view. */
  isPaused = false;
  /** The lowest priority that was sent when the budget was last short, or a little less. */
  lastCut = 0.5;
  /** Set on joining, if the game has streams or mirrored sets. */
  streams: Exchange | undefined = undefined;
  enterBytesPerSecond = ENTER_BYTES_PER_SECOND;
  /** For a neighbouring zone: says which entities it gets, each with all its fields and every change. */
  readonly border: ((entity: Handle) => boolean) | undefined;
  /** The size that a record has had of late, with its share of the runs. */
  private recordBits = 47.5;
  private readonly world: World;
  private readonly link: Link;
  private readonly bulk: LaneSender;

  constructor(world: World, index: number, peer: Watcher, link: Link, border: Viewer["border"]) {
    this.border = border;
    this.world = world;
    this.index = index;
    this.peer = peer;
    this.link = link;
    this.deliveries = new Deliveries(this, world.store.capturedTick);
    this.holdings = new Holdings(world, this);
    this.bulk = link.lane(BULK_LANE);
    this.bulk.quotaBytes = 0;
    this.presence = new Presence(world.store, this, this.bulk);
    this.budget = new Budget(world.tickRate);
    this.sendLog = new SendLog((slot) => world.visibility.hasSlot(this, slot));
  }

  get bytesPerSecond(): number {
    return this.budget.congestion.rateWithin(this.budgetBytesPerSecond);
  }

  /** How long an ack can take before its packet is probably lost. */
  get patienceTicks(): number {
    return 1 + (1.25 * this.link.roundTripMs * this.world.tickRate) / 1000;
  }

  private get budgetBytesPerSecond(): number {
    return this.peer.budgetBytesPerSecond ?? this.world.budgetBytesPerSecond;
  }

  replicate(tick: number, nowMs: number): void {
    const { link, holdings, budget } = this;
    const allowanceBits = 8 * budget.open(link, this.budgetBytesPerSecond, nowMs);
    // A client that is behind is sent nothing and costs nothing; the newest values go once it has caught up.
    if (!link.hasRoom) return;
    const { due, packets, runWriter, tickRate } = this.world;
    const bytesBefore = link.bytesSent;
    const usual = this.deliveries.usualBaselines(tick);
    holdings.collect(tick, usual, due);
    const isTight = !holdings.mayCatchUp || (due.runs.length / 2) * PAGE_ROWS * this.recordBits > allowanceBits;
    const dueRows = isTight ? due.countRows() : 0;
    const roomToEnter = Math.max(ENTER_SHARE * allowanceBits, allowanceBits - dueRows * this.recordBits);
    const enterBits = Math.min(roomToEnter, (8 * this.enterBytesPerSecond) / tickRate);
    // The game's rule on priority runs here, and must not run once a packet has been begun.
    const rows = this.choose(
      dueRows,
      allowanceBits - (this.presence.isIdle ? 0 : this.presence.expectedBits(enterBits)),
      tick,
    );

    packets.begin(link, this.deliveries, tick, usual, nowMs, 8 * budget.shareBytes);
    this.presence.write(packets, enterBits);
    packets.endNotices();
    const bitsBefore = packets.spentBits;
    const leftOut = runWriter.write(due, this, OVERRUN * allowanceBits);
    if (isTight || leftOut > 0)
      this.learn((isTight ? rows : due.countRows()) - leftOut, packets.spentBits - bitsBefore);
    holdings.mayCatchUp = leftOut === 0 && rows === dueRows;
    packets.end(holdings.mayCatchUp);
    if (!runWriter.hasWritten) this.deliveries.skip(tick);
    budget.spend(link.bytesSent - bytesBefore);
    if (this.bulk.unsentBytes > 0 || this.bulk.isWanted) this.paceBulk();
  }

  resolved(sent: SentState, delivered: boolean): void {
    if (delivered) this.holdings.acknowledge(sent.tick, sent.runs);
    this.presence.resolve(sent.notices, sent.tick, delivered);
  }

  owns(main: Page, row: number): boolean {
    return (
      ((main.owned >>> row) & 1) === 1 && this.world.store.ownership.peerOf(main.handles[row] as Handle) === this.peer
    );
  }

  /** Whether this is the client that controls an entity, and so predicts it. */
  controls(main: Page, row: number): boolean {
    const controller = main.overridesOf(row)?.controller;
    return controller === undefined ? this.roleOf(main, row) === (OWNED | VIEW_TARGET) : controller === this.peer;
  }

  isToldPlace(main: Page, row: number): boolean {
    return this.world.visibility.relevancy.showsPlace(this, main, row);
  }

  isCharacter(entity: Handle): boolean {
    return this.roleOf(entity._page, entity._row) !== 0;
  }

  /** What the entity is to this client. */
  roleOf(main: Page, row: number): number {
    return (this.owns(main, row) ? OWNED : 0) | (main.index * PAGE_ROWS + row === this.targetSlot ? VIEW_TARGET : 0);
  }

  writeWhole(writer: BitWriter, slot: number, teleport: number): void {
    const page = this.world.store.pages[slot >>> 5];
    this.world.records.writeWhole(writer, slot, page.main === page ? this.roleOf(page, slot & 31) : 0, teleport);
  }

  /** Lets large entities and streams have what the tick has left over. */
  private paceBulk(): void {
    const { bulk, budget } = this;
    const room = budget.roomForBulk();
    if (room > 0) this.streams?.feed(room);
    bulk.isWanted = this.streams?.hasMessages === true;
    // What the last tick could not send has been paid for already.
    bulk.quotaBytes += budget.grantBulk(Math.max(0, Math.min(room, bulk.unsentBytes) - bulk.quotaBytes));
  }

  /** Cuts what is due down to what fits, by priority, and returns how many rows are left. */
  private choose(dueRows: number, bits: number, tick: number): number {
    const quota = bits > 0 ? Math.max(1, Math.floor(bits / this.recordBits)) : 0;
    if (dueRows > quota) this.world.priorities.select(this, this.world.due, dueRows, quota, tick);
    return Math.min(dueRows, quota);
  }

  private learn(rows: number, bits: number): void {
    if (rows > 0) this.recordBits += (bits / rows - this.recordBits) / 2;
  }
}
