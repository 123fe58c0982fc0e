import { show } from "../../core/errors.ts";
import type { Snapshot } from "../../schema/collection.ts";
import type { CollectionField } from "../../schema/collection-field.ts";
import type { ChangeSink } from "../../schema/field.ts";
import { longestRise } from "../../schema/longest-rise.ts";
import type { Element } from "./element-log.ts";
import { LiveCollection, type Located } from "./live-collection.ts";

/** These run on a copy, which is many times quicker than reading each index through its accessor. */
const SCANNING_METHODS = [
  "every",
  "filter",
  "find",
  "findIndex",
  "findLast",
  "findLastIndex",
  "flatMap",
  "forEach",
  "includes",
  "indexOf",
  "join",
  "lastIndexOf",
  "map",
  "reduce",
  "reduceRight",
  "slice",
  "some",
  "toReversed",
  "toSorted",
  "toSpliced",
  "with",
] as const;

type ReadingMethod = (typeof SCANNING_METHODS)[number] | "at" | "entries" | "keys" | "values" | typeof Symbol.iterator;

/**
 * A list in a server's entity. Every write to it replicates. It has only what arrays have, so that the compiler lets an
 * array be assigned in its place.
 */
export interface List<Item, Input = Item> extends Pick<readonly Item[], ReadingMethod> {
  /** Assigning a lower one removes elements from the end. */
  length: number;
  [index: number]: Item;
  push(...items: Input[]): number;
  unshift(...items: Input[]): number;
  pop(): Item | undefined;
  shift(): Item | undefined;
  splice(start: number, count?: number): Item[];
  splice(start: number, count: number, ...items: Input[]): Item[];
  sort(compare?: (a: Item, b: Item) => number): this;
  reverse(): List<Item, Input>;
}

/** How many of `list[0]`, `list[1]` and so on have accessors. Lists take no other properties, so no write is lost. */
let indexCount = 0;

export class LiveList extends LiveCollection<Element[]> {
  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number, contents: Snapshot) {
    super(field, path, parent, tick, []);
    for (const value of contents.values) this._elements.push(this._createItem(value, tick));
    LiveList.addIndexes(field.maxLength + 1);
  }

  private static addIndexes(count: number): void {
    for (; indexCount < count; indexCount++) {
      const index = indexCount;
      Object.defineProperty(LiveList.prototype, index, {
        get(this: LiveList): unknown {
          return this._expose(this._elements[index]);
        },
        set(this: LiveList, item: unknown): void {
          this._set(index, item);
        },
      });
    }
  }

  get length(): number {
    return this._elements.length;
  }

  set length(length: number) {
    if (!Number.isInteger(length) || length < 0 || length > this.length) {
      throw new RangeError(
        `${this._log.path}: a length of ${this.length} cannot be set to ${show(length)}; use push() to add elements`,
      );
    }
    this.splice(length);
  }

  at(index: number): unknown {
    return this._expose(this._elements.at(index));
  }

  *entries(): IterableIterator<[number, unknown]> {
    for (let index = 0; index < this.length; index++) yield [index, this.at(index)];
  }

  *keys(): IterableIterator<number> {
    for (let index = 0; index < this.length; index++) yield index;
  }

  *values(): IterableIterator<unknown> {
    for (let index = 0; index < this.length; index++) yield this._expose(this._elements[index]);
  }

  [Symbol.iterator](): IterableIterator<unknown> {
    return this.values();
  }

  push(...items: unknown[]): number {
    this._edit(this.length, 0, items);
    return this.length;
  }

  unshift(...items: unknown[]): number {
    this._edit(0, 0, items);
    return this.length;
  }

  pop(): unknown {
    return this.splice(-1, 1)[0];
  }

  shift(): unknown {
    return this.splice(0, 1)[0];
  }

  splice(start: number, count = Infinity, ...items: unknown[]): unknown[] {
    if (!Number.isInteger(start)) throw new RangeError(`${this._log.path}: ${show(start)} is not an index`);
    const from = start < 0 ? Math.max(0, this.length + start) : Math.min(start, this.length);
    return this._edit(from, Math.max(0, Math.min(Math.trunc(count) || 0, this.length - from)), items);
  }

  sort(compare = compareAsText): this {
    const before = this._snapshot();
    const items = this.toJSON();
    // As in an array, what is absent goes last and is not compared.
    const order = [...items.keys()].sort((a, b) =>
      items[a] === undefined || items[b] === undefined
        ? Number(items[a] === undefined) - Number(items[b] === undefined)
        : compare(items[a], items[b]),
    );
    if (this._log.snapshot !== before) throw new Error(`${this._log.path}: a sort's comparison may not edit the list`);
    return this._reorder(order);
  }

  reverse(): this {
    return this._reorder([...this._elements.keys()].reverse());
  }

  toJSON(): unknown[] {
    return this._elements.map((element) => this._expose(element));
  }

  _locate({ length }: Element[], since: number): Located {
    const indexes: number[] = [];
    // From the end, where most are added.
    for (let index = this.length - 1; indexes.length < length; index--)
      if (this._elements[index].placedAt > since) indexes.push(index);
    indexes.reverse();
    return { elements: indexes.map((index) => this._elements[index]), indexes };
  }

  /** A filtered or lengthened copy of the list keeps its elements, so that callbacks name the ones that went or came. */
  protected _assign({ values }: Snapshot): void {
    const before = this._elements;
    const after: Element[] = [];
    for (let from = 0; from < before.length || after.length < values.length; ) {
      const surplus = before.length - from - (values.length - after.length);
      const wanted = values[after.length];
      const hasPair = from < before.length && after.length < values.length;
      if (surplus === 0 || (hasPair && this._field.sameValue(before[from].value, wanted))) {
        this._replace(before[from], wanted);
        after.push(before[from++]);
      } else if (surplus > 0) {
        this._discard(before[from++]);
      } else {
        after.push(this._createItem(wanted, this._log.stamp()));
      }
    }
    this._elements = after;
  }

  private _set(index: number, item: unknown): void {
    if (index > this.length)
      throw new RangeError(`${this._log.path}: there is no index ${index} in a list of ${this.length}; use push()`);
    if (index === this.length) this.push(item);
    else this._replace(this._elements[index], this._accept(item, index));
  }

  private _edit(start: number, count: number, items: readonly unknown[]): unknown[] {
    if (count === 0 && items.length === 0) return [];
    this._field.checkLength(this.length - count + items.length, this._log.path);
    const stored = items.map((item, i) => this._accept(item, start + i));
    const tick = this._log.stamp();
    const added = stored.map((value) => this._createItem(value, tick));
    // Engines can shift without moving the other elements, which keeps a queue cheap.
    const isShift = start === 0 && count === 1 && added.length === 0;
    const removed = isShift ? [this._elements.shift() as Element] : this._elements.splice(start, count, ...added);
    const values = removed.map((element) => this._expose(element));
    for (const element of removed) this._discard(element);
    return values;
  }

  /** `order` has, for each place, the index of the element that goes there. */
  private _reorder(order: readonly number[]): this {
    const stays = longestRise(order);
    const elements = order.map((index) => this._elements[index]);
    for (const [index, element] of elements.entries()) if (!stays[index]) element.placedAt = element.stamp();
    this._elements = elements;
    return this;
  }

  private _accept(item: unknown, index: number): unknown {
    return this._field.valueField?.accept(item, `${this._log.path}[${index}]`, this._log.scope);
  }

  private _createItem(stored: unknown, tick: number): Element {
    return this._create(undefined, undefined, stored, tick);
  }
}

for (const name of SCANNING_METHODS) {
  Object.defineProperty(LiveList.prototype, name, {
    value(this: LiveList, ...args: unknown[]): unknown {
      return Reflect.apply(Array.prototype[name], this.toJSON(), args);
    },
  });
}

function compareAsText(a: unknown, b: unknown): number {
  return Number(String(a) > String(b)) - Number(String(a) < String(b));
}
