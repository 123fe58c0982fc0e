// A modified client that swings at, gathers and doubts any instance, beside an honest player.

import assert from "node:assert/strict";
import { Random } from "wildwire";
import { scatter } from "wildwire/foliage";
import { REFUSALS } from "../../../src/foliage/messages.ts";
import { at, defineGrove, grove, on } from "../../foliage/grove.ts";
import { below } from "../mutate.ts";

export const shortSeeds = 2;
export const reaches = ["felled", "gone", "unseen", "too-far", "too-fast", "too-many", "not-usable"];

const SECONDS = 25;
/** The tool's reach, the slack, and the widest collider. */
const REACH_METRES = 3 + 0.5 + 1.2;
const placement = scatter({ spacingMetres: 2, kinds: { pine: 0.3, willow: 0.2, berry: 0.2, cliff: 0.1, grass: 0.1 } });
const defined = defineGrove({ placement, viewMetres: 40 });

export function run(seed, count) {
  const random = new Random(seed);
  const network = { seed, roundTripMs: 100, loss: random.pick([0, 0.05]), ordered: random.chance(0.5) };
  const { net, forest, play, join, move } = grove({ defined, network, bare: true, quietSeconds: 3 });
  const [cheat, honest] = [join(), join()];
  const [cheater, { swing, use, doubt }] = [net.peerOf(cheat.client), defined.Forest.messages];
  const homes = [at(random.between(-9, 9), 0, random.between(-9, 9)), at(25, 0, 25)];
  move(cheat, homes[0]);
  move(honest, homes[1]);
  play(2);
  const { tiles } = forest.counts;
  const [close, far] = [forest.near(homes[0], 5), forest.near(homes[1], 3)];
  const felled = new Set();
  let hits = 0;
  forest.onHit(({ instance, peer, point, damage }) => {
    if (peer !== cheater) return;
    const { x, z } = instance.position;
    assert.ok(Math.hypot(x - homes[0].x, z - homes[0].z) <= REACH_METRES && damage <= 10);
    assert.ok(Math.hypot(point.x - x, point.z - z) < 1 && Math.abs(point.y) < 9);
    if (!instance.kind.gatherable) hits++;
  });
  forest.onFell(({ instance }) => {
    assert.ok(!felled.has(instance.id));
    felled.add(instance.id);
    count("felled");
  });
  forest.onRespawn(({ id }) => assert.ok(felled.delete(id)));

  const address = () => {
    const { id } = random.pick(random.pick([close, close, close, far]));
    const real = { tile: Math.floor(id / 65_536), index: id % 65_536 };
    const tile = random.pick([0, 2 ** 30 - 1, below(random, 2 ** 30), real.tile + 99]);
    return random.pick([
      real,
      real,
      real,
      { ...real, tile },
      { ...real, index: random.pick([65_535, below(random, 2000)]) },
    ]);
  };
  const point = () => at(...[0, 1, 2].map(() => random.pick([0, 3e38, -3e38, random.between(-30, 30)])));
  let swungAt = 0;
  play(SECONDS, () => {
    const targets = Array.from({ length: below(random, 17) }, () => ({ ...address(), point: point() }));
    if (random.chance(0.3)) cheat.client.send(swing, { targets });
    if (random.chance(0.3)) cheat.client.send(use, { ...address(), action: random.pick(["aim", "gather"]) });
    if (random.chance(0.3)) cheat.client.send(doubt, { ...address(), stamp: below(random, 2 ** 32) });
    const tree = far.find((each) => each.kind.health > 1 && honest.view.shownAs(each));
    if (tree === undefined || net.server.time < swungAt + 1.5) return;
    swungAt = net.server.time;
    honest.view.hit(on(tree));
  });
  play(4);

  assert.ok(hits <= 4 * (2 * SECONDS + 2));
  assert.deepEqual([forest.counts.tiles, forest.counts.felled, honest.refusals], [tiles, felled.size, []]);
  for (const instance of [...close, ...far].filter((each) => net.server.time - (forest.recordOf(each)?.time ?? 0) > 1))
    if (felled.has(instance.id)) assert.equal(honest.sees(instance), undefined);
  const refusals = net.server.monitor.counterBy("foliage_refusals", "", "reason", REFUSALS);
  for (const reason of REFUSALS) if (refusals[reason].value > 0) count(reason, refusals[reason].value);
}
