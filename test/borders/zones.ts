// Zones with no handoff protocol or database between them, so that a test decides what moves and when.

import { packCargo, unpackCargo } from "../../src/borders/cargo.ts";
import { type BusConditions, SimulatedBus } from "../../src/borders/simulated-bus.ts";
import { joinZone, type Zone, type ZoneOptions } from "../../src/borders/zone.ts";
import type { ZoneMap } from "../../src/borders/zone-map.ts";
import type { Client } from "../../src/client/client.ts";
import { setting } from "../../src/core/errors.ts";
import type { Game } from "../../src/schema/game.ts";
import type { Entity } from "../../src/server/entity.ts";
import type { Peer } from "../../src/server/peer.ts";
import { createServer, type Server } from "../../src/server/server.ts";
import type { ServerOptions } from "../../src/server/settings.ts";
import { HEALED } from "../../src/testing/channel.ts";
import type { NetworkOptions } from "../../src/testing/member.ts";
import { type JoinOptions, type Simulation, simulate } from "../../src/testing/simulation.ts";

export interface ZoneSimulationOptions extends Omit<ZoneOptions, "name" | "bus" | "epoch"> {
  /** The game's set-up. It runs for each zone, and again for one that restarts. */
  readonly setUp?: (server: Server, zone: Zone) => void;
  /** The same seed and the same calls give the same run (default 1). */
  readonly seed?: number;
  readonly bus?: BusConditions;
  /** The network between each zone and its clients. */
  readonly clients?: NetworkOptions;
  readonly server?: ServerOptions;
}

interface Process {
  zone: Zone;
  epoch: number;
  readonly network: Simulation;
  isPaused: boolean;
}

/** Several zones and their clients, on a seeded bus whose time passes only when it is told to. */
export class ZoneSimulation {
  readonly map: ZoneMap;
  private readonly bus: SimulatedBus;
  private readonly processes = new Map<string, Process>();
  private readonly homes = new Map<Client, Process>();
  private readonly landings: { readonly tick: number; readonly to: string; readonly land: () => void }[] = [];
  private tick: number;
  private readonly game: Game;
  private readonly options: ZoneSimulationOptions;

  constructor(game: Game, options: ZoneSimulationOptions) {
    const { map, seed = 1 } = options;
    this.game = game;
    this.options = options;
    this.map = map;
    this.tick = options.server?.startTick ?? 0;
    this.bus = new SimulatedBus(seed, options.bus ?? {});
    for (const [index, name] of map.names.entries()) {
      const started = this.start(name, 1);
      const network = simulate(started.zone.server, { ...options.clients, seed: seed + 1 + index });
      this.processes.set(name, { ...started, network, isPaused: false });
      options.setUp?.(started.zone.server, started.zone);
    }
    this.bus.advanceTo(this.nowMs);
  }

  zone(name: string): Zone {
    return this.processOf(name).zone;
  }

  server(zone: string): Server {
    return this.zone(zone).server;
  }

  /** The simulation of one zone and its clients, for their conditions. Let time pass only through this one. */
  network(zone: string): Simulation {
    return this.processOf(zone).network;
  }

  /** What a zone has put on the bus so far. */
  bytesSentBy(zone: string): number {
    return this.bus.bytesSent.get(this.zone(zone).name) ?? 0;
  }

  /** Starts a client of the zone that it names, or else of the one that it is `at`, or else of the first. */
  join({ zone, ...options }: JoinOptions & { readonly zone?: string; readonly data?: unknown } = {}): Client {
    const { at } = options;
    const process = this.processOf(zone ?? (at ? this.map.zoneAt({ x: at[0], y: at[2] ?? at[1] }) : this.map.names[0]));
    const client = process.network.join({ name: `Player ${this.homes.size + 1}`, ...options });
    this.homes.set(client, process);
    return client;
  }

  peerOf(client: Client): Peer {
    const process = this.homes.get(client);
    if (process === undefined) throw new TypeError("This client is not part of the simulation");
    return process.network.peerOf(client);
  }

  /** One zone's original or copy of an entity that any zone has. */
  find<E extends Entity>(zone: string, entity: E): E | undefined {
    return this.zone(zone).find(this.zoneOf(entity).nameOf(entity)) as E | undefined;
  }

  /** Hands an entity and all that it owns to another zone, which has them `seconds` later. No peer may own it. */
  move(entity: Entity, to: string, seconds = 0): void {
    const from = this.zoneOf(entity);
    const { store } = from.server.replication;
    const root = store.entityOf(entity, "move");
    if (store.ownership.peerOf(root) !== undefined) throw new Error("move: a peer owns this entity");
    const entities = [root, ...store.ownership.allOwnedBy(root)];
    const text = JSON.stringify(packCargo(from, entities));
    const term = from.release(entities as never, to);
    const land = (): void => void unpackCargo(this.zone(to), JSON.parse(text), term);
    if (seconds === 0) land();
    else this.landings.push({ tick: this.tick + this.ticksIn(seconds), to, land });
  }

  /** Runs ticks in every zone. Throws what any handler threw meanwhile. */
  step(ticks = 1): void {
    for (let left = setting("ticks", ticks, 1, 0, 2 ** 40); left > 0; left--) {
      this.tick++;
      this.bus.advanceTo(this.nowMs);
      for (const landing of this.landings.splice(0)) {
        if (landing.tick <= this.tick && this.isRunning(this.processOf(landing.to))) landing.land();
        else this.landings.push(landing);
      }
      for (const process of this.processes.values())
        if (this.isRunning(process)) process.network.step(this.tick - process.zone.server.tick);
    }
  }

  run(seconds: number): void {
    this.step(this.ticksIn(seconds));
  }

  setConditions(conditions: BusConditions): void {
    this.bus.setConditions(conditions);
  }

  /** Loses all messages between two zones, or between one and all the others, until `heal`. */
  cut(zone: string, other?: string, { oneWay = false } = {}): void {
    const [from, to] = [this.zone(zone).name, other === undefined ? "*" : this.zone(other).name];
    this.bus.cut(from, to);
    if (!oneWay) this.bus.cut(to, from);
  }

  /** Ends all cuts, loss, duplication, reordering and jitter on the bus. Delay stays. */
  heal(): void {
    this.bus.mend();
    this.bus.setConditions(HEALED);
  }

  /** Stops a zone and its clients as if frozen, or lets it catch up and go on. */
  setPaused(zone: string, isPaused: boolean): void {
    this.processOf(zone).isPaused = isPaused;
  }

  /** Ends a zone's server, as far as the other zones can tell without warning. */
  stop(zone: string): void {
    const process = this.processOf(zone);
    process.zone.leave();
    process.zone.server.close(undefined, { restart: true });
  }

  /** Stops a zone if it runs, and starts a new server for it with the next epoch. */
  restart(zone: string): void {
    const process = this.processOf(zone);
    this.stop(zone);
    Object.assign(process, this.start(zone, process.epoch + 1), { isPaused: false });
    process.network.restart(process.zone.server);
    this.options.setUp?.(process.zone.server, process.zone);
  }

  private get tickRate(): number {
    return this.server(this.map.names[0]).settings.tickRate;
  }

  private get nowMs(): number {
    return (1000 * this.tick) / this.tickRate;
  }

  private ticksIn(seconds: number): number {
    return Math.round(this.tickRate * setting("seconds", seconds, Number.NaN, 0, 2 ** 32));
  }

  private isRunning({ isPaused, zone }: Process): boolean {
    return !isPaused && !zone.server.closed;
  }

  private start(name: string, epoch: number): Pick<Process, "zone" | "epoch"> {
    const bus = this.bus.connect(name);
    const server = createServer(this.game, { ...this.options.server, startTick: this.tick });
    return { zone: joinZone(server, { ...this.options, name, bus, epoch }), epoch };
  }

  private processOf(zone: string): Process {
    return this.processes.get(this.map.names[this.map.indexOf(zone)]) as Process;
  }

  private zoneOf(entity: Entity): Zone {
    const process = [...this.processes.values()].find(({ zone }) => zone.server.get(entity.id) === entity);
    if (process === undefined) throw new TypeError("This is not a living entity of any zone of the simulation");
    return process.zone;
  }
}

/** Simulates a world of several zones, each with its own server of `game`. */
export function simulateZones(game: Game, options: ZoneSimulationOptions): ZoneSimulation {
  return new ZoneSimulation(game, options);
}
