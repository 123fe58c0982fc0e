import { createHistogram, performance, type RecordableHistogram } from "node:perf_hooks";
import type { BotFailure } from "../../bots/index.ts";
import { type Client, CloseReason } from "../../index.ts";
import { adviceFor } from "./advice.ts";

export interface Spread {
  readonly median: number;
  readonly p99: number;
  readonly max: number;
}

/** Bots that failed in the same way. */
export interface Failures {
  bots: number;
  readonly stage: BotFailure["stage"];
  readonly code: string | undefined;
  readonly message: string;
  /** Of the first, if its script threw. */
  readonly stack: string | undefined;
  readonly advice: string | undefined;
}

export interface Progress {
  readonly seconds: number;
  readonly count: number;
  readonly playing: number;
  readonly away: number;
  readonly failed: number;
  readonly roundTripMs: number;
  readonly receivedBytesPerSecond: number;
}

/** What `--json` prints. Rates are for one bot, and a spread with no samples is `null`. */
export interface Report {
  readonly seconds: number;
  readonly count: number;
  readonly joined: number;
  readonly failed: number;
  readonly connectionsLost: number;
  readonly joinMs: Spread | null;
  readonly roundTripMs: Spread | null;
  readonly entitiesInView: Spread | null;
  readonly receivedBytesPerSecond: number;
  readonly sentBytesPerSecond: number;
  /** The share of the time for which this process was busy. Near 1, it is the bots that are slow. */
  readonly busyShare: number;
  readonly failures: readonly Failures[];
}

/** Messages can differ for each bot, so those beyond this many kinds are counted together. */
const MAX_KINDS = 20;
/** Histograms hold whole numbers from 1. */
const STEPS = 10;

/** Gathers the figures of one run, in memory that does not grow with its length. */
export class Tally {
  private readonly count: number;
  private readonly startMs = performance.now();
  private readonly startUse = performance.eventLoopUtilization();
  private readonly joinMs = createHistogram();
  private readonly roundTripMs = createHistogram();
  private readonly entitiesInView = createHistogram();
  private readonly failures = new Map<string, Failures>();
  private readonly terms: { readonly client: Client; readonly fromMs: number; untilMs?: number }[] = [];
  private refused = 0;
  private failed = 0;
  private connectionsLost = 0;

  constructor(count: number) {
    this.count = count;
  }

  get haveAllTried(): boolean {
    return this.terms.length + this.refused >= this.count;
  }

  addJoin(client: Client, tookMs: number): void {
    const term: Tally["terms"][number] = { client, fromMs: performance.now() - tookMs };
    this.terms.push(term);
    record(this.joinMs, tookMs);
    client.onAway(() => this.connectionsLost++);
    client.onDisconnect(() => {
      term.untilMs = performance.now();
    });
  }

  addFailure({ stage, error }: Omit<BotFailure, "index">): void {
    const code = error instanceof CloseReason ? error.code : undefined;
    const text = error instanceof Error ? error.message : String(error);
    const isListed = this.failures.has(stage + text) || this.failures.size < MAX_KINDS;
    const message = isListed ? text : "Other failures";
    const stack = isListed && stage === "script" && error instanceof Error ? error.stack : undefined;
    const first = { bots: 0, stage, code, message, stack, advice: adviceFor(code, message) };
    const failures = this.failures.get(stage + message) ?? first;
    this.failures.set(stage + message, failures);
    failures.bots++;
    this.failed++;
    if (stage === "joining") this.refused++;
  }

  addStranded(): void {
    this.addFailure({ stage: "playing", error: new CloseReason("lost", "It was still away when the run ended") });
  }

  sample(clients: readonly Client[]): Progress {
    const playing = clients.filter(({ away }) => !away);
    for (const client of playing) {
      if (client.roundTripMs > 0) record(this.roundTripMs, client.roundTripMs);
      record(this.entitiesInView, client.count());
    }
    return {
      seconds: this.seconds,
      count: this.count,
      playing: playing.length,
      away: clients.length - playing.length,
      failed: this.failed,
      roundTripMs: playing.reduce((sum, { roundTripMs }) => sum + roundTripMs / playing.length, 0),
      receivedBytesPerSecond: this.rateOf("bytesReceived"),
    };
  }

  report(): Report {
    return {
      seconds: this.seconds,
      count: this.count,
      joined: this.terms.length,
      failed: this.failed,
      connectionsLost: this.connectionsLost,
      joinMs: spreadOf(this.joinMs),
      roundTripMs: spreadOf(this.roundTripMs),
      entitiesInView: spreadOf(this.entitiesInView),
      receivedBytesPerSecond: this.rateOf("bytesReceived"),
      sentBytesPerSecond: this.rateOf("bytesSent"),
      busyShare: Math.round(100 * performance.eventLoopUtilization(this.startUse).utilization) / 100,
      failures: [...this.failures.values()].sort((a, b) => b.bots - a.bots),
    };
  }

  private get seconds(): number {
    return Math.round((performance.now() - this.startMs) / 100) / 10;
  }

  private rateOf(total: "bytesReceived" | "bytesSent"): number {
    const nowMs = performance.now();
    const bytes = this.terms.reduce((sum, { client }) => sum + client[total], 0);
    const playedMs = this.terms.reduce((sum, { fromMs, untilMs = nowMs }) => sum + untilMs - fromMs, 0);
    return playedMs > 0 ? Math.round((1000 * bytes) / playedMs) : 0;
  }
}

function record(histogram: RecordableHistogram, value: number): void {
  histogram.record(Math.round(value * STEPS) + 1);
}

function spreadOf(histogram: RecordableHistogram): Spread | null {
  const at = (percentile: number): number => (histogram.percentile(percentile) - 1) / STEPS;
  return histogram.count === 0 ? null : { median: at(50), p99: at(99), max: at(100) };
}
