import { countBits, lowestBit, withoutLowestBit } from "../core/bits.ts";
import { NO_BASELINES, writeBaselines } from "../protocol/motion.ts";
import { PAGE_ROWS } from "../store/page.ts";
import type { Due } from "./holdings.ts";
import type { Presence } from "./presence.ts";
import type { Records } from "./records.ts";
import type { StatePackets } from "./state-packets.ts";
import { Stragglers } from "./stragglers.ts";

/** Writes the changes that are due to a client into its packets. It serves one client at a time. */
export class RunWriter {
  private stragglers!: Stragglers;
  private presence!: Presence;
  private readonly packets: StatePackets;
  private readonly records: Records;

  constructor(packets: StatePackets, records: Records) {
    this.packets = packets;
    this.records = records;
  }

  write(due: Due, stragglers: Stragglers, presence: Presence): void {
    this.stragglers = stragglers;
    this.presence = presence;
    const { runs, mixed } = due;
    let from = 0;
    for (let i = 0; i < mixed.length; i += 3) {
      const at = mixed.items[i];
      this.writeInStep(due, from, at);
      this.writeRun(runs.items[at], runs.items[at + 1], mixed.items[i + 1], mixed.items[i + 2]);
      from = at + 2;
    }
    this.writeInStep(due, from, runs.length);
  }

  /** Writes runs without stragglers. Most repeat the reference, and go many at a time. */
  private writeInStep({ runs }: Due, from: number, to: number): void {
    const { packets, records } = this;
    const { cursor } = packets;
    for (let at = from; at < to && packets.canContinue; ) {
      const { writer } = packets;
      const start = writer.length;
      let end = cursor.endOfRepeats(runs, at, to);
      while (end > at) {
        cursor.writeRepeats(writer, (end - at) / 2);
        const fitted = records.writeRuns(writer, runs, at, end, packets.usual, packets.limit);
        if (fitted === end) break;
        writer.rewind(start);
        end = fitted;
      }
      if (end > at) {
        cursor.skip((end - at) / 2);
        packets.addRuns(runs, at, end);
        at = end;
      } else {
        this.writeRun(runs.items[at], runs.items[at + 1], 0, 0);
        at += 2;
      }
    }
  }

  private writeRun(page: number, rows: number, straggling: number, block: number): void {
    const { packets, stragglers } = this;
    const { writer, sent, usual } = packets;
    const start = writer.length;
    if (!packets.canContinue) return;
    let exceptions = 0;
    for (let rest = straggling; rest !== 0; rest = withoutLowestBit(rest)) {
      const pair = stragglers.baselinesOf(Stragglers.at(block, lowestBit(rest)), sent.tick);
      if (pair !== usual || pair === NO_BASELINES) exceptions |= rest & -rest;
    }
    packets.cursor.write(writer, page, rows, exceptions);
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      if ((exceptions >>> row) & 1) this.writeException(page * PAGE_ROWS + row, Stragglers.at(block, row));
      else this.records.writeChange(writer, page * PAGE_ROWS + row, usual);
    }
    if (packets.isOverfull) {
      this.rewriteRun(start, page, rows, straggling, block);
      return;
    }
    sent.runs.push(page);
    sent.runs.push(rows);
    for (let rest = straggling; rest !== 0; rest = withoutLowestBit(rest)) {
      stragglers.markSent(Stragglers.at(block, lowestBit(rest)), sent.tick);
    }
  }

  private writeException(slot: number, straggler: number): void {
    const { writer, sent } = this.packets;
    const pair = this.stragglers.baselinesOf(straggler, sent.tick);
    writeBaselines(writer, pair);
    if (pair !== NO_BASELINES) this.records.writeChange(writer, slot, pair);
    else this.records.writeWithoutBaselines(writer, slot, this.stragglers.heldTick(straggler, sent.tick));
  }

  /** A run did not fit. It gets a packet of its own; failing that it is halved, down to one entity that goes in bulk. */
  private rewriteRun(start: number, page: number, rows: number, straggling: number, block: number): void {
    const wasAlone = this.packets.isEmpty;
    this.packets.retreat(start);
    if (!wasAlone) {
      this.writeRun(page, rows, straggling, block);
    } else if (withoutLowestBit(rows) === 0) {
      this.presence.resend(page * PAGE_ROWS + lowestBit(rows), 0);
    } else {
      let upper = rows;
      for (let left = countBits(rows) >>> 1; left > 0; left--) upper = withoutLowestBit(upper);
      for (const half of [rows & ~upper, upper]) this.writeRun(page, half, straggling & half, block);
    }
  }
}
