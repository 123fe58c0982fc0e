import { show } from "../core/errors.ts";
import type { Entry } from "./collection.ts";
import type { CollectionField } from "./collection-field.ts";
import type { ChangeSink } from "./field.ts";
import { type Element, LiveCollection } from "./live-collection.ts";

const READING_METHODS = [
  "at",
  "entries",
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
  "keys",
  "map",
  "reduce",
  "slice",
  "some",
  "toSorted",
  "values",
  Symbol.iterator,
] as const;

/** A list in a server's entity. It reads like an array, and every write to it replicates. */
export interface List<Item, Input = Item> extends Pick<readonly Item[], (typeof READING_METHODS)[number]> {
  readonly length: number;
  [index: number]: Item;
  set(index: number, item: Input): void;
  /** Replaces some members of the struct at `index`. */
  update(index: number, members: Partial<Input>): void;
  push(...items: Input[]): number;
  unshift(...items: Input[]): number;
  pop(): Item | undefined;
  shift(): Item | undefined;
  splice(start: number, count?: number, ...items: Input[]): Item[];
  sort(compare: (a: Item, b: Item) => number): this;
  clear(): void;
  /** Makes it hold these. Elements that stay the same are not sent. */
  replaceAll(items: Iterable<Input>): void;
}

/** How many of `list[0]`, `list[1]` and so on have accessors. Lists take no other properties, so no write is lost. */
let indexCount = 0;

export class LiveList extends LiveCollection {
  readonly _entries: Element[] = [];
  #nextKey = 0;

  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number, entries: readonly Entry[]) {
    super(field, path, parent, tick);
    for (const { value } of entries) this._entries.push(this.createItem(value, tick));
    addIndexes(field.maxLength + 1);
    Object.preventExtensions(this);
  }

  get length(): number {
    return this._entries.length;
  }

  get(index: number): unknown {
    return this.exposeValue(this._entries[index]);
  }

  set(index: number, item: unknown): void {
    if (index === this.length) this.push(item);
    else this.replace(this.elementAt(index), this.acceptValue(item, `${this.path}[${index}]`));
  }

  update(index: number, members: object): void {
    this.set(index, this.field.updated(this.exposeValue(this.elementAt(index)), members, this.path));
  }

  push(...items: unknown[]): number {
    this.edit(this.length, 0, items);
    return this.length;
  }

  unshift(...items: unknown[]): number {
    this.edit(0, 0, items);
    return this.length;
  }

  pop(): unknown {
    return this.splice(-1, 1)[0];
  }

  shift(): unknown {
    return this.splice(0, 1)[0];
  }

  splice(start: number, count = Infinity, ...items: unknown[]): unknown[] {
    if (!Number.isInteger(start)) throw new RangeError(`${this.path}: ${show(start)} is not an index`);
    const from = start < 0 ? Math.max(0, this.length + start) : Math.min(start, this.length);
    return this.edit(from, Math.max(0, Math.min(Math.trunc(count) || 0, this.length - from)), items);
  }

  sort(compare: (a: unknown, b: unknown) => number): this {
    const sorted = this._entries.toSorted((a, b) => compare(this.exposeValue(a), this.exposeValue(b)));
    for (const [index, element] of sorted.entries()) {
      if (element === this._entries[index]) continue;
      element.placedAt = element.stamp();
      this._entries[index] = element;
    }
    return this;
  }

  clear(): void {
    this.edit(0, this.length, []);
  }

  toJSON(): unknown[] {
    return this._entries.map((element) => this.exposeValue(element));
  }

  /** A filtered or lengthened copy of the list keeps its elements, so that callbacks name the ones that went or came. */
  _assign(entries: readonly Entry[]): void {
    const before = [...this._entries];
    const after: Element[] = [];
    for (let from = 0; from < before.length || after.length < entries.length; ) {
      const surplus = before.length - from - (entries.length - after.length);
      const wanted = entries[after.length];
      const isKept = surplus === 0 || (from < before.length && wanted && this.field.sameValue(before[from], wanted));
      if (isKept) {
        this.replace(before[from], wanted.value);
        after.push(before[from++]);
      } else if (surplus > 0) {
        this.discard(before[from++], this._stamp());
      } else {
        after.push(this.createItem(wanted.value, this._stamp()));
      }
    }
    this._entries.length = 0;
    for (const element of after) this._entries.push(element);
  }

  private edit(start: number, count: number, items: readonly unknown[]): unknown[] {
    if (count === 0 && items.length === 0) return [];
    this.field.checkLength(this.length - count + items.length, this.path);
    const stored = items.map((item, i) => this.acceptValue(item, `${this.path}[${start + i}]`));
    const tick = this._stamp();
    const removed = this._entries.splice(start, count, ...stored.map((value) => this.createItem(value, tick)));
    for (const element of removed) this.discard(element, tick);
    return removed.map((element) => this.exposeValue(element));
  }

  private createItem(stored: unknown, tick: number): Element {
    const key = this.#nextKey;
    this.#nextKey = (key + 1) | 0;
    return this.create(key, key, stored, tick);
  }

  private elementAt(index: number): Element {
    const element = Number.isInteger(index) ? this._entries[index] : undefined;
    if (element === undefined)
      throw new RangeError(`${this.path}: there is no index ${show(index)} in a list of ${this.length}`);
    return element;
  }
}

// Arrays' own methods work on anything with a length and indexes.
for (const name of READING_METHODS) Object.defineProperty(LiveList.prototype, name, { value: Array.prototype[name] });

function addIndexes(count: number): void {
  for (; indexCount < count; indexCount++) {
    const index = indexCount;
    Object.defineProperty(LiveList.prototype, index, {
      get(this: LiveList): unknown {
        return this.get(index);
      },
      set(this: LiveList, item: unknown): void {
        this.set(index, item);
      },
    });
  }
}
