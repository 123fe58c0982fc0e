import type { LeaveReason } from "../client/entity.ts";
import type { Whole } from "../client/mirror.ts";
import type { Replica } from "../client/replica.ts";
import { StateReader } from "../client/state-reader.ts";
import { IntList } from "../core/arrays.ts";
import { BitReader } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { slotOf } from "../core/ids.ts";
import { keepReads } from "../core/prefetch.ts";
import { Link, type LinkOwner } from "../link/link.ts";
import type { Transport } from "../link/transport.ts";
import { CLIENT_BYTES_PER_SECOND, LARGE_ENTITY, MAX_SERVER_MESSAGE_BYTES } from "../protocol/messages.ts";
import type { Game } from "../schema/game.ts";
import { HiddenMirror, NoCallbacks } from "../zones/crossing/hidden-mirror.ts";
import type { Description } from "./notes.ts";

const reader = new BitReader();

/** One neighbour's word on one entity. */
export interface Claim {
  readonly intake: Intake;
  /** Of its main part. */
  readonly replica: Replica;
  description: Description;
  /** Set while the zone's copy follows this claim. */
  follower: Follower | undefined;
}

/** Told of each change to the parts of a claim. */
export interface Follower {
  /** Reads what `moved` will, and returns any number made of that. */
  prefetch(): number;
  moved(part: Replica): void;
  revalued(claim: Claim, part: Replica, at: number): void;
}

export interface ClaimListener {
  /** A claim is new, or has a new description. */
  claimed(claim: Claim): void;
  /** `"ended"` if its whole session has. */
  unclaimed(claim: Claim, reason: LeaveReason | "ended"): void;
}

/** Only notes what moves. */
class Motions extends NoCallbacks {
  readonly moved: Replica[] = [];

  constructor(game: Game) {
    super(game);
    for (const callbacks of this.byType) callbacks.watchesMotion = true;
  }

  override mayMove(replica: Replica): void {
    this.moved.push(replica);
  }
}

/** A neighbour's feed as a client would hold it, with a list of what has changed. */
class NotingMirror extends HiddenMirror {
  readonly entered = new Set<Replica>();
  readonly left: [Replica, LeaveReason][] = [];
  readonly revalued: [Replica, number][] = [];

  override put(slot: number, whole: Whole, tick: number): void {
    super.put(slot, whole, tick);
    const main = this.at(slot)?._main;
    if (main !== undefined) this.entered.add(main);
  }

  override remove(slot: number, reason: LeaveReason): void {
    const replica = this.at(slot);
    if (replica?._part.position === 0) this.left.push([replica, reason]);
    super.remove(slot, reason);
  }

  override setDiscrete(replica: Replica, at: number, stored: unknown): void {
    const previous = replica._stored[at];
    super.setDiscrete(replica, at, stored);
    if (replica._stored[at] !== previous) this.revalued.push([replica, at]);
  }
}

/** The receiving end of one neighbour's feed. */
export class Intake implements LinkOwner {
  readonly zone: number;
  readonly link: Link;
  /** What the neighbour's ids stand for. */
  readonly names = new Map<number, string>();
  private readonly motions: Motions;
  private readonly mirror: NotingMirror;
  private readonly state: StateReader;
  /** By slot. One can come before its entity does. */
  private readonly descriptions = new Map<number, Description>();
  private readonly claims = new Map<Replica | undefined, Claim>();
  private readonly listener: ClaimListener;
  /** The slots that moved in the last frame, and so probably will in the next. */
  private readonly lastMoved = new IntList();

  constructor(game: Game, zone: number, transport: Transport, listener: ClaimListener) {
    this.zone = zone;
    this.listener = listener;
    this.motions = new Motions(game);
    // To a neighbour, the level's entities enter like any others.
    this.mirror = new NotingMirror(game, this.motions);
    this.state = new StateReader(this.mirror);
    this.link = new Link(transport, this, {
      timeoutMs: Infinity,
      messageBytesPerSecond: CLIENT_BYTES_PER_SECOND,
      maxMessageBytes: MAX_SERVER_MESSAGE_BYTES,
    });
  }

  readBody(body: BitReader): boolean {
    this.prefetchMovers();
    return this.state.readBody(body);
  }

  readMessage(message: Uint8Array): void {
    if (reader.load(message).readSmall() !== LARGE_ENTITY) throw new MalformedError("a feed has only entities");
    this.state.readLargeEntity(reader);
  }

  describe(description: Description): void {
    this.descriptions.set(slotOf(description.id), description);
    const replica = this.mirror.find(description.id, undefined);
    if (replica !== undefined) this.mirror.entered.add(replica);
  }

  /** Passes on what has entered and changed. An entity counts once all its parts are here. */
  applyChanges(): void {
    const { entered, revalued } = this.mirror;
    const { moved } = this.motions;
    // Found first, in a loop so short that its many cache misses overlap.
    const followers = moved.map((part) => this.claims.get(part._main)?.follower);
    keepReads(followers.reduce((sum, follower) => sum + (follower?.prefetch() ?? 0), 0));
    for (let i = 0; i < moved.length; i++) {
      followers[i]?.moved(moved[i]);
      this.lastMoved.push(slotOf(moved[i].id));
    }
    for (const [part, at] of revalued) {
      const claim = this.claims.get(part._main);
      claim?.follower?.revalued(claim, part, at);
    }
    moved.length = revalued.length = 0;
    if (entered.size === 0) return;
    for (const replica of entered) {
      const description = this.descriptions.get(slotOf(replica.id));
      const isWhole = replica._type.parts.every(({ position }) => position === 0 || replica._parts?.[position]);
      if (!replica.alive || !isWhole || description?.id !== replica.id) continue;
      const claim = this.claims.get(replica) ?? { intake: this, replica, description, follower: undefined };
      claim.description = description;
      this.claims.set(replica, claim);
      this.listener.claimed(claim);
    }
    entered.clear();
  }

  /** Comes after a frame's events, which may speak of what has left in the same tick. */
  applyLeaves(): void {
    if (this.mirror.left.length === 0) return;
    for (const [replica, reason] of this.mirror.left.splice(0)) {
      const claim = this.claims.get(replica);
      if (claim !== undefined && this.claims.delete(replica)) this.listener.unclaimed(claim, reason);
    }
  }

  close(): void {
    for (const claim of this.claims.values()) this.listener.unclaimed(claim, "ended");
  }

  private prefetchMovers(): void {
    const { items, length } = this.lastMoved;
    let sum = 0;
    for (let i = 0; i < length; i++) {
      const part = this.mirror.at(items[i]);
      if (part !== undefined) sum += part._track + part._excuses;
    }
    keepReads(sum);
    this.lastMoved.length = 0;
  }
}
