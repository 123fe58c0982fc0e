import { within } from "../core/errors.ts";
import type { Vec3 } from "../index.ts";
import type { Actor } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { type Effect, scaled } from "./effect.ts";
import type { Occasion } from "./names.ts";
import { modified } from "./sheet.ts";
import { describes } from "./tags.ts";

export interface ApplyOptions {
  readonly level?: number;
  /** For the effect's amounts to use (default 1). */
  readonly magnitude?: number;
  /** Where it lands, for its cue and its event. */
  readonly point?: Readonly<Vec3>;
}

interface Application extends ApplyOptions {
  readonly instigator?: Actor;
  /** The activation that it ends with. */
  readonly holder?: number;
}

/** Applies an effect, if the target takes it. A client changes only the actor whose ability is running, but plays any cue. */
export function applyEffect(arena: Arena, effect: Effect, target: Actor, application: Application): boolean {
  const { level = 1, magnitude = 1, holder = 0, instigator, point } = application;
  const { name, options } = effect;
  if (!takes(target, effect, instigator, holder)) return false;
  const scaling = { level, magnitude, instigator: instigator ?? target, target };
  const amounts = effect.amountsFor(scaling);
  const seconds =
    options.seconds === undefined
      ? undefined
      : within(`${name}.seconds`, scaled(options.seconds, scaling), 0, Infinity);
  const size = sizeOf(effect, target, amounts, 1) ?? magnitude;
  const occasion = { instigator, target, magnitude: size, point };
  if (arena.isServer && target.runner === undefined) arena.forward(effect, { amounts, seconds, holder }, occasion);
  else if (arena.isServer || arena.scopeOf(target.runner)?.isShared || effect.isHeld)
    land(arena, effect, { amounts, seconds, holder }, occasion);
  if (options.periodSeconds === undefined) announce(arena, effect, occasion);
  return true;
}

/** What an effect comes to, once its amounts have been asked for. */
export interface Dose {
  readonly amounts: readonly number[];
  readonly seconds: number | undefined;
  readonly holder: number;
}

export function land(
  arena: Arena,
  effect: Effect,
  { amounts, seconds, holder }: Dose,
  { target, instigator }: Occasion & { readonly target: Actor },
): void {
  target.runner?.change((sheet, tick) => {
    const { removes } = effect.options;
    if (removes !== undefined) sheet.end(({ effect }) => !effect.isHeld && describes(removes, effect.tags), tick);
    if (seconds === undefined) return sheet.execute(effect, amounts, 1, tick);
    const endTick = tick + arena.ticksOf(seconds);
    sheet.add({
      effect,
      startTick: tick,
      endTick,
      firstTick: tick,
      paidTick: tick,
      stacks: 1,
      amounts,
      holder,
      instigator: instigator?.entity,
    });
  });
}

/** How much an effect changes its first attribute, before clamping. */
export function sizeOf(effect: Effect, target: Actor, amounts: readonly number[], stacks: number): number | undefined {
  const [first] = effect.modifiers;
  if (first === undefined) return undefined;
  const base = first.operation === "add" ? 0 : target.base(first.attribute.name);
  return Math.min(Number.MAX_SAFE_INTEGER, Math.abs(modified(base, first, amounts[0], stacks) - base));
}

/** Plays an effect's cue and raises its event. */
export function announce(arena: Arena, effect: Effect, occasion: Occasion & { readonly target: Actor }): void {
  const { cue, raises } = effect.options;
  if (cue === undefined && raises === undefined) return;
  const { instigator, target, magnitude } = occasion;
  const placed = { instigator, target, magnitude, point: occasion.point ?? arena.scenery.centreOf(target.entity) };
  if (cue !== undefined) arena.playCue(cue, isTelling(effect) ? { ...placed, magnitude: undefined } : placed);
  if (raises !== undefined && arena.isServer) arena.within(undefined, () => target.runner?.raise(raises, placed));
}

/** Whether an effect's size would give away a value that not everyone may know. */
function isTelling({ modifiers: [first] }: Effect): boolean {
  if (first === undefined || first.operation === "add") return false;
  const { condition, within: metres } = first.attribute;
  return condition !== undefined || metres !== undefined;
}

export function takes(target: Actor, effect: Effect, instigator: Actor | undefined, holder = 0): boolean {
  const { requires, whileDead, seconds } = effect.options;
  const { runner } = target;
  if (!target.entity.alive || (!whileDead && target.isDead) || (requires !== undefined && !target.has(requires)))
    return false;
  if (runner === undefined) return true;
  const hasRoom = seconds === undefined || runner.sheet.hasRoomFor({ effect, instigator, holder }, runner.now);
  return hasRoom && (effect.isHeld || !runner.sheet.isImmuneTo(effect, runner.now));
}
