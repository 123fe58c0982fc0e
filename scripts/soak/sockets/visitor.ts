import { setTimeout as sleep } from "node:timers/promises";
import { CloseReason, connect, Random } from "wildwire";
import { defineBot, playBot } from "wildwire/bots";
import { impairment } from "wildwire/testing";
import { game } from "../../../examples/frontier/game.ts";
import { live } from "../play/errands.ts";
import { Settler } from "../play/settler.ts";

const SHORTEST_VISIT_SECONDS = 10;
const LONGEST_VISIT_SECONDS = 110;
/** A bot plays and stands about by turns. A hundred that never pause need more than a core on each side. */
const SPELL_SECONDS = 10;

const script = defineBot(game, (client, bot) => {
  const settler = new Settler(client, bot);
  settler.begin(live(settler, () => bot.time % (2 * SPELL_SECONDS) > SPELL_SECONDS));
});

/** A busy machine can keep a bot waiting, and it then tries again. A server that stays short of peers still fails the soak. */
function forgiveTimeout(error: unknown): undefined {
  if (!(error instanceof CloseReason && error.code === "timeout")) throw error;
  console.error(`A bot tries again: ${error.message}`);
}

/** Keeps one place filled until `signal` aborts: mostly by the same two guests, and now and then by one who never returns. */
export async function keepVisiting(
  url: string,
  index: number,
  signal: AbortSignal,
  fail: (error: unknown) => void,
): Promise<void> {
  const random = new Random(index);
  const pause = (seconds: number): Promise<void> => sleep(1000 * seconds, undefined, { signal }).catch(() => undefined);
  await pause(index / 5);
  for (let visit = 0; !signal.aborted; visit++) {
    const guestSecret = random.chance(0.8) ? `a regular of the soak: ${index}, ${random.pick([1, 2])}` : undefined;
    const udp = random.chance(0.1);
    const via = random.chance(0.3) ? impairment({ seed: index, roundTripMs: 60, loss: 0.02 }) : undefined;
    const client = await connect(game, url, { name: `Settler ${index + 1}`, guestSecret, udp, via }).catch(
      forgiveTimeout,
    );
    if (client === undefined) continue;
    client.onError(fail);
    client.onDisconnect((reason) => reason.code === "left" || fail(reason));
    playBot(script, client, { index, seed: visit });
    for (let half = 0; half < 2; half++) {
      await pause(random.between(SHORTEST_VISIT_SECONDS, LONGEST_VISIT_SECONDS) / 2);
      // After the first it resumes. After the second it has gone without a word, and its peer has to expire.
      via?.drop();
    }
    client.close();
  }
}
