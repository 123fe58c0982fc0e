import { Registry } from "prom-client";
import { expect, onTestFinished, test } from "vitest";
import { CloseReason, connectLocal, createRooms, createServer, defineGame, entity, t } from "wildwire";
import { registerMetrics, serveMetrics } from "wildwire/metrics";
import { simulate } from "wildwire/testing";
import { ranch } from "./cluster/ranch.ts";
import { recordingLogger } from "./support/log.ts";

const Crate = entity({ weight: t.int({ min: 0, max: 99 }) });
const game = defineGame({ entities: { Crate } });

async function scraperOf(target) {
  const registry = new Registry();
  const remove = await registerMetrics(target, registry);
  async function scrape() {
    const samples = (await registry.metrics()).matchAll(/^([^#\n].*) (\S+)$/gm);
    return Object.fromEntries([...samples].map(([, series, value]) => [series, Number(value)]));
  }
  return { scrape, remove };
}

test("metrics count ticks, entities, peers and every byte, also of those who have left", async () => {
  const net = simulate(game, { roundTripMs: 80 });
  const { scrape, remove } = await scraperOf(net.server);
  const [leaver] = [net.join(), net.join()];
  net.server.spawn(Crate);
  net.run(6);
  const peers = net.server.peers;
  leaver.close();
  net.settle();
  expect(await scrape()).toMatchObject({
    wildwire_tick_seconds_count: net.server.tick,
    'wildwire_entities{type="Crate"}': 1,
    wildwire_joins_total: 2,
    'wildwire_leaves_total{code="left"}': 1,
    [`wildwire_peers{transport="${peers[1].transport}"}`]: 1,
    wildwire_sent_bytes_total: peers[0].bytesSent + peers[1].bytesSent,
    'wildwire_round_trip_seconds_bucket{le="0.05"}': 0,
    'wildwire_round_trip_seconds_bucket{le="0.15"}': 2,
  });
  remove();
  expect(await scrape()).toEqual({});
});

test("a zone's counters never fall as a player crosses its border and comes back", async () => {
  const { net, join } = await ranch();
  const { scrape } = await scraperOf(net.server("west"));
  const ada = join();
  const counts = [];
  for (const direction of [0, 1, -1]) {
    ada.walk(direction, 4.5);
    const { wildwire_joins_total: joins, wildwire_sent_bytes_total: bytes } = await scrape();
    counts.push({ zone: net.zoneOf(ada.client), joins, bytes });
  }
  expect(counts.map(({ zone, joins }) => `${zone} ${joins}`)).toEqual(["west 1", "east 1", "west 1"]);
  expect([counts[0].bytes < counts[1].bytes, counts[1].bytes < counts[2].bytes]).toEqual([true, true]);
});

test("what a game publishes is exported, whether before or after the metrics began", async () => {
  const { logger, entries } = recordingLogger();
  const server = createServer(game, { logger });
  server.monitor.counterBy("refused_hits", "Refused hits", "reason", ["far", "late"]).far.add(3);
  const { scrape } = await scraperOf(server);
  server.monitor.gauge("wolves", "Wolves", () => 4);
  server.monitor.gauge("wolves", "Wolves", () => Number.NaN);
  server.monitor.timing("save", "Saves").observe(0.5);
  expect(await scrape()).toMatchObject({
    'game_refused_hits_total{reason="far"}': 3,
    'game_refused_hits_total{reason="late"}': 0,
    game_wolves: 4,
    game_save_seconds_sum: 0.5,
  });
  expect(entries).toMatchObject([{ message: "error in the gauge wolves" }]);
});

test("no player's text becomes a label, and counters keep what closed rooms counted", async () => {
  const rooms = createRooms(game, (server) => server.monitor.counter("matches", "Matches").add());
  onTestFinished(() => rooms.close());
  const { scrape } = await scraperOf(rooms);
  rooms.create("arena");
  const client = await connectLocal(rooms, { room: "MINE", name: "MINE" });
  const { server } = rooms.get("MINE");
  server.onLeave(() => server.close());
  client.disconnect(new CloseReason("MINE", "MINE"));
  await server.finished;
  const samples = await scrape();
  expect(samples).toMatchObject({ game_matches_total: 2, wildwire_rooms: 1, 'wildwire_leaves_total{code="left"}': 1 });
  expect(JSON.stringify(samples)).not.toContain("MINE");
});

test("metrics are served on a port of their own, need the token if there is one, and end with the server", async () => {
  const server = createServer(game);
  const token = "a secret of some length";
  const { url } = await serveMetrics(server, { port: 0, token });
  const scrape = (bearer) => fetch(url, { headers: { Authorization: `Bearer ${bearer}` } });
  expect([(await fetch(url)).status, (await scrape("guess")).status]).toEqual([401, 401]);
  expect(await (await scrape(token)).text()).toMatch(/process_cpu_seconds_total.*wildwire_tick_seconds/s);
  await expect(serveMetrics(server, { port: 0, token: "" })).rejects.toThrow("token: give a secret");
  server.close();
  await server.finished;
  await expect(scrape(token)).rejects.toThrow("fetch failed");
});
