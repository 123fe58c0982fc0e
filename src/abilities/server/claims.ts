import { type Entity, geometry, type NamedShape, type Peer, type Vec3 } from "../../index.ts";
import { faultOf, isBehind, isPlaced, type Stance } from "../checks.ts";
import type { Claim, ClaimedHit } from "../messages.ts";
import { TargetKind } from "../names.ts";
import type { HitRefusal } from "../refusals.ts";
import { type Body, type Scenery, unit } from "../scenery.ts";
import type { Hit, Shot, Swing, TraceOptions } from "../swing.ts";
import { dropMetres, trace } from "../trace.ts";
import type { ServerArena } from "./arena.ts";
import type { Path } from "./path.ts";

const { along, dot, lengthOf, minus, nearestIn } = geometry;

/** How much older than usual what a client showed may be, for a slow frame and a delay that is changing. */
const STALE_SECONDS = 0.35;
/** A client draws its own actor up to a few ticks behind its newest step. */
const DRAWN_BEHIND_SECONDS = 0.2;

/** A claim, with the past that it speaks of. That is taken on arrival, since the claim may have to wait for its tick. */
export interface Sighting {
  readonly peer: Peer;
  readonly claim: Claim;
  readonly actionTime: number;
  readonly isTooOld: boolean;
  /** For each claimed hit on an entity that the client saw, that entity's shapes then. */
  readonly shapes: readonly (readonly NamedShape[] | undefined)[];
}

export interface Verdict {
  readonly shot: Shot;
  /** The reason for each claimed hit that is refused, by its index. */
  readonly refusals: ReadonlyMap<number, string>;
}

export function sight({ server }: ServerArena, peer: Peer, claim: Claim, tick: number): Sighting {
  const rewound = server.rewind(peer, claim.shownTime);
  const usualLag = server.time - server.rewind(peer).time;
  const delay = usualLag - peer.roundTripMs / 1000;
  const actedAt = Math.min(tick / server.settings.tickRate, server.time);
  const isTooOld = claim.shownTime < Math.max(actedAt - usualLag, rewound.time) - STALE_SECONDS;
  const shapes = claim.hits.map(({ kind, id }) => {
    const entity = kind === undefined ? server.get(id) : undefined;
    // What has only just come into view is drawn where it first was, before the shown time has reached it.
    return entity && (rewound.shapesOf(entity) ?? server.rewind(peer, claim.shownTime + delay).shapesOf(entity));
  });
  return { peer, claim, actionTime: tick / server.settings.tickRate, isTooOld, shapes };
}

/** Checks a claim and each of its targets. A reason alone refuses all of it. */
export function judge(
  arena: ServerArena,
  swing: Swing,
  path: Path,
  sighting: Sighting,
  tick: number,
): Verdict | HitRefusal {
  const { peer, claim, isTooOld } = sighting;
  if (isTooOld) return "too-old";
  const { tickRate } = arena;
  // A client that does not predict its movement sees itself in the past, like anything else.
  const stoodAt = peer.stepTime === undefined ? Math.min(tick / tickRate, claim.shownTime) : tick / tickRate;
  const footing = path.since((stoodAt - DRAWN_BEHIND_SECONDS) * tickRate, claim.origin);
  const stance = stanceFor(arena, swing, footing, claim);
  const verdict = typeof stance === "string" ? stance : verdictFrom(arena, swing, stance, sighting);
  // An honest client is this far off after a stall has cost it some steps. Its claim must then hold in full without its origin.
  const isAstray = lengthOf(minus(claim.origin, footing.stood)) > swing.checks.originMetres;
  return isAstray && (typeof verdict === "string" || verdict.refusals.size > 0) ? "bad-origin" : verdict;
}

function verdictFrom(arena: ServerArena, swing: Swing, stance: Stance, sighting: Sighting): Verdict {
  const { peer, claim } = sighting;
  const refusals = new Map<number, string>();
  if (swing.options.tracedBy === "server") {
    const rewound = arena.server.rewind(peer, claim.shownTime);
    const bodiesNear = ({ from, to, radius }: geometry.Capsule): Body[] =>
      rewound.capsule(from, to, radius).map(({ entity }) => [entity, rewound.shapesOf(entity) ?? []]);
    const exact = { ...stance, slackMetres: 0 };
    return { shot: trace(arena, swing, exact, swing.checks.rewind ? bodiesNear : undefined), refusals };
  }
  const hits: Hit[] = [];
  for (const [i, claimed] of claim.hits.entries()) {
    const hit = locate(
      arena,
      sighting,
      claimed,
      swing.checks.rewind ? sighting.shapes[i] : sighting.shapes[i] && shapesNow(arena, claimed),
    );
    const isOff = typeof hit !== "string" && lengthOf(minus(hit.point, claimed.point)) > stance.slackMetres;
    const reason =
      typeof hit === "string"
        ? hit
        : (faultOf(arena.scenery, swing, stance, hit, hits) ??
          (isOff ? "missed" : swing.run.runner.objectionTo(swing, hit, arena)));
    if (reason === undefined) hits.push(hit as Hit);
    else refusals.set(i, reason);
  }
  const { origin, direction, point } = stance;
  return { shot: { origin, direction, point, hits }, refusals };
}

/** A listen server's own player's shot, in the server's terms. It is trusted, but its targets may have gone. */
export function adopt(arena: ServerArena, swing: Swing, peer: Peer, claim: Claim): Shot {
  const hits = claim.hits
    .map((claimed) =>
      locate(arena, { peer, claim, actionTime: swing.run.tick / arena.tickRate }, claimed, shapesNow(arena, claimed)),
    )
    .filter((hit) => typeof hit !== "string")
    .filter(
      (hit) =>
        (swing.options.hitsDead || !hit.actor?.isDead) && swing.run.runner.objectionTo(swing, hit, arena) === undefined,
    );
  return { origin: claim.origin, direction: claim.direction, point: claim.point, hits };
}

function shapesNow({ server, scenery }: ServerArena, { kind, id }: ClaimedHit): NamedShape[] | undefined {
  const entity = kind === undefined ? server.get(id) : undefined;
  return entity && scenery.shapesOf(entity);
}

/** The server's own point of a claimed target. */
function locate(
  { server, system, scenery, actors }: ServerArena,
  { peer, claim, actionTime }: Pick<Sighting, "peer" | "claim" | "actionTime">,
  { kind: kindName, id, shape: shapeIndex, point }: ClaimedHit,
  shapes: readonly NamedShape[] | undefined,
): Hit | HitRefusal {
  if (kindName !== undefined) {
    const kind = system.catalogue.find(kindName, TargetKind);
    const targets = kind && Number.isSafeInteger(id) ? scenery.kinds.get(kind) : undefined;
    const found = targets?.locate(id, point, { peer, shownTime: claim.shownTime, actionTime }) ?? "not-a-target";
    return typeof found === "string" ? found : { kind, id, point: found };
  }
  const entity: Entity | undefined = server.get(id);
  const shape = shapes?.[shapeIndex];
  if (entity === undefined || shape === undefined) return "unseen";
  return { id, entity, actor: actors.get(id), shape: shape.name, shapeIndex, point: nearestIn(shape, point) };
}

function stanceFor(
  { scenery }: ServerArena,
  swing: Swing,
  { stood, forwards }: ReturnType<Path["since"]>,
  claim: Claim,
): Stance | HitRefusal {
  const { options, checks, run } = swing;
  const { entity } = run.runner.actor;
  const { slackMetres } = checks;
  const isNear = lengthOf(minus(claim.origin, stood)) <= Math.min(slackMetres, checks.originMetres);
  const origin = isNear && scenery.canSee(entity, stood, claim.origin) ? claim.origin : stood;
  const way = origin === claim.origin ? claim.direction : wayFrom(origin, options, claim);
  const direction = unit(claim.direction) && unit(options.flat ? { ...way, y: 0 } : way);
  if (direction === undefined) return "bad-origin";
  const stance = { origin, direction, stood, slackMetres, forwards: forwards.length > 0 ? forwards : [direction] };
  const range = options.rangeMetres ?? 0;
  if (!isPlaced(options)) {
    const metres = checks.lineOfSight && range > 0 ? scenery.clearMetres(entity, origin, direction, range) : range;
    return { ...stance, point: along(origin, direction, metres) };
  }
  const point: Vec3 = options.flat ? { ...claim.point, y: origin.y } : claim.point;
  if (lengthOf(minus(point, stood)) > range + slackMetres) return "out-of-range";
  if (checks.inFront && isBehind({ ...stance, point }, point)) return "behind";
  if (checks.lineOfSight && !scenery.canSee(entity, origin, point)) return "no-line-of-sight";
  return options.onGround && !options.flat && isAloft(scenery, swing, origin, point)
    ? "not-on-ground"
    : { ...stance, point };
}

/** An honest point is in the air only where the range or a wall has stopped the aim on its way to the ground. */
function isAloft(scenery: Scenery, { options, checks, run }: Swing, origin: Vec3, point: Vec3): boolean {
  const { entity } = run.runner.actor;
  const { slackMetres } = checks;
  const way = minus(point, origin);
  if (
    dropMetres(scenery, entity, point) <= slackMetres ||
    lengthOf(way) >= (options.rangeMetres ?? 0) - checks.originMetres
  )
    return false;
  const direction = unit(way);
  return direction === undefined || scenery.clearMetres(entity, point, direction, slackMetres) >= slackMetres;
}

/** The aim from another origin than the claimed one: at what the player aimed at, which a parallel line would pass. */
function wayFrom(origin: Vec3, options: TraceOptions, { direction, point, hits }: Claim): Vec3 {
  if (options.shape === "sphere" || options.shape === "cone") return direction;
  const way = minus(hits.at(-1)?.point ?? point, origin);
  return dot(way, direction) > 0 ? way : direction;
}
