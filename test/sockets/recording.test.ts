import { expect, onTestFinished, test, vi } from "vitest";
import { connect, createServer, defineGame, singleton, t } from "wildwire";
import { listen } from "wildwire/node";
import { createRecorder, openPlayback } from "wildwire/recording";
import { impairment } from "wildwire/testing";
import { WebSocket } from "ws";

const Notice = singleton({ text: t.string() });
const game = defineGame({ singletons: { Notice } });

/** Text in a packet need not start on a byte. */
function holds(file, secret) {
  const number = BigInt(`0x${Buffer.from(file).reverse().toString("hex")}`);
  const hex = Buffer.from(secret).reverse().toString("hex");
  return [0n, 1n, 2n, 3n].some((shift) => (number >> shift).toString(16).includes(hex));
}

test("a recording of a real connection holds no login or resume token", async () => {
  const sends = vi.spyOn(WebSocket.prototype, "send");
  onTestFinished(() => sends.mockRestore());
  const server = createServer(game);
  const auth = ({ token }) => (token === "the-login-token" ? { name: "Ada" } : undefined);
  const listener = await listen(server, { port: 0, auth });
  onTestFinished(() => listener.close());
  const [recorder, via] = [createRecorder(), impairment()];
  await expect(connect(game, listener.url, { recorder })).rejects.toMatchObject({ code: "unauthorised" });
  const client = await connect(game, listener.url, { token: "the-login-token", recorder, via });
  via.drop();
  server.state(Notice).text = "after resuming";
  await expect.poll(() => client.state(Notice).text).toBe("after resuming");
  client.close();

  const texts = sends.mock.calls.flatMap(([message]) => (typeof message === "string" ? [JSON.parse(message)] : []));
  const resumeTokens = [...new Set(texts.flatMap(({ resume }) => resume ?? []))];
  const file = recorder.save();
  expect(resumeTokens).toHaveLength(2);
  expect(holds(file, "after resuming")).toBe(true);
  const secrets = ["the-login-token", ...resumeTokens, ...resumeTokens.map((token) => Buffer.from(token, "base64url"))];
  expect(secrets.filter((secret) => holds(file, secret))).toEqual([]);

  const playback = openPlayback(game, file);
  playback.seek(Infinity);
  expect(playback.client.state(Notice).text).toBe("after resuming");
});
