import type { Random } from "wildwire";
import type { Conditions } from "wildwire/testing";
import { FORT, heightAt } from "../../../examples/frontier/land/terrain.ts";
import { wallsOf } from "../checks/scenery.ts";
import { PIERS } from "../play/errands.ts";
import { RESUME_SECONDS } from "./host.ts";
import type { Seat, Table } from "./seat.ts";

interface Scene extends Table {
  readonly random: Random;
  readonly seat: Seat;
  /** Runs `undo` after a time, or when the network heals. */
  undoAfter(seconds: number, undo: () => void): void;
}

interface Mishap {
  /** How many of it the deck has. */
  readonly weight: number;
  suits?(scene: Scene): boolean;
  strike(scene: Scene): unknown;
}

/** From a fair link to a dreadful one. */
export function weather(random: Random): Conditions {
  const badness = random.next() ** 2;
  return {
    roundTripMs: random.between(20, 100 + 300 * badness),
    jitterMs: random.between(0, 100 * badness),
    loss: random.between(0.01, 0.02 + 0.28 * badness),
    duplication: random.between(0, 0.1),
    reordering: random.between(0, 0.3),
    bytesPerSecond: random.chance(0.15) ? random.between(8_000, 60_000) : Infinity,
  };
}

async function startAgain({ host, net }: Scene): Promise<void> {
  await host.start();
  net.restart(host.server);
}

export const MISHAPS: Readonly<Record<string, Mishap>> = {
  "changes of weather": {
    weight: 8,
    strike: ({ net, seat, random }) => net.setConditions(weather(random), seat.client),
  },
  blackouts: {
    weight: 4,
    strike({ net, seat: { client }, random, undoAfter }) {
      net.setConditions({ loss: 1 }, client);
      undoAfter(random.between(0.2, 4), () => net.setConditions(weather(random), client));
    },
  },
  drops: {
    weight: 9,
    strike: ({ net, seat, random }) =>
      net.drop(seat.client, { seconds: random.next() ** 2 * 1.5 * RESUME_SECONDS, silent: random.chance(0.3) }),
  },
  "losses of udp": {
    weight: 8,
    suits: ({ seat }) => seat.client.transport === "udp" && seat.link !== "datagrams",
    strike({ net, seat: { client }, random, undoAfter }) {
      net.setUdp(client, random.pick(["blocked", "closed"] as const));
      undoAfter(random.between(0.5, 4), () => net.setUdp(client, "open"));
    },
  },
  "hidden tabs": {
    weight: 2,
    strike({ net, seat: { client }, random, undoAfter }) {
      net.setHidden(client, true);
      undoAfter(random.between(1, 5), () => net.setHidden(client, false));
    },
  },
  "tight budgets": {
    weight: 4,
    suits: ({ seat }) => seat.peer !== undefined,
    strike({ seat: { peer }, random, undoAfter }) {
      if (peer === undefined) return;
      peer.budgetBytesPerSecond = Math.round(random.between(1000, 5000));
      undoAfter(random.between(1, 6), () => {
        peer.budgetBytesPerSecond = undefined;
      });
    },
  },
  leaves: {
    weight: 2,
    strike({ net, seat, random }) {
      seat.client.close();
      seat.returnTime = net.time + random.between(0, 8);
    },
  },
  kicks: { weight: 1, suits: ({ seat }) => seat.peer !== undefined, strike: ({ seat }) => seat.peer?.kick() },
  "second logins": {
    weight: 2,
    suits: ({ seat }) => seat.peer !== undefined,
    strike: ({ seat, random }) => seat.logIn(weather(random)),
  },
  "walls mended": {
    weight: 2,
    suits: ({ host }) => wallsOf(host.world).some(({ damageChecksum }) => damageChecksum !== 0),
    strike: ({ host: { world }, random }) =>
      world.destruction.restore(random.pick(wallsOf(world).filter(({ damageChecksum }) => damageChecksum !== 0))),
  },
  // Bots alone seldom get through all four piers in a storm this short.
  "towers undermined": {
    weight: 2,
    strike({ host: { world } }) {
      for (const { east, south } of PIERS) {
        const position = { x: FORT.x + east, y: heightAt(FORT.x, FORT.z) + 1.2, z: FORT.z + south };
        world.destruction.damage({ sphere: { radius: 1 }, position }, { strength: 2 });
      }
    },
  },
  "failing disks": {
    weight: 2,
    strike({ host: { disk }, random, undoAfter }) {
      disk.isFailing = true;
      undoAfter(random.between(1, 6), () => {
        disk.isFailing = false;
      });
    },
  },
  restarts: {
    weight: 1,
    strike(scene) {
      scene.host.stop();
      return startAgain(scene);
    },
  },
  crashes: {
    weight: 1,
    strike(scene) {
      // A process that dies says no goodbye.
      for (const { client } of scene.seats) scene.net.drop(client, { silent: scene.random.chance(0.3) });
      scene.host.disk.crash();
      return startAgain(scene);
    },
  },
  nights: {
    weight: 1,
    async strike(scene) {
      scene.host.stop();
      await scene.host.passNight();
      await startAgain(scene);
    },
  },
};
