import type { Snapshot } from "../../schema/collection.ts";
import { FEWEST_REMOVALS, mostRemovals } from "../../schema/collection-wire.ts";
import type { ChangeSink, LiveScope } from "../../schema/field.ts";

/** An element of a collection in a server's entity. Collections inside its value report their changes to it. */
export class Element implements ChangeSink {
  readonly identity: unknown;
  readonly key: unknown;
  /** Counts up as elements are added to the collection. */
  readonly serial: number;
  value: unknown = undefined;
  /** What the game was last given for a value that holds references. */
  exposed: unknown = undefined;
  changedAt: number;
  /** When it was added, or last moved past other elements. */
  placedAt: number;
  isRemoved = false;
  private readonly log: ElementLog;

  constructor(log: ElementLog, identity: unknown, key: unknown, serial: number, tick: number) {
    this.log = log;
    this.identity = identity;
    this.key = key;
    this.serial = serial;
    this.changedAt = tick;
    this.placedAt = tick;
  }

  get scope(): LiveScope {
    return this.log.scope;
  }

  stamp(): number {
    const tick = this.log.stamp();
    if (this.changedAt !== tick) {
      this.changedAt = tick;
      this.log.mention(this);
    }
    return tick;
  }
}

export interface Edits {
  readonly removed: Element[];
  readonly changed: Element[];
  readonly placed: Element[];
}

/** Which elements of one collection changed in which tick, so that finding what a client lacks never visits the rest. */
export class ElementLog implements ChangeSink {
  readonly scope: LiveScope;
  readonly path: string;
  /** None once the collection has left its entity. */
  parent: ChangeSink | undefined;
  changedAt: number;
  size = 0;
  nextSerial = 0;
  /** The collection as it is now, if that has been asked for since it last changed. */
  snapshot: Snapshot | undefined = undefined;
  /** A client that has an earlier tick than this is sent the whole collection. */
  private knownSince: number;
  /** Oldest first. Only an element's last mention counts. */
  private readonly mentioned: Element[] = [];
  private readonly mentionTicks: number[] = [];
  private compactAt = FEWEST_REMOVALS;

  constructor(path: string, parent: ChangeSink, tick: number) {
    this.scope = parent.scope;
    this.path = path;
    this.parent = parent;
    this.changedAt = tick;
    this.knownSince = tick;
  }

  /** Called before each change. Returns the tick that will carry it; throws if nothing would. */
  stamp(): number {
    if (this.parent === undefined)
      throw new Error(`${this.path}: this collection has been replaced or removed; read it from its entity again`);
    this.changedAt = this.parent.stamp();
    this.snapshot = undefined;
    return this.changedAt;
  }

  /** A new element. A list's is given no key, and takes its serial as one. */
  add(identity: unknown, key: unknown, tick: number): Element {
    const serial = this.nextSerial++;
    const element =
      identity === undefined
        ? new Element(this, serial | 0, serial | 0, serial, tick)
        : new Element(this, identity, key, serial, tick);
    this.size++;
    this.mention(element);
    return element;
  }

  remove(element: Element): void {
    element.stamp();
    element.isRemoved = true;
    element.value = undefined;
    element.exposed = undefined;
    this.size--;
  }

  mention(element: Element): void {
    if (element.changedAt <= this.knownSince) return;
    this.mentionTicks.push(element.changedAt);
    if (this.mentioned.push(element) >= this.compactAt) this.compact();
  }

  /** What happened after tick `since`, unless that is forgotten or the whole collection is shorter. */
  editsSince(since: number): Edits | undefined {
    if (this.knownSince > since || this.size === 0) return undefined;
    const { mentioned, mentionTicks } = this;
    const edits: Edits = { removed: [], changed: [], placed: [] };
    let first = mentioned.length;
    while (first > 0 && mentionTicks[first - 1] > since) first--;
    for (let i = first; i < mentioned.length; i++) {
      const element = mentioned[i];
      if (element.changedAt !== mentionTicks[i]) continue;
      (element.isRemoved ? edits.removed : element.placedAt > since ? edits.placed : edits.changed).push(element);
    }
    return edits.removed.length > mostRemovals(this.size) ? undefined : edits;
  }

  /** Forgets mentions that no longer count, and all from the oldest removal that is one too many. */
  private compact(): void {
    const { mentioned, mentionTicks } = this;
    let removals = 0;
    for (let i = mentioned.length - 1; i >= 0 && removals <= mostRemovals(this.size); i--) {
      if (!mentioned[i].isRemoved || mentioned[i].changedAt !== mentionTicks[i]) continue;
      if (++removals > mostRemovals(this.size)) this.knownSince = mentionTicks[i];
    }
    let kept = 0;
    for (let i = 0; i < mentioned.length; i++) {
      if (mentioned[i].changedAt !== mentionTicks[i] || mentionTicks[i] <= this.knownSince) continue;
      mentioned[kept] = mentioned[i];
      mentionTicks[kept++] = mentionTicks[i];
    }
    mentioned.length = kept;
    mentionTicks.length = kept;
    this.compactAt = 2 * kept + FEWEST_REMOVALS;
  }
}
