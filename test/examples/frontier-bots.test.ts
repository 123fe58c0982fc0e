import { expect, onTestFinished, test, vi } from "vitest";
import { connectLocal } from "wildwire";
import { playBot } from "wildwire/bots";
import { simulate } from "wildwire/testing";
import { botCount, keepCompany } from "../../examples/frontier/bots/company.ts";
import script from "../../examples/frontier/bots/script.ts";
import { Said } from "../../examples/frontier/chat/shared.ts";
import { WALLS } from "../../examples/frontier/fort/shared.ts";
import { Journal } from "../../examples/frontier/goals/shared.ts";
import { metresBetween, nearCamp } from "../../examples/frontier/land/space.ts";
import { Player } from "../../examples/frontier/players/shared.ts";
import { smallWorld } from "./frontier-camp.ts";

async function settlers(indexes) {
  const net = simulate(await smallWorld(), { roundTripMs: 60, loss: 0.02 });
  const clients = indexes.map((index) => {
    const client = net.join(script.credentialsOf(index));
    playBot(script, client, { index });
    return client;
  });
  net.run(1);
  const players = clients.map((client) => net.peerOf(client).viewTarget);
  const deeds = () => new Set(net.server.query(Journal).flatMap(({ deeds }) => [...deeds.keys()]));
  return { net, server: net.server, clients, players, deeds };
}

test("bots keep walking, fell trees, kill wolves and talk, and leave the other goals alone", async () => {
  const { net, server, clients, players, deeds } = await settlers([1, 2, 3]);
  const speakers = new Set();
  clients[0].onEvent(Said, ({ name }) => name && speakers.add(name));
  for (let spell = 0; spell < 4; spell++) {
    const starts = players.map(({ position }) => ({ position: { ...position }, furthest: 0 }));
    for (let second = 0; second < 30; second++) {
      net.run(1);
      for (const [i, start] of starts.entries())
        start.furthest = Math.max(start.furthest, metresBetween(start, players[i]));
    }
    for (const { furthest } of starts) expect(furthest).toBeGreaterThan(8);
  }
  expect(deeds()).toEqual(new Set(["fell", "wolf"]));
  expect([...speakers].join()).toMatch(/^\w+ \(bot\)/);
  const walls = Object.values(WALLS).flatMap((type) => server.query(type));
  expect(walls.filter(({ damageChecksum }) => damageChecksum !== 0)).toEqual([]);
});

test("a bot leaves the wolves to a person who is on the way to them", async () => {
  const { net, players, deeds } = await settlers([3]);
  net.join({ name: "Ada", at: Object.values(nearCamp(5, 25)) });
  for (let second = 0; second < 25; second++) {
    net.run(1);
    expect(players[0].position.z).toBeLessThan(nearCamp(0, 45).z);
  }
  expect(deeds().has("wolf")).toBe(false);
});

test("bots make room as people join, come back as they leave, and end with the server", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "clearImmediate", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const server = await smallWorld();
  const bots = keepCompany(server, 2);
  const people = [];
  async function namesAfter(change) {
    change();
    await vi.advanceTimersByTimeAsync(2000);
    return server
      .query(Player)
      .map(({ name }) => name)
      .sort();
  }
  const join = (name) => () => connectLocal(server, { name }).then((client) => people.push(client));

  expect(await namesAfter(join("Ida"))).toEqual(["Alder (bot)", "Briar (bot)", "Ida"]);
  expect(await namesAfter(join("Jo"))).toEqual(["Alder (bot)", "Ida", "Jo"]);
  expect(await namesAfter(() => people[0].close())).toEqual(["Alder (bot)", "Briar (bot)", "Jo"]);
  await namesAfter(() => server.close());
  expect([bots.count, bots.clients]).toEqual([0, []]);
});

test("the number of bots is 4 unless it is set, and a bad one is refused by name", () => {
  expect([undefined, null, "", "0", " 7 "].map(botCount)).toEqual([4, 4, 4, 0, 7]);
  for (const setting of ["many", "-1", "1.5", "101"]) expect(() => botCount(setting)).toThrow(`not "${setting}"`);
});
