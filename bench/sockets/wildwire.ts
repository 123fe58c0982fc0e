import { setTimeout as delay } from "node:timers/promises";
import { connect, type Detour } from "wildwire";
import { listen } from "wildwire/node";
import { cutToHeader } from "../replication/acknowledger.ts";
import { game, seenIn, WildwireWorld } from "../replication/wildwire-world.ts";
import type { Join, Serve } from "./sides.ts";

const SWITCH_TRIES = 100;
const SWITCH_GAP_MS = 20;

export const serve: Serve = async ({ side, scene }, population, onTick) => {
  const world = new WildwireWorld(scene, population);
  world.server.onTick(() => {
    onTick();
    world.writeFields();
  });
  const { port } = await listen(world.server, { port: 0, auth: "guests", udp: side === "webrtc" });
  return { url: `ws://127.0.0.1:${port}`, ids: world.things.map(({ id }) => id) };
};

/** Every bot is a real client. One that does not decode is shown only the headers of packets, once it has joined. */
export const join: Join = async ({ side }, { url, ids = [] }, index, decodes) => {
  const kind = side === "webrtc" ? "udp" : "websocket";
  let isSkimming = false;
  let bytesReceived = 0;
  const via: Detour = {
    insert(transport, attach) {
      const endpoint = attach(transport);
      return {
        receive(packet, nowMs) {
          if (transport.kind === kind) bytesReceived += packet.length;
          endpoint.receive(isSkimming ? cutToHeader(packet) : packet, nowMs);
        },
        disconnect: (reason) => endpoint.disconnect(reason),
      };
    },
  };
  const client = await connect(game, url, { name: String(index), udp: kind === "udp", via });
  isSkimming = !decodes;
  const stopWatching = client.onDisconnect((reason) =>
    // Outside the handler, where the client would only report it.
    process.nextTick(() => {
      throw reason;
    }),
  );
  for (let tries = 0; client.transport !== kind && tries < SWITCH_TRIES; tries++) await delay(SWITCH_GAP_MS);
  return {
    get bytesReceived() {
      return bytesReceived;
    },
    seen: (entity) => seenIn(client, ids[entity]),
    leave() {
      stopWatching();
      client.close();
    },
  };
};
