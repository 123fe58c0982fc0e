// Runs one scene in real time, with each tool in turn, and prints `Costs` as JSON.

import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { serveInspector } from "wildwire/inspector";
import { serveMetrics } from "wildwire/metrics";
import { WebSocket } from "ws";
import { mediansOf, threadCpuUs } from "../benchmark.ts";
import { Population, type Scene, TICK_MS } from "../replication/scene.ts";
import { WildwireContender } from "../replication/wildwire.ts";

export interface Cost {
  /** CPU time, as is the share of one core that is used between ticks. */
  readonly tickMs: number;
  readonly betweenShare: number;
  readonly framesPerSecond: number;
  readonly frameKB: number;
}
/** `tickRatio` is against the plain turn of the same round. */
export type Costs = Readonly<Record<Mode, Cost & { readonly tickRatio: number }>>;
type Mode = keyof typeof MODES;

const TOKEN = "the benchmark's own token";
const SETTLING_FRAMES = 3;
const EVERYWHERE = { minX: -10_000, minZ: -10_000, maxX: 10_000, maxZ: 10_000 };

const [sceneText, runs, timedTicks, ...modes] = process.argv.slice(2) as [string, string, string, ...Mode[]];
const scene: Scene = JSON.parse(sceneText);
const population = new Population(scene);
const contender = new WildwireContender(scene, population);
const { server } = contender;
let frameBytes: number[] = [];

/** Each starts a tool, and gives what stops it. */
const MODES = {
  plain: async () => async () => {},
  closed: async () => (await serveInspector(server, { token: TOKEN, port: 0 })).close,
  metrics: async () => (await serveMetrics(server, { port: 0 })).close,
  async open() {
    const { url, close } = await serveInspector(server, { token: TOKEN, port: 0 });
    const page = new WebSocket(`${url.replace("http", "ws")}live`);
    await once(page, "open");
    page.send(TOKEN);
    const [first] = await once(page, "message");
    page.send(JSON.stringify({ world: JSON.parse(first).world.id, area: EVERYWHERE, player: 1 }));
    // A page that stays open settles on a pace that suits the world's size.
    for (let i = 0; i < SETTLING_FRAMES; i++) await once(page, "message");
    page.on("message", (text: Buffer) => frameBytes.push(text.length));
    return close;
  },
};

const cpuMs = (): number => threadCpuUs() / 1000;

async function play(ticks: number): Promise<Cost> {
  const startMs = performance.now();
  let [tickMs, betweenMs] = [0, 0];
  frameBytes = [];
  for (let tick = 1; tick <= ticks; tick++) {
    population.step();
    tickMs -= cpuMs();
    contender.tick();
    tickMs += cpuMs();
    contender.deliver();
    betweenMs -= cpuMs();
    await delay(Math.max(0, startMs + tick * TICK_MS - performance.now()));
    betweenMs += cpuMs();
  }
  const elapsedMs = performance.now() - startMs;
  return {
    tickMs: tickMs / ticks,
    betweenShare: betweenMs / elapsedMs,
    framesPerSecond: (1000 * frameBytes.length) / elapsedMs,
    frameKB: Math.max(0, ...frameBytes) / 1000,
  };
}

for (let tick = 0; tick < scene.warmUpTicks; tick++) {
  population.step();
  contender.tick();
  contender.deliver();
}
const rounds = new Map<Mode, Cost[]>(modes.map((mode) => [mode, []]));
for (let run = 0; run < Number(runs); run++) {
  // In a fixed order, work that comes round every so many ticks could always fall to the same tool.
  for (let turn = run; turn < run + modes.length; turn++) {
    const mode = modes[turn % modes.length];
    const stop = await MODES[mode]();
    rounds.get(mode)?.push(await play(Number(timedTicks)));
    await stop();
  }
}
const plain = rounds.get("plain") ?? [];
const medians = [...rounds].map(([mode, costs]) => [
  mode,
  mediansOf(costs.map((cost, run) => ({ ...cost, tickRatio: cost.tickMs / plain[run].tickMs }))),
]);
console.log(JSON.stringify(Object.fromEntries(medians)));
