import type { Quat, Server, Vec2, Vec3 } from "../index.ts";
import { type Client, type EntityDefinition, geometry, hitShapesOf, type NamedShape } from "../index.ts";
import { physicsOf } from "../physics/index.ts";
import type { AnyEntity } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { TargetKind } from "./names.ts";
import type { Targets } from "./targets.ts";

const { along, castRay, lengthOf, minus, nearestIn, placed, toWorldPoint, turned } = geometry;

/** An entity with its hit shapes in the world's axes. */
export type Body = readonly [entity: AnyEntity, shapes: readonly NamedShape[]];

/** Where an actor's traces start, and which way it looks if it has a facing field. */
export interface Footing {
  readonly origin: Vec3;
  readonly forward: Vec3 | undefined;
}

/** What a line of sight leads to, which does not hide itself. */
export interface Sighted {
  readonly kind?: TargetKind;
  readonly id: number;
}

interface Outline {
  readonly type: EntityDefinition;
  readonly position: string | undefined;
  readonly facing: string | undefined;
  readonly isFlat: boolean;
  readonly shapes: readonly NamedShape[];
  /** How far the shapes reach from the position. */
  readonly extent: number;
}

/** Lets a point that lies on a surface be seen. */
const SURFACE_METRES = 0.02;
const COLLIDER_MARGIN_METRES = 0.1;
/** A line that grazes a thing meets it some way before the point that another line hit. */
const OWN_DEPTH_METRES = 1;

/** The world as one side's traces meet it: hit shapes, other kinds of target, and physics if there is any. */
export class Scenery {
  readonly kinds = new Map<TargetKind, Targets>();
  /** A type of actor that has a place, and does not say what its hit shapes are. */
  private readonly shapeless: EntityDefinition | undefined;
  /** The types that have hit shapes, and the furthest that any of those reaches. */
  private readonly shaped: readonly EntityDefinition[];
  private readonly extent: number;
  private readonly outlines = new Map<EntityDefinition, Outline>();
  /** The entities of a type share a class. */
  private readonly byClass = new Map<object, Outline>();
  private readonly side: Server | Client;
  private readonly arena: Arena;
  private readonly origin: Vec3;
  private readonly forward: Vec3;

  constructor(side: Server | Client, arena: Arena) {
    const { options, catalogue } = arena.system;
    const shapesByType = hitShapesOf(side.game);
    this.side = side;
    this.arena = arena;
    this.origin = toWorldPoint(options.origin ?? { x: 0, y: 0 }, "origin");
    this.forward = unit(toWorldPoint(options.forward ?? { x: 0, y: -1 }, "forward")) ?? { x: 0, y: 0, z: -1 };
    for (const type of new Set([...shapesByType.keys(), ...catalogue.actorTypes])) {
      const shapes = shapesByType.get(type) ?? [];
      const extent = Math.max(
        0,
        ...shapes.map(({ from, to, radius }) => Math.max(lengthOf(from), lengthOf(to)) + radius),
      );
      const { position, facing, smoothFields } = side.game.outline(type);
      const isFlat = smoothFields.get(position ?? "") === "position2d";
      this.outlines.set(type, { type, position, facing, isFlat, shapes, extent });
    }
    this.shaped = [...shapesByType].filter(([, shapes]) => shapes.length > 0).map(([type]) => type);
    this.extent = Math.max(0, ...[...this.outlines.values()].map(({ extent }) => extent));
    this.shapeless = [...catalogue.actorTypes].find(
      (type) => !shapesByType.has(type) && this.outlines.get(type)?.position,
    );
  }

  /** Why a trace for these types, or else for all, would pass through what it is meant to hit. */
  blindSpot(only: readonly (EntityDefinition | TargetKind)[] | undefined): string | undefined {
    const { outlines, kinds, shapeless, side } = this;
    const type = only?.length
      ? (only.find((each) => !(each instanceof TargetKind || outlines.get(each)?.shapes.length)) as
          | EntityDefinition
          | undefined)
      : shapeless;
    if (type !== undefined) return `can hit nothing of the type ${side.game.outline(type).name}`;
    return only?.length || kinds.size > 0 || this.shaped.length > 0 ? undefined : "can hit nothing";
  }

  poseOf(entity: AnyEntity): geometry.Pose | undefined {
    const { position, facing } = this.outlineOf(entity) ?? {};
    const place = position && (this.arena.seen(entity, position) as Vec2 | Vec3 | undefined);
    if (!place) return undefined;
    const turn = facing === undefined ? undefined : (this.arena.seen(entity, facing) as Quat | number | undefined);
    return { position: toWorldPoint(place, "position"), facing: turn ?? 0 };
  }

  footingOf(entity: AnyEntity): Footing {
    const pose = this.poseOf(entity);
    if (pose === undefined) throw new TypeError("To aim, an actor needs a t.position() or t.position2d() field");
    const hasFacing = this.outlineOf(entity)?.facing !== undefined;
    return {
      origin: along(pose.position, turned(this.origin, pose.facing), 1),
      forward: hasFacing ? turned(this.forward, pose.facing) : undefined,
    };
  }

  hasPlace(entity: AnyEntity): boolean {
    return this.outlineOf(entity)?.position !== undefined;
  }

  /** Whether an entity is in a 2D world. */
  isFlat(entity: AnyEntity): boolean {
    return this.outlineOf(entity)?.isFlat === true;
  }

  /** Which way to aim when nothing says. */
  ahead({ forward }: Footing): Vec3 {
    return forward ?? this.forward;
  }

  shapesOf(entity: AnyEntity): NamedShape[] {
    const pose = this.poseOf(entity);
    return (pose && this.outlineOf(entity)?.shapes.map((shape) => placed(shape, pose))) ?? [];
  }

  /** The middle of an entity's first hit shape, or else its position. */
  centreOf(entity: AnyEntity): Vec3 | undefined {
    const pose = this.poseOf(entity);
    const shape = this.outlineOf(entity)?.shapes.at(0);
    if (pose === undefined || shape === undefined) return pose?.position;
    return along(pose.position, turned(along(shape.from, minus(shape.to, shape.from), 0.5), pose.facing), 1);
  }

  /** At least the entities whose shapes a volume overlaps. */
  bodiesNear({ from, to, radius }: geometry.Capsule): Body[] {
    const axis = minus(to, from);
    const middle = along(from, axis, 0.5);
    const line = { from, to, radius: 0 };
    const bodies: Body[] = [];
    for (const entity of this.arena.near(this.shaped, middle, lengthOf(axis) / 2 + radius + this.extent)) {
      const { shapes, extent } = this.outlineOf(entity) as Outline;
      const pose = this.poseOf(entity);
      if (pose && lengthOf(minus(pose.position, nearestIn(line, pose.position))) <= radius + extent + SURFACE_METRES)
        bodies.push([entity, shapes.map((shape) => placed(shape, pose))]);
    }
    return bodies;
  }

  /** How far a ray with a unit `direction` gets before something hides what is beyond, up to `maxMetres`. */
  clearMetres(viewer: AnyEntity, from: Vec3, direction: Vec3, maxMetres: number, sighted?: Sighted): number {
    const margin = sighted?.kind && (this.kinds.get(sighted.kind)?.colliderMarginMetres ?? COLLIDER_MARGIN_METRES);
    let metres = maxMetres;
    const except = (entity: AnyEntity): boolean =>
      entity.id === viewer.id || [...this.kinds.values()].some((targets) => targets.ownsCollider?.(entity));
    const solid = physicsOf(this.side)?.castRay(from, direction, maxMetres, { except });
    const isOwn = solid?.entity !== undefined && solid.entity.id === sighted?.id && sighted.kind === undefined;
    if (solid !== undefined && !isOwn && solid.metres < maxMetres - (margin ?? 0)) metres = solid.metres;
    for (const [kind, targets] of this.kinds) {
      const touch = targets.blocksSight === false ? undefined : targets.ray(from, direction, metres);
      if (touch === undefined) continue;
      const touchMetres = lengthOf(minus(touch.point, from));
      const depth = kind === sighted?.kind && touch.id === sighted.id ? OWN_DEPTH_METRES : (margin ?? 0);
      if (touchMetres < maxMetres - depth) metres = Math.min(metres, touchMetres);
    }
    return metres;
  }

  /** How far a ray gets before it meets anything, hit shapes included, and then a little way into that. */
  metresToFirst(viewer: AnyEntity, from: Vec3, direction: Vec3, maxMetres: number): number {
    const clear = this.clearMetres(viewer, from, direction, maxMetres);
    const shapes = this.bodiesNear({ from, to: along(from, direction, clear), radius: 0 })
      .filter(([entity]) => entity.id !== viewer.id && !this.arena.actors.get(entity.id)?.isDead)
      .flatMap(([, each]) => each);
    const entries = shapes.map((shape) => castRay(from, direction, clear, shape)?.distance ?? clear);
    return Math.min(clear, ...entries) + SURFACE_METRES;
  }

  canSee(viewer: AnyEntity, from: Vec3, to: Vec3, sighted?: Sighted): boolean {
    const line = minus(to, from);
    const metres = lengthOf(line) - SURFACE_METRES;
    return metres <= 0 || this.clearMetres(viewer, from, unit(line) as Vec3, metres, sighted) >= metres;
  }

  private outlineOf(entity: AnyEntity): Outline | undefined {
    const known = this.byClass.get(entity.constructor);
    if (known !== undefined && entity.is(known.type)) return known;
    const found = [...this.outlines.values()].find(({ type }) => entity.is(type));
    if (found !== undefined) this.byClass.set(entity.constructor, found);
    return found;
  }
}

/** The same direction with a length of 1, if it has any length. */
export function unit(vector: Readonly<Vec3>): Vec3 | undefined {
  const length = lengthOf(vector);
  return length > 1e-9 ? { x: vector.x / length, y: vector.y / length, z: vector.z / length } : undefined;
}
