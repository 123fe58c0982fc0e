// Frontier as it ships, in a process of its own. It answers each message from its parent with a sample.

import { once } from "node:events";
import { createServer, type Peer } from "wildwire";
import { listen } from "wildwire/node";
import { openSave } from "wildwire/saves";
import { watchMemory } from "../../../bench/movement/memory.ts";
import { game } from "../../../examples/frontier/game.ts";
import { setUpWorld } from "../../../examples/frontier/world.ts";
import { grantFavours } from "../play/favours.ts";
import { Usage, watchUsage } from "../play/usage.ts";
import { watchCores } from "./cores.ts";
import type { Memory } from "./flatness.ts";

export interface Sample {
  readonly memory: Memory;
  readonly peers: number;
  /** Those that have left too, if anything still holds them. */
  readonly peersInMemory: number;
  readonly time: number;
  readonly cores: number;
  readonly errors: number;
  readonly counts: Usage["counts"];
}

/** A hundred bots get the 5,000 that the game has. */
const CREATURES_PER_BOT = 50;

const [savePath, bots] = process.argv.slice(2);
const collect = watchMemory();
const usage = new Usage();
const everyPeer: WeakRef<Peer>[] = [];
let errors = 0;

// Those who are away keep their places for a while.
const server = createServer(game, { maxClients: 2 * Number(bots) + 16, resumeSeconds: 10 });
server.onError((error, source) => {
  if (errors++ < 10) console.error(`The server's ${source} failed:`, error);
});
const world = await setUpWorld(server, await openSave(server, savePath), {
  creatureCount: CREATURES_PER_BOT * Number(bots),
});
grantFavours(world);
watchUsage(world, usage);
server.onJoin(usage.counter("joins"));
server.onJoin((peer) => everyPeer.push(new WeakRef(peer)));
server.onBack(usage.counter("resumes"));
server.onLeave(usage.counter("leaves"));
server.every(5, () =>
  usage.note(
    "udp seen",
    server.peers.some(({ transport }) => transport === "udp"),
  ),
);
const listener = await listen(server, { auth: "guests", host: "127.0.0.1", port: 0, udp: true });

const cores = watchCores();
process.on("message", () => {
  const { wasmBytes } = collect();
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  const memory = { heap: heapUsed, buffers: arrayBuffers, wasm: wasmBytes, rss };
  process.send?.({
    memory,
    peers: server.peers.length,
    peersInMemory: everyPeer.filter((peer) => peer.deref()).length,
    time: server.time,
    cores: cores(),
    errors,
    counts: usage.counts,
  } satisfies Sample);
});
// Ctrl+C reaches both processes, and the parent then ends this one in order.
process.on("SIGINT", () => undefined);
process.send?.(listener.url);
await once(process, "disconnect");
await listener.close();
process.exit((await server.finished) ? 0 : 1);
