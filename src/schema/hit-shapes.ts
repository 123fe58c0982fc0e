import { setting } from "../core/errors.ts";
import type { Capsule } from "../core/geometry.ts";
import { toWorldPoint } from "../core/vectors.ts";
import type { EntityDefinition } from "./definitions.ts";
import type { EntityType } from "./entity-type.ts";
import type { Game } from "./game.ts";

/** A hit shape with its name. */
export interface NamedShape extends Capsule {
  readonly name: string;
}

const CENTRE = { x: 0, y: 0, z: 0 };
const LARGEST_RADIUS = 10_000;

/** A type's hit shapes; throws if any is wrong. */
export function checkedShapes({ name: typeName, hitShapes, place }: EntityType): NamedShape[] {
  if (place === undefined) throw new RangeError(`${typeName}: hitShapes needs a t.position() or t.position2d() field`);
  return Object.entries(hitShapes ?? {}).map(([name, { radius, at, from, to }]) => {
    const path = `${typeName}: hitShapes.${name}`;
    if ((from === undefined) !== (to === undefined) || (from !== undefined && at !== undefined))
      throw new TypeError(`${path}: give a sphere { radius, at } or a capsule { radius, from, to }`);
    return {
      name,
      radius: setting(`${path}.radius`, radius, Number.NaN, 0.001, LARGEST_RADIUS),
      from: toWorldPoint(from ?? at ?? CENTRE, path),
      to: toWorldPoint(to ?? at ?? CENTRE, path),
    };
  });
}

/** The hit shapes of each of a game's entity types that has any, in the entity's own axes. */
export function hitShapesOf(game: Game): Map<EntityDefinition, readonly NamedShape[]> {
  const types = game.entityTypes.filter((type) => type.hitShapes !== undefined);
  return new Map(types.map((type) => [type.definition as EntityDefinition, checkedShapes(type)]));
}
