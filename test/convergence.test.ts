import fc from "fast-check";
import { expect, test } from "vitest";
import { createServer, defineGame, entity, Random, singleton, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { expectMirrored, peerOf, visibility } from "./support/world-model.ts";

const Walker = entity({
  position: t.position(),
  speed: t.float({ min: -50, max: 50, precision: 0.01 }),
  health: t.int({ min: 0, max: 100 }),
  label: t.string({ maxLength: 12 }),
  friend: t.ref(),
  order: t.optional(struct({ target: t.ref(), urgent: t.bool() })),
});
const Pebble = entity({ position: t.position2d(), health: t.int({ min: 0, max: 100 }) }, { cullDistance: 40 });
const Scroll = entity(
  { position: t.position(), health: t.int({ min: 0, max: 100 }), text: t.bytes({ maxLength: 20_000 }) },
  { cullDistance: 100 },
);
const Rule = entity({ health: t.int({ min: 0, max: 100 }), friend: t.ref() });
const Score = singleton({ points: t.int() });
const game = defineGame({ entities: { Walker, Pebble, Scroll, Rule }, singletons: { Score } });
const CULL = new Map([
  [Walker, 150],
  [Pebble, 40],
  [Scroll, 100],
  [Rule, Infinity],
]);

/** Plays a random script against a server, and remembers where each peer last looked from. */
class Script {
  living = [];
  drifting = new Map();
  viewpoints = new Map();

  constructor(net, random) {
    this.net = net;
    this.server = net.server;
    this.random = random;
    this.server.onTick(() => {
      for (const [mover, [dx, dy]] of this.drifting) {
        if (!mover.alive) continue;
        mover.position.x += dx;
        mover.position.y += dy;
      }
      for (const peer of this.server.peers) {
        const position = peer.viewTarget?.position;
        if (position !== undefined) this.viewpoints.set(peer, { position: { ...position } });
      }
    });
  }

  point(definition) {
    const along = () => this.random.between(-220, 220);
    return definition === Pebble ? { x: along(), y: along() } : { x: along(), y: along() / 4, z: along() };
  }

  any() {
    this.living = this.living.filter((one) => one.alive);
    return this.random.pick(this.living);
  }

  spawn() {
    const definition = this.random.pick([Walker, Walker, Walker, Pebble, Pebble, Scroll, Rule]);
    const values = definition === Rule ? {} : { position: this.point(definition) };
    const owner = this.random.chance(0.1) ? this.random.pick(this.server.peers) : undefined;
    this.living.push(this.server.spawn(definition, values, { owner }));
  }

  write(one) {
    const { random } = this;
    one.health = Math.floor(random.between(0, 100));
    if ("friend" in one && random.chance(0.5)) one.friend = random.chance(0.8) ? this.any() : undefined;
    if (one.is(Scroll)) one.text = new Uint8Array(random.pick([0, 10, 900, 3000, 19_000])).fill(one.health);
    if (!one.is(Walker)) return;
    one.speed = random.between(-50, 50);
    if (random.chance(0.3)) one.label = "é".repeat(random.between(0, 12));
    if (random.chance(0.3)) one.order = random.chance(0.7) ? { target: this.any(), urgent: true } : undefined;
  }

  giveAway(one) {
    const owner = this.random.pick([undefined, this.any(), ...this.server.peers.filter((peer) => peer.connected)]);
    let link = owner;
    while (link?.alive && link !== one) link = link.owner;
    if (link !== one) one.owner = owner;
  }

  act() {
    const { random, server } = this;
    const one = this.any();
    const peer = random.pick(server.peers);
    const roll = random.next();
    if (one === undefined || roll < 0.22) this.spawn();
    else if (roll < 0.32) server.despawn(one);
    else if (roll < 0.55) this.write(one);
    else if (roll < 0.6) this.giveAway(one);
    else if (roll < 0.63) server.state(Score).points++;
    else if (roll < 0.69 && peer !== undefined) peer.viewTarget = one;
    else if (one.is(Rule)) return;
    else if (roll < 0.78) one.position = this.point(one.is(Pebble) ? Pebble : Walker);
    else if (roll < 0.92) this.drifting.set(one, [random.between(-2, 2), random.between(-0.5, 0.5)]);
    else this.drifting.delete(one);
  }
}

function expectExactView(script, client, seen) {
  const peer = script.net.peerOf(client);
  expect(client.closeReason).toBeUndefined();
  expect(client.state(Score).points).toBe(script.server.state(Score).points);
  expect(client.viewTarget?.id).toBe(peer.viewTarget?.id);
  let held = 0;
  for (const [definition, cullDistance] of CULL) {
    for (const original of script.server.query(definition)) {
      const mirrored = client.get(original);
      const verdict = visibility(peer, script.viewpoints.get(peer), original, cullDistance);
      if (verdict !== "may")
        expect(mirrored !== undefined, `${original.id} ${verdict} be seen`).toBe(verdict === "must");
      if (mirrored === undefined) continue;
      held++;
      expect(mirrored.owned).toBe(peerOf(original) === peer);
      expect(seen.get(mirrored), "callbacks add up to the state").toEqual({ health: mirrored.health });
      for (const name of Object.keys(definition.fields)) {
        expectMirrored(client, mirrored[name], original[name], 0.00501, `${original.id}.${name}`);
      }
    }
  }
  expect(client.count()).toBe(held);
  expect(seen.size).toBe(held);
}

/** Rebuilds part of the state from callbacks alone. */
function follow(client) {
  const seen = new Map();
  for (const definition of CULL.keys()) {
    client.onEnter(definition, (one) => seen.set(one, { health: one.health }));
    client.onLeave(definition, (one) => expect(seen.delete(one)).toBe(true));
    client.onChange(definition, "health", (one, health, previous) => {
      expect(previous).toBe(seen.get(one).health);
      seen.set(one, { health });
    });
  }
  return seen;
}

const share = (max) => fc.integer({ min: 0, max }).map((percent) => percent / 100);
const network = fc.record({
  ordered: fc.boolean(),
  roundTripMs: fc.constantFrom(0, 40, 150, 400, 1300),
  jitterMs: fc.constantFrom(0, 20, 120),
  loss: share(30),
  duplication: share(25),
  reordering: share(25),
  bytesPerSecond: fc.constantFrom(Infinity, Infinity, 40_000),
});

test("after any script of spawns, writes, moves and faults, each client holds exactly what it may see", () => {
  const scenario = fc.record({
    seed: fc.integer(),
    networks: fc.array(network, { minLength: 1, maxLength: 3 }),
    ticks: fc.integer({ min: 10, max: 250 }),
    actionsPerTick: fc.constantFrom(0.2, 2, 8),
    startTick: fc.constantFrom(0, 2 ** 16 - 50, 2 ** 31 - 50, 2 ** 32 - 50),
  });
  const property = fc.property(scenario, ({ seed, networks, ticks, actionsPerTick, startTick }) => {
    const random = new Random(seed);
    const net = simulate(createServer(game, { startTick, handshakeSeconds: 120, timeoutSeconds: 120 }), { seed });
    const script = new Script(net, random);
    const clients = networks.map((options) => net.join({ ...options, timeoutSeconds: 120 }));
    const seen = clients.map(follow);
    for (let i = 0; i < 40; i++) script.spawn();
    for (let tick = 0; tick < ticks; tick++) {
      for (let left = actionsPerTick; left > random.next(); left--) script.act();
      // Blackouts, some of them longer than the history, and lulls long enough for entities to fall asleep.
      if (random.chance(0.02)) net.setConditions({ loss: random.pick([1, 0.2, 0, 0]) }, random.pick(clients));
      net.step(random.chance(0.02) ? 70 : 1);
    }
    script.drifting.clear();
    net.heal();
    net.settle();
    for (const [i, client] of clients.entries()) expectExactView(script, client, seen[i]);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 120) });
});
