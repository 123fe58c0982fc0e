// What a viewer is sent under steady fire, and what a joiner is sent along the way.

import { Random, type Vec3 } from "wildwire";
import { createDestruction } from "wildwire/destruction";
import { simulate } from "wildwire/testing";
import { addPhysics, at, define, HIT_METRES, marksman, SCENES, type SceneName } from "./scenes.ts";

const HITS = 10_000;
const TICKS_PER_HIT = 3;
const JOIN_EVERY_HITS = 1000;

export interface Traffic {
  /** Of the first 10,000 shots, those that removed cells. */
  readonly hits: number;
  readonly bytesPerHit: number;
  readonly pieces: number;
  readonly crumbs: number;
  /** After each thousand shots, up to 20,000. */
  readonly joinBytes: readonly number[];
}

/** `"aimed"` shots land on the surface. `"scattered"` ones are anywhere, inside too, and have no physics. */
export async function traffic(scene: SceneName, pattern: "aimed" | "scattered", seed: number): Promise<Traffic> {
  const grid = SCENES[scene]();
  const { types, server } = define(grid);
  const net = simulate(server, { seed, roundTripMs: 100 });
  if (pattern === "aimed") await addPhysics(server, true);
  const destruction = createDestruction(server, types);
  const entity = server.spawn(types.Subject);
  const random = new Random(seed);
  const inside = (axis: keyof Vec3): number => grid.origin[axis] + random.between(0, grid.size[axis] / 10);
  const shoot =
    pattern === "aimed" ? marksman(destruction, grid, seed) : () => at(inside("x"), inside("y"), inside("z"));
  const counts = { hits: 0, pieces: 0, crumbs: 0 };
  const stopCounting = [
    destruction.onDamage(() => counts.hits++),
    destruction.onBreak(({ piece }) => counts[piece ? "pieces" : "crumbs"]++),
  ];

  function join() {
    const client = net.join({ at: [0, 0, 20] });
    const seen = createDestruction(client, types);
    /** Returns the bytes that it took to get there. */
    function catchUp(): number {
      do net.run(0.5);
      while (!seen.isSettled || !destruction.isSettled);
      const { words } = seen.cellsOf(client.query(types.Subject)[0]);
      if (seen.counts.repairs > 0 || destruction.cellsOf(entity).words.some((word, index) => word !== words[index]))
        throw new Error("A client's cells differ from the server's");
      return client.bytesReceived;
    }
    return { client, catchUp };
  }

  const viewer = join();
  const joinBytes: number[] = [];
  let [bytes, start] = [0, viewer.catchUp()];
  for (let shot = 1; shot <= 2 * HITS; shot++) {
    const position = destruction.remainingOf(entity) > 0 ? shoot() : undefined;
    if (position) destruction.damage({ sphere: { radius: HIT_METRES }, position });
    if (position) net.step(shot <= HITS && pattern === "aimed" ? TICKS_PER_HIT : 1);
    if (shot % JOIN_EVERY_HITS !== 0) continue;
    net.run(1.5);
    if (shot <= HITS) bytes += viewer.catchUp() - start;
    if (shot === HITS) for (const stop of stopCounting) stop();
    const joiner = join();
    joinBytes.push(joiner.catchUp());
    joiner.client.close();
    start = viewer.catchUp();
  }
  return { ...counts, bytesPerHit: bytes / counts.hits, joinBytes };
}
