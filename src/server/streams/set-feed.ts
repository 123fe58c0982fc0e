import type { BitWriter } from "../../core/bit-stream.ts";
import type { Field } from "../../schema/field.ts";
import type { Exchange } from "../../streams/exchange.ts";
import type { Outgoing } from "../../streams/outgoing.ts";
import { BEGIN, CHECK, COMPLETE, DROP, KIND_BITS, PUT, REMOVE, SECTION } from "../../streams/set-records.ts";
import type { Source } from "../../streams/source.ts";
import type { Entry, Section, SetContents } from "./mirrored-set.ts";
import { OldestFirst } from "./oldest-first.ts";

const RECORDS_PER_TURN = 256;

/** What one client has still to be told of one section. It is never larger than the section and the client's copy. */
export class Subscription {
  readonly feed: SetFeed;
  readonly section: Section;
  /** The keys whose state the client does not have, each with what it holds instead. */
  readonly behind = new Map<unknown, Entry | undefined>();
  readonly oldestBehind = new OldestFirst(this.behind);
  stage: "starting" | "listing" | "following" | "dropping" = "starting";
  /** While listing: the entries still to go are those whose serial is above `listed`, up to `lastToList`. */
  listing: Iterator<[unknown, Entry]> | undefined = undefined;
  listed = 0;
  lastToList = 0;
  /** Whether the client may have anything of the section. */
  isAnnounced = false;
  isCheckDue = false;
  /** A client may ask for one repair for each check, so it cannot have the section sent at will. */
  mayRepair = false;
  changesToLose = 0;

  constructor(feed: SetFeed, section: Section) {
    this.feed = feed;
    this.section = section;
  }

  /** Notes that a key has gone from `old` to `entry`. */
  note(key: unknown, old: Entry | undefined, entry: Entry | undefined): void {
    const { behind, stage } = this;
    if (stage === "starting") return;
    if (stage === "listing" && old !== undefined && old.serial > this.listed && old.serial <= this.lastToList) return;
    const held = behind.has(key) ? behind.get(key) : old;
    if (this.feed.contents.areSame(held, entry)) behind.delete(key);
    else behind.set(key, held);
    this.feed.wake(this);
  }
}

/** Writes one mirrored set's records for one client, as its stream has room. Sections take turns. */
export class SetFeed implements Source {
  readonly contents: SetContents;
  readonly subscriptions = new Map<number, Subscription>();
  private readonly due = new Set<Subscription>();
  private readonly oldestDue = new OldestFirst(this.due);
  /** The one whose turn it is, which is not among `due`. */
  private current: Subscription | undefined = undefined;
  private section = 0;
  private turnRecords = 0;
  private readonly stream: Outgoing;

  constructor(contents: SetContents, exchange: Exchange) {
    this.contents = contents;
    this.stream = exchange.start(contents.type, this, {});
  }

  subscribe(section: Section): void {
    const former = this.subscriptions.get(section.number);
    if (this.stream.outcome !== undefined || (former !== undefined && former.stage !== "dropping")) return;
    const subscription = new Subscription(this, section);
    subscription.isAnnounced = former !== undefined;
    if (former !== undefined) this.forget(former);
    this.subscriptions.set(section.number, subscription);
    section.subscriptions.add(subscription);
    this.wake(subscription);
  }

  unsubscribe(number: number): void {
    const subscription = this.subscriptions.get(number);
    if (subscription === undefined || subscription.stage === "dropping") return;
    subscription.stage = "dropping";
    subscription.behind.clear();
    this.contents.release(subscription);
    if (subscription.isAnnounced) this.wake(subscription);
    else this.forget(subscription);
  }

  wake(subscription: Subscription): void {
    if (subscription !== this.current) this.due.add(subscription);
    this.stream.wake();
  }

  repair(number: number): void {
    const subscription = this.subscriptions.get(number);
    if (subscription?.stage !== "following" || !subscription.mayRepair) return;
    subscription.mayRepair = false;
    subscription.stage = "starting";
    this.wake(subscription);
  }

  close(): void {
    for (const number of this.subscriptions.keys()) this.unsubscribe(number);
  }

  pull(writer: BitWriter): "record" | "later" {
    for (;;) {
      this.current ??= this.oldestDue.take();
      const subscription = this.current;
      if (subscription === undefined) return "later";
      if (subscription.section.number !== this.section) {
        this.section = subscription.section.number;
        writer.write(SECTION, KIND_BITS);
        writer.writeSized(this.section);
        return "record";
      }
      if (!this.write(writer, subscription)) {
        this.current = undefined;
        continue;
      }
      if (++this.turnRecords % RECORDS_PER_TURN === 0 && this.current !== undefined) {
        this.due.add(subscription);
        this.current = undefined;
      }
      return "record";
    }
  }

  private write(writer: BitWriter, subscription: Subscription): boolean {
    const { section, behind, stage } = subscription;
    if (stage === "dropping") {
      writer.write(DROP, KIND_BITS);
      this.forget(subscription);
    } else if (stage === "starting") {
      writer.write(BEGIN, KIND_BITS);
      behind.clear();
      subscription.stage = "listing";
      subscription.isAnnounced = true;
      subscription.listing = section.entries.entries();
      subscription.listed = 0;
      subscription.lastToList = section.lastSerial;
    } else if (stage === "listing") {
      this.writeListed(writer, subscription);
    } else if (subscription.isCheckDue) {
      this.writeCheck(writer, subscription);
    } else {
      return this.writeChange(writer, subscription);
    }
    return true;
  }

  private writeListed(writer: BitWriter, subscription: Subscription): void {
    const next = subscription.listing?.next().value as [unknown, Entry] | undefined;
    if (next !== undefined && next[1].serial <= subscription.lastToList) {
      subscription.listed = next[1].serial;
      this.writeEntry(writer, ...next);
      return;
    }
    writer.write(COMPLETE, KIND_BITS);
    subscription.stage = "following";
    subscription.listing = undefined;
    this.contents.unchecked.add(subscription);
  }

  private writeCheck(writer: BitWriter, subscription: Subscription): void {
    const { section, behind } = subscription;
    let { checksum } = section;
    for (const [key, held] of behind)
      checksum = (checksum + (held?.hash ?? 0) - (section.entries.get(key)?.hash ?? 0)) | 0;
    writer.write(CHECK, KIND_BITS);
    writer.write(checksum, 32);
    subscription.isCheckDue = false;
    subscription.mayRepair = true;
  }

  private writeChange(writer: BitWriter, subscription: Subscription): boolean {
    while (subscription.behind.size > 0) {
      const key = subscription.oldestBehind.take();
      this.contents.unchecked.add(subscription);
      if (subscription.changesToLose === 0) {
        this.writeEntry(writer, key, subscription.section.entries.get(key));
        return true;
      }
      subscription.changesToLose--;
    }
    return false;
  }

  private writeEntry(writer: BitWriter, key: unknown, entry: Entry | undefined): void {
    const { definition } = this.contents.type;
    writer.write(entry ? PUT : REMOVE, KIND_BITS);
    (definition.key as Field).write(writer, key);
    if (entry) (definition.value as Field).write(writer, entry.value);
  }

  private forget(subscription: Subscription): void {
    this.subscriptions.delete(subscription.section.number);
    this.due.delete(subscription);
    if (subscription === this.current) this.current = undefined;
  }
}
