/** A change is announced this long before it applies, so that the client hears of it before it takes that step. */
const NOTICE_SECONDS = 1;

/** Which tick's time each input is stepped at: its number plus `offset`, or plus `nextOffset` from `nextFrom` on. */
export interface Timetable {
  readonly offset: number;
  readonly nextFrom: number;
  readonly nextOffset: number;
}

export function steadyTimetable(offset: number): Timetable {
  return { offset, nextFrom: 0, nextOffset: offset };
}

export function tickOf({ offset, nextFrom, nextOffset }: Timetable, number: number): number {
  return number + (number < nextFrom ? offset : nextOffset);
}

/**
 * The timetable once `tick` has taken input `number`. Waiting for an input makes all later ones late, but the client has
 * already stepped some of them, so their times stand and the delay is made up further on.
 */
export function revised(timetable: Timetable, number: number, tick: number, tickRate: number): Timetable {
  if (number < timetable.nextFrom || tickOf(timetable, number) === tick) return timetable;
  const nextFrom = number + Math.ceil(NOTICE_SECONDS * tickRate);
  return { offset: timetable.nextOffset, nextFrom, nextOffset: tick - number };
}
