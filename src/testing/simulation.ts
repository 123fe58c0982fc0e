import { Client, type ClientOptions } from "../client/client.ts";
import { setting } from "../core/errors.ts";
import { Random } from "../core/random.ts";
import type { Endpoint } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import type { Peer } from "../server/peer.ts";
import { REVIEW_SECONDS } from "../server/replication.ts";
import { createServer, Server } from "../server/server.ts";
import { Channel, type Conditions, checkedConditions } from "./channel.ts";
import { Timeline } from "./timeline.ts";

export interface NetworkOptions extends Conditions {
  /** `true` behaves like a WebSocket. The default behaves like UDP. */
  readonly ordered?: boolean;
}

export interface SimulationOptions extends NetworkOptions {
  /** The same seed and the same calls give the same run (default 1). */
  readonly seed?: number;
}

/** Network options given here replace the simulation's for this client. */
export interface JoinOptions extends NetworkOptions, ClientOptions {
  readonly name?: string;
  /** Where the client looks from. If the game gives it a view target on joining, that is teleported here. */
  readonly at?: readonly [x: number, y: number, z: number] | readonly [x: number, y: number];
  /** Definitions other than the server's, to test a client of another version. */
  readonly game?: Game;
}

interface Member {
  readonly up: Channel;
  readonly down: Channel;
  readonly serverEnd: Endpoint;
  readonly at: JoinOptions["at"];
  peer: Peer | undefined;
}

const LONGEST_SETTLE_SECONDS = 120;

/** A server and its clients on a seeded network whose time passes only when it is told to. */
export class Simulation {
  readonly server: Server;
  private readonly members = new Map<Client, Member>();
  private readonly timeline = new Timeline();
  private readonly random: Random;
  private readonly errors: unknown[] = [];
  private options: SimulationOptions;
  private ticks = 0;

  /** @internal */
  constructor(server: Server, options: SimulationOptions) {
    checkedConditions(options);
    this.server = server;
    this.options = options;
    this.random = new Random(options.seed ?? 1);
    server.onError((error) => this.errors.push(error));
  }

  /** Simulated seconds since the start. */
  get time(): number {
    return this.timeline.nowMs / 1000;
  }

  /** Starts a client. It connects as time passes. */
  join(options: JoinOptions = {}): Client {
    const { server, timeline } = this;
    const network = { ...this.options, ...options };
    const channel = (): Channel =>
      new Channel(timeline, this.random, network.ordered ?? false, checkedConditions(network));
    const up = channel();
    const down = channel();
    const host = { now: () => timeline.nowMs, wake: () => timeline.at(timeline.nowMs, () => client.update()) };
    const client: Client = new Client(options.game ?? server.game, up, host, options);
    client.onError((error) => this.errors.push(error));
    down.receiver = client;
    up.receiver = server.accept(down, { name: options.name ?? `Player ${this.members.size + 1}` });
    this.members.set(client, { up, down, serverEnd: up.receiver, at: options.at, peer: undefined });
    return client;
  }

  /** The server's peer for a client that has joined. */
  peerOf(client: Client): Peer {
    const { peer } = this.memberOf(client);
    if (peer === undefined)
      throw new Error("This client has not joined; call settle() first, or check its closeReason");
    return peer;
  }

  /** Runs ticks, with all that the network does between them. Throws what any handler threw meanwhile. */
  step(ticks = 1): void {
    for (let left = setting("ticks", ticks, 1, 0, 2 ** 40); left > 0; left--) this.advanceTo(this.nextTickMs);
  }

  /** Lets `seconds` pass, which can be less than a tick, as between two frames. */
  run(seconds: number): void {
    this.advanceTo(this.timeline.nowMs + 1000 * setting("seconds", seconds, Number.NaN, 0, 2 ** 40));
  }

  /** Runs until every client has all that it may see, and every reliable message is handled. The world must come to rest. */
  settle(): void {
    const startMs = this.timeline.nowMs;
    for (let busyAtMs = startMs; this.timeline.nowMs - busyAtMs < this.quietMs(); ) {
      this.step();
      if (!this.isIdle()) busyAtMs = this.timeline.nowMs;
      if (busyAtMs - startMs > 1000 * LONGEST_SETTLE_SECONDS) {
        const seed = this.options.seed ?? 1;
        throw new Error(
          `Still busy after ${LONGEST_SETTLE_SECONDS} s (seed ${seed}). If the world never rests, use run(seconds)`,
        );
      }
    }
  }

  /** Changes the given conditions for one client, or for all and for those that join later. */
  setConditions(conditions: Conditions, client?: Client): void {
    for (const { up, down } of client ? [this.memberOf(client)] : this.members.values()) {
      up.conditions = checkedConditions({ ...up.conditions, ...conditions });
      down.conditions = up.conditions;
    }
    if (client === undefined) this.options = { ...this.options, ...conditions };
  }

  /** Ends all loss, duplication, reordering, jitter and limits on bandwidth. Delay stays. */
  heal(client?: Client): void {
    this.setConditions({ loss: 0, duplication: 0, reordering: 0, jitterMs: 0, bytesPerSecond: Infinity }, client);
  }

  /** Starts recording the packets that are sent each way between the server and a client. */
  record(client: Client): { readonly toClient: Uint8Array[]; readonly toServer: Uint8Array[] } {
    const { up, down } = this.memberOf(client);
    const toClient: Uint8Array[] = [];
    const toServer: Uint8Array[] = [];
    down.tap = (packet) => void toClient.push(packet);
    up.tap = (packet) => void toServer.push(packet);
    return { toClient, toServer };
  }

  /** Hands the server bytes as if this client had sent them, to test bad input. */
  inject(client: Client, packet: Uint8Array): void {
    this.memberOf(client).serverEnd.receive(packet, this.timeline.nowMs);
  }

  private get nextTickMs(): number {
    return ((this.ticks + 1) * 1000) / this.server.settings.tickRate;
  }

  private advanceTo(endMs: number): void {
    const { timeline } = this;
    // The margin lets run(1) take as many ticks as the tick rate says, whatever the rounding.
    for (let tickMs = this.nextTickMs; tickMs <= endMs + 1e-6; tickMs = this.nextTickMs) {
      for (const client of this.members.keys()) client.update();
      timeline.advanceTo(tickMs);
      this.ticks++;
      // Added afresh each tick, so that it runs after the game's own join hooks, whenever those were added.
      const stop = this.server.onJoin((peer) => this.greet(peer));
      this.server.step(tickMs);
      stop();
    }
    timeline.advanceTo(Math.max(endMs, timeline.nowMs));
    if (this.errors.length > 0) throw this.errors.splice(0)[0];
  }

  private isIdle(): boolean {
    for (const [client, { up, down }] of this.members) {
      if (!client.isIdle || (client.connected && (up.isBacklogged || down.isBacklogged))) return false;
    }
    return this.server.closed || this.server.isIdle;
  }

  /** Long enough for the last move to be reviewed, and for what is in flight to land. */
  private quietMs(): number {
    let slowestMs = 0;
    for (const { up } of this.members.values())
      slowestMs = Math.max(slowestMs, up.conditions.roundTripMs + 2 * up.conditions.jitterMs);
    return 1000 * (REVIEW_SECONDS + 2 / this.server.settings.tickRate) + slowestMs;
  }

  private greet(peer: Peer): void {
    const member = [...this.members.values()].find(({ serverEnd }) => serverEnd === peer.connection);
    if (member === undefined) return;
    member.peer = peer;
    if (member.at !== undefined) this.place(peer, member.at);
  }

  private place(peer: Peer, [x, y, z]: readonly number[]): void {
    const point = z === undefined ? { x, y } : { x, y, z };
    if (peer.viewTarget !== undefined && peer.target?._type.place !== undefined)
      this.server.teleport(peer.viewTarget, point);
    else peer.viewFrom(point);
  }

  private memberOf(client: Client): Member {
    const member = this.members.get(client);
    if (member === undefined) throw new TypeError("This client is not part of the simulation");
    return member;
  }
}

/** Simulates a new server of `game`, or one that the game's own code has set up. */
export function simulate(gameOrServer: Game | Server, options: SimulationOptions = {}): Simulation {
  return new Simulation(gameOrServer instanceof Server ? gameOrServer : createServer(gameOrServer), options);
}
