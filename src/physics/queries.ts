import { within } from "../core/errors.ts";
import type { Vec3 } from "../index.ts";
import { checkPose, finite } from "./checks.ts";
import type { RapierCollider } from "./rapier.ts";
import { type AnyEntity, Groups, type Scene } from "./scene.ts";
import { radiusOf, type Solid, toRapier } from "./shapes.ts";
import { copy, length, type Pose, plus, UNTURNED, ZERO } from "./vectors.ts";

export interface QueryOptions<E> {
  /** An entity to pass through, or a function that says which. */
  readonly except?: E | ((entity: AnyEntity) => boolean);
  /** The server time at which platforms are met (default now). In a prediction step, give the step's. */
  readonly time?: number;
}

type Exception = AnyEntity | ((entity: AnyEntity) => boolean);

export interface Hit<E> {
  /** Absent for terrain, static colliders and most platforms. */
  readonly entity: E | undefined;
  /** How far the ray or shape went. */
  readonly metres: number;
  readonly point: Vec3;
  /** Out of the surface that was hit. */
  readonly normal: Vec3;
}

function unit(direction: Readonly<Vec3>, maxMetres: number): Vec3 {
  within("maxMetres", maxMetres, 0, Infinity);
  const metres = length(finite("direction", direction));
  if (metres === 0) throw new RangeError("direction: expected a vector that is not zero");
  return plus(ZERO, direction, 1 / metres);
}

/** The last arguments of each of Rapier's queries. */
function filter(scene: Scene, except: Exception | undefined) {
  function accepts(collider: RapierCollider): boolean {
    const entity = except && scene.entityOf(collider);
    return entity === undefined || !(typeof except === "function" ? except(entity) : entity === except);
  }
  return [undefined, Groups.query, undefined, undefined, accepts] as const;
}

export function castRay(
  scene: Scene,
  from: Readonly<Vec3>,
  direction: Readonly<Vec3>,
  maxMetres: number,
  except?: Exception,
): Hit<AnyEntity> | undefined {
  const ray = new scene.rapier.Ray(finite("from", from), unit(direction, maxMetres));
  const hit = scene.world.castRayAndGetNormal(ray, maxMetres, true, ...filter(scene, except));
  if (hit === null) return undefined;
  const metres = hit.timeOfImpact;
  return { entity: scene.entityOf(hit.collider), metres, point: plus(from, ray.dir, metres), normal: copy(hit.normal) };
}

export function castShape(
  scene: Scene,
  solid: Solid & Pose,
  direction: Readonly<Vec3>,
  maxMetres: number,
  except?: Exception,
): Hit<AnyEntity> | undefined {
  checkPose(solid);
  const { position, rotation = UNTURNED } = solid;
  const way = unit(direction, maxMetres);
  const hit = scene.world.castShape(
    position,
    rotation,
    way,
    toRapier(scene.rapier, solid),
    0,
    maxMetres,
    true,
    ...filter(scene, except),
  );
  if (hit === null) return undefined;
  return {
    entity: scene.entityOf(hit.collider),
    metres: hit.time_of_impact,
    point: copy(hit.witness1),
    normal: copy(hit.normal1),
  };
}

export interface Overlap<E> {
  readonly entities: E[];
  /** Whether it meets anything at all, scenery included. */
  readonly isBlocked: boolean;
}

export function overlap(scene: Scene, solid: Solid & Pose, except?: Exception): Overlap<AnyEntity> {
  checkPose(solid);
  const met = new Set<AnyEntity | undefined>();
  const note = (collider: RapierCollider): boolean => Boolean(met.add(scene.entityOf(collider)));
  const { world, rapier } = scene;
  const { position, rotation = UNTURNED } = solid;
  const shape = toRapier(rapier, solid);
  world.intersectionsWithShape(position, rotation, shape, note, ...filter(scene, except));
  // That test finds terrain only for a ball.
  const reach = radiusOf(solid);
  world.collidersWithAabbIntersectingAabb(position, { x: reach, y: reach, z: reach }, (collider) => {
    const isTerrain = collider.shapeType() === rapier.ShapeType.HeightField;
    if (isTerrain && collider.contactShape(shape, position, rotation, 0)) met.add(undefined);
    return !met.has(undefined);
  });
  const entities = [...met].filter((entity) => entity !== undefined).sort((a, b) => a.id - b.id);
  return { entities, isBlocked: met.size > 0 };
}
