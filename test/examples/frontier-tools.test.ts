import { describe, expect, test } from "vitest";
import { Chest, Put } from "../../examples/frontier/chests/shared.ts";
import { metresBetween } from "../../examples/frontier/land/space.ts";
import { Hold, Tool } from "../../examples/frontier/players/shared.ts";
import { Pole, Wire } from "../../examples/frontier/power/shared.ts";
import { ClearWaypoint, SetWaypoint, Waypoint } from "../../examples/frontier/waypoints/shared.ts";
import { camp } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

async function pair() {
  const world = await camp();
  const [chest] = world.server.query(Chest);
  return { ...world, chest, ada: world.join(chest), bo: world.join(chest, 2, "Bo") };
}

describe("a held tool", () => {
  test("is seen by others, and follows its holder", async () => {
    const { net, ada, bo } = await pair();
    ada.holds("sickle");
    const [tool] = bo.client.query(Tool);
    expect([tool.item.label, tool.holder]).toEqual(["Sickle", bo.sees(ada.player)]);
    expect(tool.holder.handUid).toBeUndefined();
    const start = { position: { ...tool.position } };
    (await walker(net, ada.client)).hold({ forward: 1, sprint: true }, 2);
    net.run(1);
    expect(metresBetween(tool, start)).toBeGreaterThan(3);
    expect(metresBetween(tool, tool.holder)).toBeLessThan(1.5);
  });

  test("comes and goes with its holder", async () => {
    const { chest, ada, bo } = await pair();
    ada.holds("sickle");
    bo.goTo(chest, 200);
    expect([bo.sees(ada.player), bo.client.count(Tool)]).toEqual([undefined, 0]);
    bo.goTo(chest, 100);
    expect(bo.client.count(Tool)).toBe(1);
    ada.player.net.hidden = true;
    bo.goTo(chest, 2);
    expect([bo.client.count(Tool), ada.client.count(Tool)]).toEqual([0, 1]);
  });

  test("goes when something else is held, or its stack leaves the bag", async () => {
    const { server, chest, ada } = await pair();
    const uid = ada.holds("sickle");
    ada.holds("wood");
    expect(server.count(Tool)).toBe(0);
    ada.does(Hold, { uid });
    expect(server.count(Tool)).toBe(1);
    ada.does(Put, { chest: ada.sees(chest), uid, amount: 1 });
    expect([server.count(Tool), ada.client.viewTarget.handUid]).toEqual([0, undefined]);
  });

  test("must come from the player's own bag", async () => {
    const { server, ada, bo } = await pair();
    expect(ada.does(Hold, { uid: bo.gets("sickle") })).toBe("That is no longer there");
    expect(server.count(Tool)).toBe(0);
  });
});

describe("wires", () => {
  const wiresOf = (pole) => pole.wires && [...pole.wires].map(({ name }) => name).sort();

  async function atHillPole() {
    const world = await camp();
    const ada = world.join(world.server.query(Pole)[1]);
    const [generator, hill, meadow, lake] = world.server.query(Pole).map(ada.sees);
    return { ...world, ada, generator, hill, meadow, lake };
  }

  test("reach only a nearby player, and only while it holds the wiring tool", async () => {
    const { join, ada, hill } = await atHillPole();
    const [other, far] = [join(hill), join(hill, 30)];
    other.gets("wiringTool");
    other.holds("sickle");
    far.holds("wiringTool");
    expect(wiresOf(hill)).toBeUndefined();
    ada.holds("wiringTool");
    expect(wiresOf(hill)).toEqual(["Generator"]);
    expect([wiresOf(other.sees(hill)), wiresOf(far.sees(hill))]).toEqual([undefined, undefined]);
    far.goTo(hill, 20);
    expect(wiresOf(far.sees(hill))).toEqual(["Generator"]);
    ada.does(Hold, {});
    expect(wiresOf(hill)).toBeUndefined();
  });

  test("carry power to lamps that everyone sees, until they are cut", async () => {
    const { join, ada, generator, hill, meadow } = await atHillPole();
    const bo = join(hill, 60);
    const lamps = () => bo.client.query(Pole).map(({ isPowered }) => isPowered);
    ada.holds("wiringTool");
    expect(lamps()).toEqual([true, true, false, false]);
    ada.does(Wire, { from: hill, to: meadow, isConnected: true });
    expect([wiresOf(hill), wiresOf(meadow)]).toEqual([["Generator", "Meadow pole"], ["Hill pole"]]);
    expect(lamps()).toEqual([true, true, true, false]);
    ada.does(Wire, { from: hill, to: generator, isConnected: false });
    expect(wiresOf(generator)).toEqual([]);
    expect(lamps()).toEqual([true, false, false, false]);
  });

  test("need the tool, a pole in reach, and another that is near enough", async () => {
    const { ada, generator, hill, meadow, lake } = await atHillPole();
    const connect = (from, to) => ada.does(Wire, { from, to, isConnected: true });
    expect(connect(hill, meadow)).toBe("That needs the wiring tool in hand");
    ada.holds("wiringTool");
    expect(connect(meadow, hill)).toBe("That is too far away");
    ada.goTo(generator);
    for (const to of [lake, generator, undefined]) expect(connect(generator, to)).toBe("No wire can go there");
    expect([wiresOf(generator), wiresOf(hill)]).toEqual([["Hill pole"], ["Generator"]]);
  });
});

test("a waypoint reaches its owner anywhere, and nobody else", async () => {
  const { server, chest, ada, bo } = await pair();
  ada.goTo(chest, 3);
  ada.does(SetWaypoint);
  expect(bo.client.count(Waypoint)).toBe(0);
  ada.goTo(chest, 500);
  expect(metresBetween(ada.client.query(Waypoint)[0], chest)).toBeCloseTo(3, 1);
  ada.does(SetWaypoint);
  bo.does(ClearWaypoint);
  expect(ada.client.query(Waypoint).map((waypoint) => Math.round(metresBetween(waypoint, chest)))).toEqual([500]);
  ada.does(ClearWaypoint);
  expect(server.count(Waypoint)).toBe(0);
});
