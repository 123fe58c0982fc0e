import { geometry, type Vec3 } from "../index.ts";
import type { Aim, AnyEntity } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { faultOf, isPlaced, type Stance, volumeOf } from "./checks.ts";
import { type Body, unit } from "./scenery.ts";
import type { Hit, Line, Shot, Swing } from "./swing.ts";

const { along, castRay, lengthOf, minus, overlap, toWorldPoint } = geometry;

/** An aimed point is kept this far short of what it lands on, so that it is not inside that. */
const STAND_OFF_METRES = 0.1;

/** Where `entity` stands and aims, as this side shows it. */
export function stanceOf({ scenery }: Arena, swing: Swing, entity: AnyEntity, aim: Aim | undefined): Stance {
  const { options, checks } = swing;
  const footing = scenery.footingOf(entity);
  const { origin, forward } = footing;
  const aimed = aim && "point" in aim ? minus(toWorldPoint(aim.point, "aim"), origin) : undefined;
  const way = aimed ?? (aim && "direction" in aim ? toWorldPoint(aim.direction, "aim") : scenery.ahead(footing));
  const direction = unit(options.flat ? { ...way, y: 0 } : way) ?? scenery.ahead(footing);
  let metres = options.rangeMetres ?? 0;
  if (isPlaced(options) && aimed !== undefined) metres = Math.min(metres, lengthOf(aimed));
  const clear =
    checks.lineOfSight && metres > 0
      ? scenery.clearMetres(entity, origin, direction, metres + STAND_OFF_METRES)
      : Infinity;
  const point = along(origin, direction, Math.max(0, Math.min(metres, clear - STAND_OFF_METRES)));
  return { origin, direction, point, stood: origin, forwards: [forward ?? direction], slackMetres: 0 };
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
  const met = swing.targetsLeft > 0 ? [...contacts(arena, swing, stance, bodiesNear(volume))] : [];
  const metresTo = (hit: Hit): number => lengthOf(minus(hit.point, volume.from));
  for (const hit of met.sort((a, b) => metresTo(a) - metresTo(b)))
    if (
      faultOf(arena.scenery, swing, stance, hit, hits) === undefined &&
      swing.run.runner.objectionTo(swing, hit, arena) === undefined
    )
      hits.push(hit);
  return { origin, direction, point, hits };
}

function* contacts(arena: Arena, { options }: Swing, line: Line, bodies: readonly Body[]): Generator<Hit> {
  const { origin, direction } = line;
  const volume = volumeOf(options, line);
  // What fills the middle of a cone can have its nearest point outside it, so a cone has a ray as well.
  const rayMetres = options.shape === "ray" || options.shape === "cone" ? options.rangeMetres : undefined;
  const hasVolume = options.shape !== "ray";
  for (const [entity, shapes] of bodies) {
    const { id } = entity;
    for (const [shapeIndex, shape] of shapes.entries()) {
      const hitAt = (point: Vec3): Hit => ({
        id,
        entity,
        actor: arena.actors.get(id),
        shape: shape.name,
        shapeIndex,
        point,
      });
      const entry = rayMetres === undefined ? undefined : castRay(origin, direction, rayMetres, shape);
      const nearest = hasVolume ? overlap(volume, shape) : undefined;
      if (entry) yield hitAt(entry.point);
      if (nearest) yield hitAt(nearest.point);
    }
  }
  for (const [kind, targets] of arena.scenery.kinds) {
    if (options.only?.includes(kind) === false) continue;
    const first = rayMetres === undefined ? undefined : targets.ray(origin, direction, rayMetres);
    for (const { id, point } of [...(first ? [first] : []), ...(hasVolume ? targets.overlap(volume) : [])])
      yield { kind, id, point };
  }
}
