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

const isExcepted = (entity: AnyEntity | undefined, except: Exception | undefined): boolean =>
  entity !== undefined && (typeof except === "function" ? except(entity) : entity === except);

/** The last arguments of Rapier's casts. */
type Filter = readonly [undefined, number, undefined, undefined, ((collider: RapierCollider) => boolean) | undefined];

/**
 * Casts again past each entity that is excepted. The game's function is never called from within Rapier, which would swallow
 * what it throws, and be broken for good if it despawned a body.
 */
function firstHit(
  scene: Scene,
  except: Exception | undefined,
  cast: (filter: Filter) => Hit<AnyEntity> | undefined,
): Hit<AnyEntity> | undefined {
  const passed = new Set<AnyEntity | undefined>();
  if (typeof except === "object") passed.add(except);
  const accepts = (collider: RapierCollider): boolean => !passed.has(scene.entityOf(collider));
  for (;;) {
    const hit = cast([undefined, Groups.query, undefined, undefined, passed.size > 0 ? accepts : undefined]);
    if (hit === undefined || !isExcepted(hit.entity, except)) return hit;
    passed.add(hit.entity);
  }
}

export function castRay(
  scene: Scene,
  from: Readonly<Vec3>,
  direction: Readonly<Vec3>,
  maxMetres: number,
  except?: Exception,
): Hit<AnyEntity> | undefined {
  const ray = new scene.rapier.Ray(finite("from", from), unit(direction, maxMetres));
  return firstHit(scene, except, (filter) => {
    const hit = scene.world.castRayAndGetNormal(ray, maxMetres, true, ...filter);
    if (hit === null) return undefined;
    const metres = hit.timeOfImpact;
    return {
      entity: scene.entityOf(hit.collider),
      metres,
      point: plus(from, ray.dir, metres),
      normal: copy(hit.normal),
    };
  });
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
  const shape = toRapier(scene.rapier, solid);
  return firstHit(scene, except, (filter) => {
    const hit = scene.world.castShape(position, rotation, way, shape, 0, maxMetres, true, ...filter);
    if (hit === null) return undefined;
    const { collider, time_of_impact: metres, witness1, normal1 } = hit;
    return { entity: scene.entityOf(collider), metres, point: copy(witness1), normal: copy(normal1) };
  });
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
  world.intersectionsWithShape(position, rotation, shape, note, undefined, Groups.query);
  for (const entity of met) if (isExcepted(entity, except)) met.delete(entity);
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
