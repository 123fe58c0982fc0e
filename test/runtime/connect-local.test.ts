import { expect, test, vi } from "vitest";
import { connectLocal, run } from "wildwire";
import { chatServer, disconnection, echo, nextLeave, Player, Said, Say } from "./chat.ts";
import { awaited, useFakeTime } from "./fake-time.ts";

useFakeTime();

test("a local client plays on a server that nothing else runs", async () => {
  const client = await awaited(connectLocal(chatServer(), { name: "Ada" }));
  expect(client.query(Player).map((player) => player.name)).toEqual(["Ada"]);
  expect(client.room).toBeUndefined();
  expect(await awaited(echo(client, "x".repeat(20_000)))).toBe("x".repeat(20_000));
});

test("after the last local client leaves, the leave hooks run and then every timer is gone", async () => {
  const server = chatServer();
  const client = await awaited(connectLocal(server));
  client.send(Say, { text: "bye" });
  client.close();
  expect(await awaited(nextLeave(server))).toMatchObject({ code: "left" });
  expect(server.count(Player)).toBe(0);
  expect(vi.getTimerCount()).toBe(0);
});

test("a server that is also run elsewhere ticks on after its local client leaves", async () => {
  const server = chatServer({ tickRate: 10 });
  run(server);
  (await awaited(connectLocal(server))).close();
  const { tick } = server;
  await vi.advanceTimersByTimeAsync(1000);
  expect(server.tick).toBe(tick + 10);
});

test("a local client's handlers never run inside the server's tick", async () => {
  const server = chatServer();
  const client = await awaited(connectLocal(server));
  const order = [];
  client.onEvent(Said, () => order.push("heard"));
  server.broadcast(Said, { text: "hi" });
  server.step(performance.now());
  order.push("tick ended");
  await vi.advanceTimersByTimeAsync(0);
  expect(order).toEqual(["tick ended", "heard"]);
});

test("closing the server tells a local client why, and leaves no timer", async () => {
  const server = chatServer();
  const client = await awaited(connectLocal(server));
  server.close("Back soon");
  expect(await disconnection(client)).toMatchObject({ code: "shutdown", message: "Back soon" });
  expect(vi.getTimerCount()).toBe(0);
});

test("a local client is refused as a remote one would be", async () => {
  const server = chatServer({ maxClients: 1 });
  await awaited(connectLocal(server));
  await expect(awaited(connectLocal(server))).rejects.toMatchObject({ code: "full" });
  await expect(connectLocal(server, { room: "arena" })).rejects.toMatchObject({ code: "no-such-room" });
  await expect(connectLocal(server, { create: true })).rejects.toMatchObject({ code: "no-such-room" });
  server.close();
  await expect(connectLocal(server)).rejects.toMatchObject({ code: "shutdown" });
});

test.each([{ timeoutSeconds: 0 }, { connectSeconds: -1 }])(
  "the bad option %o is named and leaves nothing running",
  async (options) => {
    const server = chatServer();
    await expect(connectLocal(server, options)).rejects.toThrow(Object.keys(options)[0]);
    await vi.advanceTimersByTimeAsync(200);
    expect(server.clientCount).toBe(0);
    expect(vi.getTimerCount()).toBe(0);
  },
);

test("a command leaves at once, without waiting for a timer", async () => {
  const client = await awaited(connectLocal(chatServer({ tickRate: 10 })));
  await vi.advanceTimersByTimeAsync(50);
  const { bytesSent } = client;
  client.send(Say, { text: "now" });
  expect(client.bytesSent).toBe(bytesSent);
  await Promise.resolve();
  expect(client.bytesSent).toBeGreaterThan(bytesSent);
});

test("a client that sends every millisecond puts several commands in a packet, and loses nothing", async () => {
  const server = chatServer();
  const admit = vi.spyOn(server, "admit");
  const client = await awaited(connectLocal(server));
  const receive = vi.spyOn(admit.mock.results[0].value, "receive");
  const heard = [];
  client.onEvent(Said, ({ text }) => heard.push(Number(text)));
  for (let ms = 0; ms < 800; ms++) {
    client.send(Say, { text: String(ms) });
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(receive.mock.calls.length).toBeLessThanOrEqual(450);
  await vi.advanceTimersByTimeAsync(1000);
  expect(heard).toEqual([...Array(800).keys()]);
});

test("a client that hears nothing is still updated, and so notices that the server is gone", async () => {
  const server = chatServer();
  const client = await awaited(connectLocal(server, { timeoutSeconds: 2 }));
  vi.spyOn(server, "update").mockImplementation((nowMs) => nowMs + 1000);
  const update = vi.spyOn(client, "update");
  await vi.advanceTimersByTimeAsync(1000);
  expect(update.mock.calls.length).toBeGreaterThanOrEqual(10);
  expect(await awaited(disconnection(client))).toMatchObject({ code: "timeout" });
});

test("in a hidden tab, where no timer fires for a minute, arriving packets keep the client connected", async () => {
  const server = chatServer({ timeoutSeconds: 2 });
  const client = await awaited(connectLocal(server));
  let nowMs = performance.now();
  vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  client.send(Say, { text: "hiding" });
  for (let ticks = 0; ticks < 60 * 30; ticks++) {
    nowMs += 1000 / 30;
    server.update(nowMs);
    await vi.advanceTimersByTimeAsync(0);
  }
  expect(client.connected).toBe(true);
  expect(server.peers).toHaveLength(1);
});

test.each([
  [undefined, "Guest"],
  [" \t\n", "Guest"],
  ["  Ada\u0000\u001b\u202e Lovelace\n", "Ada Lovelace"],
  ["x".repeat(24), "x".repeat(24)],
  ["x".repeat(25), "x".repeat(24)],
  ["x".repeat(100), "x".repeat(24)],
  [`${"x".repeat(23)}🦊`, "x".repeat(23)],
  ["Zoë 🦊", "Zoë 🦊"],
])("a guest who asks for the name %j gets %j", async (name, given) => {
  const server = chatServer();
  await awaited(connectLocal(server, { name }));
  expect(server.peers[0].name).toBe(given);
});
