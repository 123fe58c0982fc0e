import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import {
  control,
  createServer,
  defineGame,
  drive,
  entity,
  event,
  mirroredSet,
  predict,
  predicted,
  Random,
  request,
  singleton,
  stream,
  t,
} from "wildwire";
import { createRecorder, openPlayback, RecordingError } from "wildwire/recording";
import { simulate } from "wildwire/testing";
import { FileReader, FileWriter, SESSION } from "../src/recording/file.ts";

const Sheep = entity({ position: t.position(), wool: t.list(t.int()), note: t.string({ maxLength: 4000 }) });
const Score = singleton({ tick: t.int() });
const Bell = event({ tick: t.int() });
const Puff = event({}, { reliable: false });
const Ask = request({}, { reply: { word: t.string() } });
const Fences = mirroredSet(t.int(), t.int());
const Download = stream("blob");
const Upload = stream("blob", { from: "client" });
const Walk = control(Sheep, { input: { x: t.int({ min: -1, max: 1 }) }, predicts: ["position"] });
const step = (sheep, input, seconds) => {
  sheep.position.x += input.x * seconds;
};
const definitions = {
  entities: { Sheep },
  singletons: { Score },
  events: { Bell, Puff },
  commands: { Ask },
  mirroredSets: { Fences },
  streams: { Download, Upload },
};
const game = defineGame(definitions, predicted({ Walk }));
const ROUGH = { roundTripMs: 100, jitterMs: 30, loss: 0.15, duplication: 0.1, reordering: 0.1 };

afterEach(() => vi.useRealTimers());

function busyServer(seed = 1) {
  const server = createServer(game);
  const random = new Random(seed);
  server.onJoin((peer) => peer.viewFrom({ x: 0, y: 0, z: 0 }));
  server.onTick(() => {
    if (random.chance(0.1)) server.spawn(Sheep, { note: random.chance(0.2) ? "baa".repeat(1000) : "" });
    for (const sheep of server.query(Sheep)) {
      sheep.position.x += random.between(0, 0.2);
      if (random.chance(0.02)) sheep.wool.push(server.tick);
      else if (random.chance(0.005)) server.despawn(sheep);
    }
    server.state(Score).tick = server.tick;
    server.mirroredSet(Fences).set(server.tick % 7, server.tick);
  });
  server.every(1, () => {
    server.broadcast(Bell, { tick: server.tick });
    server.broadcast(Puff);
  });
  return server;
}

const worldOf = (client) => ({
  sheep: client.query(Sheep).map((sheep) => sheep.toJSON()),
  tick: client.state(Score).tick,
  fences: new Map(client.mirroredSet(Fences)),
});

/** A recorded client. `moment` notes what it holds, at a time that no packet arrives close to. */
function record(network = {}, options = {}) {
  const net = simulate(busyServer(network.seed), network);
  const recorder = createRecorder(options);
  const client = net.join({ recorder });
  const moment = () => {
    client.update();
    return { time: openPlayback(game, recorder.save()).durationSeconds, world: worldOf(client) };
  };
  return { net, recorder, client, moment };
}

function recorded(seconds, network) {
  const { net, recorder } = record(network);
  net.run(seconds);
  return recorder.save();
}

test("seeking either way shows exactly what the client held, through loss, UDP, a resume and a restart", () => {
  const order = fc.array(fc.nat(11), { minLength: 12, maxLength: 12 });
  fc.assert(
    fc.property(fc.nat(), order, (seed, visits) => {
      const { net, recorder, client, moment } = record({ ...ROUGH, seed, reconnect: true });
      const moments = [];
      for (let second = 0; second < 12; second++) {
        if (second === 2) net.setUdp(client, "open");
        if (second === 5) net.drop(client, { seconds: 0.3 });
        if (second === 8) net.restart(busyServer(seed + 1));
        net.run(2.01);
        moments.push(moment());
      }
      const playback = openPlayback(game, recorder.save());
      for (const { time, world } of visits.map((visit) => moments[visit])) {
        playback.seek(time);
        expect(worldOf(playback.client)).toEqual(world);
      }
    }),
    { seed: 1, numRuns: 6 },
  );
});

test("playing gives the callbacks that the live client had, in the same order", () => {
  const logOf = (client) => {
    const log = [];
    client.onEnter(Sheep, ({ id }) => log.push(["enter", id]));
    client.onLeave(Sheep, ({ id }, reason) => log.push([reason, id]));
    client.onChange(Sheep, "wool", ({ id }, wool) => log.push([id, wool]));
    client.onEvent(Bell, ({ tick }) => log.push(["bell", tick]));
    client.onEvent(Puff, () => log.push(["puff"]));
    return log;
  };
  const { net, recorder, client } = record(ROUGH);
  const live = logOf(client);
  net.run(10);
  const playback = openPlayback(game, recorder.save());
  const played = logOf(playback.client);
  playback.step(Infinity);
  expect(played.length).toBeGreaterThan(50);
  expect(played).toEqual(live);
  expect([playback.ended, playback.time, playback.client.connected]).toEqual([true, playback.durationSeconds, true]);
});

test("frames follow real time at the chosen speed, smoothly, and stand still while paused", () => {
  const net = simulate(game, { roundTripMs: 60 });
  const recorder = createRecorder();
  const sheep = net.server.spawn(Sheep);
  net.server.onTick((seconds) => step(sheep, { x: 1 }, 5 * seconds));
  net.join({ recorder, at: [0, 0, 0] });
  net.run(20);
  vi.useFakeTimers();
  const playback = openPlayback(game, recorder.save());
  const strides = (frames) => {
    const places = Array.from({ length: frames + 1 }, () => {
      vi.advanceTimersByTime(20);
      playback.client.frame();
      return playback.client.interpolate(playback.client.get(sheep), "position").x;
    });
    return places.slice(1).map((x, i) => x - places[i]);
  };
  for (const [seconds, speed] of [
    [10, 1],
    [3, 4],
    [6, 0.25],
  ]) {
    playback.seek(seconds);
    playback.speed = speed;
    for (const stride of strides(50)) expect(Math.abs(stride / (0.1 * speed) - 1)).toBeLessThan(0.15);
    expect(playback.time - seconds).toBeCloseTo(speed, 0);
  }
  playback.paused = true;
  expect(new Set(strides(2000))).toEqual(new Set([0]));
  expect(playback.client.connected).toBe(true);
  expect(() => (playback.speed = -1)).toThrow("speed: -1 is not a number from 0 to 64");
});

test("going back is joining afresh; reliable events come again as seeking, and unreliable ones are skipped", () => {
  const playback = openPlayback(game, recorded(5));
  const { client } = playback;
  playback.seek(99);
  const log = [];
  client.onEvent(Bell, () => {});
  client.onReset(() => log.push("reset"));
  client.onBack((how) => log.push(how));
  client.onEvent(Bell, ({ tick }) => log.push(`bell ${tick} ${playback.seeking}`));
  client.onEvent(Puff, () => log.push("puff"));
  playback.seek(1.5);
  playback.step(1);
  expect(log).toEqual(["reset", "rejoined", "bell 30 true", "bell 60 false", "puff"]);
  playback.seek(-3);
  expect(playback.time).toBe(0);
});

test("a callback can seek", () => {
  const playback = openPlayback(game, recorded(5));
  playback.client.onEvent(Bell, ({ tick }) => tick === 90 && playback.seek(1));
  playback.step(4);
  expect(playback.time).toBeCloseTo(1);
  expect(playback.client.state(Score).tick).toBeLessThan(35);
});

test("requests, uploads and streams that nobody receives do not upset playback", async () => {
  const { net, recorder, client } = record({ ordered: true });
  const large = new Uint8Array(700_000).fill(7);
  net.server.onRequest(Ask, () => ({ word: "for the asker only" }));
  net.server.onStream(Upload, { blob() {} });
  client.onStream(Download, { blob() {} });
  net.run(1);
  const asked = client.request(Ask);
  client.stream(Upload, new Uint8Array(5000));
  for (let i = 0; i < 20; i++) net.peerOf(client).stream(Download, i === 0 ? large : large.subarray(0, i));
  net.run(8);
  expect(await asked).toMatchObject({ ok: true });

  const playback = openPlayback(game, recorder.save());
  expect(await playback.client.request(Ask)).toEqual({ ok: false, error: "disconnected" });
  playback.step(Infinity);
  const sizes = [];
  playback.client.onStream(Download, { blob: ({ length }) => sizes.push(length) });
  playback.step(0);
  expect(playback.client.closeReason).toBeUndefined();
  expect(sizes).toHaveLength(20);
  expect(sizes).toContain(700_000);
});

test("a game's own prediction code can stay, and the recorded player goes where the server had it", () => {
  const net = simulate(game);
  const recorder = createRecorder();
  const walkers = drive(net.server, Walk, step);
  net.server.onJoin((peer) => walkers.give(peer, net.server.spawn(Sheep, {}, { owner: peer })));
  const live = net.join({ recorder });
  predict(live, Walk, { step, input: () => ({ x: 1 }) });
  net.server.onTick(() => live.frame());
  net.run(4);

  const playback = openPlayback(game, recorder.save(), { paused: true });
  const { client } = playback;
  predict(client, Walk, { step, input: () => ({ x: -1 }) });
  for (let frame = 0; frame < 180; frame++) {
    playback.step(1 / 60);
    client.frame();
  }
  expect(client.interpolate(client.query(Sheep)[0], "position").x).toBeCloseTo(2.8, 0);
});

test("a recorder stops at maxBytes with a recording that plays, and its client plays on", () => {
  const { net, recorder, client } = record({}, { maxBytes: 10_000 });
  net.run(30);
  expect([recorder.isFull, client.state(Score).tick]).toEqual([true, 900]);
  expect(recorder.save().length).toBeLessThanOrEqual(10_000);
  const playback = openPlayback(game, recorder.save());
  playback.seek(Infinity);
  expect(playback.client.state(Score).tick).toBeCloseTo(30 * playback.durationSeconds, -1);
  expect(playback.durationSeconds).toBeGreaterThan(1);
});

test.each([
  ["maxBytes", 1024, 128 * 2 ** 20, (maxBytes) => createRecorder({ maxBytes })],
  ["speed", 0, 64, (speed) => openPlayback(game, shortRecording(), { speed })],
])("%s is from %d to %d", (name, least, most, use) => {
  for (const value of [least, most]) expect(use(value)).toBeDefined();
  for (const value of [least - 1, most + 1]) expect(() => use(value)).toThrow(`${name}: ${value} is not`);
});

test("a file of nothing but sessions is not indexed entry by entry", () => {
  const writer = new FileWriter(game);
  for (let i = 0; i < 50_000; i++) writer.add(SESSION, i, new Uint8Array());
  expect(new FileReader(game, writer.copy()).sessions.length).toBeLessThan(4200);
});

function shortRecording() {
  const { net, recorder } = record({}, {});
  net.run(2);
  return recorder.save();
}

test.each([
  [249, 0.249],
  [251, 0.25],
])("a frame after %d ms moves a recording on by %d s", (gapMs, seconds) => {
  vi.useFakeTimers();
  const playback = openPlayback(game, shortRecording());
  playback.client.frame();
  vi.advanceTimersByTime(gapMs);
  playback.client.frame();
  expect(playback.time).toBeCloseTo(seconds, 6);
});

test.each([
  [0, "checksum is wrong"],
  [1, "over the limit"],
])('a file of 128 MiB and %d bytes is refused with "%s"', (extra, words) => {
  const file = new Uint8Array(128 * 2 ** 20 + extra);
  file.set(shortRecording());
  new DataView(file.buffer).setUint32(8, file.length, true);
  expect(() => openPlayback(game, file)).toThrow(words);
});

test("a recorder serves one client, has nothing before it connects, and can be stopped", () => {
  const { net, recorder } = record();
  expect(() => recorder.save()).toThrow("its client has not connected");
  expect(() => net.join({ recorder })).toThrow("it belongs to another client");
  net.run(1);
  recorder.stop();
  const saved = recorder.save();
  net.run(1);
  expect(recorder.save()).toEqual(saved);
});

test.each([
  ["an empty file", () => new Uint8Array(), "not-a-recording", "not a Wildwire recording"],
  ["a gzipped file", (file) => gzipSync(file), "not-a-recording", "unpack it first"],
  ["half a header", (file) => file.subarray(0, 9), "damaged", "ends within its header"],
  ["a cut file", (file) => file.subarray(0, -1), "damaged", "but was saved with"],
  ["a file that went through text", (file) => Buffer.from(Buffer.from(file).toString()), "damaged", "was saved with"],
  ["a changed byte", (file) => file.with(-5, file.at(-5) ^ 1), "damaged", "checksum"],
  ["a later format", (file) => file.with(4, 2), "version", "version 2 of the format"],
  ["another protocol", (file) => file.with(6, 99), "version", "version 99 of the protocol"],
])("%s is refused with its cause", (_, spoil, code, words) => {
  const refusal = expect.objectContaining({ name: "RecordingError", code, message: expect.stringContaining(words) });
  expect(() => openPlayback(game, spoil(recorded(1)))).toThrow(refusal);
});

test("a recording of other definitions is refused with the difference", () => {
  const changed = { ...definitions, singletons: { Score: singleton({ tick: t.bool() }) } };
  const open = () => openPlayback(defineGame(changed, predicted({ Walk })), recorded(1).buffer);
  expect(open).toThrow(expect.objectContaining({ code: "mismatch", message: expect.stringContaining("Score.tick") }));
});

test("damage under a valid checksum is refused or closes the client, and throws nothing else", () => {
  const file = recorded(3);
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.integer({ min: 16, max: file.length - 1 }), fc.nat(255), (at, byte) => {
      const spoilt = file.with(at, byte);
      const checksum = spoilt.subarray(16).reduce((hash, each) => Math.imul(hash ^ each, 0x01000193), 0x811c9dc5);
      new DataView(spoilt.buffer).setInt32(12, checksum, true);
      try {
        const playback = openPlayback(game, spoilt);
        playback.step(Infinity);
        outcomes.add(playback.client.closeReason?.code ?? "played");
      } catch (error) {
        expect(error).toBeInstanceOf(RecordingError);
        outcomes.add(error.code);
      }
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(outcomes).toEqual(new Set(["played", "malformed", "damaged", "mismatch"]));
});

test("version 1 of the format has these bytes", () => {
  const tiny = defineGame({ singletons: { Score } });
  const net = simulate(tiny);
  const recorder = createRecorder();
  net.join({ recorder });
  net.step(2);
  net.server.state(Score).tick = 5;
  net.step(2);
  expect(Buffer.from(recorder.save()).toString("hex")).toMatchInlineSnapshot(
    `"5757524301000100910000005d080ebac00502265b5b2253636f7265222c2273696e676c65746f6e225d2c5b2253636f72652e7469636b222c22696e7420282d3231343734383336343820746f203231343734383336343729225d5d0c4501010035c0000000000282032a01000000000000800000000000007c80000000000000e07f008102070300252620bd00000010"`,
  );
});
