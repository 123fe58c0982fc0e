// Each stated limit of a socket, at its value and just past it.

import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { CloseReason, connect } from "wildwire";
import { AddressLimits } from "../../src/node/address-limits.ts";
import { Tickets } from "../../src/node/tickets.ts";
import { DataChannel } from "../../src/runtime/data-channel.ts";
import { chatServer, game } from "../runtime/chat.ts";
import { expectEdge } from "../support/edge.ts";
import { packetOfSize } from "../support/packets.ts";
import { GREETING, openRaw, serve, website } from "./loopback.ts";

const repeat = (count, action) => Array.from({ length: count }, (_, i) => action(i));
const padded = (object, length) => JSON.stringify(object).padEnd(length);

/** Whether the server answers a ping, which it reads after all that was sent before, or closes the socket. */
function staysOpen(socket) {
  socket.ping("last");
  return new Promise((resolve) => {
    socket.on("pong", (data) => String(data) === "last" && resolve(true));
    socket.on("close", () => resolve(false));
  });
}

/** A socket that has been let in, and the server's end of the connection under it. */
async function admitted(options = {}) {
  const httpServer = await website();
  const { url } = await serve(chatServer(), { httpServer, ...options });
  const [[stream], socket] = await Promise.all([once(httpServer, "connection"), openRaw(url)]);
  socket.send(GREETING);
  await once(socket, "message");
  return { socket, stream };
}

function fake(...toFake) {
  vi.useFakeTimers({ toFake });
  onTestFinished(() => void vi.useRealTimers());
}

test("a greeting has at most 8 KiB", async () => {
  const { url } = await serve(chatServer());
  await expectEdge(8192, async (bytes) => {
    const socket = await openRaw(url);
    socket.send(padded({ protocol: 1 }, bytes));
    return staysOpen(socket);
  });
});

test("a guest's secret has at least 16 characters", async () => {
  const { url } = await serve(chatServer());
  const isAccepted = (length) => connect(game, url, { guestSecret: "s".repeat(length) }).then(Boolean, () => false);
  await expectEdge(16, isAccepted, -1);
});

test("a signal has at most 1,024 characters", () =>
  expectEdge(1024, async (length) => {
    const { socket } = await admitted({ udp: true });
    socket.send(padded({ ufrag: "abcd", pwd: "p".repeat(22), fingerprint: Array(32).fill("AB").join(":") }, length));
    return staysOpen(socket);
  }));

test("a message has at most 16 KiB", () =>
  expectEdge(16 * 1024, async (bytes) => {
    const { socket } = await admitted();
    socket.send(packetOfSize(0, bytes));
    return staysOpen(socket);
  }));

test("a message has at most 64 fragments", () =>
  expectEdge(64, async (count) => {
    const { socket } = await admitted();
    const packet = packetOfSize(0, 10 * count);
    repeat(count, (i) => socket.send(packet.subarray(10 * i, 10 * i + 10), { fin: i === count - 1 }));
    return staysOpen(socket);
  }));

test("a fragment arrives in at most 256 pieces", () =>
  expectEdge(256, async (count) => {
    const { socket, stream } = await admitted();
    const packet = Buffer.from(packetOfSize(0, 2 * count));
    stream.emit("data", Buffer.of(0x82, 0x80 | 126, packet.length >> 8, packet.length, 0, 0, 0, 0));
    repeat(count, (i) => stream.emit("data", packet.subarray(2 * i, 2 * i + 2)));
    return staysOpen(socket);
  }));

test.each([
  [50, 0],
  [60, 1000],
])("a client may send %d pings in %d ms", (most, spanMs) => {
  fake("performance");
  return expectEdge(most, async (count) => {
    const { socket } = await admitted();
    repeat(39, () => socket.ping());
    await staysOpen(socket);
    vi.advanceTimersByTime(spanMs);
    repeat(count - 41, () => socket.ping());
    return staysOpen(socket);
  });
});

test.each([
  ["its greeting", 5000, () => {}],
  ["the auth hook", 10_000, (socket) => socket.send(GREETING)],
])("a socket is kept while %s takes under %d ms", (_, limitMs, begin) => {
  fake("setTimeout", "clearTimeout");
  return expectEdge(limitMs - 1, async (waitedMs) => {
    const socket = await openRaw((await serve(chatServer(), { auth: () => new Promise(() => {}) })).url);
    begin(socket);
    await staysOpen(socket);
    vi.advanceTimersByTime(waitedMs);
    return staysOpen(socket);
  });
});

test("connecting is given 20 s", async () => {
  const { url } = await serve(chatServer());
  fake("setTimeout", "clearTimeout");
  const failed = vi.fn();
  connect(game, url, { token: () => new Promise(() => {}) }).catch(failed);
  await vi.advanceTimersByTimeAsync(19_999);
  expect(failed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(failed).toHaveBeenCalledWith(expect.objectContaining({ code: "timeout" }));
});

test("refused origins are reported 10 at once, and then one every 10 s", async () => {
  fake("performance");
  const onError = vi.fn();
  const { url } = await serve(chatServer(), { onError });
  const reports = [];
  for (const waitMs of [...repeat(11, () => 0), 9999, 1]) {
    vi.advanceTimersByTime(waitMs);
    await expect(openRaw(url, { origin: "https://other.example" })).rejects.toThrow("403");
    reports.push(onError.mock.calls.length);
  }
  expect(reports.slice(-5)).toEqual([9, 10, 10, 10, 11]);
});

test("after its burst, an address may open a socket every 1 / handshakesPerSecond", () =>
  expectEdge(
    250,
    (waitedMs) => {
      const limits = new AddressLimits(32, 4);
      const closed = { once: (_event, release) => release() };
      repeat(32, () => expect(limits.refusalOf("203.0.113.9", closed, 0)).toBeUndefined());
      return limits.refusalOf("203.0.113.9", closed, waitedMs) === undefined;
    },
    -1,
  ));

test("the reasons of the last 4,096 clients that may not come back are kept", () =>
  expectEdge(4096, (count) => {
    const tickets = new Tickets();
    const issued = repeat(count, () => tickets.issue(undefined));
    const reason = new CloseReason("kicked", "");
    for (const ticket of issued) tickets.end(ticket, reason);
    return tickets.redeem(issued[0].token)?.holds === reason;
  }));

test("a data channel has 15 s to open", () => {
  fake("setTimeout", "clearTimeout");
  return expectEdge(14_999, (waitedMs) => {
    const channel = Object.assign(new DataChannel(), { hangUp: vi.fn() });
    vi.advanceTimersByTime(waitedMs);
    return channel.hangUp.mock.calls.length === 0;
  });
});

test.each([
  [1, [500, 1000, 2000, 4000, 5000, 5000]],
  [0, [250, 500, 1000, 2000, 2500, 2500]],
])("with a random draw of %d, a client tries again at once and then waits %j ms", async (draw, waits) => {
  const listener = await serve(chatServer());
  // A token that fails ends each attempt before it opens a socket.
  const attempts = [];
  const token = () => (attempts.push(Date.now()) > 1 ? Promise.reject(new Error("No token")) : "");
  const client = await connect(game, listener.url, { token });
  const random = vi.spyOn(Math, "random").mockReturnValue(draw);
  onTestFinished(() => random.mockRestore());
  fake("setTimeout", "clearTimeout", "Date");
  const startMs = Date.now();
  client.disconnect(new CloseReason("lost", ""));
  await vi.advanceTimersByTimeAsync(waits.reduce((sum, ms) => sum + ms));
  client.close();
  expect(attempts.slice(1).map((ms, i, all) => ms - (all[i - 1] ?? startMs))).toEqual([0, ...waits]);
});
