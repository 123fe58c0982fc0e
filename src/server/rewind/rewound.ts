import { IntList } from "../../core/arrays.ts";
import { setting } from "../../core/errors.ts";
import {
  along,
  type Capsule,
  type Contact,
  castRay,
  dot,
  lengthOf,
  minus,
  overlap,
  type Pose,
  placed,
} from "../../core/geometry.ts";
import { HISTORY_TICKS } from "../../core/history.ts";
import { toWorldPoint, type Vec2, type Vec3 } from "../../core/vectors.ts";
import { extraDelayTicks } from "../../protocol/extra-delay.ts";
import type { EntityDefinition } from "../../schema/definitions.ts";
import type { EntityType } from "../../schema/entity-type.ts";
import type { NamedShape } from "../../schema/hit-shapes.ts";
import type { Column } from "../../schema/part.ts";
import type { Handle } from "../../store/handle.ts";
import { PAGE_ROWS } from "../../store/page.ts";
import type { Entity } from "../entity.ts";
import type { Peer } from "../peer.ts";
import type { Replication } from "../sending/replication.ts";
import type { Viewer } from "../sending/viewer.ts";
import { oldestTick, plausibleTick } from "./moment.ts";
import type { Past } from "./past.ts";

export interface HitOptions<D extends EntityDefinition = EntityDefinition> {
  /** Only entities of this type, or of these (default: all that have hit shapes). */
  readonly type?: D | readonly D[];
}

export interface RayOptions<D extends EntityDefinition = EntityDefinition> extends HitOptions<D> {
  /** In metres (default 1,000). */
  readonly maxDistance?: number;
}

export interface Hit<D extends EntityDefinition = EntityDefinition> {
  readonly entity: D extends unknown ? Entity<D> : never;
  /** The name of the entity's nearest shape that was hit. */
  readonly shape: string;
  /** From the start of the query to `point`. */
  readonly distance: number;
  readonly point: Vec3;
}

type Point = Readonly<Vec2 | Vec3>;

const LONGEST_QUERY_METRES = 1e6;
/** The grid is searched in balls, so a long query is cut into pieces. */
const PIECE_METRES = 32;
const MOST_PIECES = 64;
/** Covers the rounding of a long query far from the origin. */
const ROUNDING_METRES = 0.1;

const found = new IntList();

/** The hit shapes as one client saw them at one moment. Nothing in the world is moved. */
export class Rewound {
  /** The moment, on the clock of `server.time`. */
  readonly time: number;
  /** Whether the moment that was claimed was not plausible, so that `time` differs from it. */
  readonly clamped: boolean;
  private readonly tick: number;
  private readonly oldestTick: number;
  private readonly capturedTick: number;
  private readonly world: Replication;
  private readonly past: Past;
  private readonly peer: Peer;

  /** @internal */
  constructor(world: Replication, past: Past, peer: Peer, nowTick: number, shownTime: number | undefined) {
    const { tickRate, store } = world;
    const claimedTick = shownTime === undefined ? undefined : shownTime * tickRate;
    this.world = world;
    this.past = past;
    this.peer = peer;
    this.capturedTick = store.capturedTick;
    this.oldestTick = oldestTick(nowTick, tickRate);
    this.tick = Math.min(plausibleTick(peer.connection, claimedTick, nowTick, tickRate), store.capturedTick);
    this.time = this.tick / tickRate;
    this.clamped = claimedTick !== undefined && claimedTick !== this.tick;
  }

  /** What a ray passes through, nearest first, with the points where it enters. A direction of no length hits nothing. */
  ray<D extends EntityDefinition>(origin: Point, direction: Point, options: RayOptions<D> = {}): Hit<D>[] {
    const from = toWorldPoint(origin, "ray: origin");
    const heading = toWorldPoint(direction, "ray: direction");
    const maxDistance = setting("ray: maxDistance", options.maxDistance, 1000, 0, LONGEST_QUERY_METRES);
    const length = lengthOf(heading);
    if (length === 0) return [];
    const unit = { x: heading.x / length, y: heading.y / length, z: heading.z / length };
    const bounds = { from, to: along(from, unit, maxDistance), radius: 0 };
    return this.search(bounds, options, (shape) => castRay(from, unit, maxDistance, shape));
  }

  /** What a sphere overlaps, nearest first, with the point of each that is nearest to the centre. */
  sphere<D extends EntityDefinition>(centre: Point, radius: number, options: HitOptions<D> = {}): Hit<D>[] {
    return this.capsule(centre, centre, radius, options);
  }

  /** What a capsule overlaps, nearest to `from` first, with the point of each that is nearest to its axis. */
  capsule<D extends EntityDefinition>(from: Point, to: Point, radius: number, options: HitOptions<D> = {}): Hit<D>[] {
    const query = {
      from: toWorldPoint(from, "the query's start"),
      to: toWorldPoint(to, "the query's end"),
      radius: setting("the query's radius", radius, Number.NaN, 0, LONGEST_QUERY_METRES),
    };
    return this.search(query, options, (shape) => overlap(query, shape));
  }

  /** Where the client saw an entity, or `undefined` if it cannot be hit. */
  positionOf(entity: Entity): Vec3 | undefined {
    const handle = this.world.store.handleOf(entity, "positionOf");
    this.checkHasShapes(handle._type);
    const viewer = this.viewer();
    return viewer && this.poseOf(viewer, handle)?.position;
  }

  /** An entity's hit shapes where the client saw them, or `undefined` if it cannot be hit. */
  shapesOf(entity: Entity): NamedShape[] | undefined {
    const viewer = this.viewer();
    return viewer && this.shapesSeen(viewer, this.world.store.handleOf(entity, "shapesOf"));
  }

  private shapesSeen(viewer: Viewer, entity: Handle): NamedShape[] | undefined {
    const shapes = this.past.targets.get(entity._type)?.shapes;
    const pose = shapes && this.poseOf(viewer, entity);
    return pose && shapes?.map((shape) => placed(shape, pose));
  }

  private search<D extends EntityDefinition>(
    bounds: Capsule,
    options: HitOptions<D>,
    meet: (shape: Capsule) => Contact | undefined,
  ): Hit<D>[] {
    const viewer = this.viewer();
    if (viewer === undefined) return [];
    const hits: Hit<D>[] = [];
    for (const type of this.typesOf(options)) {
      for (const entity of this.candidates(type, bounds)) {
        let nearest: Hit<D> | undefined;
        for (const shape of this.shapesSeen(viewer, entity) ?? []) {
          const contact = meet(shape);
          if (contact !== undefined && contact.distance < (nearest?.distance ?? Infinity))
            nearest = { entity: entity as never, shape: shape.name, ...contact };
        }
        if (nearest !== undefined) hits.push(nearest);
      }
    }
    return hits.sort((a, b) => a.distance - b.distance);
  }

  /** There is none once the peer has left. */
  private viewer(): Viewer | undefined {
    if (this.world.store.capturedTick !== this.capturedTick)
      throw new Error("This rewind is from an earlier tick; call server.rewind again in the tick that queries it");
    return this.world.visibility.viewerOf(this.peer);
  }

  private typesOf({ type }: HitOptions): Iterable<EntityType> {
    if (type === undefined) return this.past.targets.keys();
    return new Set(
      [type].flat().map((definition) => this.checkHasShapes(this.world.game.typeOf(definition, "entity"))),
    );
  }

  private checkHasShapes(type: EntityType): EntityType {
    if (this.past.targets.has(type)) return type;
    throw new TypeError(`${type.name}: it cannot be rewound; give its definition hitShapes`);
  }

  /** The grid has the present, so the search is widened by as far as anything of the type has gone since. */
  private candidates(type: EntityType, { from, to, radius }: Capsule): Set<Handle> {
    const { store } = this.world;
    store.settle();
    const reach = radius + this.past.reachOf(type, this.oldestTick - HISTORY_TICKS);
    const axis = minus(to, from);
    const pieces = Math.max(1, Math.min(MOST_PIECES, Math.ceil(lengthOf(axis) / PIECE_METRES)));
    found.length = 0;
    for (let piece = 0; piece < pieces; piece++) {
      const { x, y, z } = along(from, axis, (piece + 0.5) / pieces);
      store.space.collectNear(type.parts[0], x, y, z, reach + lengthOf(axis) / pieces / 2, found);
    }
    const near = new Set<Handle>();
    for (let i = 0; i < found.length; i++) {
      const page = store.pages[found.items[i] >>> 5];
      const row = found.items[i] & 31;
      if (page.type !== type) continue;
      // The balls hold far more than the line's surroundings, and this is much cheaper than a pose.
      const offset = { x: page.x(row) - from.x, y: page.y(row) - from.y, z: page.z(row) - from.z };
      const miss = along(offset, axis, -Math.max(0, Math.min(1, dot(offset, axis) / dot(axis, axis) || 0)));
      if (dot(miss, miss) <= (reach + ROUNDING_METRES) ** 2) near.add(page.handles[row] as Handle);
    }
    return near;
  }

  /** On the line between the two updates that the client was showing it between. */
  private poseOf(viewer: Viewer, entity: Handle): Pose | undefined {
    const { visibility, pacing, tickRate } = this.world;
    const { _page: main, _row: row } = entity;
    if (!entity.alive || !visibility.hasSlot(viewer, entity._slot) || !viewer.isToldPlace(main, row)) return undefined;
    const page = main.parts[(entity._type.place as Column).part.position];
    const seenAt = viewer.targetsSeenAt.get(page.index * PAGE_ROWS + row) ?? -Infinity;
    if (seenAt > this.tick || viewer.controls(main, row)) return undefined;

    const rate = pacing.updatesPerSecond(viewer, page, row);
    const shown = this.tick - extraDelayTicks(Math.max(1, tickRate / rate));
    const tick = Math.max(Math.min(shown, pacing.heldAfter(viewer, page, row)), this.oldestTick, seenAt);
    const earliest = Math.max(seenAt, Math.floor(tick) - HISTORY_TICKS + 1);
    const from = Math.max(earliest, Math.floor(tick) - pacing.turnAge(page, rate, Math.floor(tick)));
    let to = Math.floor(tick) + 1;
    while (to < this.capturedTick && pacing.turnAge(page, rate, to) > 0) to++;
    return this.past.poseBetween(entity, from, to, (tick - from) / (to - from));
  }
}
