// Dishonest clients beside an honest one, who must be sent the same bytes, and told the same, as in a run without them.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { Random } from "wildwire";
import { simulate } from "wildwire/testing";
import { connectionLost } from "../../../src/link/goodbye.ts";
import { HABITS, Liar } from "../liar.ts";
import { listen, play } from "../visitor.ts";
import { Keeper, openZoo } from "../zoo.ts";

export const shortSeeds = 6;
export const reaches = [...HABITS, "closed: malformed", "closed: limit", "liars' commands handled"];

const TICKS = 90;
const LIARS_AT_ONCE = 4;
/** Longer than a peer can be away. */
const CLEARING_TICKS = 36;
/** A game may trust that only the server has these reasons. */
const CLIENTS_CAN_CAUSE = ["left", "lost", "timeout", "mismatch", "malformed", "limit"];

function visit(seed, count, eachTick) {
  const lossy = { loss: 0.05, jitterMs: 20, ordered: seed % 2 === 0 };
  const net = simulate(openZoo(seed, count), { seed, roundTripMs: 50, ...lossy });
  const bystander = net.join({ name: "Honest" });
  const { toClient } = net.record(bystander);
  const told = [];
  listen(bystander, (what, value) => told.push(`${net.server.tick} ${what} ${value}`));
  const act = play(bystander, new Random(seed));
  while (!bystander.connected) net.step();
  for (let tick = 0; tick < TICKS + CLEARING_TICKS; tick++) {
    eachTick(net, tick);
    act();
    net.step();
  }
  assert.equal(bystander.closeReason, undefined);
  return { server: net.server, told, packets: toClient.map((packet) => Buffer.from(packet).toString("hex")) };
}

export async function run(seed, count) {
  const random = new Random(~seed);
  const connections = [];
  let liars = [];
  const alone = visit(
    seed,
    () => {},
    () => {},
  );
  const crowded = visit(
    seed,
    (what, peer) => peer.name === "Liar" && count(`liars' ${what}`),
    ({ server, time }, tick) => {
      if (tick === TICKS) for (const { connection } of liars) connection.disconnect(connectionLost());
      for (const { code } of liars.flatMap((liar) => liar.closeReason ?? [])) {
        assert.ok(CLIENTS_CAN_CAUSE.includes(code), `A client has given the server the reason ${code}`);
        count(`closed: ${code}`);
      }
      liars = liars.filter((liar) => tick < TICKS && liar.closeReason === undefined);
      if (tick < TICKS && liars.length < LIARS_AT_ONCE) {
        liars.push(new Liar(server, random, count));
        connections.push(new WeakRef(liars.at(-1).connection));
        count("liars");
      }
      for (const liar of liars) liar.tick(1000 * time);
    },
  );
  const differs = (key) => alone[key].findIndex((item, i) => item !== crowded[key][i]);
  for (const key of ["told", "packets"])
    assert.deepEqual(
      [key, crowded[key][differs(key)], crowded[key].length],
      [key, alone[key][differs(key)], alone[key].length],
    );
  count("bystander's packets compared", alone.packets.length);

  // A weak reference holds until the end of the task that made it.
  await setImmediate();
  gc();
  assert.equal(connections.filter((connection) => connection.deref()).length, 0, "A closed connection is still held");
  assert.deepEqual([crowded.server.clientCount, crowded.server.count(Keeper)], [1, 1]);
}
