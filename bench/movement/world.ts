// The game that every movement workload plays.

import {
  type Client,
  control,
  createTiles,
  type Driver,
  defineGame,
  drive,
  type Entity,
  entity,
  type GivenInput,
  predicted,
  type Server,
  type Step,
  type Tiles,
  t,
  tileGrid,
  type Vec3,
} from "wildwire";
import { type Character, createPhysics, type Physics } from "wildwire/physics";
import type { Simulation } from "wildwire/testing";
import { scatteredWalls } from "./walls.ts";

export const LINK = { roundTripMs: 150, jitterMs: 30, loss: 0.05 } as const;
export const FRAME_SECONDS = 1 / 60;
export const RUN_METRES_PER_SECOND = 6;
const JUMP_METRES_PER_SECOND = 5;
const WALLS_PER_TILE = 16;
/** A road without walls runs along x here, so that the world can be crossed without finding a path. */
export const ROAD_Z = 500;
const ROAD_CLEARANCE_METRES = 8;

export const Runner = entity({
  position: t.position(),
  velocity: t.vector().predictingOnly(),
  grounded: t.bool().predictingOnly(),
});
export const Run = control(Runner, {
  input: { heading: t.angle(), run: t.bool(), jump: t.bool() },
  predicts: ["position", "velocity", "grounded"],
});
export const messages = predicted({ Run });
export const game = defineGame({ entities: { Runner } }, messages);
export const grid = tileGrid({ reachMetres: 2048 });

export type RunnerEntity = Entity<typeof Runner>;
export type Keys = Required<GivenInput<typeof Run>>;

/** What one side has built. */
export interface World {
  readonly tiles: Tiles;
  readonly physics: Pick<Physics, "counts">;
  readonly step: Step<typeof Run>;
}

const heightAt = (x: number, z: number): number => 4 * Math.sin(x / 17) + 3 * Math.cos(z / 11) + Math.sin((x + z) / 5);

/** Above the tallest wall, so that nobody starts inside one. */
export const dropPoint = (x: number, z: number): Vec3 => ({ x, y: heightAt(x, z) + 4, z });

const isOffRoad = ({ z }: Vec3): boolean => Math.abs(z - ROAD_Z) > ROAD_CLEARANCE_METRES;

function stepOf(character: Character): Step<typeof Run> {
  return (runner, { heading, run, jump }, seconds, { time }) => {
    const speed = run ? RUN_METRES_PER_SECOND : 0;
    const [x, z] = [speed * Math.cos(heading), speed * Math.sin(heading)];
    character.move(runner, { x, z, jump: jump ? JUMP_METRES_PER_SECOND : 0 }, seconds, time);
  };
}

/** Hills, and walls too if there is a seed for them. */
export async function buildWorld(side: Server | Client, wallSeed?: number): Promise<World> {
  const tiles = createTiles(side, grid);
  const physics = await createPhysics(tiles);
  physics.addTerrain({ heightAt });
  if (wallSeed !== undefined)
    physics.addStatic(scatteredWalls(WALLS_PER_TILE, 1_000_003 * wallSeed, heightAt, isOffRoad));
  return { tiles, physics, step: stepOf(physics.character()) };
}

/** Gives each client a runner to control and view from. */
export function seatPlayers(server: Server, step: Step<typeof Run>, start: () => Vec3): Driver<typeof Run> {
  const driver = drive(server, Run, step);
  server.onJoin((peer) => {
    const runner = server.spawn(Runner, { position: start() }, { owner: peer });
    peer.viewTarget = runner;
    driver.give(peer, runner);
  });
  return driver;
}

export function playFrames(net: Simulation, clients: readonly Client[], seconds: number, drawn?: () => void): void {
  for (let frame = 0; frame < Math.round(seconds / FRAME_SECONDS); frame++) {
    net.run(FRAME_SECONDS);
    for (const client of clients) client.frame();
    drawn?.();
  }
}

export const groundMetres = (a: Readonly<Vec3>, b: Readonly<Vec3>): number => Math.hypot(a.x - b.x, a.z - b.z);
