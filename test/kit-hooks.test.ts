import { expect, test } from "vitest";
import { createServer, defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";

const Stone = entity({ position: t.position() });
const game = defineGame({ entities: { Stone } });

test("what a kit's handler throws goes to onError, and the next handler runs", () => {
  const server = createServer(game);
  const log = [];
  server.onError((error, source) => log.push(`${source}: ${error.message}`));
  const hooks = server.createHooks("onSplit");
  hooks.add(() => {
    throw new Error("too hard");
  });
  hooks.add((pieces) => log.push(pieces));
  hooks.call(3);
  expect(log).toEqual(["onSplit: too hard", 3]);
});

test("a hidden entity is on a client until its leaving is known to have arrived", () => {
  const net = simulate(game, { roundTripMs: 100 });
  net.join({ at: [0, 0, 0] });
  const stone = net.server.spawn(Stone);
  net.settle();
  net.setConditions({ loss: 1 });
  stone.net.hidden = true;
  net.run(2);
  expect(net.server.isOnAnyClient(stone)).toBe(true);
  net.heal();
  net.settle();
  expect(net.server.isOnAnyClient(stone)).toBe(false);
});

test("a client hears of a fresh join before the old world leaves, and not of a resume", () => {
  const withStone = () => {
    const server = createServer(game);
    server.spawn(Stone, {}, { relevancy: "always" });
    return server;
  };
  const net = simulate(withStone(), { reconnect: true });
  const client = net.join();
  net.settle();
  const log = [];
  client.onEnter(Stone, () => log.push("enter"));
  client.onLeave(Stone, () => log.push("leave"));
  client.onReset(() => log.push("reset"));
  net.drop(client);
  net.settle();
  net.restart(withStone());
  net.settle();
  expect(log).toEqual(["enter", "reset", "leave", "enter"]);
});

test("a view is reported when it is first placed and after each 4 m, and not once its peer has left", () => {
  const net = simulate(game);
  const client = net.join({ at: [1, 0, 0] });
  const reported = [];
  net.server.onViewMove((_peer, { x }) => reported.push(x));
  net.settle();
  const peer = net.peerOf(client);
  for (let x = 2; x <= 10; x++) {
    peer.viewFrom({ x, y: 0, z: 0 });
    net.step(3);
  }
  peer.viewFrom({ x: 99, y: 0, z: 0 });
  net.step();
  peer.kick();
  net.step(3);
  expect(reported).toEqual([1, 5, 9]);
});
