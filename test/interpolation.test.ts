import { describe, expect, test } from "vitest";
import { createServer, defineGame, entity, event, interpolator, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { film, steps } from "./support/frames.ts";

const Unit = entity({
  position: t.position(),
  yaw: t.angle(),
  rotation: t.quaternion(),
  fuel: t.float({ min: 0, max: 10, precision: 0.01 }),
});
const Spark = event({ n: t.int(), unit: t.ref(Unit) }, { interpolated: true });
const game = defineGame({ entities: { Unit }, events: { Spark } });

function start(link = {}, spawnOptions = {}, serverOptions = {}) {
  const net = simulate(createServer(game, serverOptions), link);
  const client = net.join({ ...link, at: [0, 0, 0] });
  const unit = net.server.spawn(Unit, {}, spawnOptions);
  net.settle();
  const seen = client.get(unit);
  const walk = () => net.server.onTick((seconds) => (unit.position.x += 3 * seconds));
  return { net, client, server: net.server, unit, seen, walk, x: () => client.interpolate(seen, "position").x };
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe("the delay", () => {
  test.each([1, 2, 3])("hides 30 ms of jitter and 5%% loss within 150 ms and with few guesses (seed %d)", (seed) => {
    const { net, client, server, unit, seen } = start({ seed, roundTripMs: 150, jitterMs: 30, loss: 0.05 });
    server.onTick(
      () => (unit.position = { x: 10 * Math.cos(server.time / 2), y: 0, z: 10 * Math.sin(server.time / 2) }),
    );
    net.run(1);
    const frames = film(net, 60, () => [client.motionOf(seen, "position"), client.interpolationDelaySeconds], 60);
    const share = (...kinds) => mean(frames.map(([motion]) => Number(kinds.includes(motion))));
    expect(share("frozen", "resting")).toBeLessThanOrEqual(0.005);
    expect(share("extrapolated")).toBeLessThanOrEqual(0.05);
    expect(mean(frames.map(([, delay]) => delay))).toBeLessThanOrEqual(0.15);
  });

  test("rises with jitter and falls again, gradually", () => {
    const { net, client, walk } = start({ roundTripMs: 100 });
    walk();
    const watch = () => film(net, 12, () => client.interpolationDelaySeconds, 60);
    const calm = watch();
    net.setConditions({ jitterMs: 150 });
    const rough = watch();
    net.heal();
    const healed = watch();
    expect(calm.at(-1)).toBeCloseTo(2 / 30);
    expect(rough.at(-1)).toBeGreaterThan(0.13);
    expect(healed.at(-1)).toBeCloseTo(2 / 30);
    expect(Math.max(...steps([...calm, ...rough, ...healed]).map(Math.abs))).toBeLessThan(0.1 / 60);
  });

  test.each([
    [30, 0.5],
    [120, 28 / 120],
  ])("is never more than half a second or 28 ticks (%d ticks a second)", (tickRate, mostSeconds) => {
    const { net, client, walk } = start({ roundTripMs: 100, ordered: true }, {}, { tickRate });
    walk();
    net.setConditions({ jitterMs: 1500 });
    expect(Math.max(...film(net, 15, () => client.interpolationDelaySeconds, 10))).toBeCloseTo(mostSeconds);
  });

  test("does not take a quiet world or a slow entity for a bad link", () => {
    const { net, client, walk } = start({ roundTripMs: 100 }, { updatesPerSecond: 3 });
    net.run(10);
    walk();
    net.run(10);
    expect(client.interpolationDelaySeconds).toBeCloseTo(2 / 30);
  });

  test("stays as it is set, whatever the link", () => {
    const { net, client, walk } = start({ jitterMs: 150, loss: 0.2, interpolationDelaySeconds: 0.05 });
    walk();
    net.run(5);
    expect(client.interpolationDelaySeconds).toBe(0.05);
  });

  test("shownTime is the server's time of what is shown", () => {
    const { net, client, server, unit, x } = start({ roundTripMs: 100 }, {}, { startTick: 3_000_000 });
    server.onTick(() => (unit.position.x = 3 * (server.time - 100_000)));
    net.run(2.01);
    expect(x()).toBeCloseTo(3 * (client.shownTime - 100_000), 2);
  });
});

describe("a late state", () => {
  test("is guessed for a quarter of a second, and then the entity waits", () => {
    const { net, client, seen, walk, x } = start();
    walk();
    net.run(3);
    net.setConditions({ loss: 1 });
    const motions = film(net, 1, () => client.motionOf(seen, "position"));
    expect([...new Set(motions)]).toEqual(["interpolated", "extrapolated", "frozen"]);
    expect(x() - seen.position.x).toBeCloseTo(0.75);
  });

  test("that shows the guess wrong is blended in without a jump", () => {
    const { net, unit, walk, x } = start();
    const stop = walk();
    net.run(3);
    stop();
    net.setConditions({ loss: 1 });
    const shown = film(net, 0.25, x);
    net.heal();
    shown.push(...film(net, 1.5, x));
    expect(Math.max(...shown)).toBeGreaterThan(unit.position.x + 0.3);
    expect(Math.max(...steps(shown).map(Math.abs))).toBeLessThan((1.2 * 3) / 144);
    expect(shown.at(-1)).toBeCloseTo(unit.position.x);
  });

  test("turns angles and rotations the short way, and keeps floats within their bounds", () => {
    const { net, client, server, unit, seen } = start();
    let turned = 0;
    const stop = server.onTick(() => {
      turned += 0.05;
      const rotation = { x: 0, y: Math.sin(turned / 2), z: 0, w: Math.cos(turned / 2) };
      Object.assign(unit, { yaw: turned, rotation, fuel: 3.3 * turned });
    });
    net.run(2);
    stop();
    net.setConditions({ loss: 1 });
    const read = () => ["yaw", "rotation", "fuel"].map((field) => client.interpolate(seen, field));
    const frames = film(net, 0.3, read);
    net.heal();
    frames.push(...film(net, 1.5, read));
    expect(frames.some(([yaw]) => yaw < 0)).toBe(true);
    for (const [yaw, { y, w }, fuel] of frames) {
      expect(Math.cos(yaw)).toBeLessThan(-0.9);
      expect(Math.abs(y)).toBeGreaterThan(0.95);
      expect(Math.hypot(y, w)).toBeCloseTo(1, 9);
      expect(fuel).toBeLessThanOrEqual(10);
    }
  });

  test("that is a teleport snaps, and leaves nothing of the guess", () => {
    const { net, server, unit, walk, x } = start();
    const stop = walk();
    net.run(3);
    stop();
    net.setConditions({ loss: 1 });
    server.teleport(unit, { x: -5, y: 0, z: 0 });
    const shown = film(net, 0.25, x);
    net.heal();
    shown.push(...film(net, 1, x));
    expect(new Set(shown.filter((value) => value < 8))).toEqual(new Set([-5]));
  });

  test.each([
    [true, Infinity],
    [false, Infinity],
    [true, 5],
    [false, 5],
    [true, 4],
    [true, 20],
  ])("is not mistaken for a stop, which never overshoots (ordered: %s, %d updates a second)", (ordered, rate) => {
    for (let ticks = 60; ticks < 68; ticks++) {
      const { net, client, unit, seen, walk, x } = start({ ordered, roundTripMs: 60 }, { updatesPerSecond: rate });
      const stop = walk();
      film(net, ticks / 30, x);
      stop();
      expect(Math.max(...film(net, 1.5, x))).toBeCloseTo(unit.position.x, 3);
      expect(client.motionOf(seen, "position")).toBe("resting");
    }
  });
});

describe("an interpolator", () => {
  test("gives the numbers that interpolate gives, through guesses and their blending away", () => {
    const { net, client, server, unit, seen } = start({ seed: 3, roundTripMs: 100, jitterMs: 80, loss: 0.4 });
    server.onTick(() => {
      const [x, y] = [Math.cos(server.time), Math.sin(server.time)];
      Object.assign(unit, { position: { x, y, z: 1 }, yaw: server.time, rotation: { x, y, z: 0, w: 1 } });
    });
    const fields = ["position", "yaw", "rotation"].map((name) => [name, interpolator(client, Unit, name)]);
    const motions = film(net, 5, () => {
      for (const [name, partsOf] of fields) {
        const value = client.interpolate(seen, name);
        const expected = typeof value === "number" ? [value] : Object.values(value);
        expect(Array.from(partsOf(seen)).slice(0, expected.length)).toEqual(expected.map((n) => expect.closeTo(n, 9)));
      }
      return client.motionOf(seen, "position");
    });
    expect(motions).toContain("extrapolated");
  });

  test("refuses a field that is not smooth, and an entity of another type", () => {
    const [Lamp, Post] = [entity({ glow: t.float(), on: t.bool() }), entity({ glow: t.float() })];
    const net = simulate(defineGame({ entities: { Lamp, Post } }));
    const client = net.join();
    const post = net.server.spawn(Post);
    net.settle();
    expect(() => interpolator(client, Lamp, "on")).toThrow("Lamp.on: only floats");
    expect(() => interpolator(client, Lamp, "glow")(client.get(post))).toThrow("Lamp.glow: expected Lamp, not Post");
  });
});

describe("an interpolated event", () => {
  test("is handled in the first frame that shows its tick", () => {
    const { net, client, server } = start({ roundTripMs: 100, jitterMs: 20 }, {}, { startTick: 65_500 });
    const lateness = [];
    client.onEvent(Spark, ({ n }) => lateness.push(client.shownTime - n / 30));
    client.frame();
    server.every(0.1, () => server.broadcast(Spark, { n: server.tick }));
    film(net, 3, () => client.frame());
    expect(lateness.length).toBeGreaterThan(25);
    expect(Math.min(...lateness)).toBeGreaterThan(-1e-9);
    expect(Math.max(...lateness)).toBeLessThan(1.11 / 144);
  });

  test("is handled in a hidden tab, which has no frames and no timers", () => {
    const { net, client, server } = start();
    const heard = [];
    client.onEvent(Spark, ({ n }) => heard.push(n));
    client.frame();
    net.setHidden(client, true);
    server.broadcast(Spark, { n: 1 });
    net.run(0.6);
    expect(heard).toEqual([1]);
  });

  test("is handled early and in order once 1,024 are waiting, and at once on closing", () => {
    const { net, client, server } = start({ interpolationDelaySeconds: 5 });
    const heard = [];
    client.onEvent(Spark, ({ n }) => heard.push(n));
    for (let n = 0; n < 1027; n++) server.broadcast(Spark, { n });
    net.run(1);
    expect(heard).toEqual([0, 1, 2]);
    client.close();
    net.step();
    expect(heard).toEqual([...Array(1027).keys()]);
  });

  test("still names an entity that despawned while it waited", () => {
    const { net, client, server, unit, seen } = start({ interpolationDelaySeconds: 0.5 });
    const named = [];
    client.onEvent(Spark, (spark) => named.push([spark.unit === seen, seen.alive]));
    server.broadcast(Spark, { n: 0, unit });
    net.step(2);
    server.despawn(unit);
    net.run(1);
    expect(named).toEqual([[true, false]]);
  });
});
