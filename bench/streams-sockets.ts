// Streams 10 MB during play over a real transport on loopback, with nothing in the way, and prints the figures as JSON.

import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "wildwire";
import { listen } from "wildwire/node";
import { addedDelayMs, expectBlob, game, Large, noise, playingServer, Small, watchDelays } from "./streams-play.ts";

const [udp, seed] = [process.argv[2] === "webrtc", Number(process.argv[3])];
const [large, small] = [noise(1e7, seed), noise(10_000, seed)];
const now = (): number => performance.now();

const server = playingServer(seed, now);
const listener = await listen(server, { auth: "guests", host: "127.0.0.1", port: 0, udp });
const client = await connect(game, listener.url, { udp });
const takeDelays = watchDelays(client, now);
const [peer] = server.peers;
await sleep(1500);
takeDelays();
await sleep(2000);
const quiet = takeDelays();

async function secondsToSend(definition: typeof Large, bytes: Uint8Array): Promise<number> {
  const startMs = now();
  peer.stream(definition, bytes);
  await new Promise<void>((resolve) => expectBlob(client, definition, bytes, resolve));
  return (now() - startMs) / 1000;
}

const [largeSeconds, smallSeconds] = await Promise.all([
  secondsToSend(Large, large),
  sleep(1500).then(() => secondsToSend(Small, small)),
]);
if ((peer.transport === "udp") !== udp) throw new Error(`The stream went over ${peer.transport}`);
console.log(
  JSON.stringify({
    MBps: large.length / 1e6 / largeSeconds,
    AddedDelayMs: addedDelayMs(quiet, takeDelays()),
    SmallSeconds: smallSeconds,
  }),
);
client.close();
await listener.close();
server.close();
