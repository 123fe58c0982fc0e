// One client is sent forged changes and snapshots, and asks for cells without cease. Nothing may throw, that client must
// heal once it is told the truth again, and another must never notice.

import assert from "node:assert/strict";
import { Random } from "wildwire";
import { Debris, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { at, ball, box, ruins, sameCells } from "../../support/ruins.ts";
import { below, mutate, noise } from "../mutate.ts";

export const shortSeeds = 3;
export const reaches = ["forged changes", "forged snapshots", "forged pieces", "repairs"];

const types = {
  Tower: destructible(solidGrid([box(1.5, 5, 1.5), box(4, 1, 2, at(0, 5, 0), { material: "iron" })]), {
    toughness: { iron: 2 },
  }),
};
const { events, commands, streams } = destructibles(types);

export async function run(seed, count) {
  const random = new Random(seed);
  const { server, net, destruction, join, run } = await ruins(types, {
    solid: true,
    network: { seed, roundTripMs: 40 },
  });
  const errors = [];
  const towers = [0, 8].map((x) => server.spawn(types.Tower, { position: at(x, 0, 0) }));
  const [victim, bystander] = [await join(), await join()];
  for (const side of [server, victim.client, bystander.client]) side.onError((error) => errors.push(error));
  run(0.5);
  const peer = net.peerOf(victim.client);
  const heard = [new Uint8Array(8)];
  bystander.client.onEvent(events.CellChanges, ({ changes }) => heard.push(changes));
  const forged = () =>
    (random.chance(0.7) ? mutate(random.pick(heard), random, heard) : noise(random, below(random, 200))).slice(0, 1024);
  const anything = () => random.pick([...towers, ...server.query(Debris), undefined]);

  function answerFalsely(target, ticket) {
    const brick = () => below(random, random.pick([2, 40, 0x10000]));
    const records = Array.from({ length: below(random, 3) }, () => ({ ticket, brick: brick(), bytes: forged() }));
    peer.send(events.CellsComing, { target, ticket, parts: records.length });
    if (records.length > 0) peer.stream(streams.CellSnapshot, records);
    count(target?.is(Debris) ? "forged pieces" : "forged snapshots");
  }
  // The kit's own answer is swapped for a false one by turning its announcement away.
  const send = peer.send;
  let isLying = true;
  peer.send = (event, payload) => {
    if (!isLying || event !== events.CellsComing || payload.ticket > 999) return send.call(peer, event, payload);
    isLying = false;
    answerFalsely(payload.target, payload.ticket);
    isLying = true;
  };

  run(3, (tick) => {
    const point = () => at(random.between(-1, 1), random.between(0, 6), random.between(-1, 1));
    if (tick === 20) destruction.damage(box(3, 0.4, 3, at(0, 2, 0)));
    if (tick % 20 === 5) server.spawn(Debris, {}, { owner: towers[1] });
    destruction.damage(
      random.pick([ball(0.3, point()), { from: point(), to: point(), radius: 0.1 }, box(1, 0.1, 0.3, point())]),
    );
    const pieces = random.chance(0.5) ? server.query(Debris).slice(0, 15) : undefined;
    peer.send(events.CellChanges, { target: anything(), changes: forged(), pieces, check: below(random, 16) });
    count("forged changes");
    const target = victim.client.get(anything()?.id ?? 0);
    victim.client.send(commands.FetchCells, { target, ticket: 1000 + below(random, 4) });
  });
  isLying = false;
  run(2);
  for (const { position } of towers)
    assert.equal(destruction.damage(box(3, 0.2, 3, at(position.x, 0.1, 0.9))).length, 1);
  run(8);
  if (errors.length > 0) throw errors[0];
  for (const { cellsOf } of [victim, bystander])
    for (const tower of towers)
      assert.ok(sameCells(cellsOf(tower), destruction.cellsOf(tower)), "A client's cells differ");
  assert.equal(bystander.destruction.counts.repairs, 0);
  count("repairs", victim.destruction.counts.repairs);
  for (const { physics } of [victim, bystander]) physics.close();
  server.close();
}
