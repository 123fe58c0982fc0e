import { expect, test } from "vitest";
import { chatServer, nextLeave, tickWhen } from "../runtime/chat.ts";
import { serve } from "../sockets/loopback.ts";
import { tcpRelay, udpRelay } from "../sockets/relays.ts";
import { eventually, launchChromium, UDP_FLAGS } from "./support/chromium.ts";
import { servePage } from "./support/page.ts";

async function start() {
  // First, since a child process would inherit the UDP port and keep it from a restarted server.
  const browser = await launchChromium(UDP_FLAGS);
  const [server, udp] = [chatServer(), await udpRelay()];
  const options = { udp: { publicPort: udp.port } };
  const listener = await serve(server, options);
  const tcp = await tcpRelay(listener.port);
  udp.serverPort = listener.udpPort;
  const page = await browser.context.newPage();
  await page.goto(await servePage("connections"));
  await page.waitForFunction(() => window.join !== undefined);
  const talk = () => page.evaluate(() => window.talk);
  return {
    ...{ server, listener, options, udp, tcp, page, talk, errors: browser.errors },
    join: () => page.evaluate((url) => window.join(url), tcp.url),
    on: (kind) =>
      eventually(async () => [await page.evaluate(() => window.client.transport), server.peers[0].transport]).toEqual([
        kind,
        kind,
      ]),
    async expectAllHeard() {
      await page.evaluate(() => window.hush());
      const { said } = await talk();
      await eventually(async () => (await talk()).heard).toEqual([...Array(said).keys()]);
      expect(said).toBeGreaterThan(0);
    },
  };
}

test("a browser moves to UDP, falls back when it dies, and returns, and every message arrives once", async () => {
  const { udp, join, on, talk, expectAllHeard, errors } = await start();
  await join();
  await on("udp");
  udp.isBlocked = true;
  await on("websocket");
  udp.isBlocked = false;
  await on("udp");
  await expectAllHeard();
  expect([(await talk()).news, errors]).toEqual([[], []]);
});

test("a browser plays over WebSocket where UDP is blocked, and leaves at once when its page closes", async () => {
  const { server, udp, page, join, on, expectAllHeard, errors } = await start();
  udp.isBlocked = true;
  expect(await join()).toBe("websocket");
  await tickWhen(server, () => udp.dropped > 2);
  await expectAllHeard();
  await on("websocket");
  const [reason] = await Promise.all([nextLeave(server), page.close()]);
  expect([reason.code, errors]).toEqual(["left", []]);
});

test("a browser resumes as the same peer and moves to UDP again, and joins afresh after a restart", async () => {
  const { server, listener, options, tcp, page, join, on, talk, expectAllHeard } = await start();
  await join();
  await on("udp");
  const [peer] = server.peers;
  tcp.cut();
  await eventually(async () => (await talk()).news).toEqual(["lost", "resumed"]);
  await on("udp");
  await expectAllHeard();
  expect(server.peers).toEqual([peer]);

  await listener.close(undefined, { restart: true });
  await serve(chatServer(), { ...options, port: listener.port });
  await eventually(async () => (await talk()).news.slice(2)).toEqual(["restart", "leave", "rejoined"]);
  await page.waitForFunction(() => window.client.transport === "udp");
});
