import { Client, type ClientOptions } from "../client/client.ts";
import type { ClientHost } from "../client/lifecycle.ts";
import type { Random } from "../core/random.ts";
import { connectionLost } from "../link/goodbye.ts";
import { NO_TRANSPORT } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import type { Connection } from "../server/connection.ts";
import type { Identity } from "../server/identity.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { type Conditions, checkedConditions } from "./channel.ts";
import type { Timeline } from "./timeline.ts";
import { Wire } from "./wire.ts";

export interface NetworkOptions extends Conditions {
  /** `true` behaves like a WebSocket. The default behaves like UDP, unless `reconnect` is set. */
  readonly ordered?: boolean;
  /** `true` behaves like `connect`: the client starts on a WebSocket, can move to UDP, and comes back by itself. */
  readonly reconnect?: boolean;
}

export interface MemberOptions extends NetworkOptions, ClientOptions {
  /** Where the client looks from. If the game gives it a view target on joining, that is teleported here. */
  readonly at?: readonly [x: number, y: number, z: number] | readonly [x: number, y: number];
  /** Definitions other than the server's, to test a client of another version. */
  readonly game?: Game;
}

export interface DropOptions {
  /** How long the client's attempts to reconnect fail (default 0). */
  readonly seconds?: number;
  /** `true` tells neither side, as when a cable is pulled, so that each must time out. */
  readonly silent?: boolean;
}

/** `"blocked"` loses every datagram and tells nobody; `"closed"` tells both sides. */
export type UdpState = "open" | "blocked" | "closed";

export interface Network {
  readonly server: Server;
  readonly timeline: Timeline;
  readonly random: Random;
}

const REDIAL_MS = 250;

/** One simulated client, and its wires to the server. */
export class Member {
  readonly client: Client;
  readonly options: MemberOptions;
  /** The server's end. */
  connection!: Connection;
  peer: Peer | undefined = undefined;
  isHidden = false;
  recording: { readonly toClient: Uint8Array[]; readonly toServer: Uint8Array[] } | undefined = undefined;
  conditions: Required<Conditions>;
  private main!: Wire;
  private datagrams: Wire | undefined = undefined;
  private udp: UdpState = "closed";
  private offlineUntilMs = 0;
  private readonly network: Network;
  private readonly identity: Identity;

  constructor(network: Network, identity: Identity, options: MemberOptions) {
    const { timeline } = network;
    if (options.reconnect && options.ordered === false) throw new TypeError("reconnect: it needs an ordered link");
    this.network = network;
    this.identity = identity;
    this.options = options;
    this.conditions = checkedConditions(options);
    const redial = (): void =>
      timeline.at(timeline.nowMs + REDIAL_MS + this.conditions.roundTripMs, () => this.redial());
    const host: ClientHost = {
      now: () => timeline.nowMs,
      wake: () => timeline.at(timeline.nowMs, () => this.client.update()),
      redial: options.reconnect ? redial : undefined,
    };
    this.client = new Client(options.game ?? network.server.game, NO_TRANSPORT, host, options);
    this.join(false);
  }

  get isIdle(): boolean {
    const { client, main, datagrams } = this;
    return client.isIdle && !(client.connected && (main.isBacklogged || datagrams?.isBacklogged));
  }

  setConditions(conditions: Conditions): void {
    this.conditions = checkedConditions({ ...this.conditions, ...conditions });
    this.main.setConditions(this.conditions);
    this.datagrams?.setConditions(this.udp === "blocked" ? { ...this.conditions, loss: 1 } : this.conditions);
  }

  drop(offlineMs: number, isSilent: boolean): void {
    this.offlineUntilMs = this.network.timeline.nowMs + offlineMs;
    this.datagrams?.cut(true);
    this.main.cut(isSilent);
  }

  setUdp(state: UdpState): void {
    if (!this.main.up.ordered) throw new TypeError("setUdp: this client has only UDP. Join with reconnect: true");
    this.udp = state;
    if (state === "closed") {
      this.datagrams?.cut(false);
      this.datagrams = undefined;
    } else if (this.datagrams === undefined) {
      this.openUdp();
    }
    this.setConditions({});
  }

  private redial(): void {
    const { client, connection } = this;
    if (client.closeReason !== undefined) return;
    if (this.network.timeline.nowMs < this.offlineUntilMs || this.network.server.closed) {
      client.lifecycle.refuse(connectionLost());
      return;
    }
    this.main.cut(true);
    const outcome = connection.prepareToResume();
    if (outcome === "resume") {
      this.main = this.wire(true);
      this.main.connect(client, connection);
      connection.resume(this.main.down);
      client.lifecycle.resume(this.main.up);
    } else if (outcome === "rejoin") {
      this.join(true);
    } else {
      client.lifecycle.refuse(outcome);
      return;
    }
    this.datagrams = undefined;
    this.setUdp(this.udp);
  }

  private join(isRejoin: boolean): void {
    const { reconnect = false, ordered = reconnect } = this.options;
    this.main = this.wire(ordered);
    this.connection = this.network.server.admit(this.main.down, this.identity, reconnect ? { isRejoin } : undefined);
    this.main.connect(this.client, this.connection);
    this.peer = undefined;
    this.client.lifecycle.join(this.main.up);
  }

  private openUdp(): void {
    const wire = this.wire(false);
    this.datagrams = wire;
    wire.connect(this.client.addDatagrams(wire.up), this.connection.addDatagrams(wire.down));
  }

  private wire(ordered: boolean): Wire {
    const wire = new Wire(this.network.timeline, this.network.random, ordered, this.conditions);
    wire.up.tap = (packet) => this.recording?.toServer.push(packet);
    wire.down.tap = (packet) => this.recording?.toClient.push(packet);
    return wire;
  }
}
