import { drive, Random } from "wildwire";
import { simulate } from "wildwire/testing";
import { roam } from "./roam.ts";
import { buildWorld, dropPoint, game, Run, Runner } from "./world.ts";

const WARM_UP_TICKS = 60;
const TICKS = 120;

/** The mean time of one `driver.step`: checking the input, moving the capsule and writing the fields. */
export async function stepMicroseconds(seed: number, characters: number): Promise<number> {
  const net = simulate(game, { seed });
  const { server } = net;
  const { tiles, step } = await buildWorld(server, seed);
  const driver = drive(server, Run, step);
  const random = new Random(seed);
  const crowd = Array.from({ length: characters }, (_, i) => ({
    runner: server.spawn(Runner, { position: dropPoint(random.between(-25, 25), random.between(-25, 25)) }),
    keys: roam(1000 * seed + i, 1 / server.settings.tickRate),
  }));
  tiles.keepAround(() => [dropPoint(0, 0)]);
  let spentMs = 0;
  server.onTick(() => {
    const inputs = crowd.map(({ runner, keys }) => keys(runner.position));
    const startMs = performance.now();
    for (const [i, { runner }] of crowd.entries()) driver.step(runner, inputs[i]);
    spentMs += performance.now() - startMs;
  });
  net.step(WARM_UP_TICKS);
  spentMs = 0;
  net.step(TICKS);
  server.close();
  return (1000 * spentMs) / (TICKS * characters);
}
