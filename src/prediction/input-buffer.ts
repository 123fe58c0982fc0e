import type { InputPacket, Report } from "./control.ts";
import type { FieldValues } from "./exact-fields.ts";

/** How long the entity stands still for an input that is late. Waiting changes no step, so it needs no correction. */
export const PATIENCE_SECONDS = 0.25;
/** The same for a term's first input, which takes a whole round trip. */
const FIRST_PATIENCE_SECONDS = 0.5;
/** The ticks of patience that each input earns back. It keeps a client from falling in slow motion. */
const PATIENCE_PER_INPUT = 0.1;
const LONGEST_SECONDS = 0.5;
/** What is kept of a buffer that has overflowed, or of inputs whose time the server has already spent. */
export const TRIMMED_SECONDS = 0.1;
/** As far as a client predicts without hearing from a server. */
const MOST_MADE_UP_SECONDS = 2;
/** How long after a handoff its inputs are waited for. A slow page takes some frames to turn to the new zone. */
const LATE_INPUT_SECONDS = 1;

/** One client's inputs, from their arrival until a tick takes them. */
export class InputBuffer {
  /** The numbers of the last input taken, and of the newest that has arrived. */
  applied = 0;
  received = 0;
  action: Report["action"] = "waited";
  /** The ticks that its entity has spent between two zones. It may hold that many more inputs, until they are made up. */
  missedTicks = 0;
  readonly waiting: { readonly number: number; readonly input: FieldValues }[] = [];
  /** The tick after which missed ones are no longer made up. */
  private makesUpUntil = 0;
  private readonly tickRate: number;
  private patienceTicks: number;

  constructor(tickRate: number) {
    this.tickRate = tickRate;
    this.patienceTicks = this.ticksIn(FIRST_PATIENCE_SECONDS);
  }

  get length(): number {
    return this.waiting.length;
  }

  /** A server that is `ticksBehind` is about to take that many more inputs, so they are no overflow. */
  add({ first, inputs }: InputPacket, ticksBehind: number): void {
    for (const [i, input] of inputs.entries()) {
      if (first + i <= this.received) continue;
      this.received = first + i;
      this.waiting.push({ number: this.received, input });
    }
    const owedTicks = Math.min(this.missedTicks + ticksBehind, MOST_MADE_UP_SECONDS * this.tickRate);
    if (this.length > this.ticksIn(LONGEST_SECONDS) + owedTicks) this.trim();
  }

  /** This tick's input. Without one, `action` says whether to wait or to idle. */
  take(): FieldValues | undefined {
    if (this.action === "idled") this.trim();
    const next = this.waiting.shift();
    if (next !== undefined) {
      const earnedTicks = this.applied === 0 ? Infinity : PATIENCE_PER_INPUT;
      this.applied = next.number;
      this.action = "took";
      this.patienceTicks = Math.min(this.patienceTicks + earnedTicks, this.ticksIn(PATIENCE_SECONDS));
    } else if (this.action !== "idled" && this.patienceTicks >= 1) {
      this.action = "waited";
      this.patienceTicks--;
    } else {
      this.action = "idled";
    }
    return next?.input;
  }

  /** Its entity was between two zones from `leftTick` until `tick`. No input arrives while a zone catches up. */
  noteAbsence(leftTick: number, tick: number, ticksBehind: number): void {
    if (this.action === "idled") return;
    const mostTicks = MOST_MADE_UP_SECONDS * this.tickRate;
    this.missedTicks = Math.max(0, Math.min(tick - leftTick, mostTicks));
    this.makesUpUntil = Math.min(leftTick + mostTicks, tick + ticksBehind + LATE_INPUT_SECONDS * this.tickRate);
  }

  isMakingUp(tick: number): boolean {
    return this.missedTicks > 0 || tick < this.makesUpUntil;
  }

  /** In `tick`, it has had the steps of all ticks before `nextTick`. */
  noteMadeUp(nextTick: number, tick: number): void {
    if (nextTick === tick - this.missedTicks) this.action = "waited";
    this.missedTicks = tick < this.makesUpUntil ? tick + 1 - nextTick : 0;
  }

  private trim(): void {
    this.waiting.splice(0, this.length - this.ticksIn(TRIMMED_SECONDS) - 1);
  }

  private ticksIn(seconds: number): number {
    return Math.max(2, Math.round(seconds * this.tickRate));
  }
}
