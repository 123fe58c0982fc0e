import { expect, test } from "vitest";
import { Blight, Combo, Dash, Impact, Poison, Shoot, Wolf } from "../../examples/frontier/combat/shared.ts";
import { Boss, Creature } from "../../examples/frontier/creatures/shared.ts";
import { Journal } from "../../examples/frontier/goals/shared.ts";
import { metresBetween, nearCamp } from "../../examples/frontier/land/space.ts";
import { DEN, FORT, heightAt } from "../../examples/frontier/land/terrain.ts";
import { Eat } from "../../examples/frontier/players/shared.ts";
import { camp } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

const south = ({ position: { x, z } }, metres) => ({ x, y: heightAt(x, z + metres), z: z + metres });

/** Ada with a weapon in hand, at the camp. */
async function armed(item) {
  const { net, server, join } = await camp();
  const ada = join({ position: nearCamp(0, 0) });
  const self = await walker(net, ada.client);
  ada.holds(item);
  self.hold({}, 0.5);
  const refusals = [];
  self.abilities.onRefusal(({ reason }) => refusals.push(reason));
  const me = self.abilities.own;
  const seen = (entity) => self.abilities.of(entity);

  /** Plays for a while, facing and aiming at an entity. */
  function face(entity, seconds, eachFrame) {
    for (let tick = 0; tick < 30 * seconds; tick++) {
      const [from, point] = [self.prediction.state.position, seen(entity).centre];
      self.aim = { point };
      self.hold({ yaw: Math.atan2(from.x - point.x, from.z - point.z) }, 1 / 30, eachFrame);
    }
  }
  function approach(entity, metres) {
    server.teleport(ada.player, south(entity, metres));
    self.hold({}, 0.7);
  }
  const wolves = server.query(Wolf, { near: { ...DEN, y: 3 }, radius: 30 });
  const deeds = (deed) => server.ownedBy(ada.player, Journal).at(0)?.deeds.get(deed);
  return { net, server, join, ada, self, me, seen, face, approach, wolves, deeds, refusals };
}

test("a combo kills a wolf, which counts towards the goal and comes back", async () => {
  const { self, me, seen, face, approach, wolves, deeds, refusals } = await armed("axe");
  const [wolf] = wolves;
  const damage = [];
  self.abilities.onCue(Impact, ({ target, magnitude }) => target === seen(wolf) && damage.push(magnitude));
  approach(wolf, 2);
  face(wolf, 1);
  face(wolf, 1.2, () => me.activate(Combo));
  face(wolf, 0.5);
  expect([damage, refusals]).toEqual([[15, 20, 35], []]);
  expect(seen(wolf).isDead).toBe(true);
  expect(deeds("wolf")).toBeGreaterThanOrEqual(1);
  self.hold({}, 31);
  expect([seen(wolf).isDead, seen(wolf).attribute("health")]).toEqual([false, 70]);
});

test("wolves bite a player to death, who wakes at the camp and is safe there", async () => {
  const { ada, self, me, approach, wolves } = await armed("axe");
  approach(wolves[0], 2);
  for (let seconds = 0; seconds < 30 && !me.isDead; seconds++) self.hold({}, 1);
  expect([me.isDead, me.activate(Combo)]).toEqual([true, "dead"]);
  const fell = { position: { ...ada.player.position } };
  self.hold({ forward: 1 }, 1);
  expect(metresBetween(ada.player, fell)).toBeLessThan(0.1);
  self.hold({}, 12);
  expect([me.isDead, me.attribute("health")]).toEqual([false, 100]);
  expect(metresBetween(ada.player, { position: nearCamp(0, 0) })).toBeLessThan(1);
});

test("wolves give up a chase at the fort, and never walk through its walls", async () => {
  const { server, ada, self, approach, wolves } = await armed("axe");
  approach(wolves[0], 4);
  const inside = { x: FORT.x - 5, y: heightAt(FORT.x, FORT.z), z: FORT.z + 4 };
  server.teleport(ada.player, inside);
  self.hold({}, 10);
  expect(Math.min(...wolves.map((wolf) => metresBetween(wolf, ada.player)))).toBeGreaterThan(15);
});

test("an arrow wounds and poisons the giant, which turns on the archer and stomps", async () => {
  const { server, me, seen, face, approach, refusals } = await armed("bow");
  const [boss] = server.query(Boss);
  approach(boss, -10);
  face(boss, 0.5);
  expect(me.activate(Combo)).toBe("not-allowed");
  me.activate(Shoot);
  face(boss, 1);
  expect([seen(boss).attribute("health"), seen(boss).stacksOf(Poison), refusals]).toEqual([875, 1, []]);
  face(boss, 5);
  expect([seen(boss).attribute("health"), seen(boss).stacksOf(Poison)]).toEqual([860, 0]);
  expect(me.attribute("health")).toBe(65);
});

test("the spell costs nothing until its place is confirmed, and then kills an animal for its hide", async () => {
  const { server, ada, me, seen, face, approach, refusals } = await armed("axe");
  const [animal] = server.query(Creature);
  approach(animal, 6);
  me.activate(Blight);
  face(animal, 0.5);
  me.dismiss();
  face(animal, 0.5);
  expect([me.aiming, me.attribute("mana"), me.cooldownSeconds(Blight)]).toEqual([undefined, 100, 0]);
  me.activate(Blight);
  face(animal, 0.5);
  expect(me.aiming.hits.map(({ id }) => id)).toContain(animal.id);
  me.confirm();
  expect([me.attribute("mana"), me.cooldownSeconds(Blight)]).toEqual([60, 4]);
  face(animal, 5);
  expect([seen(animal).isDead, refusals]).toEqual([true, []]);
  expect(ada.player.coins).toBeGreaterThan(50);
});

test("a dash covers several metres at once, and neither it nor a slowing swing is corrected", async () => {
  const { ada, self, me } = await armed("axe");
  self.hold({ yaw: Math.PI }, 1);
  self.corrections.length = 0;
  const start = { position: { ...ada.player.position } };
  me.activate(Dash);
  self.hold({ yaw: Math.PI }, 0.3);
  expect(metresBetween(self.prediction.state, start)).toBeGreaterThan(5);
  self.hold({ yaw: Math.PI, forward: 1 }, 3, () => me.activate(Combo));
  expect(self.corrections.filter((metres) => metres > 0.02)).toEqual([]);
});

test("a berry heals a wounded player and is used up, and is kept by one who is well", async () => {
  const { ada, self, me, approach, wolves, server } = await armed("berries");
  expect([ada.does(Eat), ada.bag()]).toEqual(["Berries only help the wounded", ["berries 1"]]);
  approach(wolves[0], 2);
  while (me.attribute("health") > 70) self.hold({}, 0.2);
  server.teleport(ada.player, nearCamp(0, 0));
  self.hold({}, 1);
  const health = me.attribute("health");
  expect([ada.does(Eat), ada.bag()]).toEqual([undefined, []]);
  self.hold({}, 0.1);
  expect(me.attribute("health")).toBe(health + 20);
  expect(ada.does(Eat)).toBe("Take berries in hand first");
});
