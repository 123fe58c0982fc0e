import type { Client } from "../client/client.ts";
import { setting } from "../core/errors.ts";
import { Random } from "../core/random.ts";
import { type Room, Rooms } from "../runtime/rooms.ts";
import type { Game } from "../schema/game.ts";
import type { Connection } from "../server/clients/connection.ts";
import type { OptionsWithData, WithData } from "../server/identity.ts";
import type { Peer } from "../server/peer.ts";
import { REVIEW_SECONDS } from "../server/sending/replication.ts";
import { createServer, Server } from "../server/server.ts";
import { type Conditions, checkedConditions, HEALED } from "./channel.ts";
import { type DropOptions, Member, type MemberOptions, type NetworkOptions, type UdpState } from "./member.ts";
import { Timeline } from "./timeline.ts";

export interface SimulationOptions extends NetworkOptions {
  /** The same seed and the same calls give the same run (default 1). */
  readonly seed?: number;
}

/** Network options given here replace the simulation's for this client. */
export interface JoinOptions extends MemberOptions {
  readonly name?: string;
  readonly account?: string;
}

const LONGEST_SETTLE_SECONDS = 120;

/** A server and its clients on a seeded network whose time passes only when it is told to. */
export class Simulation<Data = unknown> {
  private readonly network: {
    server: Server<Data> | Rooms<Data>;
    readonly timeline: Timeline;
    readonly random: Random;
  };
  private readonly members = new Map<Client, Member>();
  private readonly timeline = new Timeline();
  private readonly errors: unknown[] = [];
  private options: SimulationOptions;
  /** Of the present server, since it started. */
  private ticks = 0;
  private startMs = 0;

  /** @internal */
  constructor(server: Server<Data> | Rooms<Data>, options: SimulationOptions) {
    checkedConditions(options);
    this.network = { server, timeline: this.timeline, random: new Random(options.seed ?? 1) };
    this.options = options;
    this.adopt(server);
  }

  get server(): Server<Data> {
    const { server } = this.network;
    if (server instanceof Rooms) throw new TypeError("Each room has a server of its own; use roomOf(client).server");
    return server;
  }

  /** Simulated seconds since the start. */
  get time(): number {
    return this.timeline.nowMs / 1000;
  }

  /** Starts a client. It connects as time passes. */
  join(...[options]: OptionsWithData<JoinOptions, Data>): Client;
  join(options: JoinOptions & WithData<unknown> = {}): Client {
    const { name = `Player ${this.members.size + 1}`, account, data } = options;
    const member = new Member(this.network, { name, account, data }, { ...this.options, ...options });
    member.client.onError((error) => this.errors.push(error));
    this.members.set(member.client, member);
    return member.client;
  }

  /** The server's peer for a client that has joined. */
  peerOf(client: Client): Peer<Data> {
    const { peer } = this.memberOf(client);
    if (peer === undefined)
      throw new Error("This client has not joined; call settle() first, or check its closeReason");
    return peer as Peer<Data>;
  }

  /** The room that a client was let into. */
  roomOf(client: Client): Room<Data> {
    const { room } = this.memberOf(client);
    if (room === undefined) throw new Error("This client is in no room; simulate rooms, or check its closeReason");
    return room as Room<Data>;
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
    for (const member of client ? [this.memberOf(client)] : this.members.values()) member.setConditions(conditions);
    if (client === undefined) this.options = { ...this.options, ...conditions };
  }

  /** Ends all loss, duplication, reordering, jitter and limits on bandwidth. Delay stays. */
  heal(client?: Client): void {
    this.setConditions(HEALED, client);
  }

  /** Breaks a client's connection, losing what is on its way. With `reconnect`, the client then comes back by itself. */
  drop(client: Client, { seconds, silent = false }: DropOptions = {}): void {
    this.memberOf(client).drop(1000 * setting("seconds", seconds, 0, 0, Infinity), silent);
  }

  /** Gives a client on a WebSocket a UDP path beside it, which both sides use while it works. */
  setUdp(client: Client, state: UdpState): void {
    this.memberOf(client).setUdp(state);
  }

  /** Stops or starts a client's timers, as a browser does for a hidden tab. Packets still reach it. */
  setHidden(client: Client, hidden: boolean): void {
    this.memberOf(client).isHidden = hidden;
  }

  /** Closes the server or the rooms with `"restart"`, unless that has been done, and puts others in their place. */
  restart(next: Server<Data> | Rooms<Data>): void {
    this.network.server.close(undefined, { restart: true });
    this.network.server = next;
    this.ticks = 0;
    this.startMs = this.timeline.nowMs;
    this.adopt(next);
  }

  /** Starts recording the packets that are sent each way between the server and a client. */
  record(client: Client): { readonly toClient: Uint8Array[]; readonly toServer: Uint8Array[] } {
    const recording = { toClient: [], toServer: [] };
    this.memberOf(client).recording = recording;
    return recording;
  }

  /** Hands the server bytes as if this client had sent them, to test bad input. */
  inject(client: Client, packet: Uint8Array): void {
    this.memberOf(client).connection.receive(packet, this.timeline.nowMs);
  }

  private adopt(target: Server<Data> | Rooms<Data>): void {
    const keep = (error: unknown): number => this.errors.push(error);
    if (target instanceof Rooms) {
      target.leaveToSimulation((numbers) => numbers.map(() => 2 ** 32 * this.network.random.next()));
      target.errors.handlers.add(keep);
      target.onCreate(({ server }) => server.onError(keep));
    } else {
      target.onError(keep);
    }
  }

  private get servers(): Server<Data>[] {
    const { server } = this.network;
    return server instanceof Rooms ? server.all().map((room) => room.server) : [server];
  }

  private get nextTickMs(): number {
    return this.startMs + ((this.ticks + 1) * 1000) / this.network.server.settings.tickRate;
  }

  private advanceTo(endMs: number): void {
    const { timeline } = this;
    // The margin lets run(1) take as many ticks as the tick rate says, whatever the rounding.
    for (let tickMs = this.nextTickMs; tickMs <= endMs + 1e-6; tickMs = this.nextTickMs) {
      for (const { client, isHidden } of this.members.values()) if (!isHidden) client.update();
      timeline.advanceTo(tickMs);
      this.ticks++;
      this.tick(tickMs);
    }
    timeline.advanceTo(Math.max(endMs, timeline.nowMs));
    if (this.errors.length > 0) throw this.errors.splice(0)[0];
  }

  private tick(tickMs: number): void {
    const joining = new Map<Connection, Member>();
    for (const member of this.members.values()) if (member.peer === undefined) joining.set(member.connection, member);
    for (const server of this.servers) {
      // Added afresh each tick, so that it runs after the game's own join hooks, whenever those were added.
      const stop = server.onJoin((peer) => joining.get(peer.connection)?.greet(peer));
      server.step(tickMs);
      stop();
    }
  }

  private isIdle(): boolean {
    for (const member of this.members.values()) if (!member.isIdle) return false;
    return this.servers.every((server) => server.closed || server.isIdle);
  }

  /** Long enough for the last move to be reviewed, and for what is in flight to land. */
  private quietMs(): number {
    let slowestMs = 0;
    for (const { conditions } of this.members.values())
      slowestMs = Math.max(slowestMs, conditions.roundTripMs + 2 * conditions.jitterMs);
    return 1000 * (REVIEW_SECONDS + 2 / this.network.server.settings.tickRate) + slowestMs;
  }

  private memberOf(client: Client): Member {
    const member = this.members.get(client);
    if (member === undefined) throw new TypeError("This client is not part of the simulation");
    return member;
  }
}

/** Simulates a new server of a game, or a server or rooms that the game's own code has set up. */
export function simulate<Data = unknown>(
  target: Game | Server<Data> | Rooms<Data>,
  options: SimulationOptions = {},
): Simulation<Data> {
  return new Simulation(
    target instanceof Server || target instanceof Rooms ? target : createServer<Data>(target),
    options,
  );
}
