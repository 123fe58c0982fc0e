// The ticks of a server while the whole building falls.

import { createDestruction } from "wildwire/destruction";
import { simulate } from "wildwire/testing";
import { addPhysics, at, define, SCENES, type SceneName } from "./scenes.ts";

const SECONDS = 12;

export interface Collapse {
  readonly worstMs: number;
  readonly meanMs: number;
  /** From the cut until the last piece has broken off. */
  readonly seconds: number;
  readonly pieces: number;
  readonly bytes: number;
}

async function once(scene: SceneName): Promise<Collapse> {
  const { types, server } = define(SCENES[scene]());
  const net = simulate(server, { roundTripMs: 100 });
  await addPhysics(server, true);
  const destruction = createDestruction(server, types);
  const entity = server.spawn(types.Subject);
  const client = net.join({ at: [0, 0, 20] });
  const seen = createDestruction(client, types);
  net.run(1);

  const ticks: number[] = [];
  const [startTime, startBytes] = [server.time, client.bytesReceived];
  let [pieces, endTime] = [0, 0];
  destruction.onBreak(({ piece }) => {
    if (piece) pieces++;
    endTime = server.time;
  });
  server.monitor.timeTicks(
    () => performance.now(),
    (times) => ticks.push(Object.values(times).reduce((a, b) => a + b)),
  );
  server.after(0, () => destruction.damage({ box: at(20, 1, 20), position: at(0, 0.5, 0) }));
  net.run(SECONDS);
  if (destruction.remainingOf(entity) > 0 || seen.remainingOf(client.query(types.Subject)[0]) > 0)
    throw new Error("Some of it is still standing");
  const bytes = client.bytesReceived - startBytes;
  server.close();
  const meanMs = ticks.reduce((a, b) => a + b) / ticks.length;
  return { worstMs: Math.max(...ticks), meanMs, seconds: endTime - startTime, pieces, bytes };
}

/** The first is in a new process, before any of the code has been compiled. */
export async function collapse(scene: SceneName, runs: number): Promise<Collapse[]> {
  const results: Collapse[] = [];
  for (let run = 0; run <= runs; run++) results.push(await once(scene));
  return results;
}
