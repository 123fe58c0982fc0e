// The process of all the clients. It answers each `Order` from the server's process with a `Tally`.

import { performance } from "node:perf_hooks";
import { checkClients, DECODING_CLIENTS } from "../replication/contender.ts";
import { Population } from "../replication/scene.ts";
import { type Bot, loadSide, type Setup, type Venue } from "./sides.ts";

export type Order =
  | { readonly kind: "meet"; readonly venue: Venue }
  | { readonly kind: "resize"; readonly clients: number }
  | { readonly kind: "tally" }
  /** Throws unless the decoding bots hold the true state after this many steps. */
  | { readonly kind: "check"; readonly steps: number };

/** Running totals. */
export interface Tally {
  readonly bytes: number;
  readonly busyMs: number;
  readonly atMs: number;
}

const JOINING_AT_ONCE = 100;

const setup: Setup = JSON.parse(process.argv[2]);
const side = loadSide(setup.side);
const bots: Bot[] = [];
let venue: Venue;

async function resize(clients: number): Promise<void> {
  const { join } = await side;
  for (const bot of bots.splice(clients)) bot.leave();
  while (bots.length < clients) {
    // The first comes alone, since it makes Colyseus create the room.
    const length = bots.length === 0 ? 1 : Math.min(JOINING_AT_ONCE, clients - bots.length);
    const indices = Array.from({ length }, (_, i) => bots.length + i);
    bots.push(...(await Promise.all(indices.map((index) => join(setup, venue, index, index < DECODING_CLIENTS)))));
  }
}

function check(steps: number): void {
  const population = new Population(setup.scene);
  for (let step = 0; step < steps; step++) population.step();
  checkClients({ seenBy: (client, entity) => bots[client].seen(entity) }, population, bots.length);
}

process.on("message", async (order: Order) => {
  if (order.kind === "meet") venue = order.venue;
  else if (order.kind === "resize") await resize(order.clients);
  else if (order.kind === "check") check(order.steps);
  process.send?.({
    bytes: bots.reduce((bytes, bot) => bytes + bot.bytesReceived, 0),
    busyMs: performance.eventLoopUtilization().active,
    atMs: performance.now(),
  } satisfies Tally);
});
process.on("disconnect", () => process.exit());
