import { Client, type ClientOptions } from "../client/client.ts";
import type { Standby } from "../client/extension.ts";
import type { ClientHost } from "../client/lifecycle.ts";
import type { Random } from "../core/random.ts";
import { CloseReason, connectionLost } from "../link/goodbye.ts";
import { NO_TRANSPORT } from "../link/transport.ts";
import { destinationOf } from "../runtime/destination.ts";
import type { RoomRequest } from "../runtime/greeting.ts";
import { type Room, Rooms } from "../runtime/rooms.ts";
import type { Game } from "../schema/game.ts";
import type { Connection } from "../server/clients/connection.ts";
import type { Identity } from "../server/identity.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Doorkeeper, Pass } from "../server/zone/doorkeeper.ts";
import { type Conditions, checkedConditions } from "./channel.ts";
import type { Timeline } from "./timeline.ts";
import { Wire } from "./wire.ts";

export interface NetworkOptions extends Conditions {
  /** `true` behaves like a WebSocket. The default behaves like UDP, unless `reconnect` is set. */
  readonly ordered?: boolean;
  /** `true` behaves like `connect`: the client starts on a WebSocket, can move to UDP, and comes back by itself. */
  readonly reconnect?: boolean;
}

export interface MemberOptions extends NetworkOptions, ClientOptions, RoomRequest {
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
  readonly server: Server | Rooms;
  readonly timeline: Timeline;
  readonly random: Random;
  /** In a world of several servers: by URL, those that can be reached. `server` is then not used. */
  readonly doors?: ReadonlyMap<string, Door>;
}

/** One zone's server, as clients reach it. Its doorkeeper must answer at once. */
export interface Door {
  readonly server: Server;
  readonly doorkeeper: Doorkeeper;
}

const REDIAL_MS = 250;
/** TCP, the upgrade and the greeting. */
const DIAL_ROUND_TRIPS = 3;

function orRefusal<Result>(ask: () => Result): Result | CloseReason {
  try {
    return ask();
  } catch (error) {
    if (error instanceof CloseReason) return error;
    throw error;
  }
}

/** One simulated client, and its wires to the server. */
export class Member {
  readonly client: Client;
  readonly options: MemberOptions;
  /** The server's end. It is missing only if the client was refused at the door, and so has closed. */
  connection!: Connection;
  peer: Peer | undefined = undefined;
  room: Room | undefined = undefined;
  isHidden = false;
  recording: { readonly toClient: Uint8Array[]; readonly toServer: Uint8Array[] } | undefined = undefined;
  conditions: Required<Conditions>;
  private server!: Server;
  private main: Wire;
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
      dialAhead: (url, ticket, standby) => this.dialAhead(url, ticket, standby),
    };
    this.client = new Client(options.game ?? network.server.game, NO_TRANSPORT, host, options);
    this.main = this.wire(true);
    this.join(false);
  }

  get isIdle(): boolean {
    const { client, main, datagrams } = this;
    return client.isIdle && !(client.connected && (main.isBacklogged || datagrams?.isBacklogged));
  }

  /** Call after the game's join hooks. */
  greet(peer: Peer): void {
    this.peer = peer;
    if (this.options.at === undefined) return;
    const [x, y, z] = this.options.at;
    const point = z === undefined ? { x, y } : { x, y, z };
    if (peer.viewTarget !== undefined && peer.target?._type.place !== undefined)
      this.server.teleport(peer.viewTarget, point);
    else peer.viewFrom(point);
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
    if (this.network.timeline.nowMs < this.offlineUntilMs || (!this.network.doors && this.network.server.closed)) {
      client.lifecycle.refuse(connectionLost());
      return;
    }
    this.main.cut(true);
    const outcome = this.isReachable(this.server) ? connection.prepareToResume() : "rejoin";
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
    const admitted = this.findDoor();
    if (admitted instanceof CloseReason) {
      this.client.lifecycle.refuse(admitted);
      return;
    }
    this.server = admitted.server;
    [this.main, this.connection] = this.admit(admitted.server, admitted.pass, isRejoin);
    this.main.connect(this.client, this.connection);
    this.peer = undefined;
    this.client.lifecycle.join(this.main.up);
  }

  private findDoor(): { server: Server; pass: Pass } | CloseReason {
    const { doors, server } = this.network;
    if (doors === undefined)
      return orRefusal(() => ({ server: this.enter(server), pass: { identity: this.identity } }));
    let [door]: Iterable<Door | undefined> = doors.values();
    for (let hops = 0; door !== undefined && hops <= doors.size; hops++) {
      const { doorkeeper, server } = door;
      const pass = orRefusal(() => doorkeeper.route(this.identity) as Pass | string);
      if (typeof pass !== "string") return pass instanceof CloseReason ? pass : { server, pass };
      door = doors.get(pass);
    }
    return connectionLost();
  }

  private enter(target: Server | Rooms): Server {
    const { room, create } = this.options;
    // As with `connect`, it comes back to the room that it was in, and never asks for a second private one.
    const request = this.room
      ? { room: this.room.name, create: create === false ? false : undefined }
      : { room, create };
    if (!(target instanceof Rooms)) return destinationOf(target, request).server;
    this.room = target.roomFor(request);
    return this.room.server;
  }

  private isReachable(server: Server): boolean {
    const { doors } = this.network;
    return doors === undefined || [...doors.values()].some((door) => door.server === server);
  }

  private admit(server: Server, { identity, onAdmitted }: Pass, isRejoin: boolean): [Wire, Connection] {
    const { reconnect = false, ordered = reconnect } = this.options;
    const wire = this.wire(ordered);
    const connection = server.admit(wire.down, identity, reconnect ? { isRejoin } : undefined);
    onAdmitted?.(connection);
    return [wire, connection];
  }

  private dialAhead(url: string, ticket: string, standby: Standby): () => void {
    const { timeline, doors } = this.network;
    let isWanted = true;
    timeline.at(timeline.nowMs + DIAL_ROUND_TRIPS * this.conditions.roundTripMs, () => {
      if (!isWanted) return;
      const door = timeline.nowMs < this.offlineUntilMs ? undefined : doors?.get(url);
      const pass = door && orRefusal(() => door.doorkeeper.redeem(ticket) as Pass);
      if (door === undefined || pass === undefined || pass instanceof CloseReason) {
        standby.disconnect((pass as CloseReason | undefined) ?? connectionLost());
        return;
      }
      const [main, connection] = this.admit(door.server, pass, false);
      const adopt = (): void => {
        Object.assign(this, { main, connection, server: door.server, datagrams: undefined });
        this.peer = door.server.clients.peerWith(connection);
        if (this.udp !== "closed") this.setUdp(this.udp);
      };
      main.connect(standby.open(main.up, adopt), connection);
    });
    return () => {
      isWanted = false;
    };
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
