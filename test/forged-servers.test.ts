// Well-formed lies from a server, which the fuzzers reach only rarely.

import { expect, test } from "vitest";
import { control, defineGame, drive, entity, predict, predicted, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { Axis } from "../src/schema/axis.ts";

const Player = entity({ position: t.position() });
const Walk = control(Player, { input: { go: t.bool() }, predicts: ["position"] });
const game = defineGame({ entities: { Player } }, predicted({ Walk }));

test.each([{ tickRate: 1e6 }, { applied: -5 }, { ahead: 2 ** 40 }, { term: 1.5 }])(
  "a client does not act on a report with %j",
  (lie) => {
    const net = simulate(game);
    const driver = drive(net.server, Walk, () => {});
    net.server.onJoin((peer) => {
      const send = peer.send.bind(peer);
      peer.send = (event, report) => send(event, { ...report, ...lie });
      driver.give(peer, net.server.spawn(Player, {}, { owner: peer }));
    });
    const client = net.join();
    let steps = 0;
    predict(client, Walk, { step: () => steps++, input: () => ({ go: true }) });
    for (let frame = 0; frame < 10; frame++) client.frame(net.step());
    expect([steps, client.connected]).toEqual([0, true]);
  },
);

test("residuals that add up to the code of NaN give a number in range", () => {
  expect(Axis.float(-1, 1).restore(0x7fc00000)).toBe(-1);
});
