import { type Client, createTiles, drive, predict, type Server, type Step, tileGrid, type Vec3 } from "wildwire";
import { type Checks, predictAbilities, serveAbilities } from "wildwire/abilities";
import { createPhysics } from "wildwire/physics";
import { simulate } from "wildwire/testing";
import { fightingGame } from "./game.ts";

export interface RangeOptions {
  readonly seed: number;
  readonly ordered?: boolean;
  readonly checks?: Checks;
}

const FRAMES_PER_SECOND = 60;
const WALK_METRES_PER_SECOND = 5;
/** A wall to the left, behind which targets come and go. */
export const WALL = { box: { x: 0.2, y: 4, z: 3 }, position: { x: -12, y: 2, z: 0 } };

/** One player with predicted movement, on the benchmark's link, in a world with physics and a wall. */
export async function shootingRange({ seed, ordered, checks }: RangeOptions, wall = WALL) {
  const definitions = fightingGame(checks);
  const { game, combat, Fighter, Walk, Sword, Rifle } = definitions;
  const net = simulate(game, { seed, ordered, roundTripMs: 200, jitterMs: 20, loss: 0.05 });
  const { server } = net;
  const client = net.join();
  for (const side of [server, client] as (Server | Client)[])
    (await createPhysics(createTiles(side, tileGrid()))).addCollider({ box: wall.box }, wall);

  const walk: Step<typeof Walk> = (fighter, { x, yaw }, seconds) => {
    fighter.position.x += x * WALK_METRES_PER_SECOND * seconds;
    fighter.yaw = yaw;
  };
  const world = serveAbilities(server, combat);
  const walkers = drive(server, Walk, walk);
  server.onJoin((peer) => {
    const hero = server.spawn(Fighter, {}, { owner: peer });
    peer.viewTarget = hero;
    walkers.give(peer, hero);
    for (const ability of [Sword, Rifle]) world.of(hero).grant(ability);
  });
  const player: { x: number; yaw: number; point: Vec3 } = { x: 0, yaw: 0, point: { x: 0, y: 1.4, z: -1 } };
  predict(client, Walk, { step: walk, input: () => ({ x: player.x, yaw: player.yaw }) });
  const abilities = predictAbilities(client, combat, { aim: () => ({ point: player.point }) });

  function play(seconds: number, eachFrame?: () => void): void {
    for (let frame = 0; frame < seconds * FRAMES_PER_SECOND; frame++) {
      net.run(1 / FRAMES_PER_SECOND);
      client.frame();
      eachFrame?.();
    }
  }
  const damageDone = (): number =>
    server.query(Fighter).reduce((sum, each) => sum + 1e9 - world.of(each).attribute("health"), 0);
  return { ...definitions, net, server, client, world, abilities, player, play, damageDone };
}
