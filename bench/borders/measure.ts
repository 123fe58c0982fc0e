// Runs a lone server, 4 zones and 16 zones in one process, a tick each in turn, and prints their `Costs` as JSON.

import { createServer, type Entity, type Server, tileGrid } from "wildwire";
import { SimulatedBus } from "../../src/borders/simulated-bus.ts";
import { joinZone } from "../../src/borders/zone.ts";
import { splitWorld } from "../../src/borders/zone-map.ts";
import { mediansOf } from "../benchmark.ts";
import { Outbox, Remote } from "../replication/remote.ts";
import { Population, type Scene, TICK_MS, TICK_RATE, WORLD_METRES } from "../replication/scene.ts";
import { game, Thing } from "../replication/wildwire-world.ts";

export interface Cost {
  /** CPU time of a tick, over all zones and in the busiest. */
  readonly meanMs: number;
  readonly busiestMs: number;
  /** For the mean zone. */
  readonly copies: number;
  readonly busKBps: number;
}
export type Costs = Record<"lone" | "four" | "sixteen", Cost>;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A server with a scene of its own, which covers a square about `middle`. */
class Square {
  spentMs = 0;
  readonly server: Server;
  private readonly population: Population;
  private readonly movers: Entity<typeof Thing>[];
  private readonly outbox = new Outbox();
  private readonly remotes: Remote[];
  private readonly middle: { readonly x: number; readonly z: number };

  constructor(scene: Scene, server: Server, middle: Square["middle"]) {
    this.server = server;
    this.middle = middle;
    this.population = new Population(scene);
    const { x, y, z, yaw, health, kind } = this.population;
    const things = Array.from(x, (_, i) => {
      const scale = i < scene.movers ? 1 : scene.areaMetres / WORLD_METRES;
      const position = { x: middle.x + scale * x[i], y: y[i], z: middle.z + scale * z[i] };
      return server.spawn(Thing, { position, yaw: yaw[i], health: health[i], kind: kind[i] });
    });
    this.movers = things.slice(0, scene.movers);
    server.onJoin((peer) => {
      peer.viewTarget = things[Number(peer.name)];
    });
    this.remotes = Array.from(
      { length: scene.clients },
      (_, i) => new Remote(server, `${i}`, false, this.outbox, undefined),
    );
  }

  tick(nowMs: number): void {
    const { movers, middle, remotes, population } = this;
    const { x, y, z, yaw, health, hurt } = population;
    population.step();
    this.timed(() => {
      for (const remote of remotes) remote.reply(nowMs);
      for (let i = 0; i < movers.length; i++) {
        const { position } = movers[i];
        position.x = middle.x + x[i];
        position.y = y[i];
        position.z = middle.z + z[i];
        movers[i].yaw = yaw[i];
      }
      for (const i of hurt) movers[i].health = health[i];
      this.server.step(nowMs);
    });
    for (const remote of remotes) remote.receive(nowMs);
    this.outbox.length = 0;
  }

  timed(work: () => void): void {
    const startMs = cpuMs();
    work();
    this.spentMs += cpuMs() - startMs;
  }
}

/** `side` by `side` squares. A single one is not a zone. */
class World {
  private nowMs = 0;
  private readonly squares: Square[];
  private readonly bus: SimulatedBus;

  constructor(scene: Scene, side: number) {
    const grid = tileGrid({ sizeMetres: scene.areaMetres / 10, reachMetres: (side * scene.areaMetres) / 2 });
    const map = splitWorld(grid, side, side);
    this.bus = new SimulatedBus(scene.seed, { roundTripMs: 2 });
    this.squares = map.names.map((name, index) => {
      const server = createServer(game, { maxClients: Math.max(256, scene.clients) });
      const { send, listen } = this.bus.connect(name);
      const bus = {
        send,
        listen: (receive: (message: Uint8Array) => void) =>
          listen((message) => this.squares[index].timed(() => receive(message))),
      };
      if (side > 1) joinZone(server, { map, name, bus, epoch: 1 });
      const along = (place: number): number => (place - (side - 1) / 2) * scene.areaMetres;
      const middle = { x: along(index % side), z: along(Math.floor(index / side)) };
      return new Square({ ...scene, seed: scene.seed + 2 * index }, server, middle);
    });
  }

  tick(): void {
    this.nowMs += TICK_MS;
    this.bus.advanceTo(this.nowMs);
    for (const square of this.squares) square.tick(this.nowMs);
  }

  startTiming(): void {
    this.bus.bytesSent.clear();
    for (const square of this.squares) square.spentMs = 0;
  }

  costOver(ticks: number): Cost {
    const { squares } = this;
    const meanOf = (values: readonly number[]): number => values.reduce((sum, each) => sum + each, 0) / squares.length;
    const tickMs = squares.map(({ spentMs }) => spentMs / ticks);
    return {
      meanMs: meanOf(tickMs),
      busiestMs: Math.max(...tickMs),
      copies: meanOf(squares.map(({ server }) => server.count(Thing, { copies: "only" }))),
      busKBps: (meanOf([...this.bus.bytesSent.values()]) * TICK_RATE) / ticks / 1000,
    };
  }
}

const scene: Scene = JSON.parse(process.argv[2]);
const worlds = [1, 2, 4].map((side) => new World(scene, side));
// In longer turns a small world stays in the cache, and 16 servers with no borders cost a quarter more each than 4.
const runFor = (ticks: number): void => {
  for (let tick = 0; tick < ticks; tick++) for (const world of worlds) world.tick();
};
runFor(scene.warmUpTicks);
gc?.();
const rounds = Array.from({ length: Number(process.argv[3]) }, () => {
  for (const world of worlds) world.startTiming();
  runFor(scene.timedTicks);
  return worlds.map((world) => world.costOver(scene.timedTicks));
});
const [lone, four, sixteen] = worlds.map((_, i) => mediansOf(rounds.map((round) => round[i])));
console.log(JSON.stringify({ lone, four, sixteen } satisfies Costs));
