// Which entities a packet updates. A run is a page of 32 slots and a mask of the slots in it that are updated. Runs go
// in page order, and mostly repeat those of an earlier packet that the client is known to hold, the reference.
//
//   1 small           that many + 1 runs from the reference, every record on the packet's baselines
//   0 1 ...           small   pages after the previous run
//                     flag    whether the mask is of the slots that differ from the reference's run for that page
//                     mask    its slots, or those
//                     small   its records' baselines: 0 the packet's; 1 each names its own; 2 those that a run last
//                             shared; 3 and a mask of those that name their own; 4 and baselines that they share
//   0 0               no more runs
//
//   mask              small count, and 5 bits for each slot; or the count DENSE, and 32 bits

import { IntList } from "../core/arrays.ts";
import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { countBits, lowestBit, withoutLowestBit } from "../core/bits.ts";
import { MAX_SLOTS } from "../core/ids.ts";
import { type Baselines, NO_BASELINES, readBaselines, writeBaselines } from "./motion.ts";

const DENSE = 6;
const NONE = 0;
const ALL = 1;
const AGAIN = 2;
const SOME = 3;
const SHARED = 4;
const NO_RUNS = new IntList();

/** Follows the runs of one packet. A list of runs holds a page, then a mask, for each. */
export class RunCursor {
  page = 0;
  mask = 0;
  /** The slots of `mask` whose records name their own baselines. */
  exceptions = 0;
  /** The baselines of all its records, if the run names any. */
  shared: Baselines = NO_BASELINES;
  protected lastShared: Baselines = NO_BASELINES;
  protected reference = NO_RUNS;
  protected next = 0;
  private repeatsLeft = 0;

  start(reference: IntList | undefined): void {
    this.reference = reference ?? NO_RUNS;
    this.next = 0;
    this.repeatsLeft = 0;
    this.page = 0;
    this.lastShared = NO_BASELINES;
  }

  skip(count: number): void {
    this.next += 2 * count;
    this.page = this.reference.items[this.next - 2];
  }

  /** Moves to the next run. Returns false after the last. */
  read(reader: BitReader): boolean {
    this.exceptions = 0;
    this.shared = NO_BASELINES;
    if (this.repeatsLeft === 0 && reader.readFlag()) {
      this.repeatsLeft = reader.readCount((this.reference.length - this.next) / 2 - 1, "a count of repeated runs") + 1;
    }
    if (this.repeatsLeft > 0) {
      this.repeatsLeft--;
      this.skip(1);
      this.mask = this.reference.items[this.next - 1];
      return true;
    }
    if (!reader.readFlag()) return false;
    this.page += reader.readCount(MAX_SLOTS / 32 - this.page, "a step between pages");
    const referenceMask = this.referenceMask(this.page);
    this.mask = (reader.readFlag() ? referenceMask : 0) ^ readMask(reader);
    const which = reader.readCount(SHARED, "a run's kind");
    if (which === SHARED) this.lastShared = readBaselines(reader);
    if (which === SHARED || which === AGAIN) this.shared = this.lastShared;
    else if (which !== NONE) this.exceptions = which === ALL ? this.mask : readMask(reader);
    return true;
  }

  /** Moves along the reference, past `page`, and returns its mask there. */
  protected referenceMask(page: number): number {
    const { items, length } = this.reference;
    while (this.next < length && items[this.next] < page) this.next += 2;
    if (this.next >= length || items[this.next] !== page) return 0;
    this.next += 2;
    return items[this.next - 1];
  }
}

/** A cursor that also writes. It is a class of its own so that browsers are not sent it. */
export class WritingCursor extends RunCursor {
  private previousPage = 0;
  private previousNext = 0;
  private previousShared: Baselines = NO_BASELINES;

  /** Where the runs of a list, from `from` up to at most `to`, stop repeating the reference. */
  endOfRepeats(runs: IntList, from: number, to: number): number {
    const expected = this.reference.items;
    const { items } = runs;
    const shift = this.next - from;
    const last = Math.min(to, this.reference.length - shift);
    let at = from;
    while (at < last && items[at] === expected[at + shift] && items[at + 1] === expected[at + shift + 1]) at += 2;
    return at;
  }

  /** Follow this with the records, and with `skip` once they are known to fit. */
  writeRepeats(writer: BitWriter, count: number): void {
    writer.write(1, 1);
    writer.writeSmall(count - 1);
  }

  write(writer: BitWriter, page: number, mask: number, exceptions: number): void {
    this.writeSlots(writer, page, mask);
    writer.writeSmall(exceptions === 0 ? NONE : exceptions === mask ? ALL : SOME);
    if (exceptions !== 0 && exceptions !== mask) writeMask(writer, exceptions);
  }

  /** Writes a run whose records are all on `pair`. */
  writeShared(writer: BitWriter, page: number, mask: number, pair: Baselines): void {
    this.writeSlots(writer, page, mask);
    writer.writeSmall(pair === this.lastShared ? AGAIN : SHARED);
    if (pair !== this.lastShared) writeBaselines(writer, pair);
    this.lastShared = pair;
  }

  private writeSlots(writer: BitWriter, page: number, mask: number): void {
    this.previousPage = this.page;
    this.previousNext = this.next;
    this.previousShared = this.lastShared;
    writer.write(0b10, 2);
    writer.writeSmall(page - this.page);
    const difference = mask ^ this.referenceMask(page);
    const isRelative = countBits(difference) < countBits(mask);
    writer.writeFlag(isRelative);
    writeMask(writer, isRelative ? difference : mask);
    this.page = page;
  }

  /** Forgets the run just written, which is to be written again in smaller pieces. */
  undo(): void {
    this.page = this.previousPage;
    this.next = this.previousNext;
    this.lastShared = this.previousShared;
  }

  writeEnd(writer: BitWriter): void {
    writer.write(0, 2);
  }
}

function writeMask(writer: BitWriter, mask: number): void {
  const count = Math.min(countBits(mask), DENSE);
  writer.writeSmall(count);
  if (count === DENSE) writer.write(mask, 32);
  else for (let rest = mask; rest !== 0; rest = withoutLowestBit(rest)) writer.write(lowestBit(rest), 5);
}

function readMask(reader: BitReader): number {
  const count = reader.readCount(DENSE, "a mask's size");
  if (count === DENSE) return reader.read(32);
  let mask = 0;
  for (let i = 0; i < count; i++) mask |= 1 << reader.read(5);
  return mask;
}
