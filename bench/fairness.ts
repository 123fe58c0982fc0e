import { DECODING_CLIENTS } from "./replication/contender.ts";
import { Population, type Scene, TICK_RATE } from "./replication/scene.ts";
import { WildwireContender } from "./replication/wildwire.ts";

const NEAR_METRES = 20;

export interface Fairness {
  /** To any client, in any second from its joining on. */
  readonly mostBytesInASecond: number;
  /** The mean distance between a client's newest position and the true one, for movers near it and in front of it. */
  readonly nearErrorMetres: number;
  /** The longest that a decoding client's copy of a mover stayed the same, although the mover moves in every tick. */
  readonly longestWaitSeconds: number;
}

/** Watches how a short budget is shared out: by the default priority, or by time alone. */
export function measureFairness(scene: Scene, isRoundRobin: boolean): Fairness {
  const population = new Population(scene);
  const contender = new WildwireContender(scene, population);
  if (isRoundRobin) contender.server.setPriorityRule((_peer, _entity, { secondsSinceSent }) => secondsSinceSent);
  const { x, y, z, yaw } = population;
  const totals: number[][] = [];
  const lastSeen = new Map<number, { values: string; tick: number }>();
  let mostBytesInASecond = 0;
  let longestWaitTicks = 0;
  let errorMetres = 0;
  let errorCount = 0;
  for (let tick = -scene.warmUpTicks; tick < 2 * scene.timedTicks; tick++) {
    population.step();
    contender.tick();
    contender.deliver();
    const sent = contender.server.peers.map((peer) => peer.bytesSent);
    const secondAgo = totals.push(sent) > TICK_RATE ? totals.shift() : undefined;
    for (const [i, bytes] of sent.entries())
      mostBytesInASecond = Math.max(mostBytesInASecond, bytes - (secondAgo?.[i] ?? 0));
    for (let client = 0; tick >= 0 && client < Math.min(DECODING_CLIENTS, scene.clients); client++) {
      for (let i = 0; i < scene.movers; i++) {
        const seen = contender.seenBy(client, i);
        if (seen === undefined) throw new Error(`Client ${client} lacks mover ${i}`);
        const values = JSON.stringify(seen);
        const last = lastSeen.get(client * scene.movers + i);
        if (last?.values === values) longestWaitTicks = Math.max(longestWaitTicks, tick - last.tick);
        else lastSeen.set(client * scene.movers + i, { values, tick });
        const isInFront = (x[client] - x[i]) * Math.sin(yaw[client]) + (z[client] - z[i]) * Math.cos(yaw[client]) > 0;
        if (!isInFront || Math.hypot(x[i] - x[client], y[i] - y[client], z[i] - z[client]) > NEAR_METRES) continue;
        errorMetres += Math.hypot(seen.x - x[i], seen.y - y[i], seen.z - z[i]);
        errorCount++;
      }
    }
  }
  return {
    mostBytesInASecond,
    nearErrorMetres: errorMetres / errorCount,
    longestWaitSeconds: longestWaitTicks / TICK_RATE,
  };
}
