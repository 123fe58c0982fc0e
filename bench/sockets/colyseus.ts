import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, ClientState, Protocol, Room, Server } from "@colyseus/core";
import { Decoder } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { WebSocket } from "ws";
import { ColyseusWorld, defineState, seenIn, type Viewer } from "../replication/colyseus-world.ts";
import { TICK_MS } from "../replication/scene.ts";
import type { Join, Serve } from "./sides.ts";

const ROOM = "spread";

export const serve: Serve = async ({ scene }, population, onTick) => {
  class SpreadRoom extends Room {
    private readonly world = new ColyseusWorld(scene, population);
    /** The mover that each client will view from, until it has had the state that everyone gets. */
    private readonly joining = new Map<Client, number>();
    private viewers: Viewer[] = [];

    override onCreate(): void {
      this.state = this.world.state;
      this.world.populate();
      this.setTimestep(() => this.tick(), TICK_MS);
      // A patch follows each tick at once, instead of on a timer of its own.
      this.patchRate = null;
    }

    override onJoin(client: Client, { viewer }: { viewer: number }): void {
      this.joining.set(client, viewer);
    }

    override onLeave(client: Client): void {
      this.viewers = this.viewers.filter(({ view }) => view !== client.view);
      client.view?.dispose();
    }

    private tick(): void {
      onTick();
      // A view given any earlier would make each join walk the whole state.
      for (const [client, mover] of this.joining) {
        if (client.state !== ClientState.JOINED) continue;
        const viewer = this.world.viewFrom(mover);
        client.view = viewer.view;
        this.viewers.push(viewer);
        this.joining.delete(client);
      }
      this.world.update(this.viewers);
      this.broadcastPatch();
    }
  }

  const httpServer = createServer();
  const transport = new WebSocketTransport({ server: httpServer });
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define(ROOM, SpreadRoom);
  await server.listen(0, "127.0.0.1");
  return { url: `ws://127.0.0.1:${(httpServer.address() as AddressInfo).port}` };
};

/** Joins as Colyseus's own client does: it reserves a seat, connects, and confirms. Patches are never acknowledged. */
export const join: Join = async ({ scene }, { url }, index, decodes) => {
  const response = await fetch(`${url.replace("ws", "http")}/matchmake/joinOrCreate/${ROOM}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ viewer: index }),
  });
  if (!response.ok) throw new Error(`Colyseus gave no seat: ${await response.text()}`);
  const { processId, roomId, sessionId } = await response.json();
  const socket = new WebSocket(`${url}/${processId}/${roomId}?sessionId=${sessionId}`);
  const decoder = decodes ? new Decoder(new (defineState(scene).State)()) : undefined;
  let bytesReceived = 0;
  socket.on("message", (message: Buffer) => {
    bytesReceived += message.length;
    const [code] = message;
    if (code === Protocol.JOIN_ROOM) socket.send(Uint8Array.of(Protocol.JOIN_ROOM));
    else if (code === Protocol.ROOM_STATE || code === Protocol.ROOM_STATE_PATCH)
      decoder?.decode(message, { offset: 1 });
  });
  socket.on("close", (status) => {
    throw new Error(`Colyseus closed bot ${index} with status ${status}`);
  });
  while ((await once(socket, "message"))[0][0] === Protocol.JOIN_ROOM);
  return {
    get bytesReceived() {
      return bytesReceived;
    },
    seen: (entity) => decoder && seenIn(decoder.state, scene, entity),
    leave: () => socket.removeAllListeners("close").close(),
  };
};
