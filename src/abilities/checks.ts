import { geometry, type Vec3 } from "../index.ts";
import type { HitRefusal } from "./refusals.ts";
import type { Scenery } from "./scenery.ts";
import type { Hit, Line, Swing, TraceOptions } from "./swing.ts";

const { along, dot, lengthOf, minus, nearestIn } = geometry;

/** How strictly the server checks a claim. */
export interface Checks {
  /** How far a hit may be beyond the range, beside the trace, or off its target (default 0.5). */
  readonly slackMetres?: number;
  /** A claim whose origin is further than this from where the attacker has been must hold in full from there (default 1). */
  readonly originMetres?: number;
  /** How long after its moment a claim may be dated, as by a slow frame (default 0.5). */
  readonly windowSeconds?: number;
  /** `false` allows targets behind the attacker. A sphere around the attacker always does. */
  readonly inFront?: boolean;
  /** `false` allows targets behind walls. */
  readonly lineOfSight?: boolean;
  /** `false` checks against where targets are now, instead of where the client saw them. */
  readonly rewind?: boolean;
}

export const DEFAULT_CHECKS: Required<Checks> = {
  slackMetres: 0.5,
  originMetres: 1,
  windowSeconds: 0.5,
  inFront: true,
  lineOfSight: true,
  rewind: true,
};

/** Where an attacker stood for a trace. */
export interface Stance extends Line {
  /** What range is measured from. */
  readonly stood: Vec3;
  /** The ways that it may have been facing. */
  readonly forwards: readonly Vec3[];
  /** 0 for a trace of one's own. */
  readonly slackMetres: number;
}

/** A blast sees from this far above the ground, so that bumps hide nothing. */
const BLAST_HEIGHT_METRES = 0.5;
const UP = { x: 0, y: 1, z: 0 };
/** For rounding, so that what a trace finds passes its own check. */
const HAIR_METRES = 1e-6;

/** Whether a trace is a sphere at an aimed point, and not around the attacker. */
export function isPlaced(options: TraceOptions): boolean {
  return options.shape === "sphere" && options.rangeMetres !== undefined;
}

/** The capsule that holds all that a trace can hit. */
export function volumeOf(options: TraceOptions, { origin, direction, point }: Line): geometry.Capsule {
  if (options.shape === "sphere") return { from: point, to: point, radius: options.radiusMetres };
  if (options.shape === "cone") return { from: origin, to: origin, radius: options.rangeMetres };
  const radius = options.shape === "sweep" ? options.radiusMetres : 0;
  return { from: origin, to: along(origin, direction, Math.max(0, options.rangeMetres - radius)), radius };
}

export function isBehind({ origin, forwards, slackMetres }: Stance, point: Vec3): boolean {
  return forwards.every((forward) => dot(minus(point, origin), forward) < -slackMetres / 2 - HAIR_METRES);
}

/** The first rule that a hit breaks. A client's trace leaves out what the server would refuse, by this same function. */
export function faultOf(
  scenery: Scenery,
  swing: Swing,
  stance: Stance,
  hit: Hit,
  taken: readonly Hit[],
): HitRefusal | undefined {
  const { options, checks } = swing;
  const attacker = swing.run.runner.actor.entity;
  const slack = stance.slackMetres + HAIR_METRES;
  if (!swing.wants(hit)) return "not-a-target";
  if (hit.actor?.isDead && !options.hitsDead) return "dead";
  if (swing.hasStruck(hit) || taken.some(({ kind, id }) => kind === hit.kind && id === hit.id)) return "repeated";
  if (taken.length >= swing.targetsLeft) return "too-many";
  const centre = isPlaced(options) ? stance.point : stance.stood;
  const reach = options.shape === "sphere" ? options.radiusMetres : options.rangeMetres;
  if (lengthOf(minus(hit.point, centre)) > reach + slack) return "out-of-range";
  if (checks.inFront && options.shape !== "sphere" && isBehind(stance, hit.point)) return "behind";
  if (metresOutside(options, stance, hit.point) > slack) return "missed";
  if (!checks.lineOfSight) return undefined;
  const eye = isPlaced(options) ? above(scenery, swing, stance.point) : stance.origin;
  return scenery.canSee(attacker, eye, hit.point, hit) ? undefined : "no-line-of-sight";
}

function metresOutside(options: TraceOptions, line: Line, point: Vec3): number {
  if (options.shape !== "cone") return lengthOf(minus(point, nearestIn(volumeOf(options, line), point)));
  const offset = minus(point, line.origin);
  const metres = lengthOf(offset);
  const radians = Math.acos(Math.max(-1, Math.min(1, dot(offset, line.direction) / metres || 0)));
  return metres * Math.sin(Math.max(0, Math.min(Math.PI / 2, radians - options.angleRadians / 2)));
}

function above(scenery: Scenery, { run }: Swing, point: Vec3): Vec3 {
  const { entity } = run.runner.actor;
  if (scenery.isFlat(entity)) return point;
  return along(point, UP, scenery.clearMetres(entity, point, UP, 2 * BLAST_HEIGHT_METRES) / 2);
}
