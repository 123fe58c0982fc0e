import { expect, onTestFinished, test } from "vitest";
import { connect, createServer } from "wildwire";
import { disconnection, game, tickWhen } from "../runtime/chat.ts";
import { goodbye, openRaw, serve } from "./loopback.ts";

const SECRET = "a secret of some length";

async function join(url, options) {
  const client = await connect(game, url, options);
  onTestFinished(() => client.close());
  return client;
}

const accountOf = (server, client) => server.peers.find(({ id }) => id === client.peerId).account;

test("a guest's secret gives the same account every time, which does not show the secret", async () => {
  const server = createServer(game);
  const { url } = await serve(server);
  const first = await join(url, { guestSecret: SECRET });
  const account = accountOf(server, first);
  const [reason, second] = await Promise.all([disconnection(first), join(url, { guestSecret: SECRET })]);
  const others = [await join(url, { guestSecret: `${SECRET}!` }), await join(url), await join(url)];
  expect([reason.code, accountOf(server, second)]).toEqual(["replaced", account]);
  expect(new Set([second, ...others].map((client) => accountOf(server, client))).size).toBe(4);
  expect(account).toMatch(/^guest:[\w-]{22}$/);
});

test("a guest without a secret of its own keeps its account through a restart", async () => {
  const [server, next] = [createServer(game), createServer(game)];
  const listener = await serve(server);
  const account = accountOf(server, await join(listener.url));
  await listener.close(undefined, { restart: true });
  await serve(next, { port: listener.port });
  await tickWhen(next, () => next.peers.length === 1);
  expect(next.peers[0].account).toBe(account);
});

test("the auth hook's account comes before a guest's", async () => {
  const server = createServer(game);
  const { url } = await serve(server, { auth: ({ name, token }) => ({ name, account: token }) });
  await join(url, { guestSecret: SECRET, token: "ada" });
  await join(url, { guestSecret: SECRET });
  expect(server.peers.map(({ account }) => account.slice(0, 6))).toEqual(["ada", "guest:"]);
});

test("a secret that is short enough to guess is refused", async () => {
  const { url } = await serve(createServer(game));
  await expect(connect(game, url, { guestSecret: "ada" })).rejects.toThrow("guestSecret needs at least 16 characters");
  const socket = await openRaw(url);
  socket.send(JSON.stringify({ protocol: 1, guest: SECRET, tab: "first" }));
  expect((await goodbye(socket)).message).toContain('needs a number as "tab"');
});
