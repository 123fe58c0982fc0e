import type { ErrorHandler } from "../core/hooks.ts";
import { Random } from "../core/random.ts";
import { CloseReason } from "../link/goodbye.ts";
import type { Outlet } from "../link/route.ts";
import { type Endpoint, NO_TRANSPORT, type Transport } from "../link/transport.ts";
import { REAL_TIME } from "../runtime/clock.ts";
import type { Connection, Inlet } from "../server/clients/connection.ts";
import type { Peer } from "../server/peer.ts";
import { Channel, type Conditions, checkedConditions } from "../testing/channel.ts";

type Listener = (packet: Uint8Array) => void;

/** Stands in one connection, to show a listener what is sent and to delay or lose packets in both directions. */
class Wiretap implements Inlet {
  listener: Listener | undefined = undefined;
  conditions: Required<Conditions> | undefined = undefined;
  private transport: Transport = NO_TRANSPORT;
  // Each is made when its first packet comes.
  private outward: Channel | undefined = undefined;
  private inward: Channel | undefined = undefined;
  private inwardDatagrams: Channel | undefined = undefined;
  private readonly random: Random;
  private readonly connection: Connection;
  private readonly report: ErrorHandler;

  constructor({ connection, id }: Peer, report: ErrorHandler) {
    this.connection = connection;
    this.random = new Random(id);
    this.report = report;
    connection.link.setTap((transport) => this.standBefore(transport));
  }

  /** Without conditions, what was being held back goes on at once. */
  impair(conditions: Required<Conditions> | undefined): void {
    // A sudden delay would pass for a queue, and cut the budget as a link that had always been this long would not.
    if (conditions?.roundTripMs !== this.conditions?.roundTripMs)
      this.connection.viewer?.budget.congestion.expectNewRoute();
    this.conditions = conditions;
    this.connection.inlet = conditions && this;
    if (conditions === undefined) {
      this.releaseOutward();
      this.drain();
      this.inwardDatagrams = undefined;
    } else {
      for (const channel of [this.outward, this.inward, this.inwardDatagrams])
        if (channel !== undefined) channel.conditions = conditions;
    }
  }

  receive(packet: Uint8Array, isDatagram: boolean): void {
    const { link } = this.connection;
    if (link.isDetached) return;
    // A channel copies by `slice`, which on a Buffer would not copy.
    const bytes = new Uint8Array(packet.buffer, packet.byteOffset, packet.length);
    if (isDatagram) {
      this.inwardDatagrams ??= this.channel(false, (late, nowMs) => link.receiveDatagram(late, nowMs));
      this.inwardDatagrams.send(bytes);
    } else {
      this.inward ??= this.channel(link.isMainOrdered, (late, nowMs) => link.receive(late, nowMs));
      this.inward.send(bytes);
    }
  }

  drain(): void {
    const { inward } = this;
    this.inward = undefined;
    if (inward?.ordered) inward.drain();
  }

  private standBefore(transport: Transport): Outlet {
    this.releaseOutward();
    this.transport = transport;
    if (transport === NO_TRANSPORT) {
      // As on a real network, what was on its way is lost with the connection, and a client that resumes repeats it.
      this.inward?.cut();
      this.inward = undefined;
    }
    return this;
  }

  send(packet: Uint8Array): void {
    const { transport } = this;
    try {
      this.listener?.(packet);
    } catch (error) {
      this.listener = undefined;
      this.report(error, "the inspector");
    }
    if (this.conditions !== undefined) this.outward ??= this.channel(transport.ordered, (late) => transport.send(late));
    (this.outward ?? transport).send(packet);
  }

  /** Datagrams may arrive in any order, so those are left to their timers. */
  private releaseOutward(): void {
    if (this.outward?.ordered) this.outward.drain();
    this.outward = undefined;
  }

  private channel(isOrdered: boolean, deliver: Endpoint["receive"]): Channel {
    const channel = new Channel(REAL_TIME, this.random, isOrdered, this.conditions as Required<Conditions>);
    const receive: Endpoint["receive"] = (packet, nowMs) => {
      try {
        deliver(packet, nowMs);
      } catch (error) {
        this.report(error, "a delayed packet");
        this.connection.disconnect(new CloseReason("error", "The server failed while handling this client"));
      }
    };
    channel.receiver = { receive, disconnect() {} };
    return channel;
  }
}

/** The taps in a server's connections. A connection that is neither listened to nor impaired has none. */
export class Wiretaps {
  private readonly taps = new Map<Peer, Wiretap>();
  private readonly report: ErrorHandler;

  constructor(report: ErrorHandler) {
    this.report = report;
  }

  isListeningTo(peer: Peer): boolean {
    return this.taps.get(peer)?.listener !== undefined;
  }

  isImpaired(peer: Peer): boolean {
    return this.taps.get(peer)?.conditions !== undefined;
  }

  listen(peer: Peer, listener: Listener | undefined): void {
    this.change(peer, listener !== undefined, (tap) => {
      tap.listener = listener;
    });
  }

  /** Never call it from inside a tick, since packets that were held back are handed on at once. */
  impair(peer: Peer, roundTripMs: number, loss: number): void {
    const isImpaired = roundTripMs > 0 || loss > 0;
    this.change(peer, isImpaired, (tap) =>
      tap.impair(isImpaired ? checkedConditions({ roundTripMs, loss }) : undefined),
    );
  }

  /** Takes the tap out of each connection that has closed, or out of all. */
  release(which: "closed" | "all"): void {
    for (const peer of this.taps.keys()) {
      if (which === "closed" && peer.connected) continue;
      this.impair(peer, 0, 0);
      this.listen(peer, undefined);
    }
  }

  private change(peer: Peer, isNeeded: boolean, apply: (tap: Wiretap) => void): void {
    const tap = this.taps.get(peer) ?? (isNeeded ? new Wiretap(peer, this.report) : undefined);
    if (tap === undefined) return;
    this.taps.set(peer, tap);
    apply(tap);
    if (tap.listener !== undefined || tap.conditions !== undefined) return;
    peer.connection.link.setTap(undefined);
    this.taps.delete(peer);
  }
}
