import { createHash } from "node:crypto";
import { Planner } from "../saves/planner.ts";
import { needsChecking, refusal } from "../saves/save.ts";
import { saveSettings } from "../saves/settings.ts";
import { visitPlayers } from "../saves/storage/storage.ts";
import type { Game } from "../schema/game.ts";
import { createServer, type Server } from "../server/server.ts";
import { serverSettings } from "../server/settings.ts";
import { UNASSIGNED } from "./homes.ts";
import type { ClusterOptions } from "./options.ts";
import type { Claim } from "./postgres/claim.ts";
import type { Lease } from "./postgres/lease.ts";
import { PostgresRegistry } from "./postgres/registry.ts";
import type { Services } from "./services.ts";
import { until } from "./until.ts";
import { QUIET_SECONDS, ZoneServer } from "./zone-server.ts";

/** A zone that has stalled catches up by this many ticks at a time, with sockets served in between. */
const MAX_TICKS_AT_ONCE = 4;
/** How long clients wait for the next process before they join afresh, and so how long it is waited for. */
const SUCCESSOR_MS = 9000;

/** Loads a claimed zone and sets the game up in it. If that throws, nothing has been written. */
export async function openZone(
  game: Game,
  services: Services,
  claim: Claim,
  lease: Lease,
  options: ClusterOptions,
): Promise<ZoneServer> {
  const { save, thread, nats, label } = services;
  const { tickRate } = serverSettings(options.server ?? {});
  const rows = await thread.call("readZone", save, claim.zone);
  const registry = new PostgresRegistry(services, claim, lease, rows, await thread.call("readZone", save, UNASSIGNED));
  const tickAt = (nowMs: number): number => Math.floor((lease.gameMsAt(nowMs) * tickRate) / 1000);
  const server = createServer(game, { ...options.server, startTick: Math.max(0, tickAt(performance.now())) });
  const zone = await load(server).catch((error: unknown) => {
    server.close();
    throw refusal(label, error);
  });
  try {
    await options.setUp(server, zone.save);
    zone.start(await registry.readParcels([]));
    server.schedule = {
      take(nowMs) {
        if (!lease.isSafe && !zone.hasGivenUp) server.close("The zone has lost its lease", { restart: true });
        return Math.min(MAX_TICKS_AT_ONCE, tickAt(nowMs) - server.tick);
      },
      get nextMs() {
        return ((server.tick + 1) * 1000) / tickRate - lease.gameMsAt(0);
      },
    };
    server.ticksBehind = () => Math.max(0, tickAt(performance.now()) - server.tick);
    server.monitor.gauge("ticks_behind", "How far the zone trails the cluster's clock", server.ticksBehind);
    return zone;
  } catch (error) {
    zone.abandon();
    throw error;
  }

  async function load(into: Server): Promise<ZoneServer> {
    const settings = saveSettings(into, options.save ?? {});
    if (needsChecking(claim.header, settings)) {
      const planner = new Planner(game, settings.migrations);
      await visitPlayers(
        (id) => thread.call("readPlayers", save, id),
        (rows) => planner.plan(rows),
      );
    }
    // The secret is the same for one world's zones, and differs for any other world on the same NATS.
    const world = createHash("sha256").update(`subject ${claim.secret}`).digest("base64url").slice(0, 16);
    return new ZoneServer(into, registry, nats.busFor(world, claim.zone), options);
  }
}

export async function quieten(zone: ZoneServer): Promise<void> {
  zone.quieten();
  await until(() => zone.isQuiet, 1000 * QUIET_SECONDS);
}

/** Gives a zone and its players to a spare process, if one offers itself within `waitSeconds`. */
export async function handOver(zone: ZoneServer, name: string, lease: Lease, waitSeconds: number): Promise<void> {
  const { server } = zone;
  await lease.announce("draining");
  await until(() => lease.hasSuccessor || server.closed, 1000 * waitSeconds);
  await quieten(zone);
  if (!lease.hasSuccessor || server.closed) return;
  await zone.handOver();
  await lease.release();
  if (!(await until(() => lease.urls.has(name), SUCCESSOR_MS))) return;
  zone.sendClientsTo(lease.urls.get(name) as string);
  await until(() => server.clientCount === 0, SUCCESSOR_MS);
}
