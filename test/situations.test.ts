import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, Random, singleton, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { film, steps, stepUntil } from "./support/frames.ts";
import { LINKS } from "./support/links.ts";
import { countRetained } from "./support/retained.ts";

const Unit = entity({
  position: t.position(),
  health: t.int({ min: 0, max: 100 }).default(100),
  mana: t.float({ min: 0, max: 10, precision: 0.01 }),
  yaw: t.angle(),
  gear: struct({ weight: t.float() }),
  get friend() {
    return t.ref(Unit);
  },
});
const Score = singleton({ points: t.int() });
const Hit = command({ target: t.ref(Unit) });
const Count = command({ n: t.int() });
const Counted = event({ n: t.int() });
const game = defineGame({ entities: { Unit }, singletons: { Score }, commands: { Hit, Count }, events: { Counted } });

const at = (x, z = 0) => ({ position: { x, y: 0, z } });

describe.each(LINKS)("on %s", (_, link) => {
  function start(serverOptions = {}, seed = 1) {
    const net = simulate(createServer(game, serverOptions), { ...link, seed });
    const client = net.join({ at: [0, 0, 0] });
    net.settle();
    return { net, client, server: net.server };
  }

  /** What the next tick sends is lost. An ordered link sends it again later. */
  function loseNextTick(net) {
    net.setConditions({ loss: 1 });
    net.step();
    net.run(link.ordered ? 0.1 : 0);
    net.setConditions({ loss: link.loss ?? 0 });
  }

  test.each([13, 20, 45, 90, 400, 4000])(
    "an entity leaves when it and its viewer both move %d m apart in one tick, out of range",
    (metres) => {
      const { net, client, server } = start();
      const viewer = server.spawn(Unit, at(-70));
      const other = server.spawn(Unit, at(70));
      net.peerOf(client).viewTarget = viewer;
      net.settle();
      const leaves = [];
      client.onLeave(Unit, (unit, reason) => leaves.push([unit.id, reason]));
      viewer.position.x -= metres;
      other.position.x += metres;
      net.settle();
      expect(leaves).toEqual([[other.id, "out-of-range"]]);
      expect(client.query(Unit).map(({ id }) => id)).toEqual([viewer.id]);
    },
  );

  test("a reference that arrives before its target reads as absent, then resolves and fires its callback", () => {
    const { net, client, server } = start();
    const far = server.spawn(Unit, at(900));
    const near = server.spawn(Unit, { friend: far });
    const changes = [];
    client.onChange(Unit, "friend", (unit, friend, previous) => changes.push([unit.id, friend?.id, previous?.id]));
    net.settle();
    expect(client.get(near).friend).toBeUndefined();
    far.position.x = 10;
    net.settle();
    expect(client.get(near).friend.id).toBe(far.id);
    far.position.x = 900;
    net.settle();
    expect(changes).toEqual([
      [near.id, far.id, undefined],
      [near.id, undefined, far.id],
    ]);
  });

  test("entities that refer to each other find each other, even when they arrive many packets apart", () => {
    const { net, client, server } = start();
    const first = server.spawn(Unit, at(1));
    for (let i = 0; i < 2000; i++) server.spawn(Unit, at(50));
    const last = server.spawn(Unit, { ...at(100), friend: first });
    first.friend = last;
    const told = [];
    client.onEnter(Unit, (unit) => unit.id === first.id && told.push(unit.friend?.id));
    client.onChange(Unit, "friend", (unit, friend) => unit.id === first.id && told.push(friend?.id));
    net.heal();
    net.settle();
    expect(told).toEqual([undefined, last.id]);
    expect(client.get(first).friend.friend).toBe(client.get(first));
  });

  test("a command that names an entity never reaches the one that took its slot", () => {
    const { net, client, server } = start();
    const targets = [];
    server.onCommand(Hit, (_peer, { target }) => targets.push(target));
    const old = server.spawn(Unit);
    net.settle();
    const stale = client.get(old);
    client.send(Hit, { target: stale });
    net.settle();
    server.despawn(old);
    net.step();
    const heir = server.spawn(Unit);
    expect(heir.id % 2 ** 22, "the slot is reused").toBe(old.id % 2 ** 22);
    client.send(Hit, { target: stale });
    net.settle();
    client.send(Hit, { target: stale });
    client.send(Hit, { target: client.get(heir) });
    net.settle();
    expect(targets.map((target) => target?.id)).toEqual([old.id, undefined, undefined, heir.id]);
  });

  test("an entity spawned and despawned in one tick reaches no client", () => {
    const { net, client, server } = start();
    const peer = net.peerOf(client);
    const holder = server.spawn(Unit);
    const entered = [];
    client.onEnter(Unit, ({ id }) => entered.push(id));
    const stop = server.onTick(() => {
      const brief = server.spawn(Unit, at(3), { owner: server.tick % 2 ? peer : undefined });
      server.spawn(Unit, { friend: brief }, { owner: brief });
      brief.health--;
      holder.friend = brief;
      if (server.tick % 3 === 0) peer.viewTarget = brief;
      if (server.tick % 5 === 0) server.query(Unit, { near: holder.position, radius: 9 });
      server.despawn(brief);
    });
    net.step(60);
    stop();
    net.settle();
    expect(entered).toEqual([holder.id]);
    expect(client.get(holder).friend).toBeUndefined();
    expect(server.count(Unit)).toBe(1);
  });

  test("an hour of changes with nobody connected retains nothing, and the first client gets the present", () => {
    const server = createServer(game, { tickRate: 10 });
    const net = simulate(server, link);
    const random = new Random(5);
    const anywhere = () => at(random.between(-90, 90), random.between(-90, 90));
    const units = Array.from({ length: 40 }, () => server.spawn(Unit, anywhere()));
    const stop = server.onTick(() => {
      const index = server.tick % units.length;
      server.despawn(units[index]);
      units[index] = server.spawn(Unit, { ...anywhere(), friend: random.pick(units) });
      server.spawn(Unit, at(5000 * Math.sin(server.tick), server.tick / 10), { owner: units[index] });
      Object.assign(random.pick(units), anywhere(), { health: server.tick % 100 });
      server.state(Score).points++;
      server.broadcast(Counted, { n: 1 });
      server.after(2, () => {});
      server.after(9000, () => {})();
    });
    net.run(120);
    const early = countRetained(server);
    net.run(3480);
    // Tables grow in steps until they fit the busiest tick. A leak of one item a tick would add over 30,000.
    expect(countRetained(server) - early).toBeLessThan(5000);

    stop();
    const client = net.join({ at: [0, 0, 0] });
    net.settle();
    expect(client.state(Score).points).toBe(36_000);
    expect(units.map((unit) => client.get(unit).health)).toEqual(units.map((unit) => unit.health));
    expect(client.bytesReceived).toBeLessThan(5000);
  });

  test("an entity's last change arrives although its packet is lost and later ones are acknowledged", () => {
    const { net, client, server } = start();
    const quiet = server.spawn(Unit);
    const busy = server.spawn(Unit);
    server.onTick(() => (busy.yaw += 0.1));
    net.run(3);
    for (let round = 1; round <= 20; round++) {
      quiet.health = round;
      quiet.position.x = round;
      loseNextTick(net);
      net.run(1 + round / 10);
      expect(client.get(quiet)).toMatchObject({ health: round, position: { x: round } });
    }
  });

  test.each([16, 31, 32])("nothing changes when the tick passes 2^%d", (power) => {
    function play(startTick) {
      const { net, client, server } = start({ startTick });
      const unit = server.spawn(Unit);
      server.onTick(() => (unit.position.x += 0.25));
      server.every(0.5, () => unit.health--);
      const seen = film(net, 12, () => {
        const mirrored = client.get(unit);
        const shown = mirrored && client.interpolate(mirrored, "position").x;
        return [mirrored?.position.x, mirrored?.health, shown, client.serverTime - server.time];
      });
      return { seen, tick: server.tick };
    }
    // Work is staggered by tick number, so the run to compare with starts at the same point of that cycle.
    const startTick = 2 ** power - 200;
    const wrapped = play(startTick);
    const plain = play(startTick % 480);
    expect(wrapped.tick).toBeGreaterThan(2 ** power + 100);
    expect(plain.seen.at(-1)[0]).toBeGreaterThan(80);
    expect(wrapped.seen).toEqual(plain.seen.map((frame) => frame.map((value) => value && expect.closeTo(value, 3))));
  });

  test("nothing changes when packet and segment numbers pass 2^16 in both directions", () => {
    const TICKS = 67_000;
    const { net, client, server } = start();
    const packets = net.record(client);
    const unit = server.spawn(Unit);
    const next = { up: 0, down: 0 };
    let outOfOrder = 0;
    server.onCommand(Count, (_peer, { n }) => (outOfOrder += Number(n !== next.up++)));
    client.onEvent(Counted, ({ n }) => (outOfOrder += Number(n !== next.down++)));
    // One message a tick makes one segment a tick.
    for (let n = 0; n < TICKS; n++) {
      client.send(Count, { n });
      server.broadcast(Counted, { n });
      unit.position.x = (n % 1000) / 10;
      net.step();
    }
    net.settle();
    expect(Math.min(packets.toClient.length, packets.toServer.length)).toBeGreaterThan(2 ** 16);
    expect({ ...next, outOfOrder }).toEqual({ up: TICKS, down: TICKS, outOfOrder: 0 });
    expect(client.get(unit).position.x).toBe(99.9);
    expect(client.roundTripMs).toBeLessThan(400);
  });

  test("assigning NaN or a value out of range throws, names the field, and sends nothing", () => {
    const { net, client, server } = start();
    const unit = server.spawn(Unit, { ...at(4), mana: 2 });
    net.settle();
    const before = [unit.toJSON(), client.get(unit).toJSON()];
    expect(() => (unit.health = 120)).toThrow("Unit.health: 120 is above its max of 100");
    expect(() => (unit.health = Number.NaN)).toThrow("Unit.health: NaN is not a number");
    expect(() => (unit.mana = -1)).toThrow("Unit.mana: -1 is below its min of 0");
    expect(() => (unit.yaw = Infinity)).toThrow("Unit.yaw: Infinity is not a finite number");
    expect(() => (unit.position.y = Number.NaN)).toThrow("Unit.position.y: NaN");
    expect(() => (unit.position = { x: 9, y: 9, z: 1e6 })).toThrow("Unit.position.z: 1000000 is above");
    expect(() => (unit.gear = { weight: Number.NaN })).toThrow("Unit.gear.weight: NaN");
    expect(() => server.teleport(unit, { x: 9, y: Number.NaN, z: 0 })).toThrow("Unit.position.y: NaN");
    expect(() => server.spawn(Unit, { health: -1 })).toThrow("Unit.health: -1 is below");
    expect(() => server.broadcast(Counted, { n: Number.NaN })).toThrow("Counted.n: NaN");
    expect(() => client.send(Count, { n: 2 ** 31 })).toThrow("Count.n: 2147483648 is above");
    net.settle();
    expect([unit.toJSON(), client.get(unit).toJSON()]).toEqual(before);
    expect([client.count(), client.connected]).toEqual([1, true]);
  });

  describe.each([
    ["server.teleport over 8 m", 8, (server, unit, x) => server.teleport(unit, { x, y: 0, z: unit.position.z })],
    ["a jump of 60 m", 60, (_server, unit, x) => (unit.position.x = x)],
  ])("%s", (_how, metres, jump) => {
    test.each([
      ["at rest", 0, false],
      ["walking", 0.1, false],
      ["at rest, with its packet lost", 0, true],
      ["walking, with its packet lost", 0.1, true],
    ])("snaps an entity that is %s", (_state, pace, isLost) => {
      for (let seed = 1; seed <= 8; seed++) {
        const { net, client, server } = start({}, seed);
        const unit = server.spawn(Unit);
        server.onTick(() => (unit.position.z += pace));
        stepUntil(net, () => client.get(unit));
        net.step(seed * seed);
        jump(server, unit, metres);
        if (isLost) loseNextTick(net);
        const shown = film(net, 2, () => client.interpolate(client.get(unit), "position").x);
        expect(steps([0, ...shown]).filter(Boolean), `seed ${seed}`).toEqual([metres]);
      }
    });
  });

  test("a short move that is no teleport slides", () => {
    const { net, client, server } = start();
    const unit = server.spawn(Unit);
    net.settle();
    net.heal();
    unit.position.x = 8;
    const shown = film(net, 1, () => client.interpolate(client.get(unit), "position").x);
    expect(steps(shown).filter(Boolean).length).toBeGreaterThan(3);
  });
});
