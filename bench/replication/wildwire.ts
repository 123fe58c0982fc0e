import { createServer, defineGame, type Entity, entity, Random, type Server, t } from "wildwire";
import { type Contender, DECODING_CLIENTS, type Seen } from "./contender.ts";
import { Outbox, Remote } from "./remote.ts";
import { type Population, type Scene, TICK_MS } from "./scene.ts";

const Thing = entity({
  position: t.position(),
  yaw: t.angle({ bits: 8 }),
  health: t.int({ min: 0, max: 65_535 }),
  kind: t.int({ min: 0, max: 255 }),
});
const game = defineGame({ entities: { Thing } });

export class WildwireContender implements Contender {
  bytesSent = 0;
  readonly restingTicks = 60;
  readonly server: Server;
  private readonly things: Entity<typeof Thing>[];
  private readonly remotes: Remote[];
  private readonly outbox = new Outbox();
  private nowMs = 0;
  private readonly population: Population;
  private readonly movers: number;

  constructor(scene: Scene, population: Population) {
    const { x, y, z, yaw, health, kind } = population;
    this.population = population;
    this.movers = scene.movers;
    this.server = createServer(game, {
      maxClients: Math.max(256, scene.clients),
      budgetBytesPerSecond: scene.budgetBytesPerSecond,
    });
    this.things = new Array(population.count);
    for (const i of population.spawnOrder) {
      const values = { position: { x: x[i], y: y[i], z: z[i] }, yaw: yaw[i], health: health[i], kind: kind[i] };
      this.things[i] = this.server.spawn(Thing, values);
    }
    this.server.onJoin((peer) => {
      peer.viewTarget = this.things[Number(peer.name)];
    });
    const lossRandom = scene.lossy ? new Random(scene.seed) : undefined;
    this.remotes = Array.from(
      { length: scene.clients },
      (_, i) => new Remote(this.server, String(i), i < DECODING_CLIENTS, this.outbox, lossRandom),
    );
  }

  tick(): void {
    this.nowMs += TICK_MS;
    for (const remote of this.remotes) remote.reply(this.nowMs);
    this.writeFields();
    this.server.step(this.nowMs);
  }

  private writeFields(): void {
    const { things, movers } = this;
    const { x, y, z, yaw, health, hurt } = this.population;
    for (let i = 0; i < movers; i++) {
      const thing = things[i];
      const { position } = thing;
      position.x = x[i];
      position.y = y[i];
      position.z = z[i];
      thing.yaw = yaw[i];
    }
    for (const i of hurt) things[i].health = health[i];
  }

  deliver(): number {
    const startMs = performance.now();
    this.remotes[0].receive(this.nowMs);
    const decodeMs = performance.now() - startMs;
    for (let i = 1; i < this.remotes.length; i++) this.remotes[i].receive(this.nowMs);
    this.bytesSent += this.outbox.length;
    this.outbox.length = 0;
    return decodeMs;
  }

  seenBy(client: number, index: number): Seen | undefined {
    const thing = this.remotes[client].client?.get(this.things[index], Thing);
    return thing && { ...thing.position, yaw: thing.yaw, health: thing.health, kind: thing.kind };
  }

  dropClients(): void {
    for (const remote of this.remotes) remote.drop();
    this.outbox.bytes = new Uint8Array(0);
  }
}
