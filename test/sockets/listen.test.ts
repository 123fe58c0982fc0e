import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { Server as NetServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "wildwire";
import { WebSocketServer } from "ws";
import { chatServer, disconnection, echo, game, nextLeave } from "../runtime/chat.ts";
import { closing, goodbye, joinRaw, openRaw, openTcp, serve, started, upgradeRequest, website } from "./loopback.ts";

test.each([undefined, ""])("with the host %j it binds loopback only, and is reached as localhost", async (host) => {
  const bind = vi.spyOn(NetServer.prototype, "listen");
  onTestFinished(() => bind.mockRestore());
  const { url, port } = await serve(chatServer(), { host });
  expect(bind.mock.contexts[0].address().address).toBe("127.0.0.1");
  expect(url).toBe(`ws://localhost:${port}`);
  expect((await connect(game, url)).connected).toBe(true);
});

test("a port in use is rejected with advice, and the server is left as it was", async () => {
  const { port } = await serve(chatServer());
  const server = chatServer();
  await expect(serve(server, { port })).rejects.toThrow(`port ${port} of 127.0.0.1: it is in use`);
  expect(server.tick).toBe(0);
  expect((await connect(game, (await serve(server)).url)).connected).toBe(true);
});

test("its own port explains itself to a plain request, and serves no other path", async () => {
  const { url, port } = await serve(chatServer());
  const response = await fetch(`http://localhost:${port}`);
  expect([response.status, await response.text()]).toEqual([426, expect.stringContaining("connect()")]);
  await expect(connect(game, `${url}/elsewhere`)).rejects.toThrow("404");
});

test("close tells everyone, runs the leave hooks, closes the server and frees the port", async () => {
  const server = chatServer();
  const listener = await serve(server);
  const [idle, silent] = [await openTcp(listener.port), await openRaw(listener.url)];
  const client = await connect(game, listener.url);
  const reasons = Promise.all([disconnection(client), goodbye(silent), nextLeave(server)]);
  await Promise.all([closing(idle), listener.close("Back soon"), listener.close()]);
  for (const reason of await reasons) expect(reason).toMatchObject({ code: "shutdown", message: "Back soon" });
  expect(server.closed).toBe(true);
  expect((await serve(chatServer(), { port: listener.port })).port).toBe(listener.port);
});

test("close can be called from a handler, and does not wait for a client that has stopped reading", async () => {
  const server = chatServer();
  const listener = await serve(server);
  (await joinRaw(listener.url)).socket.pause();
  await new Promise((resolve) => server.after(0, () => resolve(listener.close())));
  expect(server.peers).toEqual([]);
});

test("a shared HTTP server keeps its pages and its other WebSockets, also after close", async () => {
  const httpServer = await website();
  const others = new WebSocketServer({ noServer: true });
  httpServer.on("upgrade", (request, stream, head) => {
    if (request.url !== "/reload") return;
    others.handleUpgrade(request, stream, head, (socket) => socket.on("message", (data) => socket.send(data)));
  });
  const listener = await serve(chatServer(), { httpServer, path: "/game", greetingSeconds: 0.5, authSeconds: 0.1 });
  expect(listener.url).toBe(`ws://localhost:${listener.port}/game`);
  expect(await echo(await connect(game, listener.url), "hi")).toBe("hi");

  const other = await openRaw(`ws://localhost:${listener.port}/reload`);
  // The socket that nobody answers is closed, and by then the earlier, answered one has been spared.
  await expect(openRaw(`ws://localhost:${listener.port}/nobody`)).rejects.toThrow("socket hang up");
  await listener.close();
  other.send("still here");
  expect(String(await once(other, "message").then(([data]) => data))).toBe("still here");
  expect(await (await fetch(`http://localhost:${listener.port}`)).text()).toBe("page");
  expect(httpServer.listenerCount("upgrade")).toBe(1);
});

test("a reset on a socket that nobody has answered does not end the process", async () => {
  const httpServer = (await website()).on("upgrade", () => {});
  const { url, port } = await serve(chatServer(), { httpServer });
  const tcp = await openTcp(port);
  tcp.write(upgradeRequest("/nobody"));
  const [, stream] = await once(httpServer, "upgrade");
  tcp.resetAndDestroy();
  await closing(stream.resume());
  expect((await connect(game, url)).connected).toBe(true);
});

test("two games share an HTTP server on different paths, but not on one", async () => {
  const [httpServer, first, second] = [await website(), chatServer(), chatServer()];
  await serve(first, { httpServer, path: "/first" });
  await connect(game, (await serve(second, { httpServer, path: "/second" })).url);
  expect([first.peers.length, second.peers.length]).toEqual([0, 1]);
  await expect(serve(chatServer(), { httpServer, path: "/first" })).rejects.toThrow("taken by another listen()");
});

test("the HTTP server may start listening afterwards", async () => {
  const httpServer = createHttpServer();
  const listener = await serve(chatServer(), { httpServer });
  expect(() => listener.url).toThrow("until httpServer listens");
  await started(httpServer);
  expect((await connect(game, listener.url)).connected).toBe(true);
});

test("on an HTTPS server the URL is wss", async () => {
  const { url } = await serve(chatServer(), { httpServer: await started(createHttpsServer()) });
  expect(url).toMatch(/^wss:/);
});

test("small packets are not held back, even by an HTTP server that would", async () => {
  const httpServer = await started(createHttpServer({ noDelay: false }));
  const spied = once(httpServer, "connection").then(([stream]) => vi.spyOn(stream, "setNoDelay"));
  await connect(game, (await serve(chatServer(), { httpServer })).url);
  expect(await spied).toHaveBeenCalledExactlyOnceWith();
});

test.each([
  [{ path: "game" }, "path:"],
  [{ port: 70_000 }, "port:"],
  [{ maxHandshakes: Infinity }, "maxHandshakes:"],
  [{ httpServer: createHttpServer(), port: 0 }, "httpServer:"],
])("a bad option is named (%#)", async (options, name) => {
  await expect(serve(chatServer(), options)).rejects.toThrow(name);
});
