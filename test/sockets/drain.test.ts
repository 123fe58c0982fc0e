import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, createRooms, createServer, defineGame } from "wildwire";
import { drainOnSignal } from "wildwire/node";
import { serve, started } from "./loopback.ts";

const game = defineGame({});

async function statuses(port) {
  const ask = async (path) => (await fetch(`http://127.0.0.1:${port}${path}`)).status;
  return { health: await ask("/healthz"), ready: await ask("/readyz") };
}

async function join(url, options) {
  const client = await connect(game, url, options);
  onTestFinished(() => client.close());
  return client;
}

test("a server is healthy and ready until it closes", async () => {
  const server = createServer(game);
  const { port } = await serve(server);
  expect(await statuses(port)).toEqual({ health: 200, ready: 200 });
  server.close();
  expect(await statuses(port)).toEqual({ health: 503, ready: 503 });
});

test("an HTTP server of the game's own can answer for it", async () => {
  const httpServer = await started(
    createHttpServer((request, response) => listener.answerHealth(request, response) || response.end("page")),
  );
  const listener = await serve(createServer(game), { httpServer });
  expect(await (await fetch(`http://127.0.0.1:${listener.port}/`)).text()).toBe("page");
  await listener.drain();
  expect(await statuses(listener.port)).toEqual({ health: 200, ready: 503 });
});

test("during the grace nobody joins any room, play goes on, and the last to leave ends it", async () => {
  const listener = await serve(createRooms(game, () => {}));
  const player = await join(listener.url);
  const warn = vi.fn();
  listener.onDrain(warn);
  const drained = listener.drain({ graceSeconds: 3600, message: "Back soon" });
  expect(warn).toHaveBeenCalledWith(3600);
  expect(await statuses(listener.port)).toEqual({ health: 200, ready: 503 });
  await expect(join(listener.url, { room: "new" })).rejects.toMatchObject({ code: "restart", message: "Back soon" });
  expect([player.connected, player.away]).toEqual([true, false]);
  player.close();
  expect(await drained).toBe(true);
});

test("a close hook that closes the listener does not wait for itself", async () => {
  const server = createServer(game);
  const listener = await serve(server);
  server.onClose(() => listener.close());
  expect(await listener.drain()).toBe(true);
});

test("nor does one that awaits something first", async () => {
  const server = createServer(game);
  const listener = await serve(server);
  server.onClose(async () => {
    await Promise.resolve();
    await listener.close();
  });
  server.close();
  expect(await server.finished).toBe(true);
});

test.each([
  ["a server that is closed", () => createServer(game), (server) => server.close()],
  ["a server that is drained", () => createServer(game), (_server, listener) => listener.drain()],
  ["one of several rooms", () => createRooms(game, () => {}), (server) => server.close()],
])("a close hook of %s can await drain(), and other callers still wait for that hook", async (_, create, close) => {
  const target = create();
  const listener = await serve(target);
  const [server] = "create" in target ? ["a", "b"].map((name) => target.create(name).server) : [target];
  const steps = [];
  listener.onDrain(() => steps.push("began"));
  server.onClose(async () => {
    await new Promise(setImmediate);
    steps.push(await listener.drain());
    await new Promise(setImmediate);
    steps.push("hook ended");
  });
  close(server, listener);
  expect([await listener.drain(), steps]).toEqual([true, ["began", true, "hook ended"]]);
});

test("a deadline that leaves no time to save is refused", async () => {
  const listener = await serve(createServer(game));
  expect(() => drainOnSignal(listener, { graceSeconds: 30, deadlineSeconds: 25 })).toThrow("no time to save");
});

/** A process whose last save ends when its standard input says how. */
async function startServer(options = {}) {
  const source = `
    import { once } from "node:events";
    import { createServer, defineGame } from "wildwire";
    import { drainOnSignal, listen } from "wildwire/node";
    const log = (_, message) => console.log(message);
    const server = createServer(defineGame({}), { logger: { info: log, warn: log, error: log } });
    server.onClose(async () => {
      console.log("saving");
      if (String(await once(process.stdin, "data")) === "fail") throw new Error("The disk is full");
      console.log("saved");
    });
    const listener = await listen(server, { auth: "guests", port: 0 });
    drainOnSignal(listener, ${JSON.stringify(options)});
    console.log(listener.port);`;
  const child = spawn(process.execPath, ["--conditions=wildwire-source", "--input-type=module", "--eval", source]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = [];
  const status = once(child, "close").then(([code]) => code);
  const [port] = await once(
    createInterface(child.stdout).on("line", (line) => lines.push(line)),
    "line",
  );
  const saving = () => expect.poll(() => lines, { timeout: 30_000 }).toContain("saving");
  return { child, port, lines, status, saving };
}

test("on SIGTERM a process tells its clients, waits for the last save even if signalled again, and exits with 0", async () => {
  const { child, port, lines, status, saving } = await startServer();
  const client = await join(`ws://127.0.0.1:${port}`);
  const told = new Promise((resolve) => client.onAway(resolve));
  child.kill("SIGTERM");
  expect(await told).toMatchObject({ code: "restart" });
  await saving();
  child.kill("SIGTERM");
  expect(await statuses(port)).toEqual({ health: 200, ready: 503 });
  child.stdin.write("succeed");
  expect(await status).toBe(0);
  expect(lines.slice(1)).toEqual(["peer joined", "draining", "peer left", "saving", "saved", "drained"]);
});

test("a last save that fails makes the status 1, and Ctrl-C gives no grace", async () => {
  const { child, port, lines, status, saving } = await startServer({ graceSeconds: 3600 });
  await join(`ws://127.0.0.1:${port}`);
  child.kill("SIGINT");
  await saving();
  child.stdin.write("fail");
  expect(await status).toBe(1);
  expect(lines).toContain("error in onClose");
});

test("a last save that hangs ends at the deadline with status 1", async () => {
  const { child, lines, status } = await startServer({ deadlineSeconds: 0.2 });
  child.kill("SIGTERM");
  expect(await status).toBe(1);
  expect(lines.at(-1)).toBe("the deadline passed before draining had finished");
});
