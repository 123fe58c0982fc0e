import type pg from "pg";
import type { Logger } from "../../core/logger.ts";

export type LeaseState = "loading" | "serving" | "draining";

interface Renewal {
  readonly zone: string;
  readonly url: string;
  readonly epoch: number;
  readonly state: LeaseState;
  readonly holder: string;
  readonly successor: string | null;
  readonly isRenewed: boolean;
  readonly gameSeconds: number;
}

const RENEW = `
  WITH renewed AS (
    UPDATE wildwire_leases SET expires = now() + $4 * interval '1 s', state = $5
    WHERE save = $1 AND zone = $2 AND holder = $3 RETURNING zone
  )
  SELECT zone, url, epoch, state, holder, successor, zone IN (SELECT zone FROM renewed) AS "isRenewed",
    extract(epoch FROM now() - origin)::float8 AS "gameSeconds"
  FROM wildwire_leases JOIN wildwire_zones USING (save, zone) JOIN wildwire_clusters USING (save)
  WHERE save = $1 AND (expires > now() OR zone = $2)`;
const RELEASE = "UPDATE wildwire_leases SET expires = now(), holder = '' WHERE save = $1 AND zone = $2 AND holder = $3";

const RENEW_EVERY_MS = 250;
/** The database counts as away once it has not answered for this long. */
const UNWELL_MS = 1000;
/** The share of a lease that its holder uses, which allows for clocks that run at different rates. */
const SAFE_SHARE = 0.9;
/** The clock is set by the quickest answer, unless that is older than this. */
const CLOCK_SAMPLE_MS = 10_000;

export async function servedUrls(pool: pg.Pool, save: string): Promise<string[]> {
  const sql = "SELECT url FROM wildwire_leases WHERE save = $1 AND expires > now() AND state <> 'loading'";
  return (await pool.query<{ url: string }>(sql, [save])).rows.map(({ url }) => url);
}

/** Keeps one process's hold on a zone, and meanwhile learns the game's time and where the other zones are. */
export class Lease {
  urls: ReadonlyMap<string, string> = new Map();
  epochs: ReadonlyMap<string, number> = new Map();
  /** Whether a spare process has offered to take the zone. */
  hasSuccessor = false;
  private state: LeaseState = "loading";
  private isLost = false;
  private isEnded = false;
  private renewedAtMs = -Infinity;
  private clock = { offsetMs: 0, roundTripMs: Infinity, atMs: -Infinity };
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;
  private hasWarned = false;
  private readonly pool: pg.Pool;
  private readonly key: readonly [save: string, zone: string, holder: string];
  private readonly seconds: number;
  private readonly logger: Logger;

  constructor(pool: pg.Pool, key: Lease["key"], seconds: number, logger: Logger) {
    this.pool = pool;
    this.key = key;
    this.seconds = seconds;
    this.logger = logger;
  }

  /** Whether no other process can have claimed the zone. It is counted from when a renewal was asked for. */
  get isSafe(): boolean {
    return !this.isLost && performance.now() - this.renewedAtMs < 1000 * SAFE_SHARE * this.seconds;
  }

  get isWell(): boolean {
    return performance.now() - this.renewedAtMs < UNWELL_MS;
  }

  /** The game's time, which all zones share, at a moment of `performance.now()`. */
  gameMsAt(nowMs: number): number {
    return nowMs + this.clock.offsetMs;
  }

  /** Renews it now, and from then on by itself. */
  async start(): Promise<void> {
    await this.renew();
    this.schedule();
  }

  /** Tells the other processes now, or with the next renewal that succeeds. */
  async announce(state: LeaseState): Promise<void> {
    this.state = state;
    await this.renew().catch(() => {});
  }

  /** Lets another process claim the zone at once. `urls` goes on being brought up to date. */
  async release(): Promise<void> {
    await this.pool.query(RELEASE, [...this.key]);
  }

  end(): void {
    this.isEnded = true;
    clearTimeout(this.timer);
  }

  private schedule(): void {
    if (this.isEnded) return;
    this.timer = setTimeout(async () => {
      await this.renew().catch((err: unknown) => {
        if (!this.hasWarned) this.logger.warn({ err }, "the lease could not be renewed");
        this.hasWarned = true;
      });
      this.schedule();
    }, RENEW_EVERY_MS);
  }

  private async renew(): Promise<void> {
    const sentAtMs = performance.now();
    const { rows } = await this.pool.query<Renewal>({
      name: "renew",
      text: RENEW,
      values: [...this.key, this.seconds, this.state],
    });
    const [, zone, holder] = this.key;
    const own = rows.find((row) => row.zone === zone);
    const others = rows.filter((row) => row.holder !== holder && row.holder !== "" && row.state !== "loading");
    this.urls = new Map(others.map((row) => [row.zone, row.url]));
    this.epochs = new Map(others.map((row) => [row.zone, row.epoch]));
    this.hasWarned = false;
    this.isLost ||= own?.isRenewed !== true;
    if (own === undefined) return;
    this.renewedAtMs = sentAtMs;
    this.hasSuccessor = own.successor !== null;
    const atMs = performance.now();
    const roundTripMs = atMs - sentAtMs;
    const isStale = atMs - this.clock.atMs > CLOCK_SAMPLE_MS && roundTripMs < 4 * this.clock.roundTripMs + 5;
    if (roundTripMs < this.clock.roundTripMs || isStale)
      this.clock = { offsetMs: 1000 * own.gameSeconds - (sentAtMs + atMs) / 2, roundTripMs, atMs };
  }
}
