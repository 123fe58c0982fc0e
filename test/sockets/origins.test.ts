import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { chatServer } from "../runtime/chat.ts";
import { openRaw, serve, website } from "./loopback.ts";

const origins = ["https://Game.example/", "app://bundle"];
const onError = () => {};

const statusFor = (url, options) =>
  openRaw(url, options).then(
    () => 101,
    (error) => Number(error.message.match(/\d+$/)),
  );

test.each([
  [undefined, 101],
  ["http://localhost:5173", 101],
  ["http://game.localhost", 101],
  ["http://127.0.0.1:8080", 101],
  ["http://[::1]:8080", 101],
  ["https://game.example", 101],
  ["app://bundle", 101],
  ["http://game.example", 403],
  ["https://game.example:8443", 403],
  ["https://other.example", 403],
  ["http://localhost.other.example", 403],
  ["http://127.0.0.1.other.example", 403],
  ["app://other", 403],
  ["null", 403],
])("on loopback, the origin %s gets the status %i", async (origin, status) => {
  const { url } = await serve(chatServer(), { origins, onError });
  expect(await statusFor(url, { origin })).toBe(status);
});

test("on loopback, a site that points its own name at this machine is refused", async () => {
  const { url } = await serve(chatServer(), { onError });
  expect(await statusFor(url, { origin: "http://other.example", headers: { host: "other.example" } })).toBe(403);
});

test.each([
  [undefined, 101],
  ["https://play.example", 101],
  ["http://play.example:5173", 101],
  ["https://game.example", 101],
  ["https://other.example", 403],
  ["https://sub.play.example", 403],
  ["http://localhost:5173", 403],
])("bound to every address and asked for as play.example, the origin %s gets the status %i", async (origin, status) => {
  // It only claims to be bound that widely, so that the test opens no port to the network.
  const httpServer = await website();
  vi.spyOn(httpServer, "address").mockReturnValue({ ...httpServer.address(), address: "0.0.0.0" });
  const { url } = await serve(chatServer(), { httpServer, origins, onError });
  expect(await statusFor(url, { origin, headers: { host: "play.example:2567" } })).toBe(status);
});

test("a refusal says what to write, in the response and in the server's report", async () => {
  const onError = vi.fn();
  const { url } = await serve(chatServer(), { onError });
  const [, response] = await once(new WebSocket(url, { origin: "https://mine.example" }), "unexpected-response");
  const advice = 'origins: ["https://mine.example"]';
  expect(await text(response)).toContain(advice);
  expect(onError.mock.calls[0][0].message).toContain(advice);
});

test("refusals cannot fill the log", async () => {
  const onError = vi.fn();
  const { url } = await serve(chatServer(), { onError });
  for (let count = 0; count < 30; count++) expect(await statusFor(url, { origin: "https://other.example" })).toBe(403);
  expect(onError.mock.calls.length).toBeLessThan(20);
});

test.each(["example.com", "*", "https://*.example.com"])("%s is not accepted as an origin", async (origin) => {
  await expect(serve(chatServer(), { origins: [origin] })).rejects.toThrow(`origins: "${origin}"`);
});
