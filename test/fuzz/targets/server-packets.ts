// A playing client whose server's packets, bodies and messages are changed on their way. It may close, with a reason.

import assert from "node:assert/strict";
import { Random } from "wildwire";
import { simulate } from "wildwire/testing";
import { mutate } from "../mutate.ts";
import { listen, play } from "../visitor.ts";
import { openZoo } from "../zoo.ts";

export const shortSeeds = 2;
export const reaches = ["packets changed", "messages changed", "closed: malformed", "changes", "records", "entries"];

const TICKS = 90;
const CLIENTS_AT_ONCE = 4;

/** Has `owner[method]` given changed, repeated, earlier or no bytes, at times. */
function tamper(owner, method, random, chance, onChange) {
  const honest = owner[method].bind(owner);
  const earlier = [];
  owner[method] = (bytes, nowMs) => {
    earlier.push(bytes.slice());
    if (!random.chance(chance)) return honest(bytes, nowMs);
    onChange();
    const others = [[], [bytes, bytes], [random.pick(earlier), bytes]];
    for (const given of random.chance(0.8) ? [mutate(bytes, random, earlier)] : random.pick(others))
      honest(given, nowMs);
  };
}

export function run(seed, count) {
  const random = new Random(seed);
  const net = simulate(openZoo(seed), { seed, roundTripMs: 40, loss: 0.03 });
  let visitors = [];
  for (let tick = 0; tick < TICKS; tick++) {
    for (const { client } of visitors) if (client.closeReason) count(`closed: ${client.closeReason.code.slice(0, 12)}`);
    visitors = visitors.filter(({ client }) => client.closeReason === undefined);
    if (visitors.length < CLIENTS_AT_ONCE) {
      const client = net.join({ ordered: random.chance(0.5) });
      const chance = random.pick([0.02, 0.1, 0.3]);
      if (random.chance(0.5)) tamper(client, "receive", random, chance, () => count("packets changed"));
      else tamper(client.lifecycle.session, "readMessage", random, chance, () => count("messages changed"));
      listen(client, (what) => count(what));
      visitors.push({ client, act: play(client, random) });
      count("clients");
    }
    for (const { act } of visitors) act();
    net.step();
  }
  for (const { client } of visitors) client.close();
  net.run(3.1);
  assert.equal(net.server.clientCount, 0);
}
