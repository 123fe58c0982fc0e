import { Hooks, type Unsubscribe } from "../core/hooks.ts";
import { type CloseOptions, type CloseReason, shutdownReason } from "../link/goodbye.ts";
import type { Endpoint, Transport } from "../link/transport.ts";
import { checkGame, type Game } from "../schema/game.ts";
import type { Admission, Connection } from "./clients/connection.ts";
import { Closing } from "./closing.ts";
import type { Identity } from "./identity.ts";
import { Monitor } from "./monitor/monitor.ts";
import type { Peer } from "./peer.ts";
import { Past } from "./rewind/past.ts";
import { Rewound } from "./rewind/rewound.ts";
import { ServerZone } from "./server-zone.ts";
import type { ServerOptions } from "./settings.ts";
import { TickSchedule } from "./tick-schedule.ts";
import { Timers } from "./timers.ts";

/** One world and its clients. It has no clock or socket of its own: `listen`, `run` or a simulation drives it. */
export class Server<Data = unknown> extends ServerZone<Data> {
  /** Publishes counters, timings and map layers for the inspector and for metrics. */
  readonly monitor: Monitor = new Monitor(this.errors.report);
  /** @internal */
  isTicking = false;
  /** @internal While it is set, no tick runs, because the world is still being set up. */
  isHeld = false;
  /** @internal A zone keeps to the cluster's clock instead. */
  schedule: Pick<TickSchedule, "take" | "nextMs"> = new TickSchedule(1000 / this.settings.tickRate);
  /** @internal How many ticks it has yet to catch up on. Only a zone does: any other server gives lost time up. */
  ticksBehind: () => number = () => 0;
  private nowMs = 0;
  private closeReason: CloseReason | undefined = undefined;
  private readonly tickHooks = new Hooks<[number]>("onTick", this.errors.report);
  private readonly timers = new Timers(this.settings.tickRate, this.errors.report);
  private readonly past = new Past(this.replication);
  /** @internal */
  readonly closing = new Closing(this.errors.report);

  get closed(): boolean {
    return this.closeReason !== undefined;
  }

  /** Resolves after `close`, once what the `onClose` handlers returned has settled: with false if any failed. */
  get finished(): Promise<boolean> {
    return this.closing.finished;
  }

  /** @internal Resolves after `close`, once any last save has been written or has failed. */
  get saved(): Promise<boolean> {
    return this.closing.saved;
  }

  /** @internal Whether nothing changed in the last tick, and nothing is owed to any client. */
  get isIdle(): boolean {
    return this.replication.changes.isIdle && this.clients.isIdle && this.streams.isIdle;
  }

  /** Runs every tick, after commands and timers. It is given the tick's length in seconds, which never varies. */
  onTick(handler: (seconds: number) => unknown): Unsubscribe {
    return this.tickHooks.add(handler);
  }

  /** Runs once, after the last leave hook. `finished`, and so a drain, waits for the promise that it returns. */
  onClose(handler: () => unknown): Unsubscribe {
    return this.closing.add(handler);
  }

  /** Runs `handler` once, in the first tick that is at least `seconds` later. Returns a function that cancels it. */
  after(seconds: number, handler: () => unknown): Unsubscribe {
    return this.timers.add(this.currentTick, seconds, false, handler);
  }

  /** Runs `handler` every `seconds`, and at most once a tick. Returns a function that cancels it. */
  every(seconds: number, handler: () => unknown): Unsubscribe {
    return this.timers.add(this.currentTick, seconds, true, handler);
  }

  /** Hit shapes where a peer saw them: at the `client.shownTime` that it claims, or else where its latency suggests. */
  rewind(peer: Peer, shownTime?: number): Rewound {
    if (peer.isVisitor)
      throw new Error("rewind: only a peer's own zone knows what it saw; define its command with { forward: false }");
    return new Rewound(this.replication, this.past, peer, this.currentTick, shownTime);
  }

  /** Takes on a client over any transport. Give each packet that arrives to the result. */
  accept(transport: Transport, identity: Identity<Data>): Endpoint {
    return this.admit(transport, identity, undefined);
  }

  /** @internal With an `admission`, the client can resume. */
  admit(transport: Transport, identity: Identity, admission: Admission | undefined): Connection {
    return this.clients.accept(transport, identity, this.closeReason, admission);
  }

  /** Runs the ticks that are due at `nowMs`, and returns when the next one is. */
  update(nowMs: number): number {
    for (let due = this.schedule.take(nowMs); due > 0; due--) this.step(nowMs);
    return this.schedule.nextMs;
  }

  /** @internal Sets the clock of a server that has not ticked yet. */
  startAt(tick: number): void {
    this.timers.postpone(tick - this.currentTick);
    this.currentTick = tick;
    this.store.startTick = tick;
    this.store.capturedTick = tick;
  }

  /** Runs one tick. */
  step(nowMs: number = this.nowMs + 1000 / this.settings.tickRate): void {
    if (this.closed || this.isHeld) return;
    if (this.isTicking) throw new Error("A tick cannot be run from inside another");
    this.isTicking = true;
    this.nowMs = nowMs;
    const tick = ++this.currentTick;
    const stopwatch = this.monitor.stopwatch?.start();
    try {
      this.replication.borders?.beforeTick();
      this.clients.handleArrivals(nowMs);
      this.streams.router.deliver(true);
      stopwatch?.lap("commands");
      this.reportViewMoves();
      this.timers.run(tick);
      this.tickHooks.call(1 / this.settings.tickRate);
      this.changeCallbacks.fire();
      stopwatch?.lap("game");
      this.streams.pull(this.time);
      stopwatch?.lap("streams");
      this.store.isLocked = true;
      this.replication.prepare(tick, stopwatch);
      this.past.record(tick);
      stopwatch?.lap("capture");
      this.clients.flush(tick, nowMs);
      this.replication.borders?.afterTick();
      stopwatch?.lap("sending");
    } finally {
      this.store.isLocked = false;
      this.isTicking = false;
    }
    if (this.closeReason !== undefined) {
      this.finish(this.closeReason);
      return;
    }
    this.clients.keeper?.afterTick();
    if (stopwatch !== undefined) this.monitor.tickHooks.call(stopwatch.times);
  }

  /** Disconnects every client with this message, and stops ticking. Called from a handler, it lets the tick end first. */
  close(message?: string, options?: CloseOptions): void {
    if (this.closed) return;
    this.closeReason = shutdownReason(message, options);
    if (!this.isTicking) this.finish(this.closeReason);
  }

  private finish(reason: CloseReason): void {
    this.clients.closeAll(reason);
    this.closing.run(this.clients.keeper);
  }
}

/** `Data` is the type of `peer.data`, which the auth hook then has to give. */
export function createServer<Data = unknown>(game: Game, options: ServerOptions = {}): Server<Data> {
  checkGame(game);
  return new Server(game, options);
}
