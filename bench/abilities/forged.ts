import { type CommandDefinition, Random, type Vec3 } from "wildwire";
import type { Claim, Order } from "../../src/abilities/messages.ts";
import { SWORD_METRES } from "./game.ts";
import { shootingRange } from "./range.ts";

export const FORGERIES = ["outOfRange", "behind", "throughWall", "repeated", "tooEarly", "tooOld"] as const;
export type Forgery = (typeof FORGERIES)[number] | "none";

export interface Attempts {
  readonly sent: number;
  readonly accepted: number;
}

const ATTEMPTS = 60;
const WALL = { box: { x: 8, y: 4, z: 0.2 }, position: { x: 0, y: 2, z: -1 } };

/** A modified client claims a sword hit that is wrong in one way, and right in all others. */
export async function forge(forgery: Forgery, seed: number): Promise<Attempts> {
  const range = await shootingRange({ seed }, forgery === "throughWall" ? WALL : undefined);
  const { Fighter, Sword, server, client, abilities, play, damageDone } = range;
  const random = new Random(seed);
  const target = server.spawn(Fighter);
  const metresFor = (): number =>
    forgery === "outOfRange" ? SWORD_METRES + 0.85 + random.between(0, 3) : random.between(1.7, SWORD_METRES);
  let sent = 0;

  function claimOn(honest: Claim, { x, z }: Vec3): Claim {
    const share = 1 - 0.3 / Math.hypot(x, z);
    const hit = { kind: undefined, id: target.id, shape: 0, point: { x: x * share, y: 1.4, z: z * share } };
    const shownTime = honest.shownTime - (forgery === "tooOld" ? random.between(0.6, 5) : 0);
    return { ...honest, direction: { x, y: 0, z }, shownTime, hits: forgery === "repeated" ? [hit, hit] : [hit] };
  }

  const send = client.send.bind(client) as (command: CommandDefinition, payload: object) => void;
  Object.assign(client, {
    send(command: CommandDefinition, payload: { order?: Order; orders?: Order[] }): void {
      const { order, orders } = payload;
      if (order?.claim === undefined) {
        if (orders === undefined) send(command, payload);
        return;
      }
      const tick = order.tick - (forgery === "tooEarly" ? Math.ceil(random.between(0.01, 9)) : 0);
      sent++;
      send(command, { order: { ...order, tick, claim: claimOn(order.claim, target.position) } });
    },
  });
  play(4);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const [metres, radians] = [metresFor(), random.between(-0.6, 0.6) + (forgery === "behind" ? Math.PI : 0)];
    target.position = { x: -metres * Math.sin(radians), y: 0, z: -metres * Math.cos(radians) };
    play(1);
    abilities.own?.activate(Sword);
    play(1.5);
  }
  // The first of a repeated pair is a true hit.
  return { sent, accepted: Math.max(0, damageDone() - (forgery === "repeated" ? sent : 0)) };
}
