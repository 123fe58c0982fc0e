import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { simulate } from "wildwire/testing";
import { type Figure, type Flags, median, rounded } from "./benchmark.ts";
import { addedDelayMs, expectBlob, Large, noise, playingServer, Small, watchDelays } from "./streams-play.ts";

interface Case {
  readonly name: string;
  readonly bytesPerSecond: number;
  readonly streamedBytes: number;
  readonly halves?: boolean;
}

export interface Result {
  readonly linkShare: number;
  readonly addedDelayMs: number;
  readonly smallStreamSeconds: number;
}

const CASES: readonly Case[] = [
  { name: "1 MB/s", bytesPerSecond: 1e6, streamedBytes: 1e7 },
  { name: "128 kB/s", bytesPerSecond: 128_000, streamedBytes: 1e6 },
  { name: "halving", bytesPerSecond: 1e6, streamedBytes: 1e7, halves: true },
];
const SMALL_BYTES = 10_000;
/** How far the large stream has got when each small one starts. The slowest counts. */
const SMALL_STARTS = [0.25, 0.5, 0.75];
const QUIET_SECONDS = 30;
const LONGEST_SECONDS = 120;

export function measure({ bytesPerSecond, streamedBytes, halves }: Case, seed: number): Result {
  const now = (): number => 1000 * net.time;
  const net = simulate(playingServer(seed, now), { seed, bytesPerSecond, roundTripMs: 100, loss: 0.02 });
  const client = net.join();
  const takeDelays = watchDelays(client, now);
  net.run(3);
  takeDelays();
  net.run(QUIET_SECONDS);
  const quiet = takeDelays();

  const [large, small] = [noise(streamedBytes, seed), noise(SMALL_BYTES, seed)];
  const smallStarts: number[] = [];
  const smallSeconds: number[] = [];
  let [progress, doneAt, halvedAt] = [0, Infinity, Infinity];
  client.onStream(Large, { record: (_, transfer) => (progress = transfer.progress) });
  expectBlob(client, Large, large, () => (doneAt = net.time));
  expectBlob(client, Small, small, () => smallSeconds.push(net.time - smallStarts[smallSeconds.length]));
  const peer = net.peerOf(client);
  const startedAt = net.time;
  peer.stream(Large, large);
  while (doneAt === Infinity || smallSeconds.length < SMALL_STARTS.length) {
    if (net.time - startedAt > LONGEST_SECONDS) throw new Error(`The streams did not finish (seed ${seed})`);
    net.step();
    if (halves && halvedAt === Infinity && progress >= 0.5) {
      halvedAt = net.time;
      net.setConditions({ bytesPerSecond: bytesPerSecond / 2 });
    }
    if (progress >= SMALL_STARTS[smallStarts.length]) {
      smallStarts.push(net.time);
      peer.stream(Small, small);
    }
  }
  const linkBytes = bytesPerSecond * (doneAt - startedAt - Math.max(0, doneAt - halvedAt) / 2);
  return {
    linkShare: (streamedBytes + SMALL_STARTS.length * SMALL_BYTES) / linkBytes,
    addedDelayMs: addedDelayMs(quiet, takeDelays()),
    smallStreamSeconds: Math.max(...smallSeconds),
  };
}

function realFigures(transport: "websocket" | "webrtc", seed: number): Figure[] {
  const program = fileURLToPath(new URL("./streams-sockets.ts", import.meta.url));
  const args = [...process.execArgv, program, transport, String(seed)];
  const figures: Record<string, number> = JSON.parse(
    execFileSync(process.execPath, args, { timeout: 45_000 }).toString(),
  );
  return Object.entries(figures).map(([key, value]) => ({ key: transport + key, value, detail: "real, on loopback" }));
}

export function streams({ seed, runs }: Flags): Figure[] {
  const results = CASES.map((each) => Array.from({ length: runs }, (_, run) => measure(each, seed + run)));
  const figure = (key: keyof Result, worst: (...values: number[]) => number): Figure => {
    const medians = results.map((ofCase) => median(ofCase.map((result) => result[key])));
    const cases = CASES.map(({ name }, i) => `${rounded(medians[i])} (${name})`).join(", ");
    const worstRun = rounded(worst(...results.flat().map((result) => result[key])));
    return { key, value: worst(...medians), detail: `simulated: ${cases}; worst run ${worstRun}` };
  };
  return [
    { ...figure("linkShare", Math.min), atLeast: 0.8 },
    { ...figure("addedDelayMs", Math.max), atMost: 35 },
    { ...figure("smallStreamSeconds", Math.max), atMost: 0.5 },
    ...realFigures("websocket", seed),
    ...realFigures("webrtc", seed),
  ];
}
