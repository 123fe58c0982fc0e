import { grown, type IntList } from "../../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { PAGE_ROWS } from "../../store/page.ts";

/** The viewer is within the slot's reach, allowing for hysteresis. */
export const NEAR = 0;
/** The viewer has the slot, or is to be sent it. */
export const SEEN = 1;
export type Relation = typeof NEAR | typeof SEEN;

/** How viewers stand to slots: for each slot, two masks for each group of 32 viewers. Viewers are known by a small index. */
export class Sightings {
  /** A slot's masks lie together, since most questions are about one slot and all viewers. */
  private masks = new Int32Array(0);
  private stride = 0;
  /** By viewer: a bit for each page in which it has ever had a slot, so that leaving does not cost the whole world. */
  private readonly visited: Int32Array<ArrayBuffer>[] = [];
  /** By viewer: the entities of the level that are relevant to it. It has the others only as a backdrop. */
  private readonly relevantOfLevel: (Set<number> | undefined)[] = [];

  reserve(viewers: number, slots: number): void {
    const groups = Math.ceil(viewers / 32);
    if (2 * groups > this.stride) this.widen(2 * (groups + (groups >>> 3)));
    this.masks = grown(this.masks, slots * this.stride);
    while (this.visited.length < viewers) this.visited.push(new Int32Array(0));
  }

  /** Which of the viewers in one group of 32 stand so to a slot. */
  maskOf(relation: Relation, group: number, slot: number): number {
    return this.masks[slot * this.stride + 2 * group + relation];
  }

  has(relation: Relation, viewer: number, slot: number): boolean {
    return (this.maskOf(relation, viewer >>> 5, slot) & (1 << viewer)) !== 0;
  }

  flip(relation: Relation, viewer: number, slot: number): void {
    this.masks[slot * this.stride + 2 * (viewer >>> 5) + relation] ^= 1 << viewer;
    const visited = grown(this.visited[viewer], (slot >>> 10) + 1);
    visited[slot >>> 10] |= 1 << (slot >>> 5);
    this.visited[viewer] = visited;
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

  /** Replaces the contents of `into` with the viewers that see a slot, or are near it. */
  viewersOf(slot: number, into: IntList, relation: Relation = SEEN): void {
    into.length = 0;
    for (let group = 0; 2 * group < this.stride; group++) {
      for (let rest = this.maskOf(relation, group, slot); rest !== 0; rest = withoutLowestBit(rest))
        into.push(32 * group + lowestBit(rest));
    }
  }

  forgetSlot(slot: number): void {
    this.masks.fill(0, slot * this.stride, (slot + 1) * this.stride);
  }

  forgetViewer(viewer: number): void {
    this.relevantOfLevel[viewer] = undefined;
    const { masks, stride } = this;
    for (const [word, pages] of this.visited[viewer].entries()) {
      for (let rest = pages; rest !== 0; rest = withoutLowestBit(rest)) {
        const first = (32 * word + lowestBit(rest)) * PAGE_ROWS * stride + 2 * (viewer >>> 5);
        for (let at = first; at < first + PAGE_ROWS * stride; at += stride) {
          masks[at + NEAR] &= ~(1 << viewer);
          masks[at + SEEN] &= ~(1 << viewer);
        }
      }
    }
    this.visited[viewer].fill(0);
  }

  private widen(stride: number): void {
    const { masks: narrow, stride: before } = this;
    const slots = before === 0 ? 0 : Math.floor(narrow.length / before);
    this.masks = new Int32Array(slots * stride);
    this.stride = stride;
    for (let slot = 0; slot < slots; slot++)
      for (let i = 0; i < before; i++) this.masks[slot * stride + i] = narrow[slot * before + i];
  }
}
