import { announce, sizeOf } from "../applying.ts";
import type { Arena } from "../arena.ts";
import type { Runner } from "../runner.ts";
import { type Applied, countedStacks } from "../sheet.ts";

/** Periods keep to their exact length on average, though each falls on a tick. There is at most one in a tick. */
export function nextPeriodTick(arena: Arena, { effect, firstTick, paidTick, endTick }: Applied): number {
  const { periodSeconds } = effect.options;
  if (periodSeconds === undefined || paidTick >= endTick) return Infinity;
  const seconds = Math.max(periodSeconds, 1 / arena.tickRate);
  const paid = Math.floor((paidTick - firstTick) / (seconds * arena.tickRate) + 1e-6);
  const tick = Math.max(paidTick + 1, firstTick + arena.ticksOf((paid + 1) * seconds));
  return tick <= endTick ? tick : Infinity;
}

/** Carries out the periods of an actor's effects that are due. */
export function takePeriods(runner: Runner): void {
  const { arena, actor, sheet, now } = runner;
  // Looked for afresh each time, since a handler can end or stack an effect.
  const firstDue = (): Applied | undefined => sheet.applied.find((applied) => nextPeriodTick(arena, applied) <= now);
  for (let applied = firstDue(); applied !== undefined; applied = firstDue()) {
    const { effect, amounts, instigator } = applied;
    const stacks = countedStacks(applied, runner.lasting);
    applied.paidTick = nextPeriodTick(arena, applied);
    const isHalted =
      !actor.entity.alive || (actor.isDead && !effect.options.whileDead) || sheet.isImmuneTo(effect, now);
    if (isHalted || stacks === 0 || !sheet.isWorking(effect, runner.lasting)) continue;
    const magnitude = sizeOf(effect, actor, amounts, stacks) ?? stacks;
    runner.change(() => sheet.execute(effect, amounts, stacks, now));
    announce(arena, effect, { instigator: arena.actors.get(instigator?.id ?? 0), target: actor, magnitude });
  }
}
