import { createServer, defineGame, type Entity, entity, type Random, type Server, t, type Vec3 } from "wildwire";

export const Walker = entity({
  position: t.position(),
  yaw: t.angle(),
  health: t.int({ min: 0, max: 100 }),
  name: t.string({ maxLength: 24 }),
});
const game = defineGame({ entities: { Walker } });

const REACH_METRES = 80;
const METRES_PER_SECOND = 4;

/** Walkers who are all in view. Each tick they turn a little and take a step, and one in fifty is hurt or healed. */
export class Crowd {
  readonly server: Server = createServer(game, { budgetBytesPerSecond: 1e9 });
  readonly walkers: Entity<typeof Walker>[] = [];
  isWalking = true;
  private readonly random: Random;

  constructor(random: Random) {
    this.random = random;
    this.server.onJoin((peer) => peer.viewFrom({ x: 0, y: 0, z: 0 }));
    this.server.onTick((seconds) => {
      if (this.isWalking) for (const walker of this.walkers) this.walk(walker, METRES_PER_SECOND * seconds);
    });
  }

  add(count: number): this {
    for (let i = 0; i < count; i++) {
      const values = { position: this.anyPlace(), yaw: this.random.between(-3, 3), name: `Walker ${i}` };
      this.walkers.push(this.server.spawn(Walker, values));
    }
    return this;
  }

  clear(): void {
    for (const walker of this.walkers.splice(0)) this.server.despawn(walker);
  }

  anyPlace(): Vec3 {
    const part = (): number => this.random.between(-REACH_METRES, REACH_METRES);
    return { x: part(), y: 0, z: part() };
  }

  private walk(walker: Entity<typeof Walker>, metres: number): void {
    const { position } = walker;
    const isOut = Math.max(Math.abs(position.x), Math.abs(position.z)) > REACH_METRES;
    walker.yaw = isOut ? Math.atan2(-position.x, -position.z) : walker.yaw + this.random.between(-0.1, 0.1);
    position.x += metres * Math.sin(walker.yaw);
    position.z += metres * Math.cos(walker.yaw);
    if (this.random.chance(0.02)) walker.health = Math.floor(this.random.between(0, 100));
  }
}
