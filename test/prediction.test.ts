import fc from "fast-check";
import { Object3D } from "three";
import { expect, test } from "vitest";
import {
  type CommandDefinition,
  type Correction,
  control,
  createServer,
  defineGame,
  drive,
  entity,
  predict,
  predicted,
  Random,
  type Step,
  t,
} from "wildwire";
import { simulate } from "wildwire/testing";
import { mirror } from "wildwire/three";

const Player = entity({
  position: t.position({ min: -1000, max: 1000, clamp: true }),
  rise: t.float().predictingOnly(),
  yaw: t.angle(),
  speed: t.float().default(5),
});
const Walk = control(Player, {
  input: { x: t.float({ min: -1, max: 1, precision: 0.1 }), jump: t.bool(), yaw: t.angle() },
  predicts: ["position", "rise", "yaw"],
});
const Cart = entity({ position: t.position() });
const Steer = control(Cart, { input: { go: t.bool() }, predicts: ["position"] });
const game = defineGame({ entities: { Player, Cart } }, predicted({ Walk, Steer }));

const walk: Step<typeof Walk> = (player, input, seconds) => {
  player.rise = player.position.y > 0 ? player.rise - 20 * seconds : input.jump ? 6 : 0;
  player.position.y = Math.max(0, player.position.y + player.rise * seconds);
  player.position.x += input.x * player.speed * seconds;
  player.yaw = input.yaw;
};
const POOR = { roundTripMs: 150, jitterMs: 30, loss: 0.05 };

function setUp(conditions: Parameters<typeof simulate>[1] = {}, step = walk) {
  const server = createServer(game);
  const driver = drive(server, Walk, step);
  server.onJoin((peer) => {
    const player = server.spawn(Player, {}, { owner: peer });
    peer.viewTarget = player;
    driver.give(peer, player);
  });
  const net = simulate(server, conditions);
  const client = net.join();
  const keys = { x: 0, jump: false, yaw: 0 };
  const corrections: Correction[] = [];
  const prediction = predict(client, Walk, { step, input: () => keys, onCorrection: (c) => corrections.push(c) });
  function play(seconds: number, each = () => {}, fps = 60) {
    for (let frame = 0; frame < Math.round(seconds * fps); frame++) {
      net.run(1 / fps);
      client.frame();
      each();
    }
  }
  play(3);
  const shown = () => client.interpolate(prediction.entity ?? expect.unreachable(), "position");
  const [player] = server.query(Player);
  return { server, driver, net, client, keys, corrections, prediction, play, shown, player, peer: net.peerOf(client) };
}

test.each([1, 2, 3])("a minute on a poor link needs no correction and under 100 ms of buffer (seed %i)", (seed) => {
  const { keys, corrections, play, driver, peer } = setUp({ ...POOR, seed });
  const random = new Random(seed);
  let bufferSeconds = 0;
  play(60, () => {
    if (random.next() < 0.05) Object.assign(keys, { x: 2 * random.next() - 1, jump: random.next() < 0.3 });
    bufferSeconds += driver.bufferSeconds(peer) / 3600;
  });
  expect(corrections).toEqual([]);
  expect(bufferSeconds).toBeLessThan(0.1);
});

test("a player at rest is sent far less than one who walks", () => {
  const { client, keys, play } = setUp();
  const [resting, walking] = [0, 1].map((x) => {
    Object.assign(keys, { x, yaw: 1 });
    play(1);
    const before = client.bytesReceived;
    play(4);
    return (client.bytesReceived - before) / 120;
  });
  expect(resting).toBeLessThan(28);
  expect(walking).toBeGreaterThan(resting + 14);
});

test.each([0.1, 0.3, 0.45, 0.6])("a push at rest reaches a client that hears nothing for %d s after it", (seconds) => {
  const { net, player, prediction, play } = setUp({ roundTripMs: 40 });
  player.position.x = Math.PI;
  net.setConditions({ loss: 1 });
  play(seconds);
  net.setConditions({ loss: 0 });
  play(0.6);
  expect(prediction.state?.position.x).toBe(Math.PI);
});

test.each([0, -0, 1, -1, 255, -(2 ** 30), 2 ** 30 - 1, 2 ** 31, 0.1])("a predicted %d arrives exactly", (rise) => {
  const { player, prediction, play } = setUp({}, () => undefined);
  for (const value of [7, rise]) {
    player.rise = value;
    play(0.5);
  }
  expect(prediction.state?.rise).toBe(player.rise);
});

test("a key press shows on the next frame, wherever in a tick it falls", () => {
  const { keys, play, shown } = setUp(POOR);
  for (let frames = 30; frames < 40; frames++) {
    const before = shown().x;
    keys.x = 1;
    play(1 / 144, undefined, 144);
    expect(shown().x).toBeGreaterThan(before + 0.005);
    keys.x = 0;
    play(frames / 144, undefined, 144);
  }
});

test.each([20, 30, 60, 144])("running is drawn at an even speed at %i frames a second", (fps) => {
  const { keys, play, shown } = setUp(POOR);
  keys.x = 1;
  play(3, undefined, fps);
  let last = shown().x;
  play(
    5,
    () => {
      expect(Math.abs(((shown().x - last) * fps) / 5 - 1)).toBeLessThan(0.11);
      last = shown().x;
    },
    fps,
  );
});

test("letting go of a key never draws the entity going backwards", () => {
  const { keys, play, shown } = setUp(POOR);
  const random = new Random(4);
  let last = 0;
  play(
    5,
    () => {
      expect(shown().x).toBeGreaterThanOrEqual(last - 1e-9);
      last = shown().x;
      if (random.chance(0.1)) keys.x = 1 - keys.x;
    },
    144,
  );
  expect(last).toBeGreaterThan(5);
});

test("a button that is down for one frame between two ticks still reaches the server", () => {
  const { keys, play, player } = setUp();
  keys.x = 1;
  play(0.002, undefined, 500);
  keys.jump = true;
  play(0.002, undefined, 500);
  keys.jump = false;
  play(0.3);
  expect(player.position.y).toBeGreaterThan(0.3);
});

test("the client steps with the input as the server decodes it, and clamps as the server does", () => {
  const { server, keys, play, player, prediction, corrections } = setUp(POOR);
  server.teleport(player, { x: 998, y: 0, z: 0 });
  play(1);
  Object.assign(keys, { x: 0.77, yaw: 1.2345 });
  play(2);
  expect(prediction.state?.position.x).toBe(1000);
  expect(prediction.state?.yaw).toBe(player.yaw);
  expect(corrections).toHaveLength(1);
});

test("the entity's own fields stay the server's while the drawn ones run ahead", () => {
  const { keys, play, shown, prediction } = setUp({ roundTripMs: 200 });
  keys.x = 1;
  play(0.15);
  expect(prediction.entity?.position.x).toBe(0);
  expect(shown().x).toBeGreaterThan(0.5);
});

test("a three.js mirror draws the predicted position in the frame of the key press", () => {
  const { client, keys, play } = setUp(POOR);
  const avatar = new Object3D();
  mirror(client, Player, new Object3D(), () => avatar);
  keys.x = 1;
  play(1 / 60);
  expect(avatar.position.x).toBeGreaterThan(0);
});

test("a push from the server is one correction, which is smoothed away", () => {
  const { play, shown, player, corrections, prediction } = setUp(POOR);
  player.position.z = 1;
  let last = 0;
  play(2, () => {
    expect(shown().z - last).toBeLessThan(0.2);
    last = shown().z;
  });
  expect(last).toBeCloseTo(1);
  expect(corrections).toEqual([{ distance: 1, snapped: false }]);
  expect(prediction.corrections).toBe(1);
});

test("a teleport snaps, however short it is", () => {
  const { server, play, shown, player, corrections } = setUp(POOR);
  server.teleport(player, { x: 0, y: 0, z: 0.5 });
  const drawn = new Set<number>();
  play(1, () => drawn.add(shown().z));
  expect([...drawn]).toEqual([0, 0.5]);
  expect(corrections).toEqual([{ distance: 0.5, snapped: true }]);
});

test("steps are replayed only for a difference beyond the tolerance", () => {
  let replays = 0;
  const { play, player } = setUp(POOR, (...args) => {
    replays += Number(args[3].replay);
    walk(...args);
  });
  player.position.z = 0.0005;
  play(1);
  expect(replays).toBe(0);
  player.position.z = 0.01;
  play(1);
  expect(replays).toBeGreaterThan(0);
});

test("a predicted angle is drawn turning the short way", () => {
  const { client, keys, play, prediction } = setUp();
  keys.yaw = 3;
  play(1);
  keys.yaw = -3;
  play(0.5, () => {
    expect(Math.abs(client.interpolate(prediction.entity ?? expect.unreachable(), "yaw"))).toBeGreaterThan(2.99);
  });
});

test("on a steady link, riding a platform that is a function of time needs no correction", () => {
  const { play, corrections, prediction, shown } = setUp({ roundTripMs: 150 }, (player, _in, _s, { time }) => {
    player.position.x = 3 * Math.sin(time);
  });
  play(5);
  corrections.length = 0;
  play(10, () => expect(shown().x).toBeCloseTo(3 * Math.sin(prediction.time), 2));
  expect(corrections).toEqual([]);
});

test("on a poor link, a platform's rider needs no correction, and its time keeps up with the server's", () => {
  const { server, player, play, corrections } = setUp(POOR, (player, _input, _seconds, { time }) => {
    player.position.x = time;
  });
  play(2);
  corrections.length = 0;
  play(60, () => expect(server.time - player.position.x).toBeLessThan(0.11));
  expect(corrections).toEqual([]);
});

test("a short gap in the inputs is waited out with no correction, and the buffer is short again soon", () => {
  const { net, keys, play, corrections, driver, peer } = setUp({ roundTripMs: 100 });
  keys.x = 1;
  net.setConditions({ loss: 1 });
  play(0.2, () => (keys.x = -keys.x));
  net.heal();
  play(5);
  expect(corrections).toEqual([]);
  expect(driver.bufferSeconds(peer)).toBeLessThan(0.1);
});

test("in a hidden tab the entity lands and stands facing the same way, and goes on when the tab is back", () => {
  const { net, client, keys, play, player, prediction, driver, peer } = setUp(POOR);
  Object.assign(keys, { x: 1, jump: true, yaw: 2 });
  play(0.2);
  net.setHidden(client, true);
  net.run(2);
  const { x } = player.position;
  net.run(5);
  expect({ ...player.position }).toEqual({ x, y: 0, z: 0 });
  expect(player.yaw).toBeCloseTo(2, 1);

  const before = prediction.corrections;
  net.setHidden(client, false);
  play(1, () => expect(driver.bufferSeconds(peer)).toBeLessThan(0.2));
  expect(player.position.x).toBeGreaterThan(x + 3);
  expect(prediction.corrections).toBe(before);
});

test("a client that hears nothing stops predicting after two seconds, and goes on once it has resumed", () => {
  const { net, client, keys, play, shown, player, driver, peer } = setUp({ roundTripMs: 100, reconnect: true });
  keys.x = 1;
  net.drop(client, { seconds: 5 });
  play(4.5);
  expect(shown().x).toBeLessThan(10.1);
  play(3, () => expect(driver.bufferSeconds(peer)).toBeLessThanOrEqual(0.5));
  expect(driver.bufferSeconds(peer)).toBeLessThan(0.15);
  keys.x = 0;
  play(2);
  expect(player.position.x).toBeGreaterThan(5);
  expect(shown().x).toBeCloseTo(player.position.x);
});

test("a client that rejoins a restarted server predicts its new entity", () => {
  const { net, keys, play, prediction, driver, peer } = setUp({ roundTripMs: 50, reconnect: true });
  driver.release(peer);
  play(1);
  const next = createServer(game);
  const nextDriver = drive(next, Walk, walk);
  next.onJoin((joined) => nextDriver.give(joined, next.spawn(Player, {}, { owner: joined })));
  net.restart(next);
  keys.x = 1;
  play(3);
  keys.x = 0;
  play(1);
  expect(prediction.state?.position.x).toBeGreaterThan(5);
  expect(prediction.state?.position.x).toBe(next.query(Player)[0].position.x);
});

test("with no delay, as on a listen server, the buffer stays under two ticks", () => {
  const { keys, play, driver, peer, corrections } = setUp({ ordered: true });
  keys.x = 1;
  let bufferSeconds = 0;
  play(10, () => (bufferSeconds += driver.bufferSeconds(peer) / 600));
  expect(bufferSeconds).toBeLessThan(2 / 30);
  expect(corrections).toEqual([]);
});

test("control moves to a vehicle and back", () => {
  const { server, client, keys, play, player, prediction, driver, peer } = setUp(POOR);
  const roll: Step<typeof Steer> = (cart, { go }, seconds) => {
    if (go) cart.position.z += 10 * seconds;
  };
  const carts = drive(server, Steer, roll);
  const steering = predict(client, Steer, { step: roll, input: () => ({ go: true }) });
  const cart = server.spawn(Cart);
  carts.give(peer, cart);
  keys.x = 1;
  play(2);
  expect([player.net.controller, cart.net.controller]).toEqual([undefined, peer]);
  expect([prediction.entity, steering.entity?.id, player.position.x]).toEqual([undefined, cart.id, 0]);
  const { z } = cart.position;
  expect(z).toBeGreaterThan(10);

  driver.give(peer, player);
  play(2);
  expect([prediction.entity?.id, steering.entity, cart.position.z]).toEqual([player.id, undefined, z]);
  expect(player.position.x).toBeGreaterThan(5);
});

test("giving an entity to another peer takes it from the first", () => {
  const { net, keys, play, player, prediction, driver, peer } = setUp();
  const other = net.join();
  play(1);
  driver.give(net.peerOf(other), player);
  keys.x = 1;
  play(1);
  expect([driver.entityOf(peer), prediction.entity, player.position.x]).toEqual([undefined, undefined, 0]);
});

test("prediction ends when the entity despawns", () => {
  const { server, play, player, prediction, driver, peer } = setUp(POOR);
  server.despawn(player);
  play(1);
  expect([driver.entityOf(peer), prediction.entity, prediction.state]).toEqual([undefined, undefined, undefined]);
});

test("AI takes the same step, but not on an entity that a peer controls", () => {
  const { server, driver, player } = setUp();
  const wolf = server.spawn(Player, { speed: 30 });
  driver.step(wolf, { x: 1, jump: false, yaw: 0 });
  expect(wolf.position.x).toBe(1);
  expect(() => driver.step(player, { x: 1, jump: false, yaw: 0 })).toThrow("release(peer) first");
});

test("a step that throws for one entity does not stop the others", () => {
  const { server, net, play, player } = setUp({}, (stepped, _input, _seconds, { idle }) => {
    if (idle && stepped.speed === 0) throw new Error("stuck");
    stepped.position.z++;
  });
  net.join();
  play(1);
  const [, other] = server.query(Player);
  // The other has no client to send it input, so it first waits for that.
  net.step(15);
  player.speed = 0;
  expect(() => net.run(2)).toThrow("stuck");
  expect(other.position.z).toBeGreaterThan(85);
});

/** A second client that writes the input command by hand. */
function cheater({ net, play, server }: ReturnType<typeof setUp>) {
  const client = net.join();
  play(1);
  const Inputs = predicted({ Walk }).commands?.WalkInputs as CommandDefinition;
  const send = (first: number, count: number, term = 1) =>
    client.send(Inputs, { term, first, inputs: Array(count).fill({ x: 1, jump: false, yaw: 0 }) });
  return { send, player: server.query(Player)[1], peer: net.peerOf(client) };
}

test("sending inputs at twice the rate gets a client no further", () => {
  const world = setUp(POOR);
  const { send, player, peer } = cheater(world);
  let number = 1;
  world.keys.x = 1;
  world.play(60, () => {
    send(number++, 8);
    expect(world.driver.bufferSeconds(peer)).toBeLessThanOrEqual(0.5);
  });
  expect(player.position.x / world.player.position.x).toBeLessThan(1.02);
  expect(player.position.x).toBeGreaterThan(290);
});

test("holding inputs back does not let a client fall in slow motion", () => {
  const world = setUp();
  const { send, player } = cheater(world);
  player.position.y = 900;
  for (let number = 1; number <= 25; number++) {
    send(number, 1);
    world.play(0.2);
  }
  expect(player.rise).toBeLessThan(-20 * 4.5);
});

test("inputs of another term, repeated inputs and the highest numbers move an entity by one step each at most", () => {
  const world = setUp();
  const { send, player } = cheater(world);
  send(1, 16, 7);
  send(1, 0);
  world.play(1);
  expect(player.position.x).toBe(0);
  world.play(1, () => send(2 ** 31 - 17, 1));
  world.play(1, () => send(5, 16));
  expect(player.position.x).toBeCloseTo(5 / 30);
  expect([world.player.position.x, world.prediction.corrections]).toEqual([0, 0]);
});

test.each([0, 100, 200])("a player who spawns in the air falls with no correction, at %i ms", (roundTripMs) => {
  const { server, driver, peer, corrections, play, prediction } = setUp({ roundTripMs });
  const faller = server.spawn(Player, { position: { x: 0, y: 30, z: 0 } }, { owner: peer });
  driver.give(peer, faller);
  play(4);
  expect([prediction.entity?.id, faller.position.y, corrections]).toEqual([faller.id, 0, []]);
});

test("an entity waits half a second for its first input, and then falls without one", () => {
  const { server, driver, peer, net } = setUp();
  const faller = server.spawn(Player, { position: { x: 0, y: 30, z: 0 } }, { owner: peer });
  driver.give(peer, faller);
  net.step(15);
  expect(faller.position.y).toBe(30);
  net.step();
  expect(faller.position.y).toBeLessThan(30);
});

test("the server's buffer holds half a second, and beyond that only the newest tenth", () => {
  const { server, driver, peer, net, client } = setUp();
  const ticksWaitingAfter = (count) => {
    driver.give(peer, server.spawn(Player, {}, { owner: peer }));
    const inputs = Array(count).fill({ x: 0, jump: false, yaw: 0 });
    for (let term = 2; term <= 3; term++) client.send(Walk.inputs, { term, first: 1, inputs });
    net.step();
    return Math.round(30 * driver.bufferSeconds(peer));
  };
  expect([ticksWaitingAfter(15), ticksWaitingAfter(16)]).toEqual([14, 3]);
  expect(() => ticksWaitingAfter(17)).toThrow("a length of 17 is above its maxLength of 16");
});

test.each([
  [0.2, 6],
  [0.25, 7.5],
  [0.45, 7.5],
])("a frame %d s after the last makes up %d ticks", (seconds, ticks) => {
  const { net, client, keys, play, prediction } = setUp({ roundTripMs: 1000 });
  keys.x = 1;
  play(3);
  const before = prediction.state.position.x;
  net.run(seconds);
  client.frame();
  expect(Math.abs((prediction.state.position.x - before) * 6 - ticks)).toBeLessThanOrEqual(1.01);
});

test("a second prediction of one control is refused until the first has stopped", () => {
  const { client, prediction, play, player } = setUp();
  const again = () => predict(client, Walk, { step: walk, input: () => ({ x: 1, jump: false, yaw: 0 }) });
  expect(again).toThrow("predict: this client already predicts this control of Player; stop() that prediction first");
  prediction.stop();
  again();
  prediction.stop();
  expect(again).toThrow("already predicts");
  play(2);
  expect(player.position.x).toBeGreaterThan(5);
});

test("a control refuses fields that it cannot predict or send", () => {
  const Odd = entity({ friend: t.ref(), secret: t.int().serverOnly() });
  expect(() => control(Odd, { input: {}, predicts: ["friend"] })).toThrow("holds references or collections");
  expect(() => control(Odd, { input: {}, predicts: ["secret"] })).toThrow("use predictingOnly()");
  expect(() => control(Odd, { input: { at: t.ref() }, predicts: [] })).toThrow("send those in a command");
});

test("whatever the faults and pushes, the predicted state ends equal to the server's", () => {
  const share = fc.double({ min: 0, max: 0.4, noNaN: true });
  const faults = fc.record({
    seed: fc.nat(),
    ordered: fc.boolean(),
    roundTripMs: fc.nat(400),
    jitterMs: fc.nat(100),
    loss: share,
    duplication: share,
    reordering: share,
  });
  const move = fc.record({
    x: fc.integer({ min: -1, max: 1 }),
    jump: fc.boolean(),
    push: fc.nat(2),
    hides: fc.boolean(),
  });
  fc.assert(
    fc.property(faults, fc.array(move, { maxLength: 10 }), ({ seed, ordered, roundTripMs, ...rest }, moves) => {
      const { net, keys, play, player, prediction, shown } = setUp({ seed, ordered, roundTripMs });
      net.setConditions(rest);
      for (const { x, jump, push, hides } of moves) {
        Object.assign(keys, { x, jump });
        player.position.z += push;
        play(0.4);
        if (hides) net.run(0.5);
      }
      Object.assign(keys, { x: 0, jump: false });
      net.heal();
      play(6);
      const { position, rise, yaw } = player;
      expect(prediction.state).toEqual({ position: { ...position }, rise, yaw });
      expect(shown().x).toBeCloseTo(position.x, 6);
    }),
    { numRuns: 40, seed: 5 },
  );
});
