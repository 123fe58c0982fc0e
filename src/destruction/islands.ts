// Finds cells that nothing holds up. A search starts beside a hit and heads downwards, so it usually ends after a few
// dozen words; only a real island is walked in full. Cells are only ever removed, so a verdict of "loose" stays true
// however many ticks the search took, and a hit that cuts a path which was found to hold starts a search of its own.

import type { Vec3 } from "../index.ts";
import { type Cut, cellOfWord } from "./cut.ts";
import type { Destructible } from "./definitions.ts";
import { type CellBits, firstBit, lowBits, runsAt } from "./rows.ts";
import { toLocal } from "./space.ts";
import type { Structure } from "./structure.ts";

/** Visits the words beside some cells, with the cells that they touch. The one below comes last. */
function forEachBeside(cells: CellBits, at: number, mask: number, visit: (at: number, mask: number) => void): void {
  const { wordsPerRow, size, words } = cells;
  const layer = wordsPerRow * size.z;
  const inLayer = at % layer;
  const inRow = inLayer % wordsPerRow;
  if (at + layer < words.length) visit(at + layer, mask);
  if (inLayer >= wordsPerRow) visit(at - wordsPerRow, mask);
  if (inLayer + wordsPerRow < layer) visit(at + wordsPerRow, mask);
  if ((mask & 1) !== 0 && inRow > 0) visit(at - 1, 1 << 31);
  if (mask < 0 && inRow + 1 < wordsPerRow) visit(at + 1, 1);
  if (at >= layer) visit(at - layer, mask);
}

/** A depth-first walk over joined cells, a word's runs at a time. */
class Flood {
  /** Pairs of a word and the cells reached in it. */
  readonly trail: number[] = [];
  readonly seen: Int32Array;
  private readonly stack: number[] = [];
  private cells: CellBits;

  constructor(cells: CellBits) {
    this.cells = cells;
    this.seen = new Int32Array(cells.words.length);
  }

  get isDone(): boolean {
    return this.stack.length === 0;
  }

  start(cells: CellBits, at: number, mask: number): void {
    this.cells = cells;
    this.stack.length = this.trail.length = 0;
    this.reach(at, mask);
  }

  /** Goes on from the cells that were reached last, unless `isGoal` says to stop at them. */
  step(isGoal: (at: number, mask: number) => boolean): boolean {
    const mask = this.stack.pop() as number;
    const at = this.stack.pop() as number;
    if (isGoal(at, mask)) return true;
    forEachBeside(this.cells, at, mask, this.reach);
    return false;
  }

  private readonly reach = (at: number, mask: number): void => {
    const unseen = this.cells.words[at] & ~this.seen[at];
    if ((unseen & mask) === 0) return;
    const fresh = (unseen & ~mask) === 0 ? unseen : runsAt(unseen, mask);
    this.seen[at] |= fresh;
    this.trail.push(at, fresh);
    this.stack.push(at, fresh);
  };
}

function findAnchors({ grid, rules: { anchors: isAnchor } }: Destructible): Int32Array {
  const anchors = new Int32Array(grid.words.length);
  for (let at = 0; typeof isAnchor === "function" && at < anchors.length; at++) {
    const { x, y, z } = cellOfWord(grid, at);
    for (let left = grid.words[at]; left !== 0; left &= left - 1)
      if (isAnchor(toLocal(grid, { x: x + firstBit(left) + 0.5, y: y + 0.5, z: z + 0.5 }))) anchors[at] |= left & -left;
  }
  const { words } = grid;
  const layer = grid.wordsPerRow * grid.size.z;
  const lowestEnd = endOfLayer(words.findIndex(Boolean), layer);
  if (typeof isAnchor !== "function") anchors.set(words.subarray(0, lowestEnd));
  // One pass upwards settles all that stands on an anchor, which leaves little to walk.
  const held = anchors.slice();
  for (let at = layer; at < words.length; at++) {
    const seeds = (held[at] | held[at - layer]) & words[at];
    held[at] = seeds === 0 || seeds === words[at] ? seeds : runsAt(words[at], seeds);
  }
  const flood = new Flood(grid);
  const isHeld = (at: number, mask: number): boolean => (held[at] & mask) !== 0;
  for (let at = 0; at < words.length; at++) {
    for (let left = words[at] & ~held[at]; left !== 0; left &= ~held[at]) {
      const { trail, seen } = flood;
      let isAnchored = false;
      flood.start(grid, at, left & -left);
      while (!isAnchored && !flood.isDone) isAnchored = flood.step(isHeld);
      for (let i = 0; i < trail.length; i += 2) {
        seen[trail[i]] = 0;
        held[trail[i]] |= trail[i + 1];
        // Words go upwards, so a part with no anchor is met at its lowest layer.
        if (!isAnchored && trail[i] < endOfLayer(at, layer)) anchors[trail[i]] |= trail[i + 1];
      }
    }
  }
  return anchors;
}

const endOfLayer = (at: number, wordsPerLayer: number): number => at - (at % wordsPerLayer) + wordsPerLayer;

const anchorsByType = new WeakMap<Destructible, Int32Array>();

/** A bit for each cell that holds others up. They are worked out once. */
export function anchorsOf(type: Destructible): Int32Array {
  const anchors = anchorsByType.get(type) ?? findAnchors(type);
  anchorsByType.set(type, anchors);
  return anchors;
}

/** A structure's cells that are cut off, and wait their turn to fall. */
class Loose {
  readonly words: Int32Array;
  first = Infinity;
  last = -1;

  constructor({ words }: CellBits) {
    this.words = new Int32Array(words.length);
  }
}

/** The searches that are due, which take their turns in order and can each go on over several ticks. */
export class Islands<S extends Structure> {
  /** Cuts whose edges are still to be searched from. Each cell is cut once, so there cannot be more than the grid has. */
  private readonly due = new Map<S, Cut[]>();
  /** In the order of their turns. */
  private readonly loose = new Map<S, Loose>();
  private search: { readonly structure: S; readonly steps: Generator<void> } | undefined;
  /** Shared by all searches, and as large as the largest grid. */
  private flood: Flood | undefined;
  private held = new Int32Array(0);
  private wordsLeft = 0;
  visitedCount = 0;

  get isIdle(): boolean {
    return this.search === undefined && this.due.size + this.loose.size === 0;
  }

  /** For a cut that has just been made. Most leave all that was beside them joined close by, and need no search. */
  review(structure: S, cut: Cut): void {
    if (structure.type.rules.anchors === "all") return;
    // An earlier cut that is still in doubt may have been relying on this one's search.
    const wasHeld = !this.due.has(structure) && this.search?.structure !== structure;
    if (!wasHeld || !staysJoined(structure.cells, cut, anchorsOf(structure.type))) this.searchBeside(structure, cut);
  }

  searchBeside(structure: S, cut: Cut): void {
    if (structure.type.rules.anchors === "all") return;
    const cuts = this.due.get(structure);
    if (cuts) cuts.push(cut);
    else this.due.set(structure, [cut]);
  }

  forget(structure: S): void {
    this.due.delete(structure);
    this.loose.delete(structure);
    if (this.search?.structure !== structure) return;
    this.search.steps.return(undefined);
    this.search = undefined;
  }

  /** Searches on through about this many words. */
  advance(words: number): void {
    for (this.wordsLeft = words; this.wordsLeft > 0; ) {
      if (this.search === undefined) {
        if (this.due.size === 0) break;
        const [[structure, cuts]] = this.due;
        this.due.delete(structure);
        this.search = { structure, steps: this.searchFrom(structure, cuts) };
      }
      if (this.search.steps.next().done) this.search = undefined;
    }
    this.visitedCount += words - this.wordsLeft;
  }

  /** The lowest loose cell of the structure whose turn it is. */
  nextLoose(): { structure: S; cell: Vec3 } | undefined {
    for (const [structure, loose] of this.loose) {
      const { cells } = structure;
      while (loose.first <= loose.last && (loose.words[loose.first] & cells.words[loose.first]) === 0) loose.first++;
      this.loose.delete(structure);
      if (loose.first > loose.last) continue;
      this.loose.set(structure, loose);
      const cell = cellOfWord(cells, loose.first);
      cell.x += firstBit(loose.words[loose.first] & cells.words[loose.first]);
      return { structure, cell };
    }
    return undefined;
  }

  private *searchFrom(structure: S, cuts: readonly Cut[]): Generator<void> {
    const { cells } = structure;
    if (this.flood === undefined || this.held.length < cells.words.length) {
      this.flood = new Flood(cells);
      this.held = new Int32Array(cells.words.length);
    }
    const { flood, held } = this;
    const anchors = anchorsOf(structure.type);
    const isHeld = (at: number, mask: number): boolean => ((anchors[at] | held[at]) & mask) !== 0;
    const marked: number[] = [];
    try {
      for (const cut of cuts) {
        const seeds = seedsOf(cells, cut);
        for (let i = 0; i < seeds.length; i += 2) {
          const at = seeds[i];
          if (--this.wordsLeft <= 0) yield;
          for (let left = seeds[i + 1]; ; ) {
            left &= cells.words[at] & ~flood.seen[at] & ~(this.loose.get(structure)?.words[at] ?? 0) & ~held[at];
            if (left === 0) break;
            flood.start(cells, at, left & -left);
            let isAnchored = false;
            while (!isAnchored && !flood.isDone) {
              isAnchored = flood.step(isHeld);
              if (--this.wordsLeft <= 0) yield;
            }
            this.settle(structure, flood, isAnchored ? marked : undefined);
          }
        }
      }
    } finally {
      for (const at of marked) held[at] = 0;
      for (let i = 0; i < flood.trail.length; i += 2) flood.seen[flood.trail[i]] = 0;
    }
  }

  /** Notes what a walk has reached as held, with the words in `marked`, or else as loose. */
  private settle(structure: S, { trail, seen }: Flood, marked: number[] | undefined): void {
    const loose = marked ? undefined : (this.loose.get(structure) ?? new Loose(structure.cells));
    if (loose) this.loose.set(structure, loose);
    for (let i = 0; i < trail.length; i += 2) {
      const at = trail[i];
      seen[at] = 0;
      marked?.push(at);
      (loose?.words ?? this.held)[at] |= trail[i + 1];
      if (loose === undefined) continue;
      loose.first = Math.min(loose.first, at);
      loose.last = Math.max(loose.last, at);
    }
  }
}

const WINDOW_CELLS = 32;
/** Rows of the window around a cut, with a border of empty ones. */
const [live, beside, reached] = [0, 1, 2].map(() => new Int32Array((WINDOW_CELLS + 2) ** 2));

/** Whether a small cut took no anchor, and the live cells beside it are joined within a cell of its bounds. */
function staysJoined(cells: CellBits, cut: Cut, anchors: Int32Array): boolean {
  const { min, max } = cut;
  const [width, height, depth] = [max.x - min.x + 2, max.y - min.y + 2, max.z - min.z + 2];
  if (Math.max(width, height, depth) > WINDOW_CELLS) return false;
  const layer = depth + 2;
  const end = (height + 2) * layer;
  for (const rows of [live, beside, reached]) rows.fill(0, 0, end);
  let anchorsTaken = 0;
  cut.forEach((at, mask, x, y, z) => {
    anchorsTaken |= anchors[at] & mask;
    const row = (y - min.y + 2) * layer + z - min.z + 2;
    const gone = x >= min.x ? mask << (x - min.x + 1) : (mask >>> (min.x - x)) << 1;
    beside[row] |= (gone << 1) | (gone >>> 1);
    beside[row - 1] |= gone;
    beside[row + 1] |= gone;
    beside[row - layer] |= gone;
    beside[row + layer] |= gone;
  });
  if (anchorsTaken !== 0) return false;
  let isSeeded = false;
  for (let y = 0; y < height; y++) {
    for (let z = 0, row = (y + 1) * layer + 1; z < depth; z++, row++) {
      live[row] = cells.row(min.x - 1, min.y - 1 + y, min.z - 1 + z) & lowBits(width);
      beside[row] &= live[row];
      if (isSeeded || beside[row] === 0) continue;
      reached[row] = runsAt(live[row], beside[row] & -beside[row]);
      isSeeded = true;
    }
  }
  for (let step = 1; ; step = -step) {
    let [grown, missing] = [0, 0];
    for (let row = step > 0 ? layer : end - layer - 1; row >= layer && row < end - layer; row += step) {
      const fresh =
        (reached[row - 1] | reached[row + 1] | reached[row - layer] | reached[row + layer]) & live[row] & ~reached[row];
      if (fresh !== 0) reached[row] |= runsAt(live[row], fresh);
      grown |= fresh;
      missing |= beside[row] & ~reached[row];
    }
    if (missing === 0 || grown === 0) return missing === 0;
  }
}

/** The live cells beside a cut, as pairs of a word and a mask. */
function seedsOf(cells: CellBits, cut: Cut): number[] {
  const seeds: number[] = [];
  const note = (at: number, mask: number): void => {
    if ((cells.words[at] & mask) !== 0) seeds.push(at, mask);
  };
  cut.forEach((at, mask) => {
    note(at, (mask << 1) | (mask >>> 1));
    forEachBeside(cells, at, mask, note);
  });
  return seeds;
}
