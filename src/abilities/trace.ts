import { geometry, type Vec3 } from "../index.ts";
import type { Aim, AnyEntity } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { faultOf, isPlaced, type Stance, volumeOf } from "./checks.ts";
import { type Body, type Scenery, unit } from "./scenery.ts";
import type { Hit, Line, Shot, Swing } from "./swing.ts";

const { along, castRay, dot, lengthOf, minus, overlap, toWorldPoint } = geometry;

/** An aimed point is kept this far short of what it lands on, so that it is not inside that. */
const STAND_OFF_METRES = 0.1;
const DEEPEST_DROP_METRES = 100;
const DOWN = { x: 0, y: -1, z: 0 };

/** Where `entity` stands and aims, as this side shows it. */
export function stanceOf(
  { scenery }: Arena,
  { options, checks }: Swing,
  entity: AnyEntity,
  aim: Aim | undefined,
): Stance {
  const footing = scenery.footingOf(entity);
  const { origin, forward } = footing;
  const range = options.rangeMetres ?? 0;

  function lineAlong(way: Vec3, wantedMetres: number): Line {
    const direction = unit(options.flat ? { ...way, y: 0 } : way) ?? scenery.ahead(footing);
    const metres = Math.min(range, wantedMetres);
    const isStopped = checks.lineOfSight && metres > 0;
    const clear = isStopped ? scenery.clearMetres(entity, origin, direction, metres + STAND_OFF_METRES) : Infinity;
    return {
      origin,
      direction,
      point: along(origin, direction, Math.max(0, Math.min(metres, clear - STAND_OFF_METRES))),
    };
  }

  function lineTo(point: Vec3): Line {
    const way = minus(point, origin);
    return lineAlong(way, isPlaced(options) ? lengthOf(way) : range);
  }

  function aimed(): Line {
    if (aim === undefined) return lineAlong(scenery.ahead(footing), range);
    if ("point" in aim) return lineTo(toWorldPoint(aim.point, "aim"));
    const way = unit(toWorldPoint(aim.direction, "aim")) ?? scenery.ahead(footing);
    if (aim.from === undefined || options.flat) return lineAlong(way, range);
    // What lies between a camera and the actor is not aimed at.
    const from = toWorldPoint(aim.from, "aim");
    const start = along(from, way, Math.max(0, dot(minus(origin, from), way)));
    return lineTo(along(start, way, scenery.metresToFirst(entity, start, way, range)));
  }

  const line = aimed();
  const drop = options.onGround ? dropMetres(scenery, entity, line.point) : 0;
  const { direction, point } = drop > 0 ? lineTo(along(line.point, DOWN, drop)) : line;
  return { origin, direction, point, stood: origin, forwards: [forward ?? direction], slackMetres: 0 };
}

/** How far an aimed point falls to what is below it. With nothing there, it stays. */
export function dropMetres(scenery: Scenery, viewer: AnyEntity, point: Vec3): number {
  const metres = scenery.clearMetres(viewer, point, DOWN, DEEPEST_DROP_METRES);
  return metres < DEEPEST_DROP_METRES ? Math.max(0, metres - STAND_OFF_METRES) : 0;
}

/** What a swing hits from a stance: the nearest targets that break no rule. */
export function trace(
  arena: Arena,
  swing: Swing,
  stance: Stance,
  bodiesNear: (volume: geometry.Capsule) => Body[] = (volume) => arena.scenery.bodiesNear(volume),
): Shot {
  const { origin, direction, point } = stance;
  const volume = volumeOf(swing.options, stance);
  const hits: Hit[] = [];
  const met = swing.targetsLeft > 0 ? contacts(arena, swing, stance, bodiesNear(volume)) : [];
  const ranked = met.map((hit) => ({ hit, metres: lengthOf(minus(hit.point, volume.from)) }));
  for (const { hit } of ranked.sort((a, b) => a.metres - b.metres)) {
    const fault = faultOf(arena.scenery, swing, stance, hit, hits) ?? swing.run.runner.objectionTo(swing, hit, arena);
    if (fault === undefined && hits.push(hit) >= swing.targetsLeft) break;
  }
  return { origin, direction, point, hits };
}

function contacts(arena: Arena, { options }: Swing, line: Line, bodies: readonly Body[]): Hit[] {
  const { origin, direction } = line;
  const volume = volumeOf(options, line);
  // What fills the middle of a cone can have its nearest point outside it, so a cone has a ray as well.
  const rayMetres = options.shape === "ray" || options.shape === "cone" ? options.rangeMetres : undefined;
  const hasVolume = options.shape !== "ray";
  const met: Hit[] = [];
  for (const [entity, shapes] of bodies) {
    const { id } = entity;
    const actor = arena.actors.get(id);
    for (let shapeIndex = 0; shapeIndex < shapes.length; shapeIndex++) {
      const shape = shapes[shapeIndex];
      const entry = rayMetres === undefined ? undefined : castRay(origin, direction, rayMetres, shape);
      const nearest = hasVolume ? overlap(volume, shape) : undefined;
      if (entry) met.push({ id, entity, actor, shape: shape.name, shapeIndex, point: entry.point });
      if (nearest) met.push({ id, entity, actor, shape: shape.name, shapeIndex, point: nearest.point });
    }
  }
  for (const [kind, targets] of arena.scenery.kinds) {
    if (options.only?.includes(kind) === false) continue;
    const first = rayMetres === undefined ? undefined : targets.ray(origin, direction, rayMetres);
    for (const { id, point } of [...(first ? [first] : []), ...(hasVolume ? targets.overlap(volume) : [])])
      met.push({ kind, id, point });
  }
  return met;
}
