import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { show } from "../../core/errors.ts";
import type { Server } from "../../server/server.ts";
import type { Batch } from "../batch.ts";
import { SaveError } from "../errors.ts";
import type { Header, Row } from "../format.ts";
import { IN_USE } from "./database.ts";
import { unflattened } from "./flat-rows.ts";
import type { Ledger } from "./ledger.ts";
import type { Storage } from "./storage.ts";
import { type Address, Thread } from "./thread.ts";

/** The saves of one database share its thread, its connection and, in SQLite, its lock. */
interface Shared {
  readonly thread: Thread<Ledger>;
  readonly holders: Map<string, { readonly server: Server; readonly released: Promise<void> }>;
}

const sharedByLocation = new Map<string, Shared>();

/** One save in SQLite or PostgreSQL, as the main thread sees it. */
export class DatabaseStorage implements Storage {
  readonly label: string;
  private shared: Shared | undefined = undefined;
  private announceRelease = (): void => {};
  private revision = 0;
  private readonly writer = randomUUID();
  private readonly address: Address;
  private readonly name: string;

  constructor(location: string | URL, name: string) {
    this.address = addressOf(location);
    this.name = name;
    this.label = `the save ${show(name)} in ${describe(this.address)}`;
  }

  async open(server: Server): Promise<Header | undefined> {
    const { address, name } = this;
    const findHolder = () => sharedByLocation.get(address.location)?.holders.get(name);
    // A room may be asked for again while its last save is still being written.
    for (let holder = findHolder(); holder !== undefined; holder = findHolder()) {
      if (!holder.server.closed) throw new SaveError("in-use", IN_USE);
      await holder.released;
    }
    this.shared = sharedByLocation.get(address.location) ?? {
      thread: new Thread<Ledger>(import.meta.url, address),
      holders: new Map(),
    };
    sharedByLocation.set(address.location, this.shared);
    const released = new Promise<void>((announce) => {
      this.announceRelease = announce;
    });
    this.shared.holders.set(name, { server, released });
    const { header, revision } = await this.thread.call("open", name);
    this.revision = revision;
    return header;
  }

  /** Goes through the world's records a page at a time. The thread reads each while the one before is visited. */
  async visitWorld(visit: (rows: Row[]) => void): Promise<void> {
    let reading = this.thread.call("readWorld", this.name, "");
    for (let rows = unflattened(await reading); rows.length > 0; rows = unflattened(await reading)) {
      reading = this.thread.call("readWorld", this.name, rows[rows.length - 1].id);
      // Nothing waits for it if `visit` throws.
      reading.catch(() => {});
      visit(rows);
    }
  }

  readAccounts(after: string | undefined): Promise<Row[]> {
    return this.thread.call("readAccounts", this.name, after);
  }

  readPlayers(afterId: string): Promise<Row[]> {
    return this.thread.call("readPlayers", this.name, afterId);
  }

  readPlayer(account: string): Promise<Row[]> {
    return this.thread.call("readPlayer", this.name, account);
  }

  async write(batch: Batch): Promise<void> {
    const { name: save, writer, revision } = this;
    await this.thread.call("write", { save, writer, revision }, batch);
    this.revision++;
  }

  async release(): Promise<void> {
    if (this.shared === undefined) return;
    const { thread, holders } = this.shared;
    // If these fail, the connection has gone, and its locks with it.
    await thread.call("release", this.name).catch(() => {});
    holders.delete(this.name);
    if (holders.size === 0) await thread.call("close").catch(() => {});
    // Another save may have come meanwhile, and had the database opened again.
    const isLast = holders.size === 0 && sharedByLocation.get(this.address.location) === this.shared;
    if (isLast) sharedByLocation.delete(this.address.location);
    this.announceRelease();
    if (isLast) await thread.end();
  }

  private get thread(): Thread<Ledger> {
    return (this.shared as Shared).thread;
  }
}

function addressOf(given: string | URL): Address {
  const location = given instanceof URL ? given.href : given;
  if (typeof location !== "string" || location === "" || location === ":memory:")
    throw new TypeError(
      `openSave: ${show(given)} is not a file's path or a postgres:// URL; tests can use memorySave()`,
    );
  if (/^postgres(ql)?:\/\//i.test(location)) return { kind: "postgres", location };
  if (location.startsWith("file:")) return { kind: "sqlite", location: fileURLToPath(location) };
  const scheme = /^\s*([a-z][a-z\d+]+):\/\//i.exec(location)?.[1];
  if (scheme !== undefined)
    throw new TypeError(`openSave: it takes a file's path or a postgres:// URL, not ${scheme}://`);
  return { kind: "sqlite", location: resolve(location) };
}

/** A URL may hold a password, in its query too. */
export function describe({ kind, location }: Address): string {
  if (kind === "sqlite") return location;
  const url = URL.canParse(location) ? new URL(location) : undefined;
  // A password with a bare "/", "?" or "#" in it is read as a port and a path.
  const isMisread = url === undefined || `${url.pathname}${url.search}${url.hash}`.includes("@");
  return isMisread ? "PostgreSQL" : `PostgreSQL at ${url.host}${url.pathname}`;
}
