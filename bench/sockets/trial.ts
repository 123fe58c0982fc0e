import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { Population, TICK_RATE } from "../replication/scene.ts";
import type { Order, Tally } from "./bots.ts";
import { loadSide, type Setup } from "./sides.ts";
import { Ticks } from "./ticks.ts";

export const TICK_LIMIT_MS = 33;
const TIMED_TICKS = 100;
const SETTLING_TICKS = 20;
const RESTING_TICKS = 30;

/** A server under a number of clients. */
export interface Load {
  readonly clients: number;
  /** For each tick. */
  readonly cpuMs: number;
  readonly p99Ms: number;
  /** For each client, as received. */
  readonly kBps: number;
  /** The share of the time that the bots' process was busy. */
  readonly botsBusy: number;
}

/** A server in this process, and its bots in another. */
export class Trial {
  private readonly bots: ChildProcess;
  private readonly population: Population;
  private readonly ticks: Ticks;
  private readonly setup: Setup;

  constructor(setup: Setup) {
    this.setup = setup;
    this.bots = fork(new URL("bots.ts", import.meta.url), [JSON.stringify(setup)]);
    this.bots.on("exit", () => {
      throw new Error(`The bots of ${setup.side} failed`);
    });
    this.population = new Population(setup.scene);
    this.ticks = new Ticks(this.population);
  }

  async start(clients: number): Promise<void> {
    const { serve } = await loadSide(this.setup.side);
    await this.order({ kind: "meet", venue: await serve(this.setup, this.population, this.ticks.onTick) });
    await this.order({ kind: "resize", clients });
    await this.ticks.move(({ length }) => length >= this.setup.scene.warmUpTicks);
  }

  /** With `mayGiveUp`, it ends as soon as the p99 is sure to be over the limit. */
  async measure(clients: number, mayGiveUp: boolean): Promise<Load> {
    await this.order({ kind: "resize", clients });
    await this.ticks.move(({ length }) => length >= SETTLING_TICKS);
    const before = this.order({ kind: "tally" });
    const { busyMs, cpuMs } = await this.ticks.move(
      (ticks) => ticks.length >= TIMED_TICKS || (mayGiveUp && p99Of(ticks) >= TICK_LIMIT_MS),
    );
    const first = await before;
    const last = await this.order({ kind: "tally" });
    return {
      clients,
      cpuMs,
      p99Ms: p99Of(busyMs),
      kBps: ((last.bytes - first.bytes) * TICK_RATE) / busyMs.length / clients / 1000,
      botsBusy: (last.busyMs - first.busyMs) / (last.atMs - first.atMs),
    };
  }

  /** Ends the process with an error unless the decoding bots hold the true state. */
  async check(clients: number): Promise<void> {
    await this.order({ kind: "resize", clients });
    await this.ticks.rest(RESTING_TICKS);
    await this.order({ kind: "check", steps: this.ticks.steps });
  }

  /** Quicker than closing each connection in good order. The server's process must then exit too. */
  async endBots(): Promise<void> {
    this.bots.removeAllListeners("exit").kill();
    await once(this.bots, "exit");
  }

  private async order(order: Order): Promise<Tally> {
    this.bots.send(order);
    return (await once(this.bots, "message"))[0];
  }
}

/** Of `TIMED_TICKS`, taking any that have not run yet to be short. */
function p99Of(busyMs: readonly number[]): number {
  return busyMs.toSorted((a, b) => b - a)[Math.floor(TIMED_TICKS / 100)] ?? 0;
}
