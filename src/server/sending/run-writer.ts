import { countBits, lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { type Baselines, NO_BASELINES, writeBaselines } from "../../protocol/motion.ts";
import { PAGE_ROWS } from "../../store/page.ts";
import type { Due } from "./due.ts";
import type { Records } from "./records.ts";
import type { StatePackets } from "./state-packets.ts";
import type { Viewer } from "./viewer.ts";

/** By row: the baselines of the run being written. */
const pairs = new Int32Array(PAGE_ROWS);

/** Writes the changes that are due to a client into its packets. It serves one client at a time. */
export class RunWriter {
  hasWritten = false;
  private viewer!: Viewer;
  private stopBits = 0.5;
  private leftOut = 0;
  private readonly packets: StatePackets;
  private readonly records: Records;

  constructor(packets: StatePackets, records: Records) {
    this.packets = packets;
    this.records = records;
  }

  /** Stops once the tick has taken `stopBits`, and returns how many rows that left out. */
  write(due: Due, viewer: Viewer, stopBits: number): number {
    this.viewer = viewer;
    this.stopBits = stopBits;
    this.leftOut = 0;
    this.hasWritten = false;
    const { runs, mixed } = due;
    let from = 0;
    for (let i = 0; i < mixed.length; i += 3) {
      const at = mixed.items[i];
      if (from < at) this.writeInStep(due, from, at);
      const straggling = mixed.items[i + 1];
      const pair = straggling === 0 ? mixed.items[i + 2] : due.usual;
      this.writeRun(runs.items[at], runs.items[at + 1], pair, straggling, mixed.items[i + 2]);
      from = at + 2;
    }
    this.writeInStep(due, from, runs.length);
    return this.leftOut;
  }

  /** While there is any allowance one run goes, so that even the smallest budget makes progress. */
  private get mustStop(): boolean {
    const { packets, stopBits } = this;
    return !packets.canContinue || (packets.spentBits >= stopBits && (this.hasWritten || stopBits <= 0));
  }

  /** Writes runs without stragglers. Most repeat the reference, and go many at a time. */
  private writeInStep({ runs }: Due, from: number, to: number): void {
    const { packets, records } = this;
    const { cursor } = packets;
    for (let at = from; at < to; ) {
      const { writer } = packets;
      const start = writer.length;
      const limit = Math.min(packets.limit, start + this.stopBits - packets.spentBits) | 0;
      let end = this.mustStop ? at : cursor.endOfRepeats(runs, at, to);
      while (end > at) {
        cursor.writeRepeats(writer, (end - at) / 2);
        const fitted = records.writeRuns(writer, runs, at, end, packets.usual, limit);
        if (fitted === end) break;
        writer.rewind(start);
        end = fitted;
      }
      if (end > at) {
        cursor.skip((end - at) / 2);
        packets.addRuns(runs, at, end);
        this.hasWritten = true;
        at = end;
      } else {
        this.writeRun(runs.items[at], runs.items[at + 1], packets.usual, 0, 0);
        at += 2;
      }
    }
  }

  /** `pair` is the baselines of the rows that do not straggle. */
  private writeRun(page: number, rows: number, pair: Baselines, straggling: number, block: number): void {
    const { packets } = this;
    const { writer, sent } = packets;
    const start = writer.length;
    if (this.mustStop) {
      this.viewer.holdings.leaveOut(page, rows);
      this.leftOut += countBits(rows);
      return;
    }
    const exceptions = straggling === 0 ? 0 : this.findExceptions(rows, straggling, block);
    if (pair === packets.usual) packets.cursor.write(writer, page, rows, exceptions);
    else packets.cursor.writeShared(writer, page, rows, pair);
    if (exceptions === 0) this.records.writeRows(writer, page, rows, pair);
    else this.writeRecords(page, rows, exceptions, block);
    if (writer.length - start > packets.largestBits) {
      writer.rewind(start);
      packets.cursor.undo();
      this.split(page, rows, pair, straggling, block);
    } else if (packets.isOverfull) {
      packets.retreat(start);
      this.writeRun(page, rows, pair, straggling, block);
    } else {
      sent.runs.push(page);
      sent.runs.push(rows);
      this.hasWritten = true;
      this.viewer.holdings.stragglers.markSent(block, straggling, sent.tick);
    }
  }

  /** Returns the rows that are to name their own baselines, which it leaves in `pairs`. */
  private findExceptions(rows: number, straggling: number, block: number): number {
    const { usual, sent } = this.packets;
    const { stragglers } = this.viewer.holdings;
    let exceptions = usual === NO_BASELINES ? straggling : 0;
    for (let rest = straggling; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      pairs[row] = stragglers.baselinesOf(block + row, sent.tick);
      exceptions |= +(pairs[row] !== usual) << row;
    }
    // Naming the usual baselines for a few rows is shorter than a mask of all the others.
    return straggling === rows && 2 * countBits(exceptions) > countBits(rows) ? rows : exceptions;
  }

  private writeRecords(page: number, rows: number, exceptions: number, block: number): void {
    const { records } = this;
    const { writer, usual, sent } = this.packets;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const slot = page * PAGE_ROWS + row;
      const isException = ((exceptions >>> row) & 1) === 1;
      const pair = isException ? pairs[row] : usual;
      if (isException) writeBaselines(writer, pair);
      if (pair !== NO_BASELINES) records.writeChange(writer, slot, pair);
      else
        records.writeWithoutBaselines(writer, slot, this.viewer.holdings.stragglers.heldTick(block + row, sent.tick));
    }
  }

  /** A run that is too large is halved, down to one entity that goes in bulk. */
  private split(page: number, rows: number, pair: Baselines, straggling: number, block: number): void {
    if (withoutLowestBit(rows) === 0) {
      this.viewer.presence.resend(page * PAGE_ROWS + lowestBit(rows), 0);
      return;
    }
    let upper = rows;
    for (let left = countBits(rows) >>> 1; left > 0; left--) upper = withoutLowestBit(upper);
    for (const half of [rows & ~upper, upper]) this.writeRun(page, half, pair, straggling & half, block);
  }
}
