import { Random } from "wildwire";
import { type RangeOptions, shootingRange } from "./range.ts";

export interface Tally {
  /** Hits that the attacker's own traces found, and that the server applied. */
  readonly seen: number;
  readonly accepted: number;
  readonly upBytesPerSecond: number;
}

const SECONDS = 60;
const TARGETS = 8;

/** A player strafes, and attacks with both weapons as fast as they allow, among targets that run in circles. */
export async function honestPlay(options: RangeOptions, metresPerSecond: number): Promise<Tally> {
  const { Fighter, Sword, Rifle, server, client, abilities, player, play, damageDone } = await shootingRange(options);
  const random = new Random(options.seed);
  const targets = Array.from({ length: TARGETS }, (_, i) => ({
    entity: server.spawn(Fighter),
    radius: i < TARGETS / 2 ? random.between(2, 4) : random.between(10, 30),
    phase: random.between(0, 7),
  }));
  server.onTick(() => {
    for (const { entity, radius, phase } of targets) {
      const radians = phase + (server.time * metresPerSecond) / radius;
      entity.position = { x: radius * Math.cos(radians), y: 0, z: radius * Math.sin(radians) };
    }
  });
  let [seen, chosen] = [0, targets[0]];
  abilities.onTrace(({ hits }) => {
    seen += hits.length;
  });
  play(4);
  const startBytes = client.bytesSent;
  play(SECONDS, () => {
    const me = abilities.own;
    if (random.chance(0.02)) chosen = targets[Math.floor(random.between(0, TARGETS))];
    const [from, to] = [me?.centre, abilities.find(chosen.entity)?.centre];
    if (me === undefined || from === undefined || to === undefined) return;
    if (Math.abs(from.x) > 2 || player.x === 0) player.x = from.x > 0 ? -1 : 1;
    // Shots land all over a target, its edges included.
    const off = (): number => random.between(-0.3, 0.3);
    player.point = { x: to.x + off(), y: to.y + off(), z: to.z + off() };
    player.yaw = Math.atan2(from.x - to.x, from.z - to.z);
    for (const weapon of [Sword, Rifle]) me.activate(weapon);
  });
  const upBytesPerSecond = (client.bytesSent - startBytes) / SECONDS;
  play(3);
  return { seen, accepted: damageDone(), upBytesPerSecond };
}
