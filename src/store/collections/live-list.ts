import { show } from "../../core/errors.ts";
import type { Snapshot } from "../../schema/collection.ts";
import type { CollectionField } from "../../schema/collection-field.ts";
import type { ChangeSink } from "../../schema/field.ts";
import { longestRise } from "../../schema/longest-rise.ts";
import type { Element } from "./element-log.ts";
import { LiveCollection, type Located } from "./live-collection.ts";

const NINE = "9".charCodeAt(0);

/** These run on a copy, which is many times quicker than reading each index through the proxy. */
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

export class LiveList extends LiveCollection<Element[]> {
  readonly _face: LiveList = new Proxy<LiveList>(this, AS_ARRAY);

  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number, contents: Snapshot) {
    super(field, path, parent, tick, []);
    for (const value of contents.values) this._elements.push(this._createItem(value, tick));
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

  values(): IterableIterator<unknown> {
    return new ListIterator(this);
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

  sort(compare = compareAsText): LiveList {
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

  reverse(): LiveList {
    return this._reorder([...this._elements.keys()].reverse());
  }

  toJSON(): unknown[] {
    const { _elements: elements, _field: field } = this;
    return elements.map(field.holdsEntities ? (element) => this._expose(element) : ({ value }) => value);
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

  _get(index: number): unknown {
    return this._expose(this._elements[index]);
  }

  _set(index: number, item: unknown): void {
    if (!Number.isInteger(index) || index < 0 || index > this.length)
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
    const removed = replaceRange(this._elements, start, count, added);
    const values = removed.map((element) => this._expose(element));
    for (const element of removed) this._discard(element);
    return values;
  }

  /** `order` has, for each place, the index of the element that goes there. */
  private _reorder(order: readonly number[]): LiveList {
    const stays = longestRise(order);
    const elements = order.map((index) => this._elements[index]);
    for (const [index, element] of elements.entries()) if (!stays[index]) element.placedAt = element.stamp();
    this._elements = elements;
    return this._face;
  }

  private _accept(item: unknown, index: number): unknown {
    return this._field.acceptValue(item, index, this._log.path, this._log.scope);
  }

  private _createItem(stored: unknown, tick: number): Element {
    return this._create(undefined, undefined, stored, tick);
  }
}

/** Engines push and shift without moving the other elements, which keeps a queue cheap. */
function replaceRange(elements: Element[], start: number, count: number, added: readonly Element[]): Element[] {
  if (start === 0 && count === 1 && added.length === 0) return [elements.shift() as Element];
  if (start < elements.length) return elements.splice(start, count, ...added);
  for (const element of added) elements.push(element);
  return [];
}

/** Several times quicker than a generator. */
class ListIterator implements IterableIterator<unknown> {
  private index = 0;
  private readonly list: LiveList;

  constructor(list: LiveList) {
    this.list = list;
  }

  next(): IteratorResult<unknown> {
    const done = this.index >= this.list.length;
    return { done, value: done ? undefined : this.list._get(this.index++) } as IteratorResult<unknown>;
  }

  [Symbol.iterator](): this {
    return this;
  }
}

const isIndex = (key: string | symbol): boolean => typeof key === "string" && key.charCodeAt(0) <= NINE;

/** Only a proxy hears of `list[i]` and of `delete`. Methods are bound to the list, so that they do not go through it. */
const AS_ARRAY: ProxyHandler<LiveList> = {
  get(list, key): unknown {
    if (isIndex(key)) return list._get(Number(key));
    const member = list[key as keyof LiveList];
    return typeof member === "function" && key !== "constructor" ? member.bind(list) : member;
  },
  set(list, key, value): boolean {
    if (isIndex(key)) list._set(Number(key), value);
    else if (key === "length") list.length = value;
    else throw new TypeError(`${list._log.path}: a list has no property ${show(key)} to write`);
    return true;
  },
  has: (list, key) => (isIndex(key) ? Number(key) >= 0 && Number(key) < list.length : key in list),
  deleteProperty(list): never {
    throw new TypeError(`${list._log.path}: a list has no holes, so delete cannot work; use splice()`);
  },
  defineProperty: () => false,
};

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
