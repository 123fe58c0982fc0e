// Most of a level is as it was placed, on the next server as on the last. A crossing therefore only builds and grafts the
// blocks of it that one of the two has spoken of.

import type { Mirror, MirrorPage } from "../../client/mirror.ts";
import type { Replica } from "../../client/replica.ts";
import { idOf } from "../../core/ids.ts";
import type { Game } from "../../schema/game.ts";
import type { Placed } from "../../schema/level.ts";
import { HiddenMirror, NoCallbacks } from "./hidden-mirror.ts";

/** Up to 32 entities of the level, which have a page for each of their type's parts. */
interface Block {
  readonly entities: Placed[];
  readonly firstPage: number;
  /** By part and row, from when they are first needed. */
  values?: ReturnType<Placed["asSent"]>[][];
}

/** For each game, by page. */
const blocksByGame = new WeakMap<Game, Block[]>();

function blocksOf(game: Game): Block[] {
  const known = blocksByGame.get(game);
  if (known !== undefined) return known;
  const blocks: Block[] = [];
  for (const placed of game.level) {
    const block = blocks[placed.slot >>> 5] ?? { entities: [], firstPage: placed.slot >>> 5 };
    for (const { position } of placed.type.parts) blocks[block.firstPage + position] = block;
    block.entities.push(placed);
  }
  blocksByGame.set(game, blocks);
  return blocks;
}

/** Calls `beforeGet` with each index that is asked for and missing. */
class LazyPages extends Map<number, MirrorPage> {
  beforeGet = (_index: number): void => {};

  override get(index: number): MirrorPage | undefined {
    const page = super.get(index);
    if (page === undefined) this.beforeGet(index);
    return page ?? super.get(index);
  }
}

/** What the next server has sent. */
export class StandbyMirror extends HiddenMirror {
  override readonly pages = new LazyPages();
  readonly #blocks: readonly Block[];
  readonly #built = new Set<Block>();

  constructor(game: Game) {
    super(game, new NoCallbacks(game));
    this.#blocks = blocksOf(game);
    this.pages.beforeGet = (index) => this.#build(this.#blocks[index]);
  }

  /** Takes out of `last` the pages of the level that are as they were placed in both mirrors, and builds all the others. */
  takeUntouchedFrom(last: Mirror): Map<number, MirrorPage> {
    const untouched = new Map<number, MirrorPage>();
    for (const [index, block] of this.#blocks.entries()) {
      if (index === block.firstPage && !this.#built.has(block) && !isAsPlaced(block, last)) this.#build(block);
      const page = last.pages.get(index);
      if (page !== undefined && !this.#built.has(block) && last.pages.delete(index)) untouched.set(index, page);
    }
    return untouched;
  }

  #build(block: Block | undefined): void {
    if (block === undefined || this.#built.has(block)) return;
    this.#built.add(block);
    for (const [at, part] of block.entities[0].parts.entries()) {
      for (const [row, { codes, stored }] of valuesOf(block)[at].entries()) {
        const slot = 32 * (block.firstPage + part.position) + row;
        this.put(slot, { id: idOf(slot, 1), part, role: 0, codes: [...codes], stored: [...stored] }, this.tick);
      }
    }
  }
}

function valuesOf(block: Block): NonNullable<Block["values"]> {
  block.values ??= block.entities[0].parts.map((part) => block.entities.map((placed) => placed.asSent(part)));
  return block.values;
}

function isAsPlaced(block: Block, { pages }: Mirror): boolean {
  const [{ type, parts }] = block.entities;
  return type.parts.every((part) => {
    const index = block.firstPage + part.position;
    const page = pages.get(index);
    const values = valuesOf(block)[parts.indexOf(part)];
    if (page === undefined || values === undefined) return page === undefined && values === undefined;
    return page.count === values.length && values.every((placed, row) => has(page.rows[row], 32 * index + row, placed));
  });
}

function has(replica: Replica | undefined, slot: number, { codes, stored }: ReturnType<Placed["asSent"]>): boolean {
  if (replica?.id !== idOf(slot, 1) || replica._track >= 0 || replica._role !== 0) return false;
  return (
    codes.every((code, axis) => code === replica._restCodes[axis]) &&
    replica._part.discrete.every(({ field, at }) => field.equals(stored[at], replica._stored[at]))
  );
}
