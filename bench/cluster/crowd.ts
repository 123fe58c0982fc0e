// Traders on four real zone processes. Prints what happened as JSON.

import { setTimeout as delay } from "node:timers/promises";
import { connect, Random } from "wildwire";
import { startNats } from "../../scripts/services/nats.ts";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { game, map, Trader } from "./market.ts";
import { Processes } from "./processes.ts";
import { TraderBot } from "./trader.ts";

export interface Plan {
  readonly seed: number;
  readonly bots: number;
  readonly handoffs: number;
  readonly kills: number;
}

export interface Outcome {
  readonly gapsMs: number[];
  /** The same measure, over stretches of the same length with no border in them. */
  readonly usualGapsMs: number[];
  /** The same measure at each crossing, of the frames of the bots' own process, which show how busy the machine is. */
  readonly stallsMs: number[];
  readonly handoffs: number;
  readonly kills: number;
  readonly trades: number;
  readonly rejoins: number;
  readonly lost: number;
  readonly duplicated: number;
  readonly seconds: number;
}

const FRAME_MS = 1000 / 30;
const WARM_UP_MS = 8000;
const TIMED_MS = 20_000;
/** A crossing's gap is the longest between two updates within this long of it. */
const AROUND_MS = 400;
const LONGEST_MS = 600_000;

/** When a bot's own entity moved, and when its zone changed. */
interface Trail {
  readonly updatesMs: number[];
  readonly crossingsMs: number[];
}

function gapAround(updatesMs: readonly number[], atMs: number): number {
  const gaps = updatesMs.map((ms, i) =>
    i > 0 && ms > atMs - AROUND_MS && updatesMs[i - 1] < atMs + AROUND_MS ? ms - updatesMs[i - 1] : 0,
  );
  return Math.max(...gaps);
}

async function timeCrossings(
  bots: readonly TraderBot[],
  framesMs: readonly number[],
): Promise<Pick<Outcome, "gapsMs" | "usualGapsMs" | "stallsMs">> {
  const trails = bots.map((bot) => {
    const trail: Trail = { updatesMs: [], crossingsMs: [] };
    const own = bot.client.viewTarget;
    if (!own?.is(Trader)) throw new Error("A bot has no trader");
    let last = own.position.x + own.position.z;
    // It runs straight after each packet. `onChange` would cost a call for every other trader in view too.
    const stop = bot.client.onUpdate((nowMs) => {
      const now = own.position.x + own.position.z;
      if (now !== last) trail.updatesMs.push(nowMs);
      last = now;
    });
    bot.onCrossing = () => trail.crossingsMs.push(performance.now());
    return { ...trail, stop };
  });
  await delay(TIMED_MS);
  for (const { stop } of trails) stop();
  const endMs = performance.now() - 2 * AROUND_MS;
  const gapsAt = (moments: (crossingsMs: number[]) => number[], seenMs?: readonly number[]): number[] =>
    trails.flatMap(({ updatesMs, crossingsMs }) =>
      moments(crossingsMs.filter((ms) => ms < endMs)).map((ms) => gapAround(seenMs ?? updatesMs, ms)),
    );
  return {
    gapsMs: gapsAt((ms) => ms),
    stallsMs: gapsAt((ms) => ms, framesMs),
    usualGapsMs: gapsAt((ms) => ms.slice(1).map((next, i) => (next + ms[i]) / 2)),
  };
}

async function until(isMet: () => boolean, describe: () => string): Promise<void> {
  while (!isMet()) {
    if (performance.now() > LONGEST_MS)
      throw new Error(`The run had not ended after ${LONGEST_MS / 1000} s: ${describe()}`);
    await delay(50);
  }
}

async function run(plan: Plan, processes: Processes): Promise<Outcome> {
  const random = new Random(plan.seed);
  const isWhole = (): boolean => processes.serving.length === map.names.length;
  const bots: TraderBot[] = [];
  const total = (count: "crossings" | "trades" | "rejoins"): number => bots.reduce((sum, bot) => sum + bot[count], 0);
  const countAbsent = (): number => bots.filter(({ client }) => !client.connected || client.away).length;
  const describe = (): string =>
    `${processes.serving.length} zones are served, ${countAbsent()} bots are absent, and there were ${total("crossings")} handoffs`;
  await Promise.all([...map.names, "a spare"].map(() => processes.start()));
  await until(isWhole, describe);
  await delay(500);
  const framesMs: number[] = [];
  const frames = setInterval(() => {
    framesMs.push(performance.now());
    for (const bot of bots) bot.frame();
  }, FRAME_MS);
  for (let i = 0; i < plan.bots; i++) {
    const client = await connect(game, random.pick(processes.serving).url as string, { name: `${i}`, token: `${i}` });
    bots.push(new TraderBot(client, i, random));
  }
  await delay(WARM_UP_MS);
  const gaps = await timeCrossings(bots, framesMs);
  if (total("rejoins") > 0) throw new Error("A bot had to join afresh though no process had died");

  const before = total("crossings");
  for (let kill = 1; kill <= plan.kills; kill++) {
    await until(
      () => isWhole() && total("crossings") >= before + ((plan.handoffs - before) * (kill - 0.5)) / plan.kills,
      describe,
    );
    await processes.crashAndRestart(random.pick(processes.serving));
  }
  await until(() => isWhole() && total("crossings") >= plan.handoffs && countAbsent() === 0, describe);
  clearInterval(frames);
  const { lost, duplicated, traders } = await processes.audit();
  if (processes.errors.length > 0) throw new Error(processes.errors[0]);
  if (traders.length !== bots.length || new Set(traders).size !== bots.length)
    throw new Error(`${traders.length} traders are saved`);
  const counts = {
    handoffs: total("crossings"),
    kills: plan.kills,
    trades: total("trades"),
    rejoins: total("rejoins"),
  };
  return { ...gaps, ...counts, lost, duplicated, seconds: performance.now() / 1000 };
}

const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
const processes = new Processes({ postgres: await postgres.newDatabase(), nats: nats.url, leaseSeconds: 2 });
try {
  console.log(JSON.stringify(await run(JSON.parse(process.argv[2]), processes)));
} finally {
  await processes.killAll();
  await Promise.all([postgres.remove(), nats.stop()]);
}
process.exit();
