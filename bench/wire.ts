// The three motions of StinkySteak/unity-netcode-benchmark, written from its description.

import { Object3D, Vector3 } from "three";
import { createServer, defineGame, type Entity, entity, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import type { Figure, Flags } from "./benchmark.ts";

const TICK_RATE = 20;
const UDP_AND_IP_BYTES = 28;
const WARM_UP_SECONDS = 5;
const TIMED_SECONDS = 60;

const Body = entity(
  { position: t.position({ precision: 0.001 }), rotation: t.quaternion() },
  { cullDistance: Infinity },
);
const game = defineGame({ entities: { Body } });

/** Sets a body up, and returns what moves it each tick. */
type Motion = (body: Entity<typeof Body>, random: Random) => (time: number) => void;

const moveY: Motion = (body, random) => {
  const [x, y, z] = [0, 0, 0].map(() => random.between(-100, 100));
  const amplitude = random.between(0.5, 1);
  const rate = random.between(0.5, 1);
  return (time) => {
    body.position = { x, y: y + amplitude * Math.sin(rate * time), z };
  };
};

const allAxis: Motion = (body, random) => {
  const [x, y, z] = [0, 0, 0].map(() => random.between(-1, 1));
  const rate = random.between(0.5, 1);
  return (time) => {
    const reach = 50 * Math.sin(rate * time);
    body.position = { x: x * reach, y: y * reach, z: z * reach };
  };
};

const WANDER_SPEED = 3;
const GOAL_RADIUS = 35;
/** The share of the gap to the wanted velocity that one tick closes. */
const STEERING = 1 / 15;

const wander: Motion = (body, random) => {
  const velocity = new Vector3(random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)).normalize();
  const wanted = new Vector3();
  const facing = new Object3D();
  const pickGoal = (): void => {
    const angle = random.between(-Math.PI, Math.PI);
    const metres = GOAL_RADIUS * Math.sqrt(random.next());
    // The disc faces the body from 1 m ahead, so most goals lie far to one side, above or below.
    wanted
      .set(metres * Math.cos(angle), metres * Math.sin(angle), 1)
      .applyQuaternion(facing.quaternion)
      .setLength(WANDER_SPEED);
  };
  facing.lookAt(velocity);
  pickGoal();
  return () => {
    if (random.chance(0.05)) pickGoal();
    velocity.lerp(wanted, STEERING);
    facing.lookAt(velocity);
    body.position = new Vector3().copy(body.position).addScaledVector(velocity, 1 / TICK_RATE);
    body.rotation = facing.quaternion;
  };
};

function kBpsOf(motion: Motion, { seed, movers = 500 }: Flags): number {
  const server = createServer(game, { tickRate: TICK_RATE });
  const random = new Random(seed);
  const bodies = Array.from({ length: movers }, () => server.spawn(Body));
  const moves = bodies.map((body) => motion(body, random));
  server.onTick(() => {
    for (const move of moves) move(server.time);
  });
  const net = simulate(server, { seed });
  const client = net.join();
  net.run(WARM_UP_SECONDS);
  const { toClient } = net.record(client);
  net.run(TIMED_SECONDS);
  for (const body of bodies) {
    const seen = client.get(body, Body);
    const offBy = (a: object, b: object): number =>
      Math.max(...Object.entries(a).map(([part, value]) => Math.abs(value - Reflect.get(b, part))));
    if (!seen || offBy(seen.position, body.position) > 0.000501 || offBy(seen.rotation, body.rotation) > 0.001) {
      throw new Error(`The client has ${JSON.stringify(seen)} for ${JSON.stringify(body)}`);
    }
  }
  return toClient.reduce((bytes, packet) => bytes + packet.length + UDP_AND_IP_BYTES, 0) / TIMED_SECONDS / 1000;
}

export function wire(flags: Flags): Figure[] {
  const figure = (key: string, motion: Motion, atMost: number, fusionKBps: number): Figure => ({
    key,
    value: kBpsOf(motion, flags),
    atMost,
    detail: `kB/s against ${fusionKBps} published for Photon Fusion 1, on that benchmark's own code for the motion`,
  });
  return [
    figure("moveYKBps", moveY, 13, 26),
    figure("allAxisKBps", allAxis, 40, 81),
    figure("wanderKBps", wander, 48, 125),
  ];
}
