import fc from "fast-check";
import { expect, test } from "vitest";
import { createServer, defineGame, entity, stream, t } from "wildwire";
import { simulate } from "wildwire/testing";

const Log = stream({ n: t.int({ min: 0, max: 10_000_000 }), text: t.string({ maxLength: 5000 }).default("") });
const Blob = stream("blob");
const Report = stream({ n: t.int({ min: 0, max: 1_000_000 }) }, { from: "client", maxBytes: 50_000 });
const Photo = stream("blob", { from: "client" });

const Poster = entity({ text: t.string({ maxLength: 20_000 }) });
const game = defineGame({ streams: { Log, Blob, Report, Photo }, entities: { Poster } });

const records = (count, text = "") => Array.from({ length: count }, (_, n) => ({ n, text }));
const numbers = (count) => Array.from({ length: count }, (_, n) => n);
const bytes = (length) => Uint8Array.from({ length }, (_, i) => (i * 7) % 251);
const isSame = (a, b) => Buffer.compare(a, b) === 0;

function* endless(seen = { pulled: 0, closed: false }) {
  try {
    for (;;) yield { n: seen.pulled++, text: "x".repeat(100) };
  } finally {
    seen.closed = true;
  }
}

function joined(options = {}) {
  const net = simulate(game, { roundTripMs: 60, ...options });
  const client = net.join();
  net.settle();
  return { net, client, peer: net.peerOf(client) };
}

/** The numbers of the records that a receiver gets, and its notices, in order. */
function listen(side, definition, options = {}) {
  const log = [];
  side.onStream(definition, { record: ({ n }) => log.push(n), end: (outcome) => log.push(outcome), ...options });
  return log;
}

test("every receiver gets the records in order, and then one notice", async () => {
  const { net, client, peer } = joined({ loss: 0.1 });
  const logs = [listen(client, Log), listen(client, Log)];
  const transfer = peer.stream(Log, records(5000));
  net.settle();
  for (const log of logs) expect(log).toEqual([...numbers(5000), "done"]);
  expect(await transfer.finished).toBe("done");
});

test("an empty stream is only its notice", () => {
  const { net, client, peer } = joined();
  const log = listen(client, Log);
  peer.stream(Log, []);
  net.settle();
  expect(log).toEqual(["done"]);
});

test("a blob arrives whole in either direction", () => {
  const { net, client, peer } = joined({ loss: 0.05 });
  const got = [];
  client.onStream(Blob, { blob: (whole) => got.push(isSame(whole, bytes(300_000))) });
  net.server.onStream(Photo, {
    blob: (whole, upload) => got.push(isSame(whole, bytes(200_000)) && upload.peer === peer),
  });
  peer.stream(Blob, bytes(300_000));
  client.stream(Photo, bytes(200_000));
  net.settle();
  expect(got).toEqual([true, true]);
});

test("a client can start a stream before it has connected", () => {
  const net = simulate(game, { roundTripMs: 60 });
  const log = listen(net.server, Report);
  net.join().stream(Report, [{ n: 4 }]);
  net.settle();
  expect(log).toEqual([4, "done"]);
});

test("both ends see progress rise to 1", () => {
  const { net, client, peer } = joined();
  const [sent, received] = [[], []];
  client.onStream(Log, { record: (_, { progress }) => received.push(progress) });
  peer.stream(Log, records(2000, "x".repeat(50)), { onProgress: ({ progress }) => sent.push(progress) });
  net.settle();
  for (const seen of [sent, received]) {
    expect(seen.length).toBeGreaterThan(5);
    expect(seen).toEqual(seen.toSorted((a, b) => a - b));
    expect(seen.at(-1)).toBe(1);
  }
});

test("an async iterator is read as it yields", async () => {
  const { net, client, peer } = joined();
  const log = listen(client, Log);
  async function* rows() {
    for (let n = 0; n < 20; n++) yield await Promise.resolve({ n });
  }
  const transfer = peer.stream(Log, rows());
  for (let turns = 0; turns < 500 && transfer.outcome === undefined; turns++) await net.step();
  expect(log).toEqual([...numbers(20), "done"]);
});

test("an unread stream holds its sender back, blocks nothing else, and loses nothing", () => {
  const { net, client, peer } = joined();
  const seen = { pulled: 0, closed: false };
  peer.stream(Log, endless(seen));
  net.settle();
  expect(seen.pulled * 100).toBeLessThan(700_000);
  client.onStream(Blob, {});
  const other = peer.stream(Blob, bytes(50_000));
  const poster = net.server.spawn(Poster, { text: "p".repeat(20_000) });
  net.settle();
  expect([other.outcome, client.get(poster).text.length]).toEqual(["done", 20_000]);
  const [held, log] = [seen.pulled, listen(client, Log)];
  net.run(2);
  expect(log.length).toBeGreaterThan(held);
  expect(log).toEqual(numbers(log.length));
});

test("streams beyond maxOpen wait for a late receiver too", () => {
  const { net, client, peer } = joined();
  for (let n = 0; n < 40; n++) peer.stream(Log, [{ n }]);
  net.settle();
  const log = listen(client, Log);
  net.settle();
  expect(log).toEqual(numbers(40).flatMap((n) => [n, "done"]));
});

test("perFrame spreads records over frames", () => {
  const { net, client, peer } = joined();
  const log = listen(client, Log, { perFrame: 4 });
  peer.stream(Log, records(10));
  net.settle();
  const counts = numbers(4).map(() => {
    const before = log.length;
    client.frame();
    return before;
  });
  expect([counts, log.at(-1)]).toEqual([[0, 4, 8, 11], "done"]);
});

test("after a rejoin, what is left of the old connection's stream is handled before the new one starts", () => {
  const start = () => {
    const server = createServer(game);
    server.onJoin((peer) => peer.stream(Log, records(10)));
    return server;
  };
  const net = simulate(start(), { reconnect: true });
  const client = net.join();
  const log = listen(client, Log, { perFrame: 4 });
  net.run(1);
  client.frame();
  net.restart(start());
  net.run(2);
  for (let frame = 0; frame < 5; frame++) client.frame();
  expect(log.filter((entry) => typeof entry === "number")).toEqual([...numbers(10), ...numbers(10)]);
});

test.each(["sender", "receiver"])("the %s's signal cancels both ends and closes the iterator", async (who) => {
  const { net, client, peer } = joined();
  const [abort, seen] = [new AbortController(), { pulled: 0, closed: false }];
  const log = listen(client, Log, who === "receiver" ? { signal: abort.signal } : {});
  const transfer = peer.stream(Log, endless(seen), who === "sender" ? { signal: abort.signal } : {});
  net.run(1);
  abort.abort();
  net.settle();
  expect(log).toEqual([...numbers(log.length - 1), "cancelled"]);
  expect([await transfer.finished, seen.closed, client.connected]).toEqual(["cancelled", true, true]);
});

test("a disconnect settles both ends, and any stream that is started later", async () => {
  const { net, client, peer } = joined();
  const log = listen(client, Log);
  const transfers = [peer.stream(Log, endless()), client.stream(Photo, bytes(1_000_000))];
  net.run(1);
  peer.kick();
  net.settle();
  transfers.push(peer.stream(Log, records(1)), client.stream(Photo, bytes(1)));
  expect(await Promise.all(transfers.map(({ finished }) => finished))).toEqual(new Array(4).fill("disconnected"));
  expect(log).toEqual([...numbers(log.length - 1), "disconnected"]);
});

test("a restart ends the old server's streams, and the receiver gets the new one's", () => {
  const { net, client, peer } = joined({ reconnect: true });
  const log = listen(client, Log);
  peer.stream(Log, endless());
  net.run(0.5);
  const next = createServer(game);
  next.onJoin((newcomer) => newcomer.stream(Log, [{ n: 7 }]));
  net.restart(next);
  net.settle();
  expect(log.slice(-3)).toEqual(["disconnected", 7, "done"]);
});

test.each([
  ["iterator", "broken source"],
  ["record", "Log.n"],
  ["receiver", "broken receiver"],
])("a bad %s is reported, and fails only its stream", (what, message) => {
  const { net, client, peer } = joined();
  function* source() {
    yield { n: what === "record" ? -1 : 1 };
    if (what === "iterator") throw new Error("broken source");
  }
  const ends = [];
  client.onStream(Blob, {});
  client.onStream(Log, {
    record() {
      if (what === "receiver") throw new Error("broken receiver");
    },
    end: (outcome) => ends.push(outcome),
  });
  const transfers = [peer.stream(Log, source()), peer.stream(Blob, bytes(20_000))];
  expect(() => net.settle()).toThrow(message);
  net.settle();
  expect([...ends, ...transfers.map(({ outcome }) => outcome)]).toEqual(["failed", "failed", "done"]);
});

test("sources and the server's receivers may change the world", () => {
  const { net, client, peer } = joined();
  function* spawning() {
    yield { n: net.server.spawn(Poster).text.length };
  }
  net.server.onStream(Report, { record: () => net.server.spawn(Poster) });
  peer.stream(Log, spawning());
  client.stream(Report, [{ n: 1 }]);
  net.settle();
  expect(client.count(Poster)).toBe(2);
});

test("large streams share the link evenly, and a small one passes them", () => {
  const { net, client, peer } = joined({ bytesPerSecond: 128_000 });
  client.onStream(Blob, {});
  const large = numbers(2).map(() => peer.stream(Blob, bytes(1_000_000)));
  net.run(4);
  const small = peer.stream(Blob, bytes(10_000));
  net.run(0.5);
  expect(small.outcome).toBe("done");
  expect(large[0].handled / large[1].handled).toBeCloseTo(1, 1);
});

test.each([false, true])("a stream finds the rate of the link, with ordered: %s", (ordered) => {
  const { net, client, peer } = joined({ ordered, bytesPerSecond: 200_000 });
  client.onStream(Blob, {});
  const transfer = peer.stream(Blob, bytes(3_000_000));
  net.run(10);
  expect(transfer.handled).toBeGreaterThan(1_500_000);
  expect(peer.roundTripMs).toBeLessThan(60 + 80);
});

test("a stream keeps to the client's budget", () => {
  const { net, client, peer } = joined();
  peer.budgetBytesPerSecond = 20_000;
  client.onStream(Blob, {});
  const [before, transfer] = [peer.bytesSent, peer.stream(Blob, bytes(1_000_000))];
  net.run(10);
  expect(peer.bytesSent - before).toBeLessThan(205_000);
  expect(transfer.handled).toBeGreaterThan(170_000);
});

test("a stream goes on under jitter, reordering and 25% loss, and leaves the budget whole", () => {
  const { net, client, peer } = joined({ loss: 0.25, jitterMs: 30, reordering: 0.05 });
  net.run(5);
  client.onStream(Blob, {});
  const transfer = peer.stream(Blob, bytes(500_000));
  net.run(15);
  expect([transfer.outcome, peer.availableBytesPerSecond]).toEqual(["done", 256_000]);
});

test("an upload over maxBytes fails at the client, which stays connected", () => {
  const { net, client } = joined();
  const log = listen(net.server, Report);
  client.stream(
    Report,
    numbers(30_000).map((n) => ({ n })),
  );
  expect(() => net.settle()).toThrow("Report: it is over its maxBytes of 50000");
  net.settle();
  expect([log.at(-1), client.connected]).toEqual(["failed", true]);
});

test("only the side that a definition names can send it", () => {
  const { client, peer } = joined();
  expect(() => client.stream(Log, [])).toThrow("Log: only the server sends it");
  expect(() => peer.stream(Report, [])).toThrow("Report: only the client sends it");
});

test("only so many streams can wait to open", () => {
  const { peer } = joined();
  for (let count = 0; count < 16 + 1024; count++) peer.stream(Log, []);
  expect(() => peer.stream(Log, [])).toThrow("1024 streams are already waiting");
});

test("a record cannot hold a reference", () => {
  expect(() => defineGame({ streams: { Bad: stream({ to: t.ref() }) } })).toThrow(
    "Bad.record: it may arrive long after",
  );
});

test("a client whose stream is defined otherwise is refused", () => {
  const net = simulate(defineGame({ streams: { Blob } }));
  const client = net.join({ game: defineGame({ streams: { Blob: stream("blob", { from: "client" }) } }) });
  net.settle();
  expect(client.closeReason.code).toBe("mismatch");
});

test("streams arrive exactly, through loss, duplication, reordering, resumes and changes of transport", () => {
  const share = fc.integer({ min: 0, max: 25 }).map((percent) => percent / 100);
  const step = fc.oneof(
    fc.record({ count: fc.nat(400), length: fc.constantFrom(0, 30, 200) }),
    fc.record({ count: fc.nat(8), length: fc.constant(5000) }),
    fc.constantFrom("drop", "open", "blocked", "closed", "upload", "cancel"),
  );
  const network = fc.record({ seed: fc.nat(), loss: share, duplication: share, reordering: share });
  const property = fc.property(network, fc.array(step, { maxLength: 14 }), (conditions, steps) => {
    const { net, client, peer } = joined({ ...conditions, reconnect: true });
    const [logs, sent] = [new Map(), []];
    const receiver = {
      start: (transfer) => logs.set(transfer, []),
      record: ({ n }, transfer) => logs.get(transfer).push(n),
      end: (outcome, transfer) => logs.get(transfer).push(outcome),
    };
    client.onStream(Log, receiver);
    net.server.onStream(Report, receiver);
    net.setUdp(client, "open");
    for (const next of steps) {
      if (next === "drop") net.drop(client);
      else if (next === "cancel") sent.at(-1)?.cancel();
      else if (next === "upload")
        sent.push(
          client.stream(
            Report,
            numbers(3000).map((n) => ({ n })),
          ),
        );
      else if (typeof next === "string") net.setUdp(client, next);
      else sent.push(peer.stream(Log, records(next.count, "x".repeat(next.length))));
      net.run(0.2);
    }
    net.heal();
    net.settle();
    const count = (transfers, wanted) => transfers.filter(({ outcome }) => outcome === wanted).length;
    expect(count(sent, "done") + count(sent, "cancelled")).toBe(sent.length);
    expect(count(sent, "cancelled")).toBeLessThanOrEqual(steps.filter((next) => next === "cancel").length);
    expect(count([...logs.keys()], "done")).toBeGreaterThanOrEqual(count(sent, "done"));
    for (const [{ outcome, total, handled }, log] of logs)
      expect(log).toEqual([
        ...numbers(outcome === "done" ? total : handled),
        outcome === "done" ? "done" : "cancelled",
      ]);
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});
