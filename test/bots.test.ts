import { afterEach, expect, test, vi } from "vitest";
import {
  command,
  connectLocal,
  control,
  createServer,
  defineGame,
  drive,
  entity,
  predict,
  predicted,
  t,
} from "wildwire";
import { defineBot, playBot, runBots } from "wildwire/bots";
import { simulate } from "wildwire/testing";

const Player = entity({ position: t.position() });
const Walk = control(Player, { input: { x: t.int({ min: -1, max: 1 }) }, predicts: ["position"] });
const Say = command({ word: t.string() });
const game = defineGame({ entities: { Player }, commands: { Say } }, predicted({ Walk }));
const step = (player, input, seconds) => {
  player.position.x += input.x * seconds;
};
const idle = defineBot(game, () => {});

afterEach(() => vi.useRealTimers());

function inRealTime(script, options, serverOptions) {
  vi.useFakeTimers();
  const server = createServer(game, serverOptions);
  const failures = [];
  const onFailure = (failure) => failures.push(failure);
  const bots = runBots(script, (credentials) => connectLocal(server, credentials), { onFailure, ...options });
  return { server, bots, failures, names: () => server.peers.map(({ name }) => name) };
}

test("a script predicts and keeps time in a simulation, with nobody calling frame", () => {
  const net = simulate(game, { roundTripMs: 80 });
  const walkers = drive(net.server, Walk, step);
  const heard = [];
  net.server.onJoin((peer) => walkers.give(peer, net.server.spawn(Player, {}, { owner: peer })));
  net.server.onCommand(Say, (_peer, { word }) => heard.push(word));
  const script = defineBot(game, (client, bot) => {
    predict(client, Walk, { step, input: () => ({ x: 1 }) });
    bot.every(2, () => client.send(Say, { word: "again" }));
    bot.after(3, () => client.send(Say, { word: "once" }));
    bot.after(1, () => client.send(Say, { word: "never" }))();
  });
  playBot(script, net.join());
  net.run(7);
  expect(heard).toEqual(["again", "once", "again", "again"]);
  expect(net.server.query(Player)[0].position.x).toBeGreaterThan(6.5);
});

test("each seed and index has its own repeatable random numbers", () => {
  const first = (options) => playBot(idle, simulate(game).join(), options).random.next();
  expect(first({ index: 3 })).toBe(first({ index: 3 }));
  expect(new Set([{}, { index: 1 }, { seed: 2 }].map(first)).size).toBe(3);
});

test("there can be 65,536 bots, and no more", () => {
  const { bots } = inRealTime(idle, { count: 65_536 });
  expect(() => (bots.count = 65_537)).toThrow("count: 65537 is not a number from 0 to 65536");
  expect(bots.count).toBe(65_536);
  bots.stop();
});

test("bots join at their rate, follow count both ways, and leave nothing running", async () => {
  const { bots, names, failures } = inRealTime(idle, { count: 3, perSecond: 1 });
  await vi.advanceTimersByTimeAsync(1500);
  expect(names()).toEqual(["Bot 1", "Bot 2"]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(bots.clients).toHaveLength(3);

  bots.count = 1;
  await vi.advanceTimersByTimeAsync(200);
  expect(names()).toEqual(["Bot 1"]);
  bots.count = 50;
  await vi.advanceTimersByTimeAsync(200);
  expect(names()).toEqual(["Bot 1", "Bot 2"]);

  bots.stop();
  await vi.advanceTimersByTimeAsync(500);
  expect([names(), failures, vi.getTimerCount()]).toEqual([[], [], 0]);
});

test("a bot that is still joining when it is no longer wanted leaves", async () => {
  const play = vi.fn();
  const { server, bots, names } = inRealTime(defineBot(game, play));
  server.onJoin(() => bots.stop());
  await vi.advanceTimersByTimeAsync(500);
  expect(names()).toEqual([]);
  expect(play).not.toHaveBeenCalled();
});

test("each way of failing is told once, and leaving is not one", async () => {
  const script = defineBot(game, async (client, bot) => {
    await bot.wait(1);
    if (bot.index === 0) client.close();
    if (bot.index === 1) throw new Error("lost my way");
  });
  const { server, bots, failures } = inRealTime(script, { count: 4 }, { maxClients: 3 });
  server.after(2, () => server.peers[0].kick("Go away"));
  await vi.advanceTimersByTimeAsync(3000);
  expect(failures).toMatchObject([
    { index: 3, stage: "joining", error: { code: "full" } },
    { index: 1, stage: "script", error: { message: "lost my way" } },
    { index: 2, stage: "playing", error: { code: "kicked" } },
  ]);
  expect(bots.clients).toEqual([]);
});
