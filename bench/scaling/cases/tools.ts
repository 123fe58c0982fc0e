// The simulated network and bots, which a game's own tests wait for.

import assert from "node:assert/strict";
import { command, createServer, defineGame, entity, type Server, t } from "wildwire";
import { defineBot, playBot } from "wildwire/bots";
import { simulate } from "wildwire/testing";
import type { Cases } from "../case.ts";

const Walker = entity({ position: t.position() }, { cullDistance: 10 });
const Wave = command({});
const game = defineGame({ entities: { Walker }, commands: { Wave } });
const LINK = { roundTripMs: 300, jitterMs: 50, loss: 0.05 };

/** Each player walks alone, so that the server's share of the work is the same for each. */
function lonelyWorld(maxClients: number): Server {
  const server = createServer(game, { maxClients });
  server.onJoin((peer) => {
    const position = { x: 50 * (peer.id % 100), y: 0, z: 50 * Math.floor(peer.id / 100) };
    peer.viewTarget = server.spawn(Walker, { position }, { owner: peer });
  });
  server.onTick(() => {
    for (const walker of server.query(Walker)) walker.position.y = Math.sin(server.time);
  });
  return server;
}

export const cases: Cases = {
  simulatedTicks: {
    unit: "tick of one bot on a simulated link of 300 ms",
    size: [150, "bots"],
    start(size) {
      const net = simulate(lonelyWorld(size), LINK);
      const waver = defineBot(game, (client, bot) => bot.every(0.1, () => client.send(Wave)));
      const wavers = new Set<number>();
      net.server.onCommand(Wave, ({ id }) => wavers.add(id));
      for (let index = 0; index < size; index++) playBot(waver, net.join(), { index });
      while (wavers.size < size) net.step();
      return {
        run() {
          net.step();
          return size;
        },
        check: () => assert.equal(net.server.peers.length, size),
      };
    },
  },

  simulatedJoins: {
    unit: "client that joins a simulation",
    size: [200, "clients at once"],
    start(size) {
      let connected = 0;
      return {
        run() {
          const net = simulate(lonelyWorld(size));
          const clients = Array.from({ length: size }, () => net.join());
          net.step(3);
          connected = clients.filter((client) => client.connected).length;
          return size;
        },
        check: () => assert.equal(connected, size),
      };
    },
  },
};
