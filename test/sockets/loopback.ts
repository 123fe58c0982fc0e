import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer, type Server as HttpServer } from "node:http";
import { connect as connectTcp, type Server as NetServer, type Socket } from "node:net";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { Client, type CloseReason, type Rooms, type Server } from "wildwire";
import { type Listener, type ListenOptions, listen } from "wildwire/node";
import { type ClientOptions, WebSocket } from "ws";
import { disconnection, game } from "../runtime/chat.ts";

export const GREETING = JSON.stringify({ protocol: 1 });

/** Listens until the test ends. */
export async function serve(target: Server | Rooms, options: Partial<ListenOptions> = {}): Promise<Listener> {
  const listener = await listen(target, { auth: "guests", port: options.httpServer ? undefined : 0, ...options });
  onTestFinished(() => listener.close());
  return listener;
}

/** Starts a server of the test's own on loopback, until the test ends. */
export async function started<Kind extends NetServer>(server: Kind): Promise<Kind> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server;
}

export function website(): Promise<HttpServer> {
  return started(createHttpServer((_request, response) => response.end("page")));
}

export async function openRaw(url: string, options?: ClientOptions): Promise<WebSocket> {
  const socket = new WebSocket(url, options);
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  return socket;
}

export async function openTcp(port: number): Promise<Socket> {
  const stream = connectTcp(port, "127.0.0.1");
  await once(stream, "connect");
  onTestFinished(() => void stream.destroy());
  return stream.on("error", () => {}).resume();
}

export function upgradeRequest(path: string): string {
  const headers = ["Host: localhost", "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"];
  return `GET ${path} HTTP/1.1\r\n${headers.join("\r\n")}\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`;
}

export function closing(stream: Socket): Promise<unknown> {
  return new Promise((resolve) => stream.once("close", resolve));
}

/** A client on a socket that the test holds, so that the test can also misuse it. */
export function clientOn(socket: WebSocket): Client {
  const transport = {
    ordered: true,
    bufferedBytes: 0,
    send: (packet: Uint8Array) => socket.send(packet.slice()),
    close() {},
  };
  const client: Client = new Client(game, transport, {
    now: () => performance.now(),
    wake: () => queueMicrotask(() => client.update()),
  });
  socket.on("message", (data: Buffer, isBinary) => isBinary && client.receive(data, performance.now()));
  return client;
}

/** The reason in the goodbye packet that a socket gets. */
export function goodbye(socket: WebSocket): Promise<CloseReason> {
  return disconnection(clientOn(socket));
}

export async function joinRaw(url: string, options?: ClientOptions) {
  const socket = await openRaw(url, options);
  socket.send(GREETING);
  // The first packet can be emitted right behind the answer, before an `await` would have resumed.
  const [answer, client] = await new Promise<[string, Client]>((resolve) =>
    socket.once("message", (text) => resolve([String(text), clientOn(socket)])),
  );
  client.update();
  await new Promise<void>((resolve) => client.onConnect(resolve));
  return { socket, client, answer: JSON.parse(answer) };
}

/** Runs a program that must exit by itself, and gives what it printed. */
export async function runProgram(source, ...flags) {
  const chat = `import * as chat from ${JSON.stringify(new URL("../runtime/chat.ts", import.meta.url))};`;
  const args = ["--conditions=wildwire-source", ...flags, "--input-type=module", "--eval", chat + source];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 30_000 });
  return JSON.parse(stdout);
}
