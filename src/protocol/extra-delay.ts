import { HISTORY_TICKS } from "../core/history.ts";

/** With the usual delay, this reaches the oldest tick of the history. */
export const MOST_EXTRA_DELAY_TICKS = HISTORY_TICKS - 4;

/** How much further behind than the rest an entity is shown, when its updates are `intervalTicks` apart. */
export function extraDelayTicks(intervalTicks: number): number {
  return Math.min(intervalTicks - 1, MOST_EXTRA_DELAY_TICKS);
}
