import { expect, test } from "vitest";
import { cellTargets, createDestruction, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { duel, rules, tamper } from "../support/duel.ts";
import { at, ball, box, flatGround } from "../support/ruins.ts";

const grid = solidGrid(box(8, 4, 0.3));
const sway = (time) => ({ position: at(3 * Math.sin(time), 0, -10) });
const types = { Wall: destructible(grid), Sliding: destructible(grid, { poseAt: sway }) };
const WALL = at(0, 0, -10);

async function range({ solid = false, options } = {}) {
  const base = rules({ origin: at(0, 1, 0) });
  const Cells = base.combat.targetKind();
  const Shoot = base.combat.ability({
    *run(shot) {
      const { hits } = yield* shot.target({ shape: "ray", rangeMetres: 40 });
      for (const hit of hits) shot.apply(base.Damage, hit);
    },
  });
  const scene = duel(base, { Cells, Shoot }, { grants: [Shoot], more: [destructibles(types)] });
  if (solid) await flatGround(scene.server);
  const destruction = createDestruction(scene.server, types, options);
  const accepted = [];
  scene.world.addTargets(Cells, cellTargets(destruction));
  scene.world.onHit(Cells, ({ point }) => {
    accepted.push(point);
    destruction.damage(ball(0.4, point));
  });
  function arm(player) {
    const predicted = [];
    player.abilities.addTargets(Cells, cellTargets(createDestruction(player.client, types)));
    player.abilities.onHit(Cells, ({ point }) => void predicted.push(point));
    function shoot(point) {
      player.aim = { point };
      player.me.activate(Shoot);
    }
    return { shoot, predicted, refusals: player.refusals };
  }
  return { ...scene, destruction, accepted, arm, ada: arm(scene) };
}

test("two players who shoot one spot at once are both accepted, though the first has taken the cells away", async () => {
  const { server, join, arm, ada, frames, accepted } = await range();
  server.spawn(types.Wall, { position: WALL });
  const bob = arm(join(at(1, 0, 0)));
  ada.shoot(at(0, 2, -9.85));
  expect(ada.predicted).toHaveLength(1);
  frames(0.12);
  bob.shoot(at(0, 2, -9.85));
  frames(1);
  expect([bob.predicted.length, accepted.length, ada.refusals, bob.refusals]).toEqual([1, 2, [], []]);
});

test("a shot passes through a hole on both sides, even while the server's boxes still fill it", async () => {
  const { server, ada, frames, spawn, destruction } = await range({
    solid: true,
    options: { chunkCells: 4, chunksPerFrame: 1 },
  });
  const wall = server.spawn(types.Wall, { position: WALL });
  const wolf = spawn(at(0, 3.6, -12));
  frames(1);
  ada.shoot(wolf.entity.position);
  frames(1);
  expect(wolf.attribute("health")).toBe(100);
  destruction.restore(wall);
  frames(1);
  destruction.damage(box(7, 3.4, 1, at(0, 1.9, -10)));
  frames(0.4);
  ada.shoot(wolf.entity.position);
  frames(0.5);
  expect(destruction.chunksOf(wall).some(({ isDirty, range }) => isDirty && range.min.y === 28)).toBe(true);
  expect([wolf.attribute("health"), ada.refusals]).toEqual([90, []]);
});

test.each(["Sliding", "Wall"])("a hole in a moving %s is where the shooter saw the shot land", async (name) => {
  const { server, client, ada, frames, destruction } = await range();
  const wall = server.spawn(types[name]);
  if (name === "Wall")
    server.onTick(() => Object.assign(wall, { position: at(0.4 * sway(server.time).position.x, 0, -10) }));
  frames(4);
  const seenX =
    name === "Wall" ? client.interpolate(client.get(wall), "position").x : sway(client.predictedTime).position.x;
  ada.shoot(at(seenX + 1, 2.05, -9.85));
  frames(1);
  const gone = Array.from({ length: 80 }, (_, x) => x).filter((x) => !destruction.cellsOf(wall).has(x, 20, 2));
  expect(ada.refusals).toEqual([]);
  expect(Math.abs((gone[0] + gone.at(-1) + 1) / 2 - 50)).toBeLessThanOrEqual(1);
});

test.each([
  ["in a hole that is old", ({ id }) => ({ id, point: at(0, 2, -9.9) })],
  ["on a wall that is behind another", (_hit, behind) => ({ id: behind.id, point: at(2, 1, -13.85) })],
  ["on a wall that it is not shown", (_hit, _behind, hidden) => ({ id: hidden.id, point: at(1, 1, -4.85) })],
  ["on something that is not a wall", ({ point }) => ({ id: 12345, point })],
])("a claim %s is refused", async (_name, forge) => {
  const { server, client, ada, frames, destruction, accepted } = await range();
  server.spawn(types.Wall, { position: WALL });
  const behind = server.spawn(types.Wall, { position: at(0, 0, -14) });
  const hidden = server.spawn(types.Wall, { position: at(4.7, 0, -5) }, { hidden: true });
  destruction.damage(ball(0.4, at(0, 2, -10)));
  frames(3);
  tamper(client, (order) =>
    order.claim
      ? {
          ...order,
          claim: { ...order.claim, hits: order.claim.hits.map((hit) => ({ ...hit, ...forge(hit, behind, hidden) })) },
        }
      : order,
  );
  ada.shoot(at(0.5, 2, -9.85));
  frames(1);
  expect([ada.predicted.length, accepted.length, ada.refusals.length]).toEqual([1, 0, 1]);
});
