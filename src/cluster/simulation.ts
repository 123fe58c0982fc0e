import { type BusConditions, SimulatedBus } from "../borders/simulated-bus.ts";
import type { Client } from "../client/client.ts";
import { setting } from "../core/errors.ts";
import { Random } from "../core/random.ts";
import type { Save } from "../saves/save.ts";
import type { Game } from "../schema/game.ts";
import type { Entity } from "../server/entity.ts";
import type { Peer } from "../server/peer.ts";
import { createServer, type Server } from "../server/server.ts";
import { serverSettings } from "../server/settings.ts";
import { type Conditions, HEALED } from "../testing/channel.ts";
import { type Door, Member } from "../testing/member.ts";
import type { JoinOptions } from "../testing/simulation.ts";
import { Timeline } from "../testing/timeline.ts";
import { MemoryDatabase } from "./memory-database.ts";
import type { ZoneSettings } from "./options.ts";
import { QUIET_SECONDS, ZoneServer } from "./zone-server.ts";

export interface ClusterSimulationOptions extends ZoneSettings {
  /** As for `joinCluster`. */
  setUp(server: Server, save: Save): unknown;
  /** The same seed and the same calls give the same run (default 1). */
  readonly seed?: number;
  /** The network between zones, and that between them and clients. */
  readonly bus?: BusConditions;
  readonly clients?: Conditions;
}

/** A cluster and its clients, with a seeded network and a database in memory. Time passes only when it is told to. */
export class ClusterSimulation {
  private readonly zones = new Map<string, ZoneServer>();
  /** Servers that have handed their zones over, and still have clients. */
  private readonly leaving = new Set<Server>();
  private readonly paused = new Set<Server>();
  private readonly doors = new Map<string, Door>();
  private readonly members = new Map<Client, Member>();
  private readonly database = new MemoryDatabase();
  private readonly timeline = new Timeline();
  private readonly errors: unknown[] = [];
  private tick = 0;
  private readonly bus: SimulatedBus;
  private readonly random: Random;
  private readonly tickRate: number;
  private readonly game: Game;
  private readonly options: ClusterSimulationOptions;

  /** @internal */
  constructor(game: Game, options: ClusterSimulationOptions) {
    this.game = game;
    this.options = options;
    this.tickRate = serverSettings(options.server ?? {}).tickRate;
    this.random = new Random(options.seed ?? 1);
    this.bus = new SimulatedBus(options.seed ?? 1, options.bus ?? {});
  }

  /** A zone's present server. */
  server(zone: string): Server {
    return this.zoneNamed(zone).server;
  }

  /** Starts a client, which behaves as one made by `connect` does. It knocks at the first zone that runs. */
  join(options: Omit<JoinOptions, "at" | "ordered" | "reconnect"> & { readonly data?: unknown } = {}): Client {
    const { name = `Player ${this.members.size + 1}`, account, data } = options;
    const { timeline, random, doors } = this;
    const network = { server: this.server(this.options.map.names[0]), timeline, random, doors };
    const member = new Member(
      network,
      { name, account, data },
      { ...this.options.clients, ...options, reconnect: true },
    );
    member.client.onError((error) => this.errors.push(error));
    this.members.set(member.client, member);
    return member.client;
  }

  /** The zone that has a client's peer, or `undefined` while it is between two. */
  zoneOf(client: Client): string | undefined {
    const { connection } = this.memberOf(client);
    return [...this.zones].find(([, { server }]) => server.peers.some((peer) => peer.connection === connection))?.[0];
  }

  peerOf(client: Client): Peer {
    const zone = this.zoneOf(client);
    if (zone === undefined) throw new Error("This client has not joined, or is between two zones; let time pass");
    return this.server(zone).clients.peerWith(this.memberOf(client).connection) as Peer;
  }

  /** One zone's original or copy of an entity that any zone has. */
  find<E extends Entity>(zone: string, entity: E): E | undefined {
    const home = [...this.zones.values()].find(({ server }) => server.get(entity.id) === entity);
    if (home === undefined) throw new TypeError("This is not a living entity of any zone of the simulation");
    return this.zoneNamed(zone).borders.find(home.borders.nameOf(entity)) as E | undefined;
  }

  /** Runs ticks in every zone. Throws what any handler threw meanwhile. */
  step(ticks = 1): void {
    for (let left = setting("ticks", ticks, 1, 0, 2 ** 40); left > 0; left--) {
      const nowMs = (1000 * ++this.tick) / this.tickRate;
      for (const client of this.members.keys()) client.update();
      this.timeline.advanceTo(nowMs);
      this.bus.advanceTo(nowMs);
      for (const server of [...[...this.zones.values()].map((zone) => zone.server), ...this.leaving]) {
        while (server.tick < this.tick && !server.closed && !this.paused.has(server)) server.step(nowMs);
        if (server.clientCount === 0 && this.leaving.delete(server)) server.close();
      }
      this.bus.advanceTo(nowMs);
    }
    if (this.errors.length > 0) throw this.errors.splice(0)[0];
  }

  run(seconds: number): void {
    this.step(Math.round(this.tickRate * setting("seconds", seconds, Number.NaN, 0, 2 ** 32)));
  }

  /** Loses all messages between two zones, or between one and all the others, until `heal`. */
  cut(zone: string, other = "*"): void {
    this.bus.cut(zone, other);
    this.bus.cut(other, zone);
  }

  /** Has the database fail, until `heal`. No lease runs out. */
  failDatabase(): void {
    this.database.isDown = true;
  }

  /** Ends every fault of the database and the networks but their delay. */
  heal(): void {
    this.database.isDown = false;
    this.bus.mend();
    this.bus.setConditions(HEALED);
    for (const member of this.members.values()) member.setConditions(HEALED);
  }

  /** Freezes a zone's server, or lets it catch up and go on. */
  setPaused(zone: string, isPaused: boolean): void {
    if (isPaused) this.paused.add(this.server(zone));
    else this.paused.delete(this.server(zone));
  }

  /** Ends a zone's server with no last save, as if its process had died. A handler may call this. */
  stop(zone: string): void {
    this.unlist(zone);
    this.zoneNamed(zone).abandon();
  }

  /** Stops a zone if it runs, and has another process take it over from its last save. */
  restart(zone: string): Promise<void> {
    this.stop(zone);
    return this.start(zone);
  }

  /** Has another process take a zone over with its players, as `drain` does. That takes a few ticks. */
  async drain(zone: string): Promise<void> {
    const former = this.zoneNamed(zone);
    former.quieten();
    for (let left = QUIET_SECONDS * this.tickRate; left > 0 && !former.isQuiet; left--) this.step();
    // A handler may have stopped it, and then the next process starts from its last save.
    if (!former.server.closed)
      await former.handOver().catch((error: unknown) => former.server.closed || Promise.reject(error));
    this.unlist(zone);
    this.leaving.add(former.server);
    await this.start(zone);
    former.sendClientsTo(this.database.urls.get(zone) as string);
  }

  /** @internal */
  async start(name: string): Promise<void> {
    const registry = this.database.claim(name);
    const server = createServer(this.game, { ...this.options.server, startTick: this.tick });
    server.ticksBehind = () => this.tick - server.tick;
    // A failing database is the test's own doing.
    server.onError((error, source) => source === "saving" || this.errors.push(error));
    const zone = new ZoneServer(server, registry, this.bus.connect(name), this.options);
    await this.options.setUp(server, zone.save);
    zone.start(await registry.readParcels([]));
    const url = `${name} ${registry.epoch}`;
    this.zones.set(name, zone);
    this.doors.set(url, zone);
    this.database.urls.set(name, url);
  }

  private unlist(zone: string): void {
    this.doors.delete(this.database.urls.get(zone) ?? "");
    this.database.urls.delete(zone);
  }

  private zoneNamed(zone: string): ZoneServer {
    const { map } = this.options;
    return this.zones.get(map.names[map.indexOf(zone)]) as ZoneServer;
  }

  private memberOf(client: Client): Member {
    const member = this.members.get(client);
    if (member === undefined) throw new TypeError("This client is not part of the simulation");
    return member;
  }
}

/** Simulates a cluster of `game`, with a server for each zone of the map. */
export async function simulateCluster(game: Game, options: ClusterSimulationOptions): Promise<ClusterSimulation> {
  const simulation = new ClusterSimulation(game, options);
  for (const zone of options.map.names) await simulation.start(zone);
  return simulation;
}
