import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Usage } from "../play/usage.ts";
import { watchCores } from "./cores.ts";
import { growthOf } from "./flatness.ts";
import type { Sample } from "./server.ts";
import { keepVisiting } from "./visitor.ts";

const SAMPLE_SECONDS = 10;
/** A server with fewer peers than this share of the bots has not been tried as was asked. */
const FULL_SHARE = 0.9;

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

/** Plays bots against a server on loopback, and returns whether nothing failed and its memory stayed flat. */
export async function soakSockets(bots: number, minutes: number): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), "wildwire-soak-"));
  const server = fork(new URL("./server.ts", import.meta.url), [join(folder, "frontier.db"), String(bots)], {
    execArgv: [...process.execArgv, "--expose-gc"],
  });
  const exited = once(server, "exit");
  const end = new AbortController();
  const { signal } = end;
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    if (!signal.aborted) failures.push(error);
    end.abort();
  };
  void exited.then(([code, killer]) => fail(new Error(`The server ended early, with ${killer ?? code}`)));
  process.on("SIGINT", () => fail("It was interrupted"));
  const samples: Sample[] = [];
  let visitors: Promise<void>[] = [];
  try {
    const [url] = await once(server, "message", { signal });
    const botCores = watchCores();
    const startMs = performance.now();
    visitors = Array.from({ length: bots }, (_, index) =>
      keepVisiting(url, index, AbortSignal.any([signal]), fail).catch(fail),
    );
    while (samples.length < (60 * minutes) / SAMPLE_SECONDS) {
      const dueMs = 1000 * SAMPLE_SECONDS * (samples.length + 1);
      await sleep(Math.max(0, startMs + dueMs - performance.now()), undefined, { signal });
      server.send("sample");
      const [sample] = (await once(server, "message", { signal })) as Sample[];
      const memory = Object.entries(sample.memory).map(([kind, bytes]) => `${kind} ${megabytes(bytes)}`);
      const cores = `cores used: server ${sample.cores.toFixed(2)}, bots ${botCores().toFixed(2)}`;
      console.log(
        `${(dueMs / 1000).toFixed(0)} s (game time ${sample.time.toFixed(0)} s): ${sample.peers} peers (${sample.peersInMemory} in memory), ${memory.join(", ")}; ${cores}`,
      );
      samples.push(sample);
    }
  } catch (error) {
    fail(error);
  }
  end.abort();
  await Promise.all(visitors);
  if (server.connected) server.disconnect();
  const [code] = await exited;
  rmSync(folder, { recursive: true });
  if (failures.length === 0)
    failures.push(...judge(samples, bots), ...(code === 0 ? [] : ["The server did not close cleanly"]));
  for (const failure of failures) console.error(failure);
  console.log(failures.length === 0 ? "Passed." : "Failed.");
  return failures.length === 0;
}

function judge(samples: readonly Sample[], bots: number): string[] {
  const { counts, errors, peers, peersInMemory } = samples[samples.length - 1];
  const usage = new Usage();
  usage.add(counts);
  console.log(`\n${usage}\n`);
  const growths = growthOf(samples.map(({ memory }) => memory));
  for (const { kind, middleBytes, lastBytes } of growths)
    console.log(
      `${kind}: ${megabytes(middleBytes)} in the middle third, ${megabytes(lastBytes)} in the last (× ${(lastBytes / middleBytes).toFixed(3)})`,
    );
  const fewest = Math.min(...samples.slice(samples.length / 3).map(({ peers }) => peers));
  return [
    ...growths.filter(({ isFlat }) => !isFlat).map(({ kind }) => `The server's ${kind} is not flat`),
    ...usage.unused.map((name) => `Never happened: ${name}`),
    ...(peersInMemory > peers + bots ? [`${peersInMemory - peers} peers that have left are still in memory`] : []),
    ...(errors > 0 ? [`The server had ${errors} errors`] : []),
    ...(fewest < Math.floor(FULL_SHARE * bots) ? [`At one time the server had only ${fewest} peers`] : []),
  ];
}
