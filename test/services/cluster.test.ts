// Real zone processes on real NATS and PostgreSQL. Each test has a database of its own.

import { setTimeout as delay } from "node:timers/promises";
import { afterAll, describe, expect, test } from "vitest";
import { connect, Random } from "wildwire";
import { game, Trader } from "../../bench/cluster/market.ts";
import { Processes } from "../../bench/cluster/processes.ts";
import { TraderBot } from "../../bench/cluster/trader.ts";
import { startNats } from "../../scripts/services/nats.ts";
import { queryPostgres, startPostgres } from "../../scripts/services/postgres.ts";

/** The first stall's border is between these, and its trader starts in the west. */
const [WEST, EAST] = ["zone-0-1", "zone-1-1"];

const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
afterAll(() => Promise.all([postgres.remove(), nats.stop()]));

/** Two zones and a spare, and a trader who is standing in the west. */
async function market(context, leaseSeconds, save) {
  const { onTestFinished } = context;
  // The global `expect` cannot poll once another test of a concurrent group has ended. The time only bounds a failure.
  const eventually = (read) => context.expect.poll(read, { timeout: 40_000, interval: 50 });
  const settings = { postgres: await postgres.newDatabase(), nats: nats.url, leaseSeconds, save, zones: [WEST, EAST] };
  const processes = new Processes(settings);
  onTestFinished(() => processes.killAll());
  await Promise.all([0, 1, 2].map(() => processes.start()));
  const at = (zone) => processes.serving.find((it) => it.zone === zone);
  await eventually(() => processes.serving.length).toBe(2);
  // A client is told of the other zones that its own knows of as it joins.
  await delay(500);
  const bot = new TraderBot(await connect(game, at(WEST).url, { name: "0", token: "ada" }), 0, new Random(1));
  bot.isWalking = false;
  const frames = setInterval(() => bot.frame(), 30);
  onTestFinished(() => {
    clearInterval(frames);
    bot.client.close();
  });
  async function crosses(times = 1) {
    const { crossings } = bot;
    bot.isWalking = true;
    await eventually(() => bot.crossings).toBeGreaterThanOrEqual(crossings + times);
  }
  async function isWhole() {
    const { lost, duplicated, traders } = await processes.audit();
    expect({ lost, duplicated, traders, errors: processes.errors }).toEqual({
      lost: 0,
      duplicated: 0,
      traders: ["ada"],
      errors: [],
    });
    expect(bot.client.query(Trader)).toEqual([bot.client.viewTarget]);
  }
  return { settings, processes, at, bot, crosses, isWhole, eventually };
}

describe.each(["SIGKILL", "SIGSTOP"])("a process that gets %s", (signal) => {
  test.concurrent.for([
    [EAST, "the client has connected ahead"],
    [WEST, "the player has departed, with nothing committed"],
    [WEST, "the commit is on its way"],
    [WEST, "the departure is committed"],
    [EAST, "the player has arrived, with nothing committed"],
    [EAST, "the arrival is committed"],
  ])("in %s when %s loses and doubles nothing", async ([zone, step], context) => {
    const { processes, at, bot, crosses, isWhole, eventually } = await market(context, 3);
    const victim = at(zone);
    victim.child.send({ step, signal });
    bot.isWalking = true;
    await eventually(() => victim.hasSprung).toBe(true);
    await eventually(() => processes.serving.some((it) => it.zone === zone && it !== victim)).toBe(true);
    if (signal === "SIGSTOP") {
      victim.child.kill("SIGCONT");
      await eventually(() => processes.errors).toEqual([
        expect.stringContaining("another process has claimed the zone"),
      ]);
      processes.errors.pop();
    }
    await crosses(2);
    await isWhole();
  });
});

test("while NATS is away play goes on, and handoffs follow its restart", async (context) => {
  const { bot, crosses, isWhole, eventually } = await market(context, 10);
  await crosses();
  await nats.stop();
  await delay(1500);
  const [{ crossings }, { x }] = [bot, bot.client.viewTarget.position];
  await eventually(() => Math.abs(bot.client.viewTarget.position.x - x)).toBeGreaterThan(3);
  await delay(3000);
  expect(bot.crossings).toBe(crossings);
  await nats.start();
  await crosses(2);
  expect(bot.rejoins).toBe(0);
  await isWhole();
});

test("while PostgreSQL is away play goes on, and handoffs follow its restart", async (context) => {
  const { bot, crosses, isWhole, eventually } = await market(context, 30);
  await crosses();
  await postgres.stop();
  await delay(1500);
  const [{ crossings }, { x }] = [bot, bot.client.viewTarget.position];
  await eventually(() => Math.abs(bot.client.viewTarget.position.x - x)).toBeGreaterThan(3);
  expect(bot.crossings).toBe(crossings);
  await postgres.start();
  await crosses(2);
  expect(bot.rejoins).toBe(0);
  await isWhole();
});

test("zones stop when PostgreSQL is away for longer than their leases, and come back with it", async (context) => {
  // On a busy machine, PostgreSQL's recovery can outlast the usual wait for a last save.
  const { processes, bot, crosses, isWhole, eventually } = await market(context, 2, { closeSeconds: 40 });
  await crosses();
  await postgres.stop();
  await eventually(() => [processes.serving.length, bot.client.away]).toEqual([0, true]);
  await postgres.start();
  await crosses(2);
  await isWhole();
});

test("SIGTERM hands a zone and its player to the spare", async (context) => {
  const { processes, at, bot, crosses, isWhole } = await market(context, 10);
  const [own, absences] = [bot.client.viewTarget, []];
  bot.client.onAway((reason) => absences.push(reason.message));
  expect(await processes.signal(at(WEST), "SIGTERM")).toBe(0);
  await crosses(2);
  expect([absences, bot.client.viewTarget === own]).toEqual([[], true]);
  await isWhole();
});

test("a player who logs in at a spare, or at another zone, is sent to its own", async (context) => {
  const { processes, at, bot, crosses } = await market(context, 10);
  await crosses();
  bot.client.close();
  for (const { url } of [[...processes.all].find(({ zone }) => zone === null), at(WEST)]) {
    const client = await connect(game, url, { name: "0", token: "ada" });
    expect(client.viewTarget.zone).toBe(EAST);
    client.close();
  }
});

test("a process whose epoch has ended cannot save", async (context) => {
  const { settings, at, eventually } = await market(context, 10);
  const [west, where] = [at(WEST), `WHERE zone = '${WEST}'`];
  const [{ revision }] = await queryPostgres(
    settings.postgres,
    `UPDATE wildwire_zones SET epoch = epoch + 1 ${where} RETURNING revision`,
  );
  const zones = [];
  west.child.on(
    "message",
    async ({ zone }) =>
      zone === null &&
      zones.push(...(await queryPostgres(settings.postgres, `SELECT revision FROM wildwire_zones ${where}`))),
  );
  await eventually(() => zones).toEqual([{ revision }]);
});
