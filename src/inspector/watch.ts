import type { Unsubscribe } from "../core/hooks.ts";
import { TICK_PHASES, type TickPhase, type TickTimes } from "../server/monitor/stopwatch.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { Traffic } from "./bandwidth/traffic.ts";
import type { TicksView, Wish } from "./page/messages.ts";
import { Wiretaps } from "./wiretaps.ts";

const byPhase = (value: (phase: TickPhase) => number) =>
  Object.fromEntries(TICK_PHASES.map((phase) => [phase, value(phase)])) as Record<TickPhase, number>;

/** All that the inspector attaches to one server. It exists only while a page shows that server. */
export class Watch {
  readonly server: Server;
  readonly wiretaps: Wiretaps;
  readonly traffic: Traffic;
  /** Of the last interval. */
  ticks: TicksView = { worstMs: 0 };
  private sumsMs = byPhase(() => 0);
  private wishes: readonly Wish[] = [];
  private tickCount = 0;
  private worstMs = 0;
  private intervalStartMs = performance.now();
  private readonly subscriptions: Unsubscribe[];

  constructor(server: Server, intervalSeconds: number) {
    this.server = server;
    this.wiretaps = new Wiretaps(server.errors.report);
    this.traffic = new Traffic(server, this.wiretaps);
    this.subscriptions = [
      server.monitor.timeTicks(
        () => performance.now(),
        (times) => this.addTick(times),
      ),
      server.onJoin((peer) => this.traffic.welcome(peer)),
    ];
    this.traffic.openInterval(new Set(), intervalSeconds);
  }

  peerOf({ player }: Wish): Peer | undefined {
    return this.server.peers.find(({ id }) => id === player);
  }

  /** Ends an interval of measuring, and begins the next. */
  turn(nextSeconds: number): void {
    const { sumsMs, tickCount, worstMs } = this;
    const nowMs = performance.now();
    this.ticks = { meanMs: tickCount > 0 ? byPhase((phase) => sumsMs[phase] / tickCount) : undefined, worstMs };
    this.sumsMs = byPhase(() => 0);
    this.tickCount = 0;
    this.worstMs = 0;
    this.wiretaps.release("closed");
    this.traffic.closeInterval((nowMs - this.intervalStartMs) / 1000);
    this.traffic.openInterval(new Set(this.wishes.flatMap((wish) => this.peerOf(wish) ?? [])), nextSeconds);
    this.intervalStartMs = nowMs;
  }

  /** Takes the wishes of the pages that show it. Each player gets the worst delay and loss that any asks for it. */
  follow(wishes: readonly Wish[]): void {
    this.wishes = wishes;
    for (const peer of this.server.peers) {
      const own = wishes.filter(({ impairsAll, player }) => impairsAll || player === peer.id);
      const worst = (key: "delayMs" | "loss"): number => Math.max(0, ...own.map((wish) => wish[key]));
      this.wiretaps.impair(peer, worst("delayMs"), worst("loss"));
    }
  }

  close(): void {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    this.wiretaps.release("all");
  }

  private addTick(times: TickTimes): void {
    let totalMs = 0;
    for (const phase of TICK_PHASES) {
      this.sumsMs[phase] += times[phase];
      totalMs += times[phase];
    }
    this.tickCount++;
    this.worstMs = Math.max(this.worstMs, totalMs);
  }
}
