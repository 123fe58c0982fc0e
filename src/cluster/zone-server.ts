import { type Bus, joinZone, type Zone } from "../borders/index.ts";
import { setting } from "../core/errors.ts";
import type { Leftovers } from "../saves/entity-changes.ts";
import type { EntryData, Row } from "../saves/format.ts";
import { Planner } from "../saves/planner.ts";
import { refusal, Save } from "../saves/save.ts";
import { saveSettings } from "../saves/settings.ts";
import type { Keeper } from "../server/keeper.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Doorkeeper } from "../server/zone/doorkeeper.ts";
import { Crossings } from "../zones/crossing/crossings.ts";
import { Arrivals } from "./arrivals.ts";
import type { ZoneContext } from "./context.ts";
import { Departures } from "./departures.ts";
import { Logins } from "./logins.ts";
import { Notes } from "./notes.ts";
import type { ZoneSettings } from "./options.ts";
import { Post } from "./post.ts";
import { Reception } from "./reception.ts";
import type { Registry } from "./registry.ts";
import { ticketFor } from "./tickets.ts";
import { Transfers } from "./transfers.ts";
import { Wanderers } from "./wanderers.ts";

/** How far beyond the hysteresis a player can get while its handoff is under way. */
const OVERSHOOT_METRES = 12;

/** How long a zone that stops waits for its neighbours to hear of it. */
export const QUIET_SECONDS = 2;

/** One server as one zone, for one epoch. It has no clock or socket of its own. */
export class ZoneServer {
  readonly server: Server;
  readonly save: Save;
  readonly doorkeeper: Doorkeeper;
  readonly borders: Zone;
  private readonly arrivals: Arrivals;
  private readonly context: ZoneContext;
  private readonly departures: Departures;
  private readonly reception: Reception;
  private readonly transfers: Transfers;
  private readonly wanderers: Wanderers;
  private keys = new Map<Peer, string>();

  /** Loads the zone's save into `server`, which has just been created with the cluster's present tick. */
  constructor(server: Server, registry: Registry, bus: Bus, options: ZoneSettings) {
    const { map, reachMetres } = options;
    const hysteresisMetres = setting("hysteresisMetres", options.hysteresisMetres, 4, 0, 1000);
    const aheadMetres = setting("aheadMetres", options.aheadMetres, 24, 0, 10_000);
    const settings = saveSettings(server, options.save ?? {});
    const notes = new Notes(bus, map, registry.zone, (error) =>
      server.errors.report(error, "a message from another zone"),
    );
    server.onClose(notes.stop);
    const post = new Post(registry, notes);
    const { zone: name, epoch, levelOwners: owners } = registry;
    const overhangMetres = hysteresisMetres + OVERSHOOT_METRES;
    const zone = joinZone(server, { map, name, bus: notes.borders, epoch, owners, overhangMetres, reachMetres });
    const save = new Save(server, post, settings, new Planner(server.game, settings.migrations), registry.contents);
    const { changes } = save.world;
    server.carry<Leftovers>("wildwire leftovers", {
      pack: (entity) => changes.leftoversOf(entity as never),
      unpack: (entity, leftovers) => changes.keepLeftovers(entity as never, leftovers),
    });
    const crossings = new Crossings(server, {
      nameOf: (entity) => zone.nameOf(entity),
      find: (named) => zone.find(named as string),
    });
    const commit = (): void => void save.flush().catch(() => {});
    const { definitions } = settings;
    this.context = {
      server,
      map,
      zone,
      registry,
      notes,
      post,
      save,
      crossings,
      definitions,
      hysteresisMetres,
      aheadMetres,
      commit,
    };
    this.server = server;
    this.save = save;
    this.borders = zone;
    this.transfers = new Transfers(this.context);
    this.departures = new Departures(this.context, this.transfers);
    this.reception = new Reception(this.context);
    this.arrivals = new Arrivals(this.context, this.reception, (entities) => {
      for (const entity of entities) this.departures.consider(entity);
      this.transfers.runReady();
    });
    this.wanderers = new Wanderers(this.context);
    const logins = new Logins(this.context, this.arrivals);
    this.doorkeeper = {
      get entrances() {
        return [...registry.urls.values()].slice(0, 8);
      },
      route: (identity) => logins.route(identity),
      redeem: (ticket) => this.reception.redeem(ticket),
    };
    this.keep(server.clients.keeper as Keeper, logins);
    server.onClose(() => this.transfers.close());
  }

  /** Whether it will write nothing more. */
  get hasGivenUp(): boolean {
    return this.context.post.isShut;
  }

  /** Call this once the game is set up, with the parcels that wait for the zone. */
  start(parcels: Parameters<Arrivals["start"]>[0]): void {
    const { server, registry, save } = this.context;
    const sets = new Map([...server.streams.sets.values()].map((contents) => [contents.type.name, contents]));
    const isOwn = ({ type, data }: Row): boolean => !sets.get(type)?.isCopy?.((JSON.parse(data) as EntryData).section);
    save.world.keep(registry.unassigned.filter((row) => sets.has(row.type) && isOwn(row)));
    this.wanderers.start();
    try {
      this.arrivals.start(parcels);
    } catch (error) {
      throw refusal(registry.label, error);
    }
  }

  /** Begins to stop. Let it tick on until `isQuiet`, for `QUIET_SECONDS` at most, and then hand it over or close it. */
  quieten(): void {
    this.borders.frontage.courier.leave();
  }

  /** Whether no errand is on its way to it or from it. */
  get isQuiet(): boolean {
    return this.server.closed || this.borders.frontage.courier.hasLeft;
  }

  /** Closes the server without saving. */
  abandon(): void {
    this.context.post.shut();
    this.borders.leave();
    this.server.close(undefined, { restart: true });
  }

  /**
   * Saves the zone for the last time, with its players in parcels to its next process. The server ticks on, so that their
   * clients have something to show meanwhile, but nothing of that is kept or reaches another zone.
   */
  async handOver(): Promise<void> {
    const { post, zone, notes } = this.context;
    this.transfers.close();
    this.keys = this.departures.sendAllToSuccessor();
    this.bequeath();
    zone.leave();
    notes.stop();
    await this.save.flush();
    post.shut();
  }

  /** Tells those clients where the next process is. */
  sendClientsTo(url: string): void {
    const { crossings, registry, server } = this.context;
    for (const [peer, key] of this.keys)
      crossings.invite(peer, key, url, ticketFor(registry.secret, registry.zone, key, server.time));
  }

  /** Leaves the next process what no save holds and no set-up brings back. */
  private bequeath(): void {
    for (const party of this.wanderers.guests()) this.departures.sendToSuccessor(party);
    this.departures.sendJobsToSuccessor();
    this.context.post.isLeaving = true;
  }

  private keep(saving: Keeper, logins: Logins): void {
    const { server, post, notes } = this.context;
    server.clients.keeper = {
      ...saving,
      isReadyFor: (peer) => logins.mayJoin(peer) && saving.isReadyFor(peer),
      gather: (entities, run, fail) => this.transfers.gather(entities, run, fail),
      afterTick: () => {
        if (!post.isLeaving) {
          this.reception.afterTick();
          this.arrivals.afterTick();
          this.transfers.afterTick();
          this.departures.afterTick();
          notes.flush();
        }
        if (!post.isShut) saving.afterTick();
      },
      close: async () => {
        if (post.isShut) return;
        if (!post.isLeaving) this.bequeath();
        await saving.close();
      },
    };
  }
}
