// Strangers on real loopback sockets change the HTTP request, its frames, the greeting, the resume token and the UDP
// signal, while an honest client plays. A server's answers can name other hosts, so those are only parsed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { CloseReason, connect, createRooms, defineGame, Random, request, t } from "wildwire";
import { listen } from "wildwire/node";
import { WebSocket } from "ws";
import { subscriberOf, TrustedProxies } from "../../../src/node/addresses.ts";
import { ServerSocket } from "../../../src/node/server-socket.ts";
import { readAnswer, readRooms } from "../../../src/runtime/greeting.ts";
import { below, mutate } from "../mutate.ts";

export const shortSeeds = 3;
export const reaches = ["HTTP 101", "HTTP 400", "let in", "refused", "resumed", "signals answered", "answers refused"];

const STRANGERS_PER_SEED = 60;
const Count = request({}, { reply: { count: t.int() } });
const game = defineGame({ commands: { Count } });

const UPGRADE = [
  "GET / HTTP/1.1",
  "Host: localhost",
  "Origin: http://localhost",
  "X-Forwarded-For: [::1]:80, 127.0.0.1",
  "Connection: Upgrade",
  "Upgrade: websocket",
  "Sec-WebSocket-Version: 13",
  "Sec-WebSocket-Protocol: a, b",
  `Sec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`,
].join("\r\n");
const GREETING = { protocol: 1, token: "good", name: "Stranger", guest: "s".repeat(16), tab: 0, room: "lobby" };
const GREETING_KEYS = [...Object.keys(GREETING), "create", "list", "resume", "ticket", "fromTab", "__proto__"];
const SIGNAL = { ufrag: "abcd", pwd: "p".repeat(22), fingerprint: Array(32).fill("AB").join(":") };
const ANSWER = { room: "a", resume: "b", tab: 0, udp: { address: "::1", port: 1 }, entrances: [], rooms: [{}] };
const ODD_VALUES = [
  ...[null, true, false, 0, -1, 0.5, 2 ** 31, 2 ** 53, 1e308, [], {}, [[null]], { toString: 0 }, undefined],
  ...["", ".", "\0", "\ud800", "\r\na=x", "constructor", "CDFH-JKMN", "x".repeat(64), "x".repeat(65), "é".repeat(4000)],
];

/** JSON in which one value, at any depth, is odd; or whose bytes are changed. */
function changed(object, random, keys = Object.keys(object)) {
  const withOdd = (value, key = random.pick(Object.keys(value))) => {
    const goesDeeper = typeof value[key] === "object" && value[key] !== null && random.chance(0.7);
    return { ...value, [key]: goesDeeper ? withOdd(value[key]) : random.pick(ODD_VALUES) };
  };
  if (random.chance(0.3)) return Buffer.from(mutate(Buffer.from(JSON.stringify(object)), random));
  return Buffer.from(JSON.stringify(withOdd(object, random.pick(keys))));
}

/** A client's frame, with a mask of zeros. */
const frame = (flags, bytes) => Buffer.of(flags, 0x80 | 126, bytes.length >> 8, bytes.length, 0, 0, 0, 0, ...bytes);

async function sendBytes({ port }, random, count) {
  const greeting = Buffer.from(JSON.stringify(GREETING));
  const parts = [Buffer.from(UPGRADE), frame(0x01, greeting.subarray(0, 9)), frame(0x80, greeting.subarray(9))];
  const at = random.pick([0, 0, 1, 2]);
  parts[at] = mutate(parts[at], random, parts);
  const stream = connectTcp(port, "127.0.0.1").on("error", () => {});
  stream.once("data", (head) => count(`HTTP ${head.toString("latin1", 9, 12)}`));
  stream.end(Buffer.concat(parts));
  await new Promise((resolve) => stream.once("close", resolve));
}

/** Sends a text message, and gives the text that answers it, if one does. */
function ask(socket, bytes) {
  if (socket.readyState !== WebSocket.OPEN) return undefined;
  socket.send(bytes, { binary: false });
  return new Promise((resolve) => {
    socket.on("message", (data, isBinary) => isBinary || resolve(JSON.parse(data)));
    socket.on("close", () => resolve(undefined));
  });
}

async function greet({ url }, sockets, bytes) {
  const socket = new WebSocket(url).on("error", () => {});
  sockets.push(socket);
  await once(socket, "open");
  return { socket, answer: await ask(socket, bytes) };
}

async function visit(listener, honestToken, random, count) {
  if (random.chance(0.35)) return sendBytes(listener, random, count);
  const sockets = [];
  const greeting = { ...GREETING, guest: String(random.next()).padEnd(16) };
  const isHonest = random.chance(0.4);
  const first = isHonest ? JSON.stringify(greeting) : changed(greeting, random, GREETING_KEYS);
  const { socket, answer } = await greet(listener, sockets, first);
  count(answer?.resume ? "let in" : "refused");
  if (answer?.udp && random.chance(0.5)) {
    const reply = await ask(socket, random.chance(0.3) ? JSON.stringify(SIGNAL) : changed(SIGNAL, random));
    count(reply ? "signals answered" : "signals refused");
  }
  for (let tries = answer?.resume ? below(random, 4) : 0; tries > 0; tries--) {
    const [[id, secret], [honestId]] = [answer.resume.split("."), honestToken.split(".")];
    const mutated = Buffer.from(mutate(Buffer.from(answer.resume), random)).toString();
    const resume = random.pick([answer.resume, answer.resume, honestId, `${honestId}.${secret}`, `${id}.`, mutated]);
    const again = await greet(listener, sockets, JSON.stringify({ ...greeting, resume }));
    if (again.answer?.resumed) assert.ok(resume.startsWith(answer.resume), `${resume} resumed a peer`);
    count(again.answer?.resumed ? "resumed" : "not resumed");
  }
  for (const open of sockets) random.pick([() => open.terminate(), () => open.close(), () => open.close(1001)])();
}

/** A throw here would be in the HTTP server's handler, and end the process. */
function traceAddresses(random, count) {
  const proxies = new TrustedProxies(["10.0.0.0/8", "fc00::/7"]);
  const group = () => random.pick(["0", "0000", "ffff", "fc00", "2001"]);
  const address = () => {
    const ipv4 = random.pick(["10.0.0.1", "127.0.0.1", "203.100.113.255"]);
    const ipv6 = [...Array.from({ length: 6 }, group), random.pick([ipv4, `${group()}:${group()}`])].join(":");
    const zoned = random.pick([ipv6, ipv6.replace(/(:0+)+:/, "::")]) + random.pick(["", "%1", "%eth0"]);
    return random.pick([ipv4, `${ipv4}:80`, zoned, `[${zoned}]:80`]);
  };
  for (let i = 0; i < 200; i++) {
    const honest = Buffer.from([address(), address(), address()].join(", "));
    const header = Buffer.from(random.chance(0.5) ? mutate(honest, random) : honest).toString("latin1");
    subscriberOf(
      proxies.limitedAddressOf({ socket: { remoteAddress: "::1" }, headers: { "x-forwarded-for": header } }),
    );
    count("addresses traced");
  }
}

function parseAnswers(random, count) {
  for (let i = 0; i < 200; i++) {
    try {
      readRooms(readAnswer(changed(ANSWER, random).toString()));
      count("answers read");
    } catch (error) {
      if (!(error instanceof CloseReason)) throw error;
      count("answers refused");
    }
  }
}

export async function run(seed, count) {
  parseAnswers(new Random(seed), count);
  traceAddresses(new Random(seed), count);
  const errors = [];
  const onError = (error, source) => source === "the origin check" || errors.push(error);
  const setUp = (server) => {
    let handled = 0;
    server.onError(onError);
    server.onRequest(Count, () => ({ count: handled++ }));
  };
  const rooms = createRooms(game, setUp, { onError, resumeSeconds: 0.1, handshakeSeconds: 0.5, emptySeconds: 0.1 });
  const auth = async ({ token, name }) => (token === "good" ? { name } : undefined);
  const listener = await listen(rooms, { port: 0, auth, onError, udp: seed % 3 === 0, trustedProxies: ["127.0.0.1"] });
  const { server } = rooms.create("lobby");
  let honestToken = "";
  const { sendText } = ServerSocket.prototype;
  ServerSocket.prototype.sendText = function (text) {
    ServerSocket.prototype.sendText = sendText;
    honestToken = JSON.parse(text).resume;
    this.sendText(text);
  };
  const bystander = await connect(game, listener.url, { token: "good", reconnectSeconds: 0 });

  let left = STRANGERS_PER_SEED;
  const crowd = Array.from({ length: left }, async (_, i) => {
    await visit(listener, honestToken, new Random(seed * STRANGERS_PER_SEED + i), count);
    count("strangers");
    left--;
  });
  const play = async () => {
    // A stranger who is never let go of shows as a hang.
    for (let next = 0; left > 0 || server.clientCount > 1 || rooms.all().length > 1; next++)
      assert.deepEqual(await bystander.request(Count), { ok: true, reply: { count: next } });
  };
  await Promise.all([play(), ...crowd]);
  assert.deepEqual([errors, server.peers.map(({ id }) => id)], [[], [bystander.peerId]]);
  await listener.close();
}
