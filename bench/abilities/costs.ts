import { createServer, Random, type Vec3 } from "wildwire";
import { serveAbilities } from "wildwire/abilities";
import { fightingGame } from "./game.ts";

export interface Costs {
  /** Mean processor time. */
  readonly tickUs: number;
  readonly spawnUs: number;
  readonly applyUs: number;
  readonly swingUs: number;
  readonly actorBytes: number;
}

const MOVERS = 2000;
const [WARM_TICKS, TICKS] = [600, 900];
const SWINGS = 20_000;

function microsecondsEach(count: number, work: (i: number) => void): number {
  const start = process.cpuUsage();
  for (let i = 0; i < count; i++) work(i);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count;
}

/** Processor time includes the compiler's threads, which would be most of a first pass. */
function microsecondsWhenWarm(count: number, work: (i: number) => void): number {
  microsecondsEach(count, work);
  return microsecondsEach(count, work);
}

function heldBytes(): number {
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** A world of `count` actors, a few of which walk, with one long effect on each or with none. */
export function costs(seed: number, count: number, hasEffects: boolean): Costs {
  const { game, combat, Fighter, Blessing, Damage, Sword } = fightingGame();
  const server = createServer(game);
  const world = serveAbilities(server, combat);
  const random = new Random(seed);
  const place = (): Vec3 => ({ x: random.between(-1000, 1000), y: 0, z: random.between(-1000, 1000) });
  const emptyBytes = heldBytes();
  const spawnUs = microsecondsEach(count, () => server.spawn(Fighter, { position: place() }));
  const entities = server.query(Fighter);
  const actors = entities.map((entity) => world.of(entity));
  if (hasEffects) for (const actor of actors) actor.apply(Blessing);
  const movers = entities.slice(0, MOVERS);
  const stopWalking = server.onTick((seconds) => {
    for (const { position } of movers) position.x += 5 * seconds;
  });
  // Before the warm-up, since a forced collection goes on sweeping in other threads.
  const actorBytes = (heldBytes() - emptyBytes) / count;
  for (let tick = 0; tick < WARM_TICKS; tick++) server.step();
  const tickUs = microsecondsEach(TICKS, () => server.step());
  if (actors.some((actor) => actor.has("State.Blessed") !== hasEffects)) throw new Error("An effect did not last");
  stopWalking();

  const applyUs = microsecondsWhenWarm(SWINGS, (i) => actors[i % count].apply(Damage));
  const pairs = actors.slice(0, 200).map((actor, i) => {
    const { x, z } = entities[i].position;
    return { actor, target: world.of(server.spawn(Fighter, { position: { x, y: 0, z: z - 2 } })) };
  });
  const rounds = SWINGS / pairs.length;
  const roundUs = microsecondsWhenWarm(rounds, () => {
    for (const { actor, target } of pairs) actor.activate(Sword, { target });
    for (let tick = 0; tick < 15; tick++) server.step();
  });
  if (pairs.some(({ target }) => target.attribute("health") > 1e9 - 2 * rounds))
    throw new Error("A swing did not land");
  return { tickUs, spawnUs, applyUs, swingUs: roundUs / pairs.length, actorBytes };
}
