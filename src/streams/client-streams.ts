import type { ErrorHandler, Unsubscribe } from "../core/hooks.ts";
import { TokenBucket } from "../core/token-bucket.ts";
import { expectBulk } from "../link/doubts.ts";
import type { Link } from "../link/link.ts";
import { BULK_LANE } from "../link/messages.ts";
import { CLIENT_BYTES_PER_SECOND } from "../protocol/messages.ts";
import type { Game } from "../schema/game.ts";
import type { MirroredSetDefinition, StreamDefinition } from "./definitions.ts";
import { Exchange } from "./exchange.ts";
import { type Receiver, Router } from "./router.ts";
import type { SetReplica } from "./set-replica.ts";
import type { SetType } from "./set-view.ts";

/** Uploads leave the rest of a client's pace to commands. */
const UPLOAD_BYTES_PER_SECOND = 0.75 * CLIENT_BYTES_PER_SECOND;
/** While the round trip is this far above its quickest, an upload keeps only a little on its way. */
const QUEUE_MS = 40;
const QUEUED_FLIGHT_BYTES = 2048;
const FLIGHT_BYTES = 32 * 1024;

/** A client's streams and mirrored sets, through all its sessions. */
export class ClientStreams {
  /** That of the present session. */
  exchange!: Exchange;
  private readonly router: Router;
  private readonly replicas = new Map<object, SetReplica>();
  private readonly allowance = new TokenBucket(UPLOAD_BYTES_PER_SECOND, UPLOAD_BYTES_PER_SECOND / 10);
  private quickestMs = Infinity;
  private hasRejoined = false;

  constructor(game: Game, report: ErrorHandler, wake: () => void) {
    // Nothing has arrived yet, and the client is not ready to be woken.
    this.router = new Router(game, "client", report, () => this.exchange && wake());
    for (const type of this.router.types) {
      if (type.definition.kind === "mirroredSet")
        this.replicas.set(type, new type.definition.Replica(type as SetType, this.router));
    }
  }

  get isIdle(): boolean {
    return this.router.isIdle && !this.exchange.hasMessages;
  }

  /** Starts on the link of a new session, which is in the same world as the last if `keepsSets`. */
  open(link: Link, keepsSets = false): Exchange {
    if (this.exchange !== undefined) {
      this.exchange.close();
      this.router.stopWhere(({ type }) => this.replicas.has(type));
      this.router.dropUnclaimed((type) => (this.replicas.has(type) ? 0 : type.definition.maxOpen));
      this.hasRejoined = !keepsSets;
      for (const replica of this.replicas.values()) replica.restart();
    }
    expectBulk(link);
    link.lane(BULK_LANE).quotaBytes = 0;
    this.quickestMs = Infinity;
    this.exchange = new Exchange(this.router, link, undefined);
    return this.exchange;
  }

  on(definition: StreamDefinition, receiver: object): Unsubscribe {
    return this.router.on(this.router.typeOf(definition, "stream", false), receiver as Receiver);
  }

  replicaOf(definition: MirroredSetDefinition): SetReplica {
    return this.replicas.get(this.router.typeOf(definition, "mirroredSet", false)) as SetReplica;
  }

  /** Runs the game's receivers and sources. */
  run(isFrame: boolean): void {
    if (this.exchange.link.closeReason !== undefined) this.exchange.close();
    if (this.hasRejoined) this.dropFormerSections();
    this.router.deliver(isFrame);
    this.router.pull();
  }

  /** Removes the sections of mirrored sets that only an earlier server has sent. */
  dropFormerSections(): void {
    this.hasRejoined = false;
    for (const replica of this.replicas.values()) replica.dropFormer();
  }

  /** Lets the link's next flush take a share of the uploads. */
  pace(nowMs: number): void {
    const { link } = this.exchange;
    const bulk = link.lane(BULK_LANE);
    const { latestMs } = link.feedback.roundTrip;
    if (latestMs > 0) this.quickestMs = Math.min(this.quickestMs, latestMs);
    if (!this.exchange.hasMessages && bulk.unsentBytes === 0) return;
    const flightBytes = latestMs > this.quickestMs + QUEUE_MS ? QUEUED_FLIGHT_BYTES : FLIGHT_BYTES;
    const room = Math.min(this.allowance.available(nowMs), flightBytes - (bulk.queuedBytes - bulk.unsentBytes));
    this.exchange.feed(room);
    const more = Math.floor(Math.min(room, bulk.unsentBytes) - bulk.quotaBytes);
    if (more <= 0) return;
    this.allowance.spend(more);
    bulk.quotaBytes += more;
  }
}
