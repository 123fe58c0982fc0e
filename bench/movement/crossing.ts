import { predict, type Step } from "wildwire";
import type { CharacterState } from "wildwire/physics";
import { simulate } from "wildwire/testing";
import { watchMemory } from "./memory.ts";
import {
  buildWorld,
  dropPoint,
  game,
  grid,
  type Keys,
  LINK,
  ROAD_Z,
  RUN_METRES_PER_SECOND,
  Run,
  seatPlayers,
} from "./world.ts";

/** Far enough from the world's edges that as many tiles are in range at the end as on the way. */
const END_X = grid.reachMetres - 3 * grid.sizeMetres;
const CROSSING_METRES = 2 * END_X;
const LONGEST_SECONDS = (2 * CROSSING_METRES) / RUN_METRES_PER_SECOND;

export interface Held {
  readonly heapBytes: number;
  readonly wasmBytes: number;
  readonly colliders: number;
  readonly tiles: number;
}

export interface Crossing {
  readonly early: Held;
  readonly late: Held;
}

const poseOf = ({ position: p, velocity: v, grounded }: CharacterState): CharacterState => ({
  position: { x: p.x, y: p.y, z: p.z },
  velocity: { x: v.x, y: v.y, z: v.z },
  grounded,
});

/**
 * One player crosses the world, with tiles and physics on one side only, since a process has one heap and one Rapier.
 * The other side's step copies the newest result, so inputs, reports and replays still flow.
 */
export async function cross(side: "server" | "client", seed: number): Promise<Crossing> {
  const memory = watchMemory();
  const net = simulate(game, { seed, ...LINK });
  const client = net.join();
  const { tiles, physics, step } = await buildWorld(side === "server" ? net.server : client, seed);
  const start = dropPoint(-END_X, ROAD_Z);
  let newest: CharacterState = { position: start, velocity: { x: 0, y: 0, z: 0 }, grounded: false };
  const copy: Step<typeof Run> = (runner) => void Object.assign(runner, newest);
  const lead: Step<typeof Run> = (runner, input, seconds, moment) => {
    copy(runner, input, seconds, moment);
    if (moment.replay) return;
    step(runner, input, seconds, moment);
    newest = poseOf(runner);
  };
  // Slopes push it sideways, so it steers back to the road.
  const input = (): Keys => ({ heading: Math.atan2(ROAD_Z - newest.position.z, 10), run: true, jump: false });
  seatPlayers(net.server, side === "server" ? lead : copy, () => start);
  predict(client, Run, { step: side === "client" ? lead : copy, input });

  function runTo(x: number): Held {
    while (newest.position.x < x) {
      if (net.time > LONGEST_SECONDS) throw new Error(`Stuck at x = ${newest.position.x} (seed ${seed})`);
      net.step();
      client.frame();
    }
    return { ...memory(), colliders: physics.counts.colliders, tiles: tiles.loaded.length };
  }
  return { early: runTo(-END_X + CROSSING_METRES / 10), late: runTo(END_X) };
}
