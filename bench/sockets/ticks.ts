import { performance } from "node:perf_hooks";
import type { Population } from "../replication/scene.ts";

/** A stretch of ticks in the server's process. */
export interface Stretch {
  /** For each tick, how long the event loop was busy until the next began. So it includes reading acks. */
  readonly busyMs: number[];
  /** Of all threads, user and system, for each tick. Moving the population is left out. */
  readonly cpuMs: number;
}

const millisecondsOf = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000;

/** Moves a population on a server's own ticks, and times them. Between stretches the population rests. */
export class Ticks {
  steps = 0;
  private listener: (() => void) | undefined = undefined;
  private readonly population: Population;

  constructor(population: Population) {
    this.population = population;
  }

  readonly onTick = (): void => this.listener?.();

  rest(count: number): Promise<void> {
    let left = count;
    return new Promise((resolve) => {
      this.listener = () => {
        if (--left === 0) resolve();
      };
    });
  }

  /** Moves until `isEnough`, which is given the ticks so far. */
  move(isEnough: (busyMs: readonly number[]) => boolean): Promise<Stretch> {
    const busyMs: number[] = [];
    let start: NodeJS.CpuUsage | undefined;
    let lastActiveMs = 0;
    let motionMs = 0;
    return new Promise((resolve) => {
      this.listener = () => {
        const activeMs = performance.eventLoopUtilization().active;
        if (start === undefined) start = process.cpuUsage();
        else busyMs.push(activeMs - lastActiveMs);
        lastActiveMs = activeMs;
        if (isEnough(busyMs)) {
          this.listener = undefined;
          resolve({ busyMs, cpuMs: (millisecondsOf(process.cpuUsage(start)) - motionMs) / busyMs.length });
        }
        motionMs += this.step();
      };
    });
  }

  /** Returns the CPU time that it took. */
  private step(): number {
    const before = process.cpuUsage();
    this.population.step();
    this.steps++;
    return millisecondsOf(process.cpuUsage(before));
  }
}
