import { expect, onTestFinished, test, vi } from "vitest";
import { createRooms, createServer, defineGame } from "wildwire";
import { simulate } from "wildwire/testing";
import { recordingLogger } from "./support/log.ts";

const game = defineGame({});

test("each phase of a tick is timed by the clock that is handed in, and no clock is read once nobody asks", () => {
  const server = createServer(game);
  let nowMs = 0;
  const now = vi.fn(() => nowMs);
  const ticks = [];
  server.onTick(() => (nowMs += 7));
  const stop = server.monitor.timeTicks(now, (times) => ticks.push({ ...times }));
  server.step();
  stop();
  now.mockClear();
  server.step();
  expect(ticks).toEqual([{ commands: 0, game: 7, streams: 0, capture: 0, visibility: 0, sending: 0 }]);
  expect(now).not.toHaveBeenCalled();
});

test("asking again for a name gives the same counter", () => {
  const { monitor } = createServer(game);
  monitor.counterBy("refusals", "Refusals", "reason", ["far"]).far.add(2);
  expect(monitor.counterBy("refusals", "Refusals", "reason", ["far", "late"]).far.value).toBe(2);
});

test("a measure that could not be exported is refused where it is made", () => {
  const { monitor } = createServer(game);
  const many = Array.from({ length: 65 }, (_, i) => `v${i}`);
  expect(() => monitor.counter("Chests opened", "Chests")).toThrow("snake case");
  expect(() => monitor.counter("chests", "")).toThrow("help");
  expect(() => monitor.counter("chests", "Chests").add(-1)).toThrow("-1 is not a number from 0");
  expect(() => monitor.timing("chests", "Chests")).toThrow("already a counter");
  expect(() => monitor.counterBy("kinds", "Kinds", "kind", many)).toThrow("at most 64 values");
});

test("joins, leaves and errors go to the logger, with a player's text only in fields", () => {
  const { logger, entries } = recordingLogger();
  const net = simulate(createServer(game, { logger }));
  const client = net.join({ name: "Ann %s" });
  net.settle();
  net.server.peers[0].kick("Bye");
  net.settle();
  expect(client.connected).toBe(false);
  expect(entries).toEqual([
    { level: "info", message: "peer joined", peer: 1, player: "Ann %s" },
    { level: "info", message: "peer left", peer: 1, code: "kicked", reason: "Bye" },
  ]);

  const server = createServer(game, { logger });
  const err = new Error("broken");
  server.onTick(() => {
    throw err;
  });
  server.step();
  expect(entries.at(-1)).toEqual({ level: "error", message: "error in onTick", source: "onTick", err });
});

test("a room's entries name it, but never give away a private room's code", () => {
  const { logger, entries } = recordingLogger();
  const rooms = createRooms(game, (server) => server.logger.warn({}, "hello"), { logger });
  onTestFinished(() => rooms.close());
  rooms.create("arena");
  rooms.create();
  expect(entries.map(({ room }) => room)).toEqual(["arena", "private #1"]);
});

test("rooms have finished only when every close hook has, even that of a room which closed earlier", async () => {
  const save = Promise.withResolvers();
  const rooms = createRooms(game, (server) => server.onClose(() => save.promise), recordingLogger());
  const finished = vi.fn();
  rooms.finished.then(finished);
  rooms.create("arena").server.close();
  rooms.close();
  await new Promise(setImmediate);
  expect(finished).not.toHaveBeenCalled();
  save.reject(new Error("The disk is full"));
  expect(await rooms.finished).toBe(false);
});
