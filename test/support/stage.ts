// A simulation in which each client joins with a character of its own.

import { createServer } from "wildwire";
import { simulate } from "wildwire/testing";

export const at = (x, z = 0) => ({ position: { x, y: 0, z } });

export function stage(game, Character, link = {}, serverOptions = {}) {
  const server = createServer(game, serverOptions);
  const net = simulate(server, link);
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Character, {}, { owner: peer });
  });

  function join(x = 0) {
    const client = net.join({ at: [x, 0, 0] });
    net.settle();
    const peer = net.peerOf(client);
    return { client, peer, character: peer.viewTarget, has: (entity) => client.get(entity) !== undefined };
  }

  return { server, net, join };
}

/** A client's enters and leaves of a type from now on. */
export function comingsAndGoings(client, definition) {
  const log = [];
  client.onEnter(definition, () => log.push("enter"));
  client.onLeave(definition, (_, reason) => log.push(reason));
  log.length = 0;
  return log;
}

/** The packets that a client is sent in a scene, as text that can be compared with another run's. */
export function packetsOf(net, client, scene) {
  const { toClient } = net.record(client);
  scene();
  return toClient.map((packet) => packet.join());
}
