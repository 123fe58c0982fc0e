import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { setting } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import { CloseReason } from "../link/goodbye.ts";
import { isLoopback } from "../node/addresses.ts";
import { isInCloseHandler } from "../node/close-handlers.ts";
import { type DrainOptions, graceSecondsOf } from "../node/drain.ts";
import { type Listener, listen } from "../node/listen.ts";
import { socketUrl } from "../runtime/dial.ts";
import { listMigrations } from "../saves/migrations.ts";
import { refusal } from "../saves/save.ts";
import type { Game } from "../schema/game.ts";
import { createServer, type Server } from "../server/server.ts";
import { serverSettings } from "../server/settings.ts";
import type { Doorkeeper } from "../server/zone/doorkeeper.ts";
import { Homes } from "./homes.ts";
import { NOT_SERVED } from "./logins.ts";
import type { ClusterOptions } from "./options.ts";
import { type Applicant, type Claim, claimZone, isWanted } from "./postgres/claim.ts";
import { Lease, servedUrls } from "./postgres/lease.ts";
import { openServices, type Services } from "./services.ts";
import { handOver, openZone, quieten } from "./tenure.ts";
import type { ZoneServer } from "./zone-server.ts";

const SPARE_POLL_MS = 250;
const AFTER_FAILURE_MS = 1000;
/** When the database is back, zones whose leases ran out meanwhile get this long for the last saves that a claim would fence off. */
const LAST_SAVES_MS = 2000;
/** How long a drain waits for a spare, unless its grace is longer. */
const SPARE_WAIT_SECONDS = 2;

interface Tenure {
  readonly name: string;
  readonly zone: ZoneServer;
  readonly lease: Lease;
}

/** One process of a cluster. It serves one zone at a time, and is a spare whenever it has none. */
export class ClusterProcess<Data = unknown> {
  /** @internal */
  readonly logger: Logger;
  private tenure: Tenure | undefined = undefined;
  private listener!: Listener;
  private services!: Services;
  private applicant!: Applicant;
  private running: Promise<void> = Promise.resolve();
  private stopped: Promise<boolean> | undefined = undefined;
  private readonly game: Game;
  private readonly options: ClusterOptions;

  /** @internal */
  constructor(game: Game, options: ClusterOptions) {
    this.game = game;
    this.options = options;
    this.logger = serverSettings(options.server ?? {}).logger;
  }

  /** The zone that it serves, or `undefined` while it is a spare. */
  get zone(): string | undefined {
    return this.tenure?.name;
  }

  get server(): Server<Data> | undefined {
    return this.tenure?.zone.server as Server<Data> | undefined;
  }

  /** What a client gives to `connect`. Any process of the cluster will do, since each sends a player on to its zone. */
  get url(): string {
    return this.options.url ?? this.listener.url;
  }

  /** For your own `httpServer`, as on a listener. */
  answerHealth(...request: Parameters<Listener["answerHealth"]>): boolean {
    return this.listener.answerHealth(...request);
  }

  /**
   * Hands its zone and its players to a spare, and stops. If no spare offers itself within `graceSeconds`, or two seconds,
   * it saves and tells clients to come back. Resolves with false if a save failed.
   */
  drain(options: DrainOptions = {}): Promise<boolean> {
    return this.stopOnce(Math.max(SPARE_WAIT_SECONDS, graceSecondsOf(options)), options);
  }

  /** Saves and stops, without waiting for a spare. Clients are told to come back. */
  close(): Promise<boolean> {
    return this.stopOnce(0, {});
  }

  /** @internal Resolves once it serves a zone or has found none free. */
  async start(): Promise<void> {
    const { map, zones = map.names, save: { name: save = "world", migrations = {} } = {} } = this.options;
    const leaseSeconds = setting("leaseSeconds", this.options.leaseSeconds, 10, 2, 300);
    for (const zone of zones) map.indexOf(zone);
    this.services = await openServices(this.options, this.logger);
    try {
      await this.listenAsSpare();
      const url = socketUrl(this.url).href;
      const { host, httpServer } = this.options.listen;
      const address = httpServer?.address();
      const bound = typeof address === "object" && address !== null ? address.address : host || "localhost";
      if (this.options.url === undefined && bound !== "localhost" && !isLoopback(bound))
        throw new TypeError('url: say where clients reach this process, such as "wss://zone1.example.com"');
      this.applicant = {
        save,
        holder: randomUUID(),
        url,
        leaseSeconds,
        zones,
        homes: new Homes(this.game, map),
        version: listMigrations(migrations).length,
      };
      await this.tryToServe();
    } catch (error) {
      await this.listener?.close();
      await this.services.close();
      throw error;
    }
    this.running = this.run();
  }

  private async run(): Promise<void> {
    let claimsFromMs = 0;
    let wasCutOff = false;
    while (this.stopped === undefined) {
      try {
        if (this.tenure?.zone.server.closed) {
          wasCutOff = !this.tenure.lease.isSafe;
          await this.retire(this.tenure);
        } else if (this.tenure === undefined) {
          const isWanted = await this.isWanted();
          if (wasCutOff) claimsFromMs = performance.now() + LAST_SAVES_MS;
          wasCutOff = false;
          if (isWanted && performance.now() >= claimsFromMs) await this.tryToServe();
        }
        await delay(SPARE_POLL_MS);
      } catch (err) {
        wasCutOff = true;
        this.logger.error({ err }, "could not take a zone");
        await delay(AFTER_FAILURE_MS);
      }
    }
  }

  private async isWanted(): Promise<boolean> {
    return this.applicant.zones.length > 0 && isWanted(this.services.pool, this.applicant);
  }

  private async tryToServe(): Promise<void> {
    const { services, applicant } = this;
    if (applicant.zones.length === 0) return;
    const claim = await claimZone(services.database, applicant).catch((error: unknown) =>
      Promise.reject(refusal(services.label, error)),
    );
    if (claim === undefined) return;
    const lease = new Lease(
      services.leasePool,
      [applicant.save, claim.zone, applicant.holder],
      applicant.leaseSeconds,
      this.logger,
    );
    try {
      await lease.start();
      await this.serve(claim, lease);
    } catch (error) {
      lease.end();
      await lease.release().catch(() => {});
      throw error;
    }
  }

  private async serve(claim: Claim, lease: Lease): Promise<void> {
    const zone = await openZone(this.game, this.services, claim, lease, this.options);
    await this.listenTo(zone.server, zone.doorkeeper).catch((error: unknown) => {
      zone.abandon();
      throw error;
    });
    this.tenure = { name: claim.zone, zone, lease };
    await lease.announce("serving");
    this.logger.info({ zone: claim.zone, epoch: claim.epoch }, "serving a zone");
  }

  /** Its server has closed, as when the lease has run out. */
  private async retire({ name, zone, lease }: Tenure): Promise<boolean> {
    const hasSaved = await zone.server.finished;
    lease.end();
    await lease.release().catch(() => {});
    this.tenure = undefined;
    this.logger.info({ zone: name }, "no longer serving a zone");
    if (this.stopped === undefined) await this.listenAsSpare();
    return hasSaved;
  }

  /** Stopping waits for `onClose` handlers, so one of those is given only the wait for the last save. */
  private stopOnce(waitSeconds: number, options: DrainOptions): Promise<boolean> {
    this.stopped ??= this.stop(waitSeconds, options);
    return isInCloseHandler() ? (this.server?.saved ?? Promise.resolve(true)) : this.stopped;
  }

  private async stop(waitSeconds: number, { message, restart = true }: DrainOptions): Promise<boolean> {
    // `stopped` is only set once this has returned.
    await Promise.resolve();
    await this.running;
    const { tenure } = this;
    if (tenure !== undefined && waitSeconds > 0) {
      await handOver(tenure.zone, tenure.name, tenure.lease, waitSeconds).catch((err: unknown) =>
        this.logger.error({ err }, "the zone could not be handed over"),
      );
    } else if (tenure !== undefined) {
      await quieten(tenure.zone);
    }
    await this.listener.close(message, { restart });
    const hasSaved = tenure === undefined || (await this.retire(tenure));
    await this.services.close();
    return hasSaved;
  }

  /** A spare is a way in like any other, and sends everyone on. */
  private listenAsSpare(): Promise<void> {
    const refuse = (): never => {
      throw new CloseReason("restart", NOT_SERVED);
    };
    const route = async (): Promise<string> => {
      const urls = await servedUrls(this.services.pool, this.services.save);
      return urls[Math.floor(Math.random() * urls.length)] ?? refuse();
    };
    return this.listenTo(createServer(this.game, { tickRate: 1, logger: this.logger }), {
      entrances: [],
      route,
      redeem: refuse,
    });
  }

  private async listenTo(server: Server, doorkeeper: Doorkeeper): Promise<void> {
    const { listen: options } = this.options;
    // The port that was free the first time is the one that the lease and clients know.
    const port = options.httpServer === undefined ? (this.listener?.port ?? options.port) : undefined;
    await this.listener?.close(undefined, { restart: true });
    this.listener = await listen(server, { ...options, port, doorkeeper });
  }
}

/**
 * Runs this process as part of a cluster. It takes a zone that nobody holds, or waits as a spare for one to fall free.
 * Rejects if a service cannot be reached, or the zone cannot be loaded or set up.
 */
export async function joinCluster<Data = unknown>(
  game: Game,
  options: ClusterOptions<Data>,
): Promise<ClusterProcess<Data>> {
  const process = new ClusterProcess<Data>(game, options as ClusterOptions);
  await process.start();
  return process;
}
