import type { Peer, Unsubscribe } from "../../index.ts";
import type { Order } from "../messages.ts";
import type { ServerArena } from "./arena.ts";
import { type Sighting, sight } from "./claims.ts";

/** An order whose turn has come. */
export interface Due extends Order {
  readonly sighting: Sighting | undefined;
  readonly fault: "too-early" | "too-old" | undefined;
  /** How long after its tick it came. */
  readonly lateTicks: number;
  /** How long it had to wait for its client to catch up. */
  readonly heldTicks: number;
}

/** A client acts at the time of its newest step, which is ahead by as much input as the server has buffered. */
const MAX_LEAD_SECONDS = 1;
/** A claim that leads by more than this and its buffered input is sighted at its tick, and not on arrival. */
export const LEAD_SLACK_SECONDS = 0.15;
/** The input that piles up behind a lost packet. */
const BUFFER_ROUND_TRIPS = 1.5;
/** How long a claim waits for the movement step of its tick. */
const STEP_WAIT_SECONDS = 0.3;
/** Beyond this many waiting orders a client is closed. The limit on the rate of commands keeps an honest one far below it. */
const MAX_WAITING = 1024;

/** A client that has fallen behind gains this many ticks in each tick. */
const CATCH_UP_RATE = 0.2;

/**
 * One client's orders, from their arrival until the tick that they are dated. None is carried out early or twice. A late one
 * counts from its date, so the client is then held behind and catches up slowly: it cannot skip a wind-up by feigning a stall.
 */
export class Orders {
  private readonly waiting: Due[] = [];
  private newestNumber = 0;
  private newestTick = -Infinity;
  private caughtUpTick = -Infinity;
  private stopTimer: Unsubscribe | undefined = undefined;
  private readonly arena: ServerArena;
  private readonly peer: Peer;

  constructor(arena: ServerArena, peer: Peer) {
    this.arena = arena;
    this.peer = peer;
  }

  get isIdle(): boolean {
    return this.waiting.length === 0;
  }

  /** How far behind the present the client's orders and abilities are kept. */
  get heldTicks(): number {
    return Math.max(0, Math.ceil((this.caughtUpTick - this.arena.server.tick) * CATCH_UP_RATE - 1e-6));
  }

  /** A repeat can have overtaken others, so it counts only if it is the very next. */
  receive(order: Order, isRepeat: boolean): void {
    const { arena, peer } = this;
    if (order.number <= this.newestNumber || (isRepeat && order.number !== this.newestNumber + 1)) return;
    if (this.waiting.length >= MAX_WAITING) {
      peer.kick(`Over ${MAX_WAITING} uses of abilities are waiting`);
      return;
    }
    const now = arena.server.tick;
    const oldest = now - arena.latenessTicks(peer);
    const dated = Math.max(Math.round(order.tick), this.newestTick);
    const isEarly = dated > now + arena.ticksOf(MAX_LEAD_SECONDS);
    const tick = Math.max(oldest, isEarly ? Math.max(now, this.newestTick) : dated);
    const fault = isEarly ? "too-early" : dated < oldest ? "too-old" : undefined;
    this.newestNumber = order.number;
    this.newestTick = tick;
    const lateTicks = now - tick;
    if (fault === undefined)
      this.caughtUpTick = Math.max(this.caughtUpTick, now + (lateTicks - arena.forgivenTicks) / CATCH_UP_RATE);
    const heldTicks = Math.max(0, (this.heldTicks - Math.max(0, lateTicks)) / (1 + CATCH_UP_RATE));
    const { claim } = order;
    const leadSeconds = (tick - now) / arena.tickRate;
    const bufferSeconds = peer.stepTime === undefined ? 0 : (BUFFER_ROUND_TRIPS * peer.roundTripMs) / 1000;
    // What it showed when it was sent would let it hit a target that has dodged since.
    const isAhead = leadSeconds > LEAD_SLACK_SECONDS + bufferSeconds;
    const sighting = claim && !isAhead ? sight(arena, peer, claim, tick) : undefined;
    const meant = claim && isAhead ? { ...claim, shownTime: claim.shownTime + leadSeconds } : claim;
    this.waiting.push({ ...order, claim: meant, tick, fault, sighting, lateTicks, heldTicks });
    this.carryOut();
  }

  stop(): void {
    this.stopTimer?.();
  }

  private carryOut(): void {
    const { arena, peer, waiting } = this;
    this.stop();
    try {
      arena.batch(() => {
        while (waiting.length > 0 && this.isDue(waiting[0])) {
          const order = waiting.shift() as Due;
          const { claim, tick } = order;
          arena.attempt(() =>
            arena.obey(peer, { ...order, sighting: order.sighting ?? (claim && sight(arena, peer, claim, tick)) }),
          );
        }
      });
    } finally {
      if (waiting.length > 0) this.stopTimer = arena.server.after(0, () => this.carryOut());
    }
  }

  /** A claim is checked from where its actor stood, so the step of its tick comes first. */
  private isDue({ tick, claim }: Due): boolean {
    const { server, tickRate } = this.arena;
    const steppedTick = Math.round((this.peer.stepTime ?? Infinity) * tickRate);
    const hasStepped = steppedTick >= tick || server.tick > tick + STEP_WAIT_SECONDS * tickRate;
    return tick <= server.tick - this.heldTicks && (claim === undefined || hasStepped);
  }
}
