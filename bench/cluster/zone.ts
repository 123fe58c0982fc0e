// One process of the market's cluster. Its parent tells it where the services are, and can have it fail at a chosen moment.

import type { Server } from "wildwire";
import { joinCluster } from "wildwire/cluster";
import { drainOnSignal } from "wildwire/node";
import type { Save } from "wildwire/saves";
import { game, map, setUp } from "./market.ts";

export interface Settings {
  readonly postgres: string;
  readonly nats: string;
  readonly leaseSeconds: number;
  readonly zones?: readonly string[];
  readonly save?: { readonly closeSeconds: number };
}

/** The steps of a handoff, as the zone that the player leaves and the one that it enters go through them. */
export const STEPS = {
  "the client has connected ahead": (server, _save, fail) =>
    server.onTick(() => server.clientCount > server.peers.length && fail()),
  "the player has departed, with nothing committed": (server, _save, fail) => server.onDepart(fail),
  "the commit is on its way": (server, _save, fail) => server.onDepart(() => setImmediate(fail)),
  "the departure is committed": (server, save, fail) =>
    server.onDepart(() =>
      Promise.resolve()
        .then(() => save.flush())
        .then(fail),
    ),
  "the player has arrived, with nothing committed": (server, _save, fail) => server.onArrive(fail),
  "the arrival is committed": (server, save, fail) =>
    server.onArrive(() =>
      Promise.resolve()
        .then(() => save.flush())
        .then(fail),
    ),
} satisfies Record<string, (server: Server, save: Save, fail: () => void) => () => void>;

export interface Trap {
  readonly step: keyof typeof STEPS;
  readonly signal: "SIGKILL" | "SIGSTOP";
}

export type News =
  { readonly url: string } | { readonly zone: string | null } | { readonly sprung: true } | { readonly error: string };

async function serve(settings: Settings, port: number): Promise<void> {
  const tell = (news: News): unknown => process.send?.(news);
  let present: { server: Server; save: Save } | undefined;
  const zone = await joinCluster(game, {
    ...settings,
    map,
    listen: { auth: ({ name, token }) => ({ name, account: token }), port },
    server: { maxClients: 1000, logger: { info() {}, warn() {}, error() {} } },
    async setUp(server, save) {
      setUp(server, save);
      server.onError((error, source) => source === "saving" || tell({ error: `${source}: ${(error as Error).stack}` }));
      server.onClose(() => tell({ zone: null }));
      await save.flush();
      present = { server, save };
      server.after(0, () => tell({ zone: server.zone ?? null }));
    },
  });
  drainOnSignal(zone);
  process.on("disconnect", () => process.exit(1));
  process.on("message", ({ step, signal }: Trap) => {
    if (present === undefined) return;
    const disarm = STEPS[step](present.server, present.save, () => {
      disarm();
      tell({ sprung: true });
      process.kill(process.pid, signal);
    });
  });
  tell({ url: zone.url });
}

if (process.argv[1] === import.meta.filename) await serve(JSON.parse(process.argv[2]), Number(process.argv[3]));
