import { BitReader, BitWriter } from "../../core/bit-stream.ts";
import type { Field } from "../../schema/field.ts";
import { NO_ENTITIES } from "../../schema/field.ts";
import type { Given } from "../../streams/definitions.ts";
import { readEntry } from "../../streams/set-records.ts";
import { type Entries, type SetType, SetView } from "../../streams/set-view.ts";
import type { Peer } from "../peer.ts";
import { SetFeed, type Subscription } from "./set-feed.ts";

const DEFAULT_CHECK_SECONDS = 5;

const writer = new BitWriter();
const reader = new BitReader();

export interface Entry {
  readonly value: unknown;
  /** The value as a client reads it, after rounding. */
  readonly shown: unknown;
  readonly hash: number;
  /** Counts up in the order that keys were added, which is the order that they are listed in. */
  readonly serial: number;
}

export class Section {
  readonly number: number;
  readonly entries = new Map<unknown, Entry>();
  readonly subscriptions = new Set<Subscription>();
  checksum = 0;
  lastSerial = 0;

  constructor(number: number) {
    this.number = number;
  }
}

/** All the sections of one mirrored set, and its feeds to clients. */
export class SetContents {
  readonly type: SetType;
  readonly sections = new Map<number, Section>();
  readonly feeds = new Map<Peer, SetFeed>();
  /** Those that have changed a client's copy since their last check. No other copy can have drifted. */
  readonly unchecked = new Set<Subscription>();
  readonly isForAll: boolean;
  /** Told after each write, for a save and for other zones. */
  readonly onWrite: ((section: number, key: unknown, wasThere: boolean) => void)[] = [];
  /** In a zone: whether a section is another's. */
  isCopy: ((section: number) => boolean) | undefined = undefined;
  /** For a local set: which of the map's zones this one is. */
  zoneIndex = 0;
  private checkedAtSeconds = -Infinity;

  constructor(type: SetType) {
    this.type = type;
    this.isForAll = type.definition.options.subscribers !== "chosen";
    if (this.isForAll) this.sectionOf(0);
  }

  join(peer: Peer): void {
    if (this.isForAll) for (const number of this.sections.keys()) this.subscribe(peer, number);
  }

  subscribe(peer: Peer, number: number): void {
    const exchange = peer.connection.viewer?.streams;
    if (exchange === undefined || !peer.connected || peer.connection.standing === "departed") return;
    const feed = this.feeds.get(peer) ?? new SetFeed(this, exchange);
    this.feeds.set(peer, feed);
    feed.subscribe(this.sectionOf(number));
  }

  release(subscription: Subscription): void {
    subscription.section.subscriptions.delete(subscription);
    this.unchecked.delete(subscription);
    this.dropIfUnused(subscription.section);
  }

  put(number: number, key: unknown, value: unknown, savedSerial?: number): void {
    const { definition } = this.type;
    const field = definition.value as Field;
    writer.rewind(0);
    (definition.key as Field).write(writer, key);
    field.write(writer, value);
    const read = readEntry(reader.load(writer.view()), definition);
    const section = this.sectionOf(number);
    const serial = section.entries.get(key)?.serial ?? Math.max(section.lastSerial + 1, savedSerial ?? 0);
    section.lastSerial = Math.max(section.lastSerial, serial);
    const shown = field.equals(value, read.value) ? value : read.value;
    this.replace(section, key, { value, shown, hash: read.number, serial });
  }

  remove(number: number, key: unknown): boolean {
    const section = this.sections.get(number);
    if (!section?.entries.has(key)) return false;
    this.replace(section, key, undefined);
    this.dropIfUnused(section);
    return true;
  }

  areSame(a: Entry | undefined, b: Entry | undefined): boolean {
    return a && b ? a.hash === b.hash && (this.type.definition.value as Field).equals(a.shown, b.shown) : a === b;
  }

  checkIfDue(seconds: number): void {
    if (seconds - this.checkedAtSeconds < (this.type.definition.options.checkSeconds ?? DEFAULT_CHECK_SECONDS)) return;
    this.checkedAtSeconds = seconds;
    for (const subscription of this.unchecked) {
      subscription.isCheckDue = true;
      subscription.feed.wake(subscription);
    }
    this.unchecked.clear();
  }

  private replace(section: Section, key: unknown, entry: Entry | undefined): void {
    const old = section.entries.get(key);
    if (entry === undefined) section.entries.delete(key);
    else section.entries.set(key, entry);
    for (const listener of this.onWrite) listener(section.number, key, old !== undefined);
    section.checksum = (section.checksum + (entry?.hash ?? 0) - (old?.hash ?? 0)) | 0;
    if (!this.areSame(old, entry)) for (const subscription of section.subscriptions) subscription.note(key, old, entry);
  }

  private sectionOf(number: number): Section {
    let section = this.sections.get(number);
    if (section === undefined) {
      section = new Section(number);
      this.sections.set(number, section);
      if (this.isForAll) for (const feed of this.feeds.values()) feed.subscribe(section);
    }
    return section;
  }

  private dropIfUnused({ number, entries, subscriptions }: Section): void {
    if (entries.size === 0 && subscriptions.size === 0 && !(this.isForAll && number === 0))
      this.sections.delete(number);
  }
}

/** One section of a mirrored set on the server. Its changes reach the peers that get the section. */
export class MirroredSet<Key = unknown, Value = unknown> extends SetView<Key, Value> {
  private readonly contents: SetContents;

  /** @internal */
  constructor(contents: SetContents, section: number) {
    super(contents.type, section);
    this.contents = contents;
  }

  /** Whether another zone owns this section, so that writing to it throws. It is never true on a single server. */
  get isCopy(): boolean {
    return this.contents.isCopy?.(this.section) ?? false;
  }

  set(key: Given<Key>, value: Given<Value>): void {
    this.checkOwned();
    const { definition, name } = this.type;
    const stored = (definition.value as Field).accept(value, `${name}.value`, NO_ENTITIES);
    this.contents.put(this.section, this.storedKey(key), stored);
  }

  delete(key: Given<Key>): boolean {
    this.checkOwned();
    return this.contents.remove(this.section, this.storedKey(key));
  }

  clear(): void {
    this.checkOwned();
    for (const key of this.stored?.keys() ?? []) this.contents.remove(this.section, key);
  }

  /** Sends a peer the whole section and then its changes. Does nothing if it already gets them, or has left. */
  subscribe(peer: Peer): void {
    this.checkChosen();
    this.contents.subscribe(peer, this.section);
  }

  /** Empties the peer's copy of the section. */
  unsubscribe(peer: Peer): void {
    this.checkChosen();
    this.contents.feeds.get(peer)?.unsubscribe(this.section);
  }

  /** For tests: loses the next change that is due to a peer, so that its copy is wrong until a check finds it. */
  forceDrift(peer: Peer): void {
    const subscription = this.contents.feeds.get(peer)?.subscriptions.get(this.section);
    if (subscription === undefined)
      throw new Error(`${this.type.name}: this peer does not get section ${this.section}`);
    subscription.changesToLose++;
  }

  /** @internal */
  protected get stored(): Entries | undefined {
    return this.contents.sections.get(this.section)?.entries;
  }

  private checkOwned(): void {
    if (!this.isCopy) return;
    const advice = "check .isCopy, or use server.errand or server.placeSections";
    throw new Error(`${this.type.name}: section ${this.section} is a read-only copy of another zone's; ${advice}`);
  }

  private checkChosen(): void {
    if (this.contents.isForAll)
      throw new TypeError(`${this.type.name}: every peer gets it; define it with { subscribers: "chosen" }`);
  }
}
