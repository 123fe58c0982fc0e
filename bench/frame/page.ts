// The page that Chromium runs. It times one case at one size by the page's own clock.

import { Random } from "wildwire";
import type { Trial } from "../scaling/case.ts";
import { cases } from "./cases.ts";

export interface Timing {
  /** The mean of a period's rounds, in the median period. */
  readonly roundMs: number;
  readonly worstMs: number;
  readonly unitBytes: number;
}

const SPAN_MS = 300;
const FEWEST_PERIODS = 15;

function heapBytes(): number {
  return (performance as unknown as { memory: { usedJSHeapSize: number } }).memory.usedJSHeapSize;
}

function middle(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

function timePeriod(trial: Trial, period: number): Timing {
  let [spentMs, worstMs, bytes, units] = [0, 0, 0, 0];
  for (let round = 0; round < period; round++) {
    trial.prepare?.();
    const startBytes = heapBytes();
    const startMs = performance.now();
    units += trial.run() as number;
    const tookMs = performance.now() - startMs;
    bytes += heapBytes() - startBytes;
    spentMs += tookMs;
    worstMs = Math.max(worstMs, tookMs);
  }
  return { roundMs: spentMs / period, worstMs, unitBytes: bytes / units };
}

function timeSpan(trial: Trial, period: number): Timing {
  const periods: Timing[] = [];
  for (const endMs = performance.now() + SPAN_MS; periods.length < FEWEST_PERIODS || performance.now() < endMs; )
    periods.push(timePeriod(trial, period));
  return {
    roundMs: middle(periods.map(({ roundMs }) => roundMs)),
    worstMs: Math.max(...periods.map(({ worstMs }) => worstMs)),
    // A period with a collection in it says nothing of what it allocated.
    unitBytes: middle(periods.map(({ unitBytes }) => unitBytes).filter((bytes) => bytes >= 0)),
  };
}

async function time(name: string, scale: number, seed: number): Promise<Timing> {
  const { size, start, period = 1 } = cases[name];
  const trial = await start(scale * size[0], new Random(seed));
  // The first span warms up.
  timeSpan(trial, period);
  const timing = timeSpan(trial, period);
  trial.check();
  return timing;
}

export type Time = typeof time;

Object.assign(globalThis, { time });
