import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { film } from "./support/frames.ts";

const at = (x, y = 0, z = 0) => ({ x, y, z });
const hitShapes = {
  body: { radius: 0.3, from: at(0, -0.5), to: at(0, 0.5) },
  nose: { radius: 0.1, at: at(0, 1, -1) },
};
const Wolf = entity({ position: t.position(), yaw: t.angle() }, { hitShapes });
const Drone = entity({ position: t.position(), rotation: t.quaternion() }, { hitShapes });
const Chip = entity({ position: t.position2d() }, { hitShapes: { disc: { radius: 1, at: { x: 0, y: 2 } } } });
const Rock = entity({ position: t.position() });
const Shoot = command({ target: t.ref(Wolf), aim: t.position(), time: t.float64() });
const game = defineGame({ entities: { Wolf, Drone, Chip, Rock }, commands: { Shoot } });
const DOWN = at(0, -1);

function start(link = { roundTripMs: 200 }, serverOptions = {}) {
  const net = simulate(createServer(game, serverOptions), link);
  const client = net.join({ ...link, at: [0, 0, 0] });
  net.settle();
  const { server } = net;
  const peer = net.peerOf(client);
  const spawn = (...args) => {
    const spawned = server.spawn(...args);
    net.run(1.5);
    return spawned;
  };
  return { net, client, server, peer, spawn, ago: (seconds) => server.rewind(peer, server.time - seconds) };
}

describe("shots at what a client shows, at 200 ms and 5% loss with targets at 5 m/s", () => {
  test.each([
    [30, Infinity],
    [30, 10],
    [30, 5],
    [30, 4],
    [60, Infinity],
    [120, 10],
  ])("hit at %d ticks and %d updates a second", (tickRate, updatesPerSecond) => {
    const { net, client, server } = start({ roundTripMs: 200, jitterMs: 20, loss: 0.05 }, { tickRate });
    const wolves = [0, 1, 2].map(() => server.spawn(Wolf, {}, { updatesPerSecond }));
    server.onTick(() => {
      for (const [i, wolf] of wolves.entries()) {
        const radius = 5 * (i + 1);
        wolf.position = at(
          radius * Math.cos((5 * server.time) / radius),
          0,
          radius * Math.sin((5 * server.time) / radius),
        );
      }
    });
    const counts = { shots: 0, claimed: 0, estimated: 0, present: 0 };
    server.onCommand(Shoot, (peer, { target, aim, time }) => {
      const hits = (rewound) => rewound.ray(at(aim.x, 9, aim.z), DOWN).some((hit) => hit.entity === target);
      counts.shots++;
      counts.claimed += hits(server.rewind(peer, time));
      counts.estimated += hits(server.rewind(peer));
      counts.present += Math.hypot(target.position.x - aim.x, target.position.z - aim.z) <= 0.3;
    });
    net.run(3);
    let frame = 0;
    const play = () => {
      client.frame();
      const aims = client.query(Wolf).map((target) => ({ target, aim: client.interpolate(target, "position") }));
      if (++frame % 5 === 0) client.send(Shoot, { ...aims[frame % 3], time: client.shownTime });
    };
    film(net, 250, play, 61);
    expect(counts.shots).toBeGreaterThan(3000);
    expect(counts.claimed / counts.shots).toBeGreaterThanOrEqual(0.99);
    expect(counts.estimated / counts.shots).toBeGreaterThan(0.7);
    expect(counts.present / counts.shots).toBeLessThan(0.01);
  });
});

describe("the moment", () => {
  test("can lie between ticks", () => {
    const { net, server, spawn, ago } = start();
    const wolf = spawn(Wolf);
    server.onTick(() => (wolf.position.x += 1));
    net.run(2);
    const rewound = ago(8.25 / 30);
    expect(rewound.clamped).toBe(false);
    expect(rewound.positionOf(wolf).x).toBeCloseTo(wolf.position.x - 8.25);
    expect(rewound.sphere(at(wolf.position.x - 8.25), 0)).toHaveLength(1);
  });

  test("is clamped to what the round trip and the reported delay make plausible", () => {
    const { server, peer, ago } = start({ roundTripMs: 40, interpolationDelaySeconds: 0.2 });
    const ages = [0.9, Infinity, -5, -Infinity, Number.NaN].map((claim) => server.time - ago(claim).time);
    expect(ages.map((age) => age.toFixed(2))).toEqual(["0.49", "0.49", "0.12", "0.12", "0.26"]);
    expect([ago(0.9).clamped, server.rewind(peer).clamped]).toEqual([true, false]);
  });

  test.each([10, 30, 240])("reaches back one second and no further at %d ticks a second", (tickRate) => {
    const { net, server, spawn, ago } = start({ roundTripMs: 200, interpolationDelaySeconds: 5 }, { tickRate });
    const wolf = spawn(Wolf);
    server.onTick((seconds) => (wolf.position.x += 24 * seconds));
    net.run(3);
    expect(ago(3).positionOf(wolf).x).toBeCloseTo(wolf.position.x - 24);
    expect(ago(3).ray(at(wolf.position.x - 24, 5), DOWN)).toHaveLength(1);
  });

  test("finds a dormant entity where it was last sent", () => {
    const { net, client, server, spawn, ago } = start();
    const wolf = spawn(Wolf);
    server.onTick(() => (wolf.position.x += 1));
    net.run(1);
    wolf.net.dormancy = "dormant";
    net.run(0.8);
    expect(ago(0.3).positionOf(wolf).x).toBeCloseTo(client.get(wolf).position.x);
  });

  test("cannot be kept for a later tick", () => {
    const { net, ago } = start();
    const rewound = ago(0.3);
    net.step();
    expect(() => rewound.sphere(at(0), 1)).toThrow("from an earlier tick");
  });
});

describe("a rewind never hits", () => {
  const everything = (rewound) => rewound.sphere(at(0), 500).length;

  test.each([
    ["server.teleport", (server, wolf) => server.teleport(wolf, at(5))],
    ["a long jump", (_server, wolf) => (wolf.position.x = 60)],
  ])("across %s, from the tick in which that happens", (_, jump) => {
    const { net, server, spawn, ago } = start();
    const wolf = spawn(Wolf);
    jump(server, wolf);
    const counts = [everything(ago(0.25))];
    net.step(8);
    counts.push(everything(ago(0.25)));
    net.step();
    expect([...counts, everything(ago(0.25))]).toEqual([0, 0, 1]);
    expect(ago(0.25).positionOf(wolf).x).toBe(wolf.position.x);
  });

  test("what has despawned, or the entity that took its place", () => {
    const { net, server, spawn, ago } = start();
    const wolf = spawn(Wolf);
    server.despawn(wolf);
    expect([everything(ago(0.3)), ago(0.3).positionOf(wolf)]).toEqual([0, undefined]);
    net.step();
    server.spawn(Wolf);
    expect(everything(ago(0.3))).toBe(0);
    net.step(8);
    expect(everything(ago(0.3))).toBe(0);
    net.step(3);
    expect(everything(ago(0.3))).toBe(1);
  });

  test("what the peer does not see, or did not see then", () => {
    const { net, spawn, ago } = start();
    spawn(Wolf, { position: at(400) });
    const lurker = spawn(Wolf, {}, { hidden: true });
    expect(everything(ago(0.3))).toBe(0);
    lurker.net.hidden = false;
    net.step(5);
    expect(everything(ago(0.3))).toBe(0);
    net.step(10);
    expect(everything(ago(0.3))).toBe(1);
  });

  test("the peer's own character", () => {
    const { net, peer, spawn, ago } = start();
    peer.viewTarget = spawn(Wolf, {}, { owner: peer });
    net.step();
    expect(everything(ago(0.3))).toBe(0);
  });
});

describe("shapes", () => {
  test("turn with the facing that the entity had", () => {
    const { net, spawn, ago } = start();
    const wolf = spawn(Wolf, { yaw: Math.PI / 2 });
    const drone = spawn(Drone, { rotation: { x: 0, y: -1, z: 0, w: 1 } });
    wolf.yaw = 0;
    net.step(2);
    const under = (x) =>
      ago(0.3)
        .ray(at(x, 5), DOWN)
        .map(({ entity, shape }) => [entity.id, shape]);
    expect([under(-1), under(1)]).toEqual([[[wolf.id, "nose"]], [[drone.id, "nose"]]]);
  });

  test("are hit nearest first, within the distance and of the types asked for", () => {
    const { spawn, ago } = start();
    const [far, near] = [spawn(Wolf, { position: at(120) }), spawn(Drone, { position: at(10) })];
    const ids = (options) =>
      ago(0.3)
        .ray(at(0), at(7), options)
        .map(({ entity }) => entity.id);
    expect([ids(), ids({ maxDistance: 100 }), ids({ type: Wolf })]).toEqual([[near.id, far.id], [near.id], [far.id]]);
    expect(ago(0.3).ray(at(0), at(1))[0]).toMatchObject({ shape: "body", distance: 9.7, point: at(9.7) });
    expect(ago(0.3).ray(at(10), at(0))).toEqual([]);
  });

  test("lie on the ground plane in a 2D world", () => {
    const { spawn, ago } = start();
    spawn(Chip, { position: { x: 3, y: 4 } });
    expect(ago(0.3).ray({ x: 3, y: 0 }, { x: 0, y: 1 })).toMatchObject([{ distance: 5, point: at(3, 0, 5) }]);
  });

  test("that are wrong or missing are refused by name", () => {
    const serve = (fields, shape) => () =>
      createServer(defineGame({ entities: { Bad: entity(fields, { hitShapes: { head: shape } }) } }));
    const placed = { position: t.position() };
    expect(serve({ n: t.int() }, { radius: 1 })).toThrow("Bad: hitShapes needs a t.position()");
    expect(serve(placed, { radius: -1 })).toThrow("Bad: hitShapes.head.radius: -1");
    expect(serve(placed, { radius: 1, from: at(0) })).toThrow("Bad: hitShapes.head: give a sphere");
    expect(() => start().ago(0).sphere(at(0), 1, { type: Rock })).toThrow("Rock: it cannot be rewound");
  });
});
