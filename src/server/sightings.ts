import { grown, type IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";

/** Which viewers see which slots: for each 32 viewers, one mask for each slot. Viewers are known by a small index. */
export class Sightings {
  private readonly groups: Int32Array<ArrayBuffer>[] = [];
  private slots = 0;

  reserve(viewers: number, slots: number): void {
    this.slots = Math.max(this.slots, slots);
    while (this.groups.length * 32 < viewers) this.groups.push(new Int32Array(0));
    for (let group = 0; group < this.groups.length; group++) this.groups[group] = grown(this.groups[group], this.slots);
  }

  /** Which of the viewers in one group of 32 see a slot. */
  maskOf(group: number, slot: number): number {
    return this.groups[group][slot];
  }

  has(viewer: number, slot: number): boolean {
    return (this.groups[viewer >>> 5][slot] & (1 << viewer)) !== 0;
  }

  flip(viewer: number, slot: number): void {
    this.groups[viewer >>> 5][slot] ^= 1 << viewer;
  }

  /** Replaces the contents of `into` with the viewers that see a slot. */
  viewersOf(slot: number, into: IntList): void {
    into.length = 0;
    for (let group = 0; group < this.groups.length; group++) {
      for (let rest = this.groups[group][slot]; rest !== 0; rest = withoutLowestBit(rest))
        into.push(32 * group + lowestBit(rest));
    }
  }

  forget(viewer: number): void {
    const masks = this.groups[viewer >>> 5];
    for (let slot = 0; slot < masks.length; slot++) masks[slot] &= ~(1 << viewer);
  }
}
