// A link outlives its transports. A packet sent on an ordered one counts as delivered at once, so three rules make
// sure that it is applied, and before any later packet:
//
//   resuming             Its bytes are kept until it is acknowledged, and are sent again on the next ordered transport.
//   moving to datagrams  Until it is acknowledged, each datagram names it as a fence, and is dropped if it comes first.
//   moving back          Every datagram in flight is called lost first, so verdicts stay in the order of sending.
//
// What was cut to fit an ordered transport is therefore never sent in a datagram.

import { DatagramPath } from "./datagram-path.ts";
import type { CloseReason } from "./goodbye.ts";
import { encodeRepeat } from "./header.ts";
import { InFlight } from "./in-flight.ts";
import { type Endpoint, maxPacketBytesOf, NO_TRANSPORT, type Transport, type TransportKind } from "./transport.ts";

/** Datagrams are given up after this long without an ack. */
const FALL_BACK_MS = 1500;

export type Outlet = Pick<Transport, "send">;
/** Stands between a link and its transport. It is called again whenever that changes, and before the last one closes. */
export type Tap = (transport: Transport) => Outlet;

/** The part of a link that chooses its transport. Each side chooses for what it sends, and receives on any. */
export abstract class Route {
  /** Set once the link has closed. */
  closeReason: CloseReason | undefined = undefined;
  /** Set from when a resumable link loses its transport until the other side answers on a new one. */
  lostReason: CloseReason | undefined = undefined;
  /** The most bits that a packet's header and body may take. It changes with the transport, between ticks. */
  maxBodyEnd = 0;
  protected maxPacketBytes = 0;
  /** What packets are sent on: `main`, or the datagrams beside it. */
  protected transport: Transport;
  /** What packets are handed to: `transport`, unless there is a tap. */
  protected outlet: Outlet = NO_TRANSPORT;
  protected main: Transport;
  protected datagrams: DatagramPath | undefined = undefined;
  /** Whether one transport has carried everything, so that an ordered one can neither skip nor repeat a number. */
  protected isPlain = true;
  protected unansweredMs = 0;
  readonly inFlight: InFlight;
  private tap: Tap | undefined = undefined;

  constructor(transport: Transport, isResumable: boolean) {
    this.inFlight = new InFlight(isResumable);
    this.transport = transport;
    this.main = transport;
    this.#use(transport);
  }

  get transportKind(): TransportKind {
    return this.transport.kind ?? "custom";
  }

  get isMainOrdered(): boolean {
    return this.main.ordered;
  }

  /** Whether it has closed, or waits for `resume`. */
  get isDetached(): boolean {
    return this.main === NO_TRANSPORT;
  }

  abstract close(reason: CloseReason): void;

  setTap(tap: Tap | undefined): void {
    this.tap = tap;
    this.#use(this.transport);
  }

  /** What a transport's end means for the link: only one that was lost can be replaced. */
  end(reason: CloseReason): void {
    if (reason.code === "lost") this.lose(reason);
    else this.close(reason);
  }

  /** Gives up the transport. A resumable link then waits for another, and any other closes. */
  lose(reason: CloseReason): void {
    if (!this.inFlight.isResumable) {
      this.close(reason);
    } else if (this.closeReason === undefined) {
      this.lostReason ??= reason;
      this.#detach();
    }
  }

  /** Carries on over a new ordered transport, after `lose`. The other side ignores what it already has. */
  resume(transport: Transport): void {
    this.main = transport;
    this.isPlain = false;
    this.unansweredMs = 0;
    this.#use(transport);
    transport.send(encodeRepeat(this.inFlight.nextNumber - this.inFlight.count - 1));
    this.inFlight.replay(transport);
  }

  /** Closes without a goodbye, when the other side has already gone. */
  abandon(reason: CloseReason): void {
    if (this.closeReason !== undefined) return;
    this.closeReason = reason;
    this.#detach();
  }

  /** Adds datagrams beside an ordered transport. They are used while they work, and close with it. */
  addDatagrams(transport: Transport, receive: Endpoint["receive"]): Endpoint {
    this.removeDatagrams();
    this.isPlain = false;
    if (this.isDetached) transport.close();
    else this.datagrams = new DatagramPath(transport);
    const disconnect = (reason: CloseReason): void => {
      if (this.datagrams?.transport !== transport) return;
      if (reason.code === "lost") this.removeDatagrams();
      else this.close(reason);
    };
    return { receive, disconnect };
  }

  protected removeDatagrams(): void {
    const { datagrams } = this;
    if (datagrams === undefined) return;
    this.datagrams = undefined;
    if (this.transport !== this.main) this.#fallBack();
    datagrams.transport.close();
  }

  /** No unreliable message may be waiting, since it might not fit a datagram. */
  protected choose(datagrams: DatagramPath, nowMs: number): void {
    if (this.transport !== this.main) {
      if (this.unansweredMs <= FALL_BACK_MS) return;
      datagrams.distrust(nowMs);
      this.#fallBack();
    } else if (!datagrams.isProven) {
      datagrams.test(nowMs);
    } else if (this.unansweredMs < FALL_BACK_MS) {
      this.#use(datagrams.transport);
    }
  }

  #fallBack(): void {
    this.inFlight.loseUndecided();
    this.#use(this.main);
  }

  #detach(): void {
    const { main } = this;
    this.removeDatagrams();
    this.main = NO_TRANSPORT;
    this.#use(NO_TRANSPORT);
    main.close();
  }

  #use(transport: Transport): void {
    this.transport = transport;
    this.outlet = this.tap?.(transport) ?? transport;
    this.maxPacketBytes = maxPacketBytesOf(transport.ordered);
    this.maxBodyEnd = 8 * this.maxPacketBytes - 2;
  }
}
