import { Random } from "wildwire";

export const WORLD_METRES = 2000;
export const VIEW_METRES = 150;
export const TICK_RATE = 30;
export const TICK_MS = 1000 / TICK_RATE;

export interface Scene {
  readonly seed: number;
  readonly clients: number;
  readonly movers: number;
  /** The side of the square, in the middle of the world, that movers keep to. */
  readonly areaMetres: number;
  readonly speed: number;
  readonly idle: number;
  /** More idle entities, at the same density, in an adjoining area that nobody visits. */
  readonly remoteIdle: number;
  readonly mixed: boolean;
  /** Datagrams with round trips of 50 to 150 ms and 5% loss, instead of an ordered link. */
  readonly lossy: boolean;
  readonly budgetBytesPerSecond?: number;
  readonly warmUpTicks: number;
  readonly timedTicks: number;
}

const MOST_TURN = 2;
const HURT_SHARE = 0.01;

export function groundAt(x: number, z: number): number {
  return 20 + 8 * Math.sin(x / 40) * Math.cos(z / 55);
}

/** The true state of a scene, which each library is given to replicate. Movers come first, and client n views from mover n. */
export class Population {
  readonly count: number;
  readonly x: Float64Array;
  readonly y: Float64Array;
  readonly z: Float64Array;
  readonly yaw: Float64Array;
  readonly health: Uint16Array;
  readonly kind: Uint8Array;
  /** The movers whose health changed in the last step. */
  readonly hurt: number[] = [];
  readonly spawnOrder: Int32Array;
  private readonly turn: Float64Array;
  private readonly scene: Scene;
  private readonly random: Random;

  constructor(scene: Scene) {
    const { movers, idle, remoteIdle, areaMetres } = scene;
    const random = new Random(scene.seed);
    this.scene = scene;
    this.count = movers + idle + remoteIdle;
    const remoteMetres = WORLD_METRES * Math.sqrt(remoteIdle / Math.max(idle, 1));
    const along = (i: number, remoteStart: number): number => {
      if (i >= movers + idle) return remoteStart + random.between(0, remoteMetres);
      return random.between(-0.5, 0.5) * (i < movers ? areaMetres : WORLD_METRES);
    };
    this.x = new Float64Array(this.count);
    this.z = new Float64Array(this.count);
    this.yaw = new Float64Array(this.count);
    // Drawn entity by entity, so that adding remote ones leaves the others as they were.
    for (let i = 0; i < this.count; i++) {
      this.x[i] = along(i, WORLD_METRES / 2 + 2 * VIEW_METRES);
      this.z[i] = along(i, -remoteMetres / 2);
      this.yaw[i] = random.between(-Math.PI, Math.PI);
    }
    this.random = new Random(scene.seed + 1);
    this.y = this.x.map((x, i) => groundAt(x, this.z[i]));
    this.health = new Uint16Array(this.count).fill(1000);
    this.kind = Uint8Array.from(this.x, (_, i) => i % 200);
    this.turn = Float64Array.from({ length: movers }, () => this.random.between(-MOST_TURN, MOST_TURN));
    this.spawnOrder = Int32Array.from(this.x, (_, i) => i);
    if (scene.mixed) this.spawnOrder.sort((a, b) => this.yaw[a] - this.yaw[b]);
  }

  step(): void {
    const { x, y, z, yaw, turn, random } = this;
    const { movers, areaMetres, speed } = this.scene;
    this.hurt.length = 0;
    for (let i = 0; i < movers; i++) {
      if (random.chance(1 / TICK_RATE)) turn[i] = random.between(-MOST_TURN, MOST_TURN);
      yaw[i] += turn[i] / TICK_RATE;
      // As in three.js, a yaw of 0 faces -Z.
      const nextX = x[i] - (Math.sin(yaw[i]) * speed) / TICK_RATE;
      const nextZ = z[i] - (Math.cos(yaw[i]) * speed) / TICK_RATE;
      if (Math.max(Math.abs(nextX), Math.abs(nextZ)) > areaMetres / 2) {
        yaw[i] += Math.PI;
      } else {
        x[i] = nextX;
        z[i] = nextZ;
        y[i] = groundAt(nextX, nextZ);
      }
      if (random.chance(HURT_SHARE)) {
        this.health[i] = random.between(0, 65_536);
        this.hurt.push(i);
      }
    }
  }
}
