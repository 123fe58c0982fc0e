import { within } from "../core/errors.ts";
import type { EntityDefinition, Vec3 } from "../index.ts";
import type { Waiting } from "./activation.ts";
import type { Actor, AnyEntity } from "./actor.ts";
import { Cause } from "./cause.ts";
import type { Checks } from "./checks.ts";
import { type Claim, MAX_TARGETS } from "./messages.ts";
import { type GameplayEvent, TargetKind, type Vocabulary } from "./names.ts";
import type { Answer, Run } from "./run.ts";
import type { TagQuery } from "./tags.ts";

export type TraceShape =
  | { readonly shape: "ray"; readonly rangeMetres: number }
  /** A ball that moves along the aim, until its front has reached the range. */
  | { readonly shape: "sweep"; readonly rangeMetres: number; readonly radiusMetres: number }
  /** Around the actor or, with a range, around the point that it aims at. */
  | { readonly shape: "sphere"; readonly radiusMetres: number; readonly rangeMetres?: number }
  /** The angle is that of the whole opening. */
  | { readonly shape: "cone"; readonly rangeMetres: number; readonly angleRadians: number };

export type TraceOptions<V extends Vocabulary = Vocabulary> = TraceShape & {
  /** At once (the default), by `actor.confirm()`, or when a function that is asked each tick accepts the shot. */
  readonly confirm?: "instant" | "user" | ((shot: Shot<V>) => boolean);
  /** How long it can be confirmed for (default 0 if it is instant, or else 10). */
  readonly seconds?: number;
  /** For the whole swing (default 1 for a ray, or else 16). 0 only finds where the player aims. */
  readonly maxTargets?: number;
  /** Only these entity types and target kinds (default all). */
  readonly only?: readonly (EntityDefinition | TargetKind)[];
  /** Actors must match this. */
  readonly matching?: TagQuery<V["tag"]>;
  readonly hitsDead?: boolean;
  /** `true` aims along the ground, however far up or down the player looks. */
  readonly flat?: boolean;
  /** `true` drops an aimed sphere onto what is below it. */
  readonly onGround?: boolean;
  /** `"server"` takes only the aim from a player's client, which then gets no hits (default `"client"`). */
  readonly tracedBy?: "client" | "server";
  /** Raised on the attacker for each hit: at once on its client, and on the server if the hit is accepted. */
  readonly raises?: GameplayEvent;
  readonly checks?: Checks;
};

/** One target of a shot: an entity, or a thing of a target kind. */
export interface Hit<V extends Vocabulary = Vocabulary> {
  readonly id: number;
  readonly point: Vec3;
  readonly entity?: AnyEntity;
  /** The entity's actor, if it is one. */
  readonly actor?: Actor<V>;
  /** The name of the entity's hit shape. */
  readonly shape?: string;
  /** @internal */
  readonly shapeIndex?: number;
  readonly kind?: TargetKind;
}

export interface Line {
  readonly origin: Vec3;
  /** Its length is 1. */
  readonly direction: Vec3;
  /** A sphere's centre. For other shapes, where the aim meets a wall or the range. */
  readonly point: Vec3;
}

/** A confirmed trace. On the server it has only the hits that were accepted. */
export interface Shot<V extends Vocabulary = Vocabulary> extends Line {
  /** Nearest first. */
  readonly hits: readonly Hit<V>[];
}

/** A trace that can be confirmed several times, and hits each target once. */
export interface Aiming<V extends Vocabulary = Vocabulary> {
  /** The next shot, or `undefined` once the time is up, the aim is dismissed or there have been `maxTargets` hits. */
  next(): Waiting<Shot<V> | undefined>;
}

const LONGEST_METRES = 10_000;
const CONFIRM_SECONDS = 10;
const USUAL_TARGETS = 16;

export class Swing implements Aiming {
  readonly run: Run;
  readonly options: TraceOptions;
  readonly checks: Required<Checks>;
  private readonly maxTargets: number;
  private readonly lastTick: number;
  private readonly struck = new Set<string>();
  private hasFired = false;
  private isOver = false;

  constructor(run: Run, options: TraceOptions) {
    const { arena } = run.runner;
    const { shape, rangeMetres, confirm = "instant" } = options;
    const check = (option: string, value: number | undefined, max: number): number =>
      typeof value === "number" && value >= 0 && value <= max
        ? value
        : within(`${run.ability.name}: its trace's ${option}`, value as number, 0, max);
    check("rangeMetres", shape === "sphere" ? (rangeMetres ?? 0) : rangeMetres, LONGEST_METRES);
    if (shape === "sphere" || shape === "sweep") check("radiusMetres", options.radiusMetres, LONGEST_METRES);
    if (shape === "cone") check("angleRadians", options.angleRadians, 2 * Math.PI);
    const seconds = check("seconds", options.seconds ?? (confirm === "instant" ? 0 : CONFIRM_SECONDS), Infinity);
    this.run = run;
    this.options = options;
    this.checks = options.checks ? { ...arena.system.checks, ...options.checks } : arena.system.checks;
    this.maxTargets = check("maxTargets", options.maxTargets ?? (shape === "ray" ? 1 : USUAL_TARGETS), MAX_TARGETS);
    this.lastTick = run.tick + arena.ticksOf(seconds);
    const blindSpot = this.maxTargets > 0 ? arena.scenery.blindSpot(options.only) : undefined;
    if (blindSpot !== undefined)
      throw new TypeError(
        `${run.ability.name}: its trace ${blindSpot}. Give a type an option such as hitShapes: { body: { radius: 0.5 } }, or hitShapes: {} if it is never hit`,
      );
  }

  get targetsLeft(): number {
    return Math.floor(this.maxTargets) - this.struck.size;
  }

  wants({ entity, actor, kind, id }: Hit): boolean {
    const { only, matching } = this.options;
    if (kind === undefined && id === this.run.runner.actor.id) return false;
    if (matching !== undefined && actor?.has(matching) === false) return false;
    return only?.some((type) => (type instanceof TargetKind ? type === kind : entity?.is(type))) ?? true;
  }

  hasStruck(hit: Hit): boolean {
    return this.struck.size > 0 && this.struck.has(keyOf(hit));
  }

  /** What it would hit now. */
  preview(): Shot {
    return this.run.player?.trace(this) ?? this.run.runner.trace(this);
  }

  *next(): Waiting<Shot | undefined> {
    const { run, options } = this;
    if (this.isOver || (this.hasFired && run.tick >= this.lastTick)) return undefined;
    // So that confirming faster gains nothing.
    if (this.hasFired) yield* run.until(run.tick + 1);
    run.swing = this;
    const { shot } = yield* run.ask(this.lastTick, () => this.poll(), typeof options.confirm === "function");
    run.swing = undefined;
    this.hasFired = true;
    if (shot !== undefined) this.strike(shot);
    // So that dismissing a blade which has cut, and swinging it again, gains nothing.
    else if (this.struck.size > 0 && options.confirm !== "user" && Number.isFinite(options.seconds))
      yield* run.until(this.lastTick);
    this.isOver = shot === undefined || (this.maxTargets > 0 && this.targetsLeft <= 0);
    return shot;
  }

  private poll(): Answer | undefined {
    const { run } = this;
    const { confirm = "instant" } = this.options;
    if (run.signals.delete("dismiss")) return { isYes: false };
    // An AI that was told what to aim at has nobody to ask.
    const isTold = run.player === undefined && (run.occasion.target ?? run.occasion.point) !== undefined;
    if (confirm === "user" && !run.signals.delete("confirm") && !isTold) return undefined;
    const shot = this.preview();
    return typeof confirm !== "function" || confirm(shot) ? { isYes: true, shot } : undefined;
  }

  private strike(shot: Shot): void {
    const { run, options } = this;
    const { runner, level } = run;
    const { arena, actor } = runner;
    // The client has no hits then, so what follows from them here is news to it.
    if (options.tracedBy === "server" && run.role === "awaiting") arena.scope = { run, cause: run, isShared: false };
    const isShared = arena.scope?.isShared === true;
    const watchers = arena.traceHandlers.of("trace");
    if (watchers.length > 0) arena.tell(watchers, { ...shot, actor, options });
    for (const hit of shot.hits) {
      const { kind, id, point } = hit;
      const key = keyOf(hit);
      const cause = new Cause(run.idFor(key), run, run.order);
      this.struck.add(key);
      runner.noteHit(cause, hit);
      if (kind === undefined && !options.raises) continue;
      arena.within({ run, cause, isShared }, () => {
        const kindHit = { actor, ability: run.ability, level, id, point, direction: shot.direction };
        if (kind !== undefined) arena.tellUndoably(arena.hitHandlers.of(kind), kindHit);
        if (kind !== undefined && arena.isServer) run.player?.hear({ kind, hit: kindHit });
        if (options.raises)
          runner.raise(options.raises, { instigator: actor, target: hit.actor, magnitude: level, point });
      });
    }
  }
}

export function claimOf({ origin, direction, point, hits }: Shot, shownTime: number): Claim {
  const claimed = hits.map(({ kind, id, shapeIndex = 0, point }) => ({
    kind: kind?.name,
    id,
    shape: shapeIndex,
    point,
  }));
  return { origin, direction, point, shownTime, hits: claimed };
}

function keyOf({ kind, id }: Hit): string {
  return `${kind?.name ?? ""}:${id}`;
}
