import { show, within } from "../../core/errors.ts";
import type { EntityDefinition, Server } from "../../index.ts";
import type { RespawnCondition } from "./respawner.ts";

/** Holds while no entity of a type, such as a player's building, is within a radius of the spot. */
export function clearOf(server: Server, definition: EntityDefinition, radiusMetres: number): RespawnCondition {
  const { name, position, smoothFields } = server.game.outline(definition);
  if (position === undefined) throw new TypeError(`clearOf: ${name} needs a t.position() field`);
  const radius = within("clearOf: radiusMetres", radiusMetres, 0, Infinity);
  const isFlat = smoothFields.get(position) === "position2d";
  return ({ position: at }) =>
    server.query(definition, { near: isFlat ? { x: at.x, y: at.z } : at, radius, copies: true }).length === 0;
}

/** Stretches each wait by the factor of the present difficulty, such as `{ normal: 1, hard: 3, barren: Infinity }`. */
export function byDifficulty<Level extends string>(
  level: () => Level,
  factors: Readonly<Record<NoInfer<Level>, number>>,
): RespawnCondition {
  for (const [name, factor] of Object.entries<number>(factors)) within(`byDifficulty: ${name}`, factor, 1, Infinity);
  return (record, time) => {
    const name = level();
    if (!Object.hasOwn(factors, name)) throw new RangeError(`byDifficulty: there is no factor for ${show(name)}`);
    // The respawner has waited once already, and its rounding is not to be judged again.
    return factors[name] === 1 || time - record.time >= record.seconds * factors[name];
  };
}

/** Asks a condition only about records with a tag, or with one below it: `"Tree"` covers `"Tree.Pine"`. */
export function forTag(tag: string, condition: RespawnCondition): RespawnCondition {
  const below = `${tag}.`;
  return (record, time) => (record.tag !== tag && !record.tag.startsWith(below)) || condition(record, time);
}
