// Each stated limit of a connection, at its value and just past it.

import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, request, stream, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { DatagramPath } from "../../src/link/datagram-path.ts";
import { encodeHello, encodePayload, FIRST_COMMAND } from "../../src/protocol/messages.ts";
import { expectEdge } from "../support/edge.ts";
import { packetOf, packetOfSize } from "../support/packets.ts";

const KiB = 1024;
const Unit = entity({ position: t.position() });
const Buy = command({ n: t.int({ min: 0, max: 1 }) }, { maxPerSecond: 1 });
const Crate = command({ data: t.bytes({ maxLength: 40_000 }) }, { maxPerSecond: 0.001 });
const Ask = request({});
const News = event({ data: t.bytes({ maxLength: 40_000 }), at: t.position() });
const Blip = event({ data: t.bytes({ maxLength: 1000 }), about: t.ref() }, { reliable: false });
const Down = stream("blob");
const Up = stream("blob", { from: "client" });
const game = defineGame({
  entities: { Unit },
  commands: { Buy, Crate, Ask },
  events: { News, Blip },
  streams: { Down, Up },
});

const ORIGIN = { x: 0, y: 0, z: 0 };
const repeat = (count, action) => Array.from({ length: count }, (_, i) => action(i));
const isOpen = ({ link }) => link.closeReason === undefined;

/** The server's end of a client that says only what the test has it say. */
function bare(ordered = false, options = {}) {
  const server = createServer(game, options);
  const sent = [];
  const transport = { ordered, bufferedBytes: 0, send: (packet) => sent.push(packet.slice()), close() {} };
  return { server, sent, transport, connection: server.accept(transport, { name: "" }) };
}

function greeted(ordered, options) {
  const end = bare(ordered, options);
  const hello = encodeHello(game.hash);
  end.connection.receive(packetOf(0, [{ lane: 0, segment: 0, bytes: Uint8Array.of(hello.length, ...hello) }]), 0);
  end.server.step();
  return end;
}

function joined(link = {}, options = {}) {
  const net = simulate(createServer(game, options), link);
  const client = net.join({ at: [0, 0, 0] });
  net.server.onCommand(Buy, () => {});
  net.server.onCommand(Crate, () => {});
  net.settle();
  return { net, client, server: net.server, peer: net.peerOf(client) };
}

describe("packets from a client", () => {
  test.each([
    [1200, false],
    [16 * KiB, true],
  ])("are at most %d bytes (ordered: %s)", (most, ordered) =>
    expectEdge(most, (size) => {
      const { connection } = bare(ordered);
      connection.receive(packetOfSize(0, size), 0);
      return isOpen(connection);
    }),
  );

  test("may come 2,000 at once", () =>
    expectEdge(2000, (count) => {
      const { connection } = bare();
      repeat(count, (i) => connection.receive(packetOf(i), 0));
      return isOpen(connection);
    }));

  test("may come 512 KiB at once", () =>
    expectEdge(512 * KiB, (bytes) => {
      const { connection } = bare();
      repeat(512, (i) => connection.receive(packetOfSize(i, i === 0 ? bytes - 511 * KiB : KiB), 0));
      return isOpen(connection);
    }));

  test.each([
    [1000, 2000, (number) => packetOf(number)],
    [256, 512, (number) => packetOfSize(number, KiB)],
  ])("may then come %d a second", (most, burst, packet) =>
    expectEdge(most, (perSecond) => {
      const { connection } = bare();
      repeat(burst, (i) => connection.receive(packet(i), 0));
      repeat(perSecond, (i) => connection.receive(packet(burst + i), (1000 * (i + 1)) / perSecond));
      return isOpen(connection);
    }),
  );

  test.each([
    [50, 0],
    [55, 10],
  ])("leave in at most %d batches in %d ms", (most, spanMs) =>
    expectEdge(most, (count) => {
      const { net, client } = joined({ ordered: true });
      const { toServer } = net.record(client);
      const batch = () => client.update(client.send(Buy, { n: 0 }));
      net.setHidden(client, true);
      repeat(50, batch);
      net.run(spanMs / 1000);
      repeat(count - 50, batch);
      return toServer.length === count;
    }),
  );

  test("are used if they are at most 32 behind the newest", () =>
    expectEdge(32, (behind) => {
      const { connection } = bare();
      const hello = encodeHello(game.hash);
      connection.receive(packetOf(behind), 0);
      connection.receive(packetOf(0, [{ lane: 0, segment: 0, bytes: Uint8Array.of(hello.length, ...hello) }]), 0);
      return connection.stage === "greeted";
    }));

  test("may be 511 segments ahead in a lane", () =>
    expectEdge(511, (segment) => {
      const { connection } = bare();
      connection.receive(packetOf(0, [{ lane: 0, segment, bytes: Uint8Array.of(0) }]), 0);
      return isOpen(connection);
    }));

  test.each([
    [64 * KiB, 0],
    [512 * KiB, 1],
  ])("may be %d bytes ahead in lane %d", (most, lane) =>
    expectEdge(most, (bytes) => {
      const { connection } = bare(true);
      for (let [left, i] = [bytes, 0]; left > 0; left -= 8 * KiB, i++) {
        const piece = { lane, segment: i + 1, bytes: new Uint8Array(Math.min(left, 8 * KiB)) };
        connection.receive(packetOf(i, [piece]), 100 * i);
      }
      return isOpen(connection);
    }),
  );
});

describe("commands", () => {
  /** Hands the server a command, as its link does once the whole message has come. */
  const give = ({ connection }, definition, payload) =>
    connection.readMessage(encodePayload(FIRST_COMMAND, game.typeOf(definition, "command"), payload, undefined), 0);

  function isTaken(giveAll) {
    try {
      giveAll();
      return true;
    } catch (error) {
      expect(error.code).toBe("limit");
      return false;
    }
  }

  test("may wait 1,024 at a time", () =>
    expectEdge(1024, (count) => {
      const end = greeted();
      return isTaken(() => repeat(count, () => give(end, Buy, { n: 0 })));
    }));

  test("may wait 1 MiB at a time", () =>
    expectEdge(1024 * KiB, (bytes) => {
      const end = greeted();
      const overhead = 5;
      const sizes = [...repeat(31, () => 32 * KiB), bytes - 31 * 32 * KiB];
      return isTaken(() => sizes.map((size) => give(end, Crate, { data: new Uint8Array(size - overhead) })));
    }));

  test("may wait 16,384 at a time after a resume, while the client goes on sending", () =>
    expectEdge(16_384, (count) => {
      const { net, client } = joined({ reconnect: true });
      client.send(Buy, { n: 0 });
      net.step();
      net.drop(client);
      repeat(count, () => client.send(Buy, { n: 0 }));
      net.run(2.5);
      for (let second = 0; second < 5; second++) {
        client.send(Buy, { n: 0 });
        net.run(1);
      }
      return client.connected;
    }));

  test("have the usual limit again once those have been handled", () => {
    const { net, client, server } = joined({ reconnect: true });
    server.onRequest(Ask, () => {});
    net.drop(client);
    net.run(1);
    for (let second = 0; second < 82; second++) {
      repeat(200, () => client.request(Ask));
      net.run(1);
    }
    repeat(1030, () => client.send(Buy, { n: 0 }));
    net.run(1);
    expect(client.closeReason?.code).toBe("limit");
  });

  test("that are requests are waited for for 10 s", () =>
    expectEdge(
      9.9,
      async (seconds) => {
        const { net, client, server } = joined();
        server.onRequest(Ask, () => new Promise((resolve) => server.after(seconds, resolve)));
        const result = client.request(Ask);
        net.run(seconds + 0.04);
        await new Promise(setImmediate);
        net.run(1);
        return (await result).ok;
      },
      0.2,
    ));
});

describe("what a client is sent", () => {
  const NEWS_OVERHEAD_BYTES = 13;

  test("pauses while its transport holds 256 KiB", () =>
    expectEdge(256 * KiB - 1, (bufferedBytes) => {
      const { server, sent, transport } = greeted(true);
      sent.length = 0;
      transport.bufferedBytes = bufferedBytes;
      server.broadcast(News, { data: new Uint8Array(1), at: ORIGIN });
      server.step();
      return sent.length > 0;
    }));

  test.each([
    ["512 packets", 1, (sent) => sent.length, 512],
    ["256 KiB", 30_000, (sent) => sent.reduce((sum, { length }) => sum + length, 0), 256 * KiB],
  ])("pauses, but for heartbeats, once %s are unacknowledged", (_, size, measure, limit) => {
    const { server, sent } = greeted(true, { timeoutSeconds: 120 });
    const ticks = size === 1 ? 600 : 30;
    repeat(ticks, () => server.step(server.broadcast(News, { data: new Uint8Array(size), at: ORIGIN })));
    const last = sent.findLastIndex(({ length }) => length > 6);
    expect([measure(sent.slice(0, last)) < limit, measure(sent.slice(0, last + 1)) >= limit]).toEqual([true, true]);
  });

  test("may be 2 MiB of reliable events behind", () =>
    expectEdge(2048 * KiB, (bytes) => {
      const { peer } = joined();
      const { outbox } = peer.connection;
      const send = (size) => peer.send(News, { data: new Uint8Array(size - NEWS_OVERHEAD_BYTES), at: ORIGIN });
      while (bytes - outbox.backlogBytes > 39_000) send(20_000);
      send(bytes - outbox.backlogBytes);
      return peer.connected;
    }));

  test("has at most 64 KiB of unreliable events in a tick", () =>
    expectEdge(128, (count) => {
      const { net, client, peer } = joined({}, { budgetBytesPerSecond: 1e7 });
      let heard = 0;
      client.onEvent(Blip, () => heard++);
      repeat(count, () => peer.send(Blip, { data: new Uint8Array(508) }));
      net.settle();
      return heard === count;
    }));

  test("has an event with a place reliably while less than 64 KiB of events wait", () =>
    expectEdge(64 * KiB - 1, (bytes) => {
      const { server, peer } = joined();
      const { outbox } = peer.connection;
      for (const size of [32 * KiB, bytes - 32 * KiB])
        peer.send(News, { data: new Uint8Array(size - NEWS_OVERHEAD_BYTES - 2), at: ORIGIN });
      expect(outbox.backlogBytes).toBe(bytes);
      server.emit(News, { data: new Uint8Array(), at: ORIGIN });
      return outbox.backlogBytes > bytes;
    }));

  test("has an unreliable event that waited 30 ticks for its entity", () =>
    expectEdge(30, (ticks) => {
      const { net, client, server, peer } = joined({ ordered: true });
      const { transport } = peer.connection.link;
      let heard = 0;
      client.onEvent(Blip, () => heard++);
      peer.send(Blip, { data: new Uint8Array(), about: server.spawn(Unit) });
      transport.bufferedBytes += 256 * KiB;
      net.step(ticks - 1);
      transport.bufferedBytes -= 256 * KiB;
      net.settle();
      return heard === 1;
    }));
});

describe("time", () => {
  test("a client has 5 s to greet", () =>
    expectEdge(150, (ticks) => {
      const { server, connection } = bare();
      repeat(ticks, () => server.step());
      return isOpen(connection);
    }));

  test.each(["peer", "client"])("a %s is away after 15 s of silence", (side) =>
    expectEdge(
      14.7,
      (seconds) => {
        const ends = joined({ reconnect: true });
        ends.net.drop(ends.client, { silent: true, seconds: Infinity });
        ends.net.run(seconds);
        return !ends[side].away;
      },
      0.4,
    ),
  );

  test.each([
    ["peer", 60],
    ["client", 120],
  ])("a %s is given up after %d s away", (side, limit) =>
    expectEdge(
      limit - 0.1,
      (seconds) => {
        const ends = joined({ reconnect: true });
        ends.net.drop(ends.client, { seconds: Infinity });
        ends.net.run(seconds);
        return ends[side].connected;
      },
      0.2,
    ),
  );

  test("UDP is given up after 1.5 s without an ack", () =>
    expectEdge(
      1.2,
      (seconds) => {
        const { net, client, peer } = joined({ reconnect: true });
        net.setUdp(client, "open");
        net.run(1);
        net.setUdp(client, "blocked");
        net.run(seconds);
        return peer.transport === "udp";
      },
      0.35,
    ));

  test("it is tested again after 2 s, and then at gaps that double up to 8 s", () => {
    const pings = [];
    let nowMs = 0;
    const path = new DatagramPath({ send: () => pings.push(nowMs) });
    for (path.distrust(0); nowMs < 26_000; nowMs++) path.test(nowMs);
    expect(pings.map((ms, i) => ms - (pings[i - 1] ?? 0))).toEqual([2000, 250, 500, 1000, 2000, 4000, 8000, 8000]);
  });

  test("an ack on an ordered link waits for 100 ms", () =>
    expectEdge(99, (waitedMs) => {
      const { server, sent, connection } = bare(true);
      server.step(0);
      sent.length = 0;
      connection.receive(packetOf(0), 0);
      server.step(waitedMs);
      return sent.length === 0;
    }));

  test("an ack on an ordered link waits for less than 32 KiB", () =>
    expectEdge(32 * KiB - 1, (bytes) => {
      const { server, sent, connection } = bare(true);
      server.step(0);
      sent.length = 0;
      for (const [i, size] of [10_000, 10_000, bytes - 20_000].entries()) connection.receive(packetOfSize(i, size), 0);
      server.step(1);
      return sent.length === 0;
    }));

  test.each([false, true])("an ack waits for at most 15 more packets (ordered: %s)", (ordered) =>
    expectEdge(15, (count) => {
      const { server, sent, connection } = bare(ordered);
      server.step(0);
      sent.length = 0;
      repeat(count, (i) => connection.receive(packetOf(i), 0));
      if (ordered) server.step(1);
      return sent.length === 0;
    }),
  );
});

describe("streams", () => {
  test("from a client carry 1 MiB", () =>
    expectEdge(1024 * KiB, (bytes) => {
      const { net, client, server } = joined();
      server.onStream(Up, {});
      const upload = client.stream(Up, new Uint8Array(bytes));
      try {
        net.settle();
      } catch (error) {
        expect(error.message).toContain("over its maxBytes of 1048576");
      }
      return upload.outcome === "done";
    }));

  test.each([
    [2, "client", Up, "server"],
    [16, "peer", Down, "client"],
  ])("may be open %d at a time from a %s", (most, sender, definition, receiver) =>
    expectEdge(most, (count) => {
      const ends = joined();
      let started = 0;
      ends[receiver].onStream(definition, { start: () => started++ });
      const endless = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
      repeat(count, () => ends[sender].stream(definition, endless));
      ends.net.run(1);
      return started === count;
    }),
  );

  test("have records of at most 256 KiB", () =>
    expectEdge(256 * KiB - 6, (maxLength) => {
      try {
        return Boolean(defineGame({ streams: { Large: stream({ data: t.bytes({ maxLength }) }) } }));
      } catch (error) {
        expect(error.message).toContain("Large");
        return false;
      }
    }));

  // Each chunk of 2,048 bytes counts as 128 more, and the last may start just within the window.
  test("get 512 KiB ahead of a receiver", () =>
    expectEdge(Math.ceil((512 * KiB) / 2176) * 2048, (bytes) => {
      const { net, client, peer } = joined();
      peer.stream(Down, new Uint8Array(bytes));
      net.settle();
      client.close();
      const outcomes = [];
      client.onStream(Down, { end: (outcome) => outcomes.push(outcome) });
      client.update();
      return outcomes[0] === "done";
    }));

  test("go while less than 512 KiB of reliable data is unacknowledged", () =>
    expectEdge(512 * KiB - 1, (bytes) => {
      const { peer } = joined();
      const { link, viewer } = peer.connection;
      peer.stream(Down, Uint8Array.of(1));
      viewer.streams.router.pull();
      link.send(new Uint8Array(bytes - 3), true);
      viewer.streams.feed(Infinity);
      return link.lane(1).queuedBytes > 0;
    }));

  test("of earlier connections wait for a receiver, 16 at most", () =>
    expectEdge(16, (count) => {
      const { net, client } = joined({ reconnect: true });
      for (const share of [10, count - 10]) {
        repeat(share, () => net.peerOf(client).stream(Down, Uint8Array.of(1)));
        net.settle();
        net.restart(createServer(game));
        net.settle();
      }
      let blobs = 0;
      client.onStream(Down, { blob: () => blobs++ });
      net.settle();
      return blobs === count;
    }));

  test.each([
    [96 * KiB, "client", Up, "server"],
    [4096 * KiB, "peer", Down, "client"],
  ])("go at up to %d bytes a second from a %s", (rate, sender, definition, receiver) => {
    const ends = joined({}, { budgetBytesPerSecond: 1e9 });
    ends[receiver].onStream(definition, {});
    const transfer = ends[sender].stream(definition, new Uint8Array(7 * rate));
    ends.net.run(3);
    const before = transfer.handled;
    ends.net.run(2);
    expect((transfer.handled - before) / 2 / rate).toSatisfy((share) => share > 0.95 && share <= 1);
  });
});
