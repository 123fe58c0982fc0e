import { type Client, createServer, defineGame, type Entity, entity, type Server, t } from "wildwire";
import type { Seen } from "./contender.ts";
import type { Population, Scene } from "./scene.ts";

/** Being persistent costs nothing unless the server has a save. */
export const Thing = entity(
  {
    position: t.position(),
    yaw: t.angle({ bits: 8 }),
    health: t.int({ min: 0, max: 65_535 }),
    kind: t.int({ min: 0, max: 255 }),
  },
  { persistent: true },
);
export const game = defineGame({ entities: { Thing } });

export function serverFor({ clients, budgetBytesPerSecond }: Scene): Server {
  return createServer(game, { maxClients: Math.max(256, clients), budgetBytesPerSecond });
}

/** A server that holds a population. A client's name is the number of the mover that it views from. */
export class WildwireWorld {
  readonly server: Server;
  readonly things: Entity<typeof Thing>[];
  private readonly population: Population;
  private readonly movers: number;

  constructor(scene: Scene, population: Population, server: Server = serverFor(scene)) {
    const { x, y, z, yaw, health, kind } = population;
    this.population = population;
    this.movers = scene.movers;
    this.server = server;
    this.things = new Array(population.count);
    for (const i of population.spawnOrder) {
      const values = { position: { x: x[i], y: y[i], z: z[i] }, yaw: yaw[i], health: health[i], kind: kind[i] };
      this.things[i] = this.server.spawn(Thing, values);
    }
    this.server.onJoin((peer) => {
      peer.viewTarget = this.things[Number(peer.name)];
    });
  }

  writeFields(): void {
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
}

export function seenIn(client: Client, id: number): Seen | undefined {
  const thing = client.get(id, Thing);
  return thing && { ...thing.position, yaw: thing.yaw, health: thing.health, kind: thing.kind };
}
