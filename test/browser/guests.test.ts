import { expect, test } from "vitest";
import { chatServer } from "../runtime/chat.ts";
import { serve } from "../sockets/loopback.ts";
import { eventually, launchChromium } from "./support/chromium.ts";
import { servePage } from "./support/page.ts";

test("a browser is the same guest at each visit, and each of its tabs is a player that a reload keeps", async () => {
  const { context, errors } = await launchChromium();
  const server = chatServer();
  const { url } = await serve(server);
  const pageUrl = await servePage("connections");
  const accountIn = async (page) => {
    await page.waitForFunction(() => window.join !== undefined);
    const peerId = await page.evaluate((address) => window.join(address).then(() => window.client.peerId), url);
    return server.peers.find(({ id }) => id === peerId).account;
  };
  const newTab = async () => {
    const page = await context.newPage();
    await page.goto(pageUrl);
    return page;
  };

  const [first, second] = [await newTab(), await newTab()];
  const accounts = [await accountIn(first), await accountIn(second)];
  // Like a duplicated tab, this one starts with a copy of the first one's session storage.
  const [copy] = await Promise.all([
    context.waitForEvent("page"),
    first.evaluate(() => void window.open(location.href)),
  ]);
  expect(new Set([...accounts, await accountIn(copy)]).size).toBe(3);
  expect(server.peers).toHaveLength(3);

  await Promise.all([first.close(), copy.close()]);
  await eventually(() => server.peers.length).toBe(1);
  await second.reload();
  expect(await accountIn(second)).toBe(accounts[1]);
  expect(await accountIn(await newTab())).toBe(accounts[0]);
  expect(errors).toEqual([]);
});
