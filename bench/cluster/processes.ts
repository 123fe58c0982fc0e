import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { queryPostgres } from "../../scripts/services/postgres.ts";
import { CHESTS, ITEMS_PER_CHEST, map } from "./market.ts";
import type { News, Settings } from "./zone.ts";

export interface ZoneProcess {
  readonly child: ChildProcess;
  url: string | undefined;
  zone: string | null;
  hasSprung: boolean;
}

/** The market's zone processes. */
export class Processes {
  readonly all = new Set<ZoneProcess>();
  /** What their servers' handlers threw. */
  readonly errors: string[] = [];
  private readonly settings: Settings;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  get serving(): ZoneProcess[] {
    return [...this.all].filter(({ zone }) => zone !== null);
  }

  /** Resolves once it serves a zone or is a spare. */
  start(port = 0): Promise<ZoneProcess> {
    const child = fork(new URL("zone.ts", import.meta.url), [JSON.stringify(this.settings), `${port}`], {
      execArgv: ["--conditions=wildwire-source"],
    });
    const started: ZoneProcess = { child, url: undefined, zone: null, hasSprung: false };
    this.all.add(started);
    return new Promise((resolve, reject) => {
      child.on("message", (news: News) => {
        if ("error" in news) this.errors.push(news.error);
        else if ("sprung" in news) started.hasSprung = true;
        else Object.assign(started, news);
        if ("url" in news) resolve(started);
      });
      child.on("exit", (code) => {
        this.all.delete(started);
        reject(new Error(`A zone process ended with ${code} as it started`));
      });
    });
  }

  async signal({ child }: ZoneProcess, signal: "SIGKILL" | "SIGTERM"): Promise<number | null> {
    if (child.kill(signal)) await once(child, "exit");
    return child.exitCode;
  }

  /** Starts another at the same address, as a supervisor would. Otherwise every address that a client knows could die. */
  async crashAndRestart(zone: ZoneProcess): Promise<void> {
    await this.signal(zone, "SIGKILL");
    await this.start(Number(new URL(zone.url as string).port));
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.all].map((zone) => this.signal(zone, "SIGKILL")));
  }

  /** Counts the items in the database as of one moment: in records, and in parcels on their way. */
  async audit(): Promise<{ lost: number; duplicated: number; traders: string[] }> {
    const found = await queryPostgres<{ account: string | null; data: string }>(
      this.settings.postgres,
      `SELECT account, data FROM wildwire_records
       UNION ALL SELECT row->>'account', row->>'data' FROM wildwire_parcels, json_array_elements(data::json->'rows') AS row`,
    );
    const items = found.flatMap(({ data }): number[] => JSON.parse(data).fields.items ?? JSON.parse(data).fields.bag);
    const distinct = new Set(items).size;
    const { zones = map.names } = this.settings;
    const stocked = CHESTS.filter(({ position }) => zones.includes(map.zoneAt(position)));
    const traders = found.flatMap(({ account }) => account ?? []).sort();
    return { lost: stocked.length * ITEMS_PER_CHEST - distinct, duplicated: items.length - distinct, traders };
  }
}
