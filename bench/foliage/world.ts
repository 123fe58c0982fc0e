import {
  type Client,
  command,
  createServer,
  defineGame,
  type Entity,
  entity,
  event,
  Random,
  type Server,
  t,
  tileGrid,
} from "wildwire";
import {
  createFoliageClient,
  createFoliageServer,
  type Foliage,
  type FoliageClient,
  type FoliageInstance,
  type FoliageServer,
  type FoliageServerOptions,
  foliage,
  scatter,
} from "wildwire/foliage";
import { Outbox, Remote } from "../replication/remote.ts";

export const REACH_METRES = 2000;
export const INSTANCES = 1_000_000;
export const TICK_RATE = 30;
const CHECKED_CLIENTS = 3;

export const grid = tileGrid({ reachMetres: REACH_METRES });
export const heightAt = (x: number, z: number): number => 20 + 8 * Math.sin(x / 40) * Math.cos(z / 55);
const Player = entity({ position: t.position() });
const [Hello, Welcome] = [command({}), event({})];
export const Hut = entity({ position: t.position() });

export interface Scene {
  readonly seed: number;
  readonly clients: number;
  readonly hasFoliage: boolean;
  readonly respawnSeconds?: number;
}

function forestOf({ seed, respawnSeconds = 3600 }: Scene) {
  return foliage({
    grid,
    kinds: {
      tree: { collider: { radius: 0.3, height: 8 }, health: 30, respawnSeconds },
      rock: { collider: { radius: 0.8, height: 1.2 }, health: 60, respawnSeconds },
      bush: { collider: { radius: 0.6, height: 1 }, gatherable: true, respawnSeconds },
    },
    placement: scatter({ seed, spacingMetres: 4, kinds: { tree: 0.625, rock: 0.125, bush: 0.25 }, heightAt }),
  });
}

/** A server whose clients stand at random places. The first few decode and follow the foliage, and the rest acknowledge. */
export class World {
  readonly server: Server;
  readonly players: Entity<typeof Player>[] = [];
  readonly remotes: Remote[] = [];
  private readonly definition: Foliage | undefined;
  private grown: FoliageServer | undefined;
  private readonly views: FoliageClient[] = [];
  private readonly outbox = new Outbox();
  private readonly random: Random;
  private readonly scene: Scene;
  private nowMs = 0;

  constructor(scene: Scene) {
    this.scene = scene;
    this.definition = scene.hasFoliage ? forestOf(scene) : undefined;
    this.random = new Random(scene.seed);
    const game = defineGame(
      { entities: { Player, Hut }, commands: { Hello }, events: { Welcome } },
      this.definition?.definitions ?? {},
    );
    this.server = createServer(game, { maxClients: Math.max(256, scene.clients) });
    this.server.onError((error) => {
      console.error(error);
      process.exit(1);
    });
    this.server.onCommand(Hello, () => {});
    this.server.onJoin((peer) => {
      const [x, z] = [0, 0].map(() => this.random.between(-0.9 * REACH_METRES, 0.9 * REACH_METRES));
      this.players.push(this.server.spawn(Player, { position: { x, y: heightAt(x, z), z } }));
      peer.viewTarget = this.players.at(-1);
    });
  }

  get forest(): FoliageServer {
    return this.grown as FoliageServer;
  }

  get bytes(): number {
    return this.server.peers.reduce((sum, { bytesSent }) => sum + bytesSent, 0);
  }

  grow(options?: FoliageServerOptions): this {
    this.grown = this.definition && createFoliageServer(this.server, this.definition, options);
    return this;
  }

  /** Joins every client, and waits until all have their tiles and the first checksums have been compared. */
  join(): this {
    for (let i = 0; i < this.scene.clients; i++) {
      const remote = new Remote(this.server, `${i}`, i < CHECKED_CLIENTS, this.outbox, undefined);
      this.remotes.push(remote);
      if (this.grown && i < CHECKED_CLIENTS)
        this.views.push(createFoliageClient(remote.client as Client, this.grown.definition));
    }
    this.run(TICK_RATE * (15 + this.scene.clients / 40));
    // Heartbeats count from the last traffic, and cost less when both sides' coincide. This starts every world's alike.
    for (const { client } of this.remotes) client?.send(Hello);
    this.run(2);
    this.server.broadcast(Welcome);
    this.run(TICK_RATE);
    return this;
  }

  /** Returns the server's mean milliseconds for a tick. */
  run(ticks: number, eachTick?: () => void): number {
    let totalMs = 0;
    for (let tick = 0; tick < ticks; tick++) {
      this.nowMs += 1000 / TICK_RATE;
      const startMs = performance.now();
      for (const remote of this.remotes) remote.reply(this.nowMs);
      eachTick?.();
      this.server.step(this.nowMs);
      totalMs += performance.now() - startMs;
      for (const remote of this.remotes) remote.receive(this.nowMs);
      this.outbox.length = 0;
      for (const view of this.views) view.client.frame();
    }
    return totalMs / ticks;
  }

  /** So many instances, evenly over the world and in a seeded order. */
  choose(count: number): FoliageInstance[] {
    const chosen: { instance: FoliageInstance; order: number }[] = [];
    let seen = 0;
    grid.forEachNear({ x: 0, y: 0 }, 2 * REACH_METRES, (_id, column, row) => {
      for (const instance of this.forest.standingIn(grid.tile(column, row)))
        if (this.random.chance((count - chosen.length) / (INSTANCES - seen++)))
          chosen.push({ instance, order: this.random.next() });
    });
    if (seen !== INSTANCES) throw new Error(`The world has ${seen} instances`);
    return chosen.sort((a, b) => a.order - b.order).map(({ instance }) => instance);
  }

  fell(count: number): this {
    for (const [i, instance] of this.choose(count).entries()) {
      this.forest.hit(instance, Infinity);
      if (i % 1000 === 0) this.run(1);
    }
    return this;
  }

  /** Throws unless the clients that follow the foliage have all their tiles, with just what the server has standing. */
  check(): void {
    for (const view of this.views) {
      const { position } = view.client.viewTarget as unknown as Entity<typeof Player>;
      grid.forEachNear(position, view.definition.viewMetres, (_id, column, row) => {
        const [ours, theirs] = [view, this.forest].map((side) =>
          side
            .standingIn(grid.tile(column, row))
            .map(({ id }) => id)
            .join(),
        );
        if (ours !== theirs) throw new Error(`A client has tile ${column}, ${row} wrong`);
      });
    }
  }

  /** Leaves only the server's side in memory. */
  dropClients(): void {
    for (const remote of this.remotes) remote.drop();
    this.views.length = 0;
  }
}
