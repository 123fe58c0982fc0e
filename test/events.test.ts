import { describe, expect, test } from "vitest";
import { defineGame, entity, event, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";

const Unit = entity({ position: t.position() });
const Sword = entity({}, { relevancy: "as-owner" });
const Hit = event({ at: t.position(), source: t.ref(), n: t.int().default(0) });
const Roar = event({ source: t.ref() }, { reliableWithin: 10, within: 20 });
const Note = event({ n: t.int(), about: t.ref() });
const game = defineGame({ entities: { Unit, Sword }, events: { Hit, Roar, Note } });

const ORIGIN = { x: 0, y: 0, z: 0 };
const at = (x) => ({ position: { x, y: 0, z: 0 } });

function start(distances, link = {}) {
  const net = simulate(game, link);
  const clients = distances.map((x) => net.join({ at: [x, 0, 0] }));
  const heard = clients.map((client) => {
    const events = [];
    for (const definition of [Hit, Roar, Note]) client.onEvent(definition, (payload) => events.push(payload));
    return events;
  });
  net.settle();
  return { net, server: net.server, clients, heard, counts: () => heard.map(({ length }) => length) };
}

describe("an event with a place", () => {
  test("is reliable within 150 m, unreliable within 300 m, and not sent beyond", () => {
    const { net, server, counts } = start([149, 151, 299, 301]);
    net.setConditions({ loss: 0.3 });
    for (let n = 0; n < 200; n++) {
      server.emit(Hit, { at: ORIGIN, n });
      net.step();
    }
    net.settle();
    const [near, middle, edge, far] = counts();
    expect([near, far]).toEqual([200, 0]);
    for (const count of [middle, edge]) expect(Math.abs(count - 140)).toBeLessThan(25);
  });

  test("takes its distances from its definition or the call, and its place from its source", () => {
    const { net, server, counts } = start([100, 115, 125]);
    const source = server.spawn(Unit, at(100));
    server.emit(Roar, { source });
    net.settle();
    expect(counts()).toEqual([1, 1, 0]);
    server.emit(Roar, { source }, { within: 5 });
    server.emit(Roar, {}, { at: { x: 140, y: 0, z: 0 } });
    net.settle();
    expect(counts()).toEqual([2, 1, 1]);
    expect(() => server.emit(Roar, {})).toThrow("Roar: emit needs a place");
  });

  test("is unreliable for a near peer that is far behind, and so never closes it", () => {
    const { net, server, clients, counts } = start([0]);
    net.setConditions({ loss: 1 });
    for (let tick = 0; tick < 300; tick++) {
      for (let n = 0; n < 1000; n++) server.emit(Hit, { at: ORIGIN, n });
      net.step();
    }
    net.heal();
    net.settle();
    expect(clients[0].connected).toBe(true);
    expect(counts()[0]).toBeGreaterThan(1000);
    expect(counts()[0]).toBeLessThan(20_000);
  });

  test("reads its source as absent where that is merely out of range", () => {
    const { net, server, clients, heard } = start([0, 200]);
    const source = server.spawn(Unit);
    server.emit(Hit, { at: ORIGIN, source });
    net.settle();
    expect(heard.map(([hit]) => hit.source)).toEqual([clients[0].get(source), undefined]);
    expect(heard[0][0].source).toBeDefined();
  });

  test.each([
    ["hidden", (_server, unit) => (unit.net.hidden = true)],
    ["owner only", (_server, unit) => (unit.net.relevancy = "owner-only")],
    ["hidden by a rule", (server) => server.setRelevancyRule(Unit, (peer) => peer.id === 1)],
    ["hidden by a cheap rule", (server) => server.setRelevancyRule(Unit, (peer) => peer.id === 1, { onlyHides: true })],
  ])("goes only to the owner of a source that is %s, or that follows one", (_, conceal) => {
    for (const isBefore of [true, false]) {
      const { net, server, clients, counts } = start([0, 0, 200]);
      const unit = server.spawn(Unit, {}, { owner: net.peerOf(clients[0]) });
      const sword = server.spawn(Sword, {}, { owner: unit });
      net.settle();
      if (isBefore) conceal(server, unit);
      for (const source of [unit, sword]) server.emit(Hit, { at: ORIGIN, source });
      if (!isBefore) conceal(server, unit);
      net.settle();
      expect(counts()).toEqual([2, 0, 0]);
    }
  });

  test("can come from a source that despawns in the same tick, but not from one that already has", () => {
    const { net, server, counts } = start([0]);
    const [seen, lurking] = [server.spawn(Unit), server.spawn(Unit, {}, { hidden: true })];
    for (const source of [seen, lurking]) {
      server.emit(Hit, { at: ORIGIN, source });
      server.despawn(source);
    }
    net.settle();
    expect(counts()).toEqual([1]);
    expect(() => server.emit(Hit, { at: ORIGIN, source: seen })).toThrow("send before despawning it");
  });
});

test("an event goes to one peer, a group, or an entity's viewers", () => {
  const { net, server, clients, heard } = start([0, 0, 500]);
  const peers = clients.map((client) => net.peerOf(client));
  peers[0].send(Note, { n: 1 });
  server.createGroup().add(peers[1]).add(peers[2]).send(Note, { n: 2 });
  const unit = server.spawn(Unit, at(500));
  server.sendToViewers(unit, Note, { n: 3 });
  net.settle();
  server.sendToViewers(unit, Note, { n: 4 });
  server.despawn(unit);
  net.settle();
  expect(heard.map((events) => events.map(({ n }) => n))).toEqual([[1], [2], [2, 3, 4]]);
});

describe.each(LINKS)("on %s", (_, link) => {
  test("an event never overtakes the spawn of an entity that it names, and hurries that spawn", () => {
    const { net, server, clients, heard } = start([0], link);
    net.peerOf(clients[0]).budgetBytesPerSecond = 4000;
    for (let i = 0; i < 3000; i++) server.spawn(Unit, at(1));
    const holder = server.spawn(Unit, at(140));
    server.broadcast(Note, { n: 1, about: server.spawn(Sword, {}, { owner: holder }) });
    server.broadcast(Note, { n: 2 });
    net.run(2.5);
    expect(heard[0].map(({ n, about }) => [n, about?.is(Sword)])).toEqual([
      [1, true],
      [2, undefined],
    ]);
    expect(clients[0].get(holder)).toBeDefined();
    expect(clients[0].count(Unit)).toBeLessThan(1500);
  });

  test("an event does not wait for an entity that the client will never get", () => {
    const { net, server, heard } = start([0], link);
    const fleeting = server.spawn(Unit);
    server.broadcast(Note, { n: 1, about: server.spawn(Unit, at(900)) });
    server.broadcast(Note, { n: 2, about: fleeting });
    server.despawn(fleeting);
    net.settle();
    expect(heard[0]).toEqual([1, 2].map((n) => ({ n, about: undefined })));
  });
});

test("an event that is still waiting is sent before a kick", () => {
  const { net, server, clients, heard } = start([0], { ordered: true });
  net.peerOf(clients[0]).send(Note, { n: 1, about: server.spawn(Unit) });
  net.peerOf(clients[0]).kick();
  net.settle();
  expect(heard[0]).toHaveLength(1);
});
