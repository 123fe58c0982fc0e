import { setTimeout as sleep } from "node:timers/promises";
import { type BotScript, type JoinBot, runBots } from "../../bots/index.ts";
import { connect } from "../../index.ts";
import { type Progress, type Report, Tally } from "./tally.ts";

export interface Plan {
  readonly url: URL;
  readonly count: number;
  readonly perSecond: number;
  /** Counted from when the last bot has joined or failed. */
  readonly seconds: number;
  readonly room: string | undefined;
  readonly seed: number;
  readonly udp: boolean;
}

const PROGRESS_MS = 1000;
const REVIEW_MS = 50;

/** Plays until the time is up, no bot is left, or `signal` is aborted. */
export async function runLoadTest(
  script: BotScript,
  { url, count, perSecond, seconds, room, seed, udp }: Plan,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<Report> {
  const tally = new Tally(count);
  const join: JoinBot = async (credentials) => {
    const startMs = performance.now();
    const client = await connect(script.game, url, { ...credentials, room, udp });
    tally.addJoin(client, performance.now() - startMs);
    return client;
  };
  const bots = runBots(script, join, { count, perSecond, seed, onFailure: (failure) => tally.addFailure(failure) });
  const progress = setInterval(() => onProgress(tally.sample(bots.clients)), PROGRESS_MS);
  const waitWhile = async (isWaiting: () => boolean): Promise<void> => {
    while (isWaiting() && !signal.aborted) await sleep(REVIEW_MS);
  };

  await waitWhile(() => !tally.haveAllTried);
  const endMs = performance.now() + 1000 * seconds;
  await waitWhile(() => performance.now() < endMs && bots.clients.length > 0);

  clearInterval(progress);
  tally.sample(bots.clients);
  // One that has not come back by now has lost its server, though it would go on trying.
  for (const client of bots.clients) if (client.away) tally.addStranded();
  bots.stop();
  return tally.report();
}
