import { grown, type IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";

/** The viewer is within the slot's reach, allowing for hysteresis. */
export const NEAR = 0;
/** The viewer has the slot, or is to be sent it. */
export const SEEN = 1;
export type Relation = typeof NEAR | typeof SEEN;

/** How viewers stand to slots: for each 32 viewers, two masks for each slot. Viewers are known by a small index. */
export class Sightings {
  private readonly groups: Int32Array<ArrayBuffer>[] = [];
  /** By viewer: the entities of the level that are relevant to it. It has the others only as a backdrop. */
  private readonly relevantOfLevel: (Set<number> | undefined)[] = [];

  reserve(viewers: number, slots: number): void {
    const { groups } = this;
    while (groups.length * 32 < viewers) groups.push(new Int32Array(0));
    for (let group = 0; group < groups.length; group++) groups[group] = grown(groups[group], 2 * slots);
  }

  /** Which of the viewers in one group of 32 stand so to a slot. */
  maskOf(relation: Relation, group: number, slot: number): number {
    return this.groups[group][2 * slot + relation];
  }

  has(relation: Relation, viewer: number, slot: number): boolean {
    return (this.groups[viewer >>> 5][2 * slot + relation] & (1 << viewer)) !== 0;
  }

  flip(relation: Relation, viewer: number, slot: number): void {
    this.groups[viewer >>> 5][2 * slot + relation] ^= 1 << viewer;
  }

  isRelevantOfLevel(viewer: number, slot: number): boolean {
    return this.relevantOfLevel[viewer]?.has(slot) === true;
  }

  /** Returns whether that is a change. */
  setRelevantOfLevel(viewer: number, slot: number, isRelevant: boolean): boolean {
    this.relevantOfLevel[viewer] ??= new Set();
    const slots = this.relevantOfLevel[viewer];
    return isRelevant ? slots.size < slots.add(slot).size : slots.delete(slot);
  }

  /** Replaces the contents of `into` with the viewers that see a slot. */
  viewersOf(slot: number, into: IntList): void {
    into.length = 0;
    for (let group = 0; group < this.groups.length; group++) {
      for (let rest = this.maskOf(SEEN, group, slot); rest !== 0; rest = withoutLowestBit(rest))
        into.push(32 * group + lowestBit(rest));
    }
  }

  forgetSlot(slot: number): void {
    for (const masks of this.groups) masks.fill(0, 2 * slot, 2 * slot + 2);
  }

  forgetViewer(viewer: number): void {
    this.relevantOfLevel[viewer] = undefined;
    const masks = this.groups[viewer >>> 5];
    for (let at = 0; at < masks.length; at++) masks[at] &= ~(1 << viewer);
  }
}
