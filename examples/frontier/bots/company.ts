import { connectLocal, type Server } from "wildwire";
import { type Bots, runBots } from "wildwire/bots";
import script from "./script.ts";

const USUAL_BOTS = 4;
const MAX_BOTS = 100;

/** Reads the `BOTS` of the environment, or the `?bots=` of a page. */
export function botCount(setting: string | null | undefined): number {
  const count = Number(setting?.trim() || USUAL_BOTS);
  if (Number.isInteger(count) && count >= 0 && count <= MAX_BOTS) return count;
  throw new RangeError(`The number of bots must be a whole number from 0 to ${MAX_BOTS}, not "${setting}"`);
}

/** Runs bots in the server's own process or page: `count` for the first person, and one fewer for each further one. */
export function keepCompany(server: Server, count: number): Bots {
  const bots = runBots(script, (credentials) => connectLocal(server, { ...credentials, data: "bot" }), {
    count,
    perSecond: 2,
  });
  function makeRoom(): void {
    const people = server.peers.filter(({ connected, data }) => connected && data !== "bot").length;
    bots.count = Math.max(0, count - Math.max(0, people - 1));
  }
  const subscriptions = [server.onJoin(makeRoom), server.onLeave(makeRoom)];
  server.onClose(() => {
    for (const unsubscribe of subscriptions) unsubscribe();
    bots.stop();
  });
  return bots;
}
