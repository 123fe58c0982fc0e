// Rooms, sockets, requests and streams.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import {
  connect,
  createRooms,
  createServer,
  defineGame,
  entity,
  type Random,
  request,
  type Server,
  stream,
  t,
} from "wildwire";
import { listen } from "wildwire/node";
import type { Cases } from "../case.ts";
import { Stage } from "../stage.ts";

const Piece = entity({ position: t.position() });
const Ask = request({ x: t.int({ min: 0, max: 99 }) }, { reply: { x: t.int() } });
const Log = stream({ id: t.int(), text: t.string({ maxLength: 40 }) });
const game = defineGame({ entities: { Piece }, commands: { Ask }, streams: { Log } });

const ORIGIN = { x: 0, y: 0, z: 0 };

function givePieces(server: Server): void {
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Piece, {}, { owner: peer });
  });
}

/** Pieces that all move, 10 m apart, so that a client sees the same number in a world of any size. */
function addMovers(server: Server, count: number, random: Random): void {
  const side = Math.ceil(Math.sqrt(count));
  const pieces = Array.from({ length: count }, (_, i) =>
    server.spawn(Piece, { position: { x: 10 * (i % side), y: 0, z: 10 * Math.floor(i / side) } }),
  );
  server.onJoin((peer) => peer.viewFrom(ORIGIN));
  server.onTick(() => {
    const y = random.next();
    for (const piece of pieces) piece.position.y = y;
  });
}

function logOf(length: number): { id: number; text: string }[] {
  return Array.from({ length }, (_, id) => ({ id, text: `Entry ${id}` }));
}

export const cases: Cases = {
  tinyRooms: {
    unit: "tick of a room of four players",
    size: [100, "rooms"],
    start(size, random) {
      const stages = Array.from({ length: size }, () => {
        const server = createServer(game);
        givePieces(server);
        server.onTick(() => {
          for (const piece of server.query(Piece)) piece.position.z = random.next();
        });
        return new Stage(server, 4);
      });
      return {
        prepare() {
          for (const stage of stages) stage.deliver();
        },
        run() {
          for (const stage of stages) stage.tick();
          return size;
        },
        check() {
          for (const stage of stages) assert.equal(stage.client.count(Piece), 4);
        },
      };
    },
  },

  roomChurn: {
    unit: "room opened, ticked once and closed",
    size: [100, "rooms"],
    start(size) {
      const rooms = createRooms(game, givePieces, { maxRooms: size });
      return {
        run() {
          for (let i = 0; i < size; i++) rooms.create().server.step();
          for (const { server } of rooms.all()) server.close();
          return size;
        },
        // Lets the last round's rooms finish.
        prepare: () => setImmediate(),
        check: () => assert.deepEqual(rooms.all(), []),
      };
    },
  },

  socketJoins: {
    unit: "client joined on loopback, both ends",
    size: [20, "joining at once"],
    async start(size) {
      const server = createServer(game);
      // Out of each other's sight, or the job itself would grow with the square of their number.
      server.onJoin((peer) => {
        const position = { x: 400 * (peer.id % 20), y: 0, z: 400 * (Math.floor(peer.id / 20) % 20) };
        peer.viewTarget = server.spawn(Piece, { position }, { owner: peer });
      });
      const listener = await listen(server, { auth: "guests", port: 0 });
      return {
        async prepare() {
          for (const peer of server.peers) peer.kick();
          while (server.clientCount > 0) await new Promise<void>((resolve) => server.after(0, resolve));
        },
        async run() {
          await Promise.all(Array.from({ length: size }, () => connect(game, listener.url)));
          return size;
        },
        async check() {
          assert.equal(server.peers.length, size);
          await listener.close();
        },
      };
    },
  },

  slowRequests: {
    unit: "request that takes three ticks, with the ticks",
    size: [20, "clients asking in each tick, among 5,000 movers"],
    start(size, random) {
      const server = createServer(game);
      addMovers(server, 5000, random);
      server.onRequest(Ask, (_peer, payload) => new Promise((resolve) => server.after(0.1, () => resolve(payload))));
      const stage = new Stage(server);
      const clients = stage.connect(size, true);
      stage.play(10);
      let [asked, answered] = [0, 0];
      return {
        prepare() {
          for (const client of clients) {
            asked++;
            void client.request(Ask, { x: 7 }).then((result) => (answered += Number(result.ok)));
          }
          stage.deliver();
        },
        async run() {
          stage.tick();
          await setImmediate();
          return size;
        },
        async check() {
          for (let tick = 0; tick < 10; tick++) await setImmediate(stage.play(1));
          assert.equal(answered, asked);
        },
      };
    },
  },

  streamRecords: {
    unit: "record streamed, both ends",
    size: [2000, "records"],
    start(size) {
      const stage = new Stage(createServer(game, { budgetBytesPerSecond: 1e7 }), 1);
      const log = logOf(size);
      let [sent, received] = [0, 0];
      stage.client.onStream(Log, { record: () => received++ });
      return {
        run() {
          const transfer = stage.peer.stream(Log, log);
          while (transfer.outcome === undefined) stage.play(1);
          sent += size;
          return size;
        },
        check: () => assert.equal(received, sent),
      };
    },
  },

  queuedStreams: {
    unit: "stream of one record, both ends",
    size: [100, "streams started at once"],
    start(size) {
      const stage = new Stage(createServer(game), 1);
      const log = logOf(1);
      let [sent, received] = [0, 0];
      stage.client.onStream(Log, { record: () => received++ });
      return {
        run() {
          const transfers = Array.from({ length: size }, () => stage.peer.stream(Log, log));
          while (transfers[size - 1].outcome === undefined) stage.play(1);
          sent += size;
          return size;
        },
        check: () => assert.equal(received, sent),
      };
    },
  },
};
