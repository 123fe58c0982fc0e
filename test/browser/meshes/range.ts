// A shooting range with one destructible, as both the server and the page build it.

import { command, control, createTiles, defineGame, entity, predicted, t, tileGrid } from "wildwire";
import { createDestruction, destructible, destructibles } from "wildwire/destruction";
import { createPhysics } from "wildwire/physics";

export const SPEED = 6;
export const Player = entity({ position: t.position(), velocity: t.vector().predictingOnly(), grounded: t.bool() });
export const Walk = control(Player, { input: { go: t.bool() }, predicts: ["position", "velocity", "grounded"] });
/** Along -z. */
export const Shoot = command({ x: t.float(), y: t.float(), radius: t.float() }, { maxPerSecond: 200 });

export function rangeOf(grid) {
  const Target = destructible(grid);
  const game = defineGame(
    { entities: { Player }, commands: { Shoot } },
    predicted({ Walk }),
    destructibles({ Target }),
  );

  async function build(side, options) {
    const physics = await createPhysics(createTiles(side, tileGrid(), { radiusMetres: 30 }));
    physics.addTerrain({ heightAt: () => 0, cellMetres: 16 });
    const character = physics.character();
    const step = (player, { go }, seconds, { time }) =>
      character.move(player, { x: 0, z: go ? -SPEED : 0 }, seconds, time);
    return { step, destruction: createDestruction(side, { Target }, options) };
  }
  return { Target, game, build };
}
