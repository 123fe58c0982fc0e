// Two runs that differ only in what one client may not see must send that client the same bytes.

import fc from "fast-check";
import { expect, test } from "vitest";
import { Client, createServer, Random } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";
import { game, KINDS } from "./support/relevancy-game.ts";
import { decide, getsField, IN_MOTION } from "./support/relevancy-model.ts";
import { Script, valueFrom } from "./support/relevancy-script.ts";

/** Joins another client outside the simulation, whose dice would otherwise be thrown for that client's packets too. */
function joinBystander(server, now) {
  const mail = [];
  const wire = (receiver) => ({
    ordered: true,
    bufferedBytes: 0,
    send: (packet) => mail.push([receiver, packet.slice()]),
    close() {},
  });
  const toServer = wire(() => serverEnd);
  const client = new Client(game, toServer, { now, wake() {} });
  const toClient = wire(() => client);
  const serverEnd = server.accept(toClient, { name: "bystander" });
  return () => {
    client.update();
    for (const [receiver, packet] of mail.splice(0)) receiver().receive(packet, now());
  };
}

/** Gives what the spy may not see values of its own, and puts the script's back before the script goes on. */
class Secrets {
  undo = [];
  count = 0;

  constructor(script, shared, own, isSecret) {
    Object.assign(this, { script, shared, own, isSecret });
    // These share pages with the script's entities, and are never seen, so they may change at other times too.
    this.exiles = [KINDS.Unit, KINDS.Chest, KINDS.Rogue, KINDS.Waypoint].map((kind) => ({
      kind,
      entity: script.server.spawn(kind.definition, { position: { x: 3000, y: 0, z: 0 } }),
    }));
  }

  restore() {
    for (const undo of this.undo.splice(0)) undo();
  }

  scramble(spy) {
    const { script, shared, own } = this;
    for (const { kind, entity } of this.exiles.filter(() => own.chance(0.03))) {
      entity.position = { x: own.between(1000, 9000), y: own.between(-900, 900), z: own.between(-9000, 9000) };
      for (const [field, [value]] of Object.entries(kind.fields))
        if (value !== "position" && value !== "ref") entity[field] = this.noise(value);
    }
    for (const record of script.living) {
      const { entity, kind } = record;
      if (kind === KINDS.Unit && own.chance(0.2)) entity.plan = this.noise("number");
      for (const [field, [value]] of shared.chance(0.3) ? Object.entries(kind.fields) : []) {
        if (value === "ref" || field === "plan" || !this.isSecret(spy, record, field)) continue;
        if (value === "position" && !this.canMoveUnnoticed(spy, record)) continue;
        // Elements have ids, as entities do, so a list that may yet be seen keeps its elements and gets other values.
        if (value === "list") for (const i of entity[field].keys()) this.swap(entity[field], i, this.noise("number"));
        else this.swap(entity, field, value === "position" ? this.strayFrom(entity[field]) : this.noise(value));
      }
    }
  }

  swap(holder, key, value) {
    const was = holder[key]?.x === undefined ? holder[key] : { ...holder[key] };
    this.undo.push(() => Reflect.set(holder, key, was));
    holder[key] = value;
    this.count++;
  }

  /** Never the script's value, nor that of the tick before, so that both runs change the same fields in the same ticks. */
  noise(kind) {
    const number = 2000 + 4000 * (this.script.server.tick % 2) + Math.floor(this.own.between(0, 3000));
    return valueFrom(kind, number, this.own.pick([2, 30, 3000]));
  }

  strayFrom({ x, z }) {
    const metres = this.own.pick([5, 300]);
    return { x: x + this.own.between(-metres, metres), y: 500 + (this.script.server.tick % 2) * 9, z };
  }

  canMoveUnnoticed(spy, record) {
    const hasGates = Object.values(record.kind.fields).some((field) => field.some(Number.isFinite));
    const isTied = record.parent || this.script.living.some(({ parent }) => parent === record);
    return record.cullDistance === Infinity && !hasGates && !isTied && spy.target !== record;
  }
}

const isUnseen = (spy, record, field) => !getsField(spy, record, field, IN_MOTION);

function packetsOf({ seed, link, ticks, actions, budgetBytesPerSecond }, ownSeed, isSecret = isUnseen) {
  const server = createServer(game, { budgetBytesPerSecond, handshakeSeconds: 120, timeoutSeconds: 120 });
  const net = simulate(server, { ...link, seed });
  const shared = new Random(seed);
  const script = new Script(server, shared);
  const secrets = new Secrets(script, shared, new Random(ownSeed), isSecret);
  for (let i = 0; i < 40; i++) script.spawn(i % 4 === 0 ? KINDS.Ghost : undefined);
  const { toClient } = net.record(net.join({ name: "spy", timeoutSeconds: 120 }));
  const deliver = joinBystander(server, () => 1000 * net.time);
  let lullUntil = 0;
  server.onTick(() => {
    if (shared.chance(0.01)) lullUntil = server.tick + 70;
    const spy = script.players.find(({ peer }) => peer.name === "spy");
    secrets.restore();
    script.play(server.tick < lullUntil ? 0 : actions);
    if (spy !== undefined && server.tick >= lullUntil) secrets.scramble(spy);
  });
  for (let tick = 0; tick < ticks; tick++) {
    deliver();
    net.step();
  }
  return { packets: toClient.map((packet) => Buffer.from(packet).toString("hex")), secrets: secrets.count };
}

test.each(LINKS)("on %s, the values of what a client may not see change no byte that it receives", (_, link) => {
  const scenario = fc.record({
    seed: fc.integer(),
    link: fc.constantFrom(link, { ...link, ordered: true }),
    ticks: fc.integer({ min: 60, max: 250 }),
    actions: fc.constantFrom(0.5, 3, 10),
    budgetBytesPerSecond: fc.constantFrom(1000, 4000, 256_000),
  });
  let secrets = 0;
  const property = fc.property(scenario, (options) => {
    const [first, second] = [packetsOf(options, 1), packetsOf(options, 2)];
    secrets += first.secrets;
    expect(
      first.packets.findIndex((packet, i) => packet !== second.packets[i]),
      "the first to differ",
    ).toBe(-1);
    expect(second.packets).toHaveLength(first.packets.length);
  });
  fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 12),
    endOnFailure: true,
  });
  expect(secrets).toBeGreaterThan(10_000);
});

test.each(["health", "sway", "items", "rage"])("the comparison notices if a client is sent a changed %s", (leaked) => {
  const options = { seed: 5, link: {}, ticks: 200, actions: 10, budgetBytesPerSecond: 256_000 };
  const isSecret = (spy, record, field) =>
    isUnseen(spy, record, field) || (field === leaked && decide(spy, record, IN_MOTION).isRelevant);
  expect(packetsOf(options, 1, isSecret).packets).not.toEqual(packetsOf(options, 2, isSecret).packets);
});
