import { retain } from "../../core/arrays.ts";
import { CloseReason } from "../../link/goodbye.ts";
import { type Link, MAX_QUEUED_BYTES } from "../../link/link.ts";
import { GAMEPLAY_LANE } from "../../link/messages.ts";
import { ENTER } from "../../protocol/state.ts";
import type { Handle } from "../../store/handle.ts";
import type { Store } from "../../store/store.ts";
import { ESSENTIAL } from "../sending/presence.ts";
import type { Viewer } from "../sending/viewer.ts";
import { leaderOf } from "../visibility/relevancy.ts";
import type { AwaitedWrites } from "./awaited-writes.ts";

/** An encoded event or reply, and what must come before it. */
export interface Letter {
  /** Borrowed, unless the letter has anything to wait for. */
  readonly bytes: Uint8Array;
  /** The entities that it refers to. */
  readonly named: readonly Handle[];
  /** Asked once it is known who sees what in this tick. */
  readonly isFor?: (viewer: Viewer) => boolean;
  /** For a reply. */
  readonly writes?: AwaitedWrites;
}

interface Queued extends Letter {
  readonly isReliable: boolean;
  readonly queuedAt: number;
}

/** An unreliable event is about the present, and is dropped after waiting this many ticks for what it names. */
const LONGEST_UNRELIABLE_WAIT = 30;
/** What a waiting letter costs besides its bytes. */
const OVERHEAD_BYTES = 64;

const costOf = ({ bytes, writes }: Letter): number => bytes.length + OVERHEAD_BYTES + (writes?.bytes ?? 0);

/** One client's events and replies, until the state that they speak of has reached it. */
export class Outbox {
  private readonly queue: Queued[] = [];
  private queuedBytes = 0;
  private readonly link: Link;
  private readonly store: Store;

  constructor(link: Link, store: Store) {
    this.link = link;
    this.store = store;
  }

  get isEmpty(): boolean {
    return this.queuedBytes === 0;
  }

  /** Reliable bytes that are waiting or unacknowledged. */
  get backlogBytes(): number {
    return this.queuedBytes + this.link.lane(GAMEPLAY_LANE).queuedBytes;
  }

  /** A client too far behind to be given a reliable letter is closed, since it may not miss any. */
  post(letter: Letter, isReliable: boolean): void {
    if (this.link.closeReason !== undefined) return;
    const mayWait = letter.named.length > 0 || letter.isFor !== undefined || letter.writes !== undefined;
    if (!mayWait && (this.isEmpty || !isReliable)) {
      this.hand(letter.bytes, isReliable);
    } else if (this.backlogBytes + letter.bytes.length <= MAX_QUEUED_BYTES / (isReliable ? 1 : 2)) {
      const bytes = mayWait ? letter.bytes : letter.bytes.slice();
      const { named, isFor, writes } = letter;
      this.queue.push({ bytes, named, isFor, writes, isReliable, queuedAt: this.store.capturedTick });
      this.queuedBytes += costOf(letter);
    } else if (isReliable) {
      this.overflow();
    }
  }

  /** Hands the link what need wait no longer, and hurries what the rest waits for. Reliable events keep their order. */
  release(viewer: Viewer): void {
    let isBlocked = false;
    retain(this.queue, (queued) => {
      const { isReliable, isFor, writes, bytes } = queued;
      this.queuedBytes -= costOf(queued);
      const isWanted =
        (isFor?.(viewer) ?? true) &&
        (isReliable || this.store.capturedTick - queued.queuedAt <= LONGEST_UNRELIABLE_WAIT);
      if (isWanted && (this.mustWait(queued, viewer) || (isReliable && isBlocked))) {
        isBlocked ||= isReliable && writes === undefined;
        this.queuedBytes += costOf(queued);
        return true;
      }
      if (isWanted) this.hand(bytes, isReliable);
      return false;
    });
  }

  /** Before closing: hands over whatever was for this client in any case. */
  drain(): void {
    for (const { bytes, isReliable, isFor } of this.queue.splice(0))
      if (isFor === undefined) this.hand(bytes, isReliable);
    this.queuedBytes = 0;
  }

  private mustWait({ named, writes }: Queued, viewer: Viewer): boolean {
    let waits = false;
    for (const entity of named) if (entity.alive && this.hurry(viewer, entity._slot)) waits = true;
    return writes?.haveArrived(viewer, (slot) => this.hurry(viewer, slot)) === false || waits;
  }

  /** Whether a slot is still entering. If it is waiting its turn, it goes to the front, with what it cannot be shown without. */
  private hurry({ presence }: Viewer, firstSlot: number): boolean {
    for (let slot = firstSlot; slot >= 0; slot = leaderOf(this.store.pages[slot >>> 5], slot & 31)) {
      const transition = presence.transitionOf(slot);
      if (transition?.kind !== ENTER) return slot !== firstSlot;
      if (transition.rank !== ESSENTIAL && transition.sentAt < 0 && !transition.isLarge)
        presence.enter(slot, ESSENTIAL);
    }
    return true;
  }

  private hand(bytes: Uint8Array, isReliable: boolean): void {
    if (this.link.closeReason === undefined && !this.link.send(bytes, isReliable)) this.overflow();
  }

  private overflow(): void {
    this.link.close(new CloseReason("limit", `Over ${MAX_QUEUED_BYTES} bytes of events were waiting for the client`));
  }
}
