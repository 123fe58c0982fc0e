import { show } from "../core/errors.ts";
import type { Server } from "../server/server.ts";
import { explained } from "./errors.ts";
import type { Row } from "./format.ts";
import type { SavedEntity } from "./migrations.ts";
import type { Planner } from "./planner.ts";
import type { Players } from "./players.ts";
import { checkAccount, type Storage } from "./storage/storage.ts";
import type { SavedWorld } from "./world.ts";
import type { Writer } from "./writer.ts";

/** What a save holds of one account. */
export interface SavedPlayer {
  readonly account: string;
  /** Game time since the player was last here, which is 0 for one who is online. A record may not say. */
  readonly awaySeconds: number | undefined;
  /** Their stored data, after the game's migrations. Editing it changes nothing. */
  readonly entities: readonly SavedEntity[];
}

interface Parts {
  readonly server: Server;
  readonly storage: Storage;
  readonly planner: Planner;
  readonly players: Players;
  readonly world: SavedWorld;
  readonly writer: Writer;
}

/** Few enough that a player who joins meanwhile hardly waits. */
const ACCOUNTS_PER_DELETION = 500;

/** Reads and deletes the records of players, for the game's own code. */
export class Roster {
  private readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  async read(account: string): Promise<SavedPlayer | undefined> {
    checkAccount(account);
    const rows = this.parts.players.unwrittenOf(account) ?? (await this.storage.readPlayer(account));
    return this.describe(account, rows, this.online());
  }

  async *readAll(): AsyncGenerator<SavedPlayer> {
    await this.parts.writer.flush();
    for (let after: string | undefined; ; ) {
      const byAccount = new Map<string, Row[]>();
      for (const row of await this.wholeStorage.readAccounts(after)) {
        after = row.account as string;
        if (byAccount.get(after)?.push(row) === undefined) byAccount.set(after, [row]);
      }
      if (byAccount.size === 0) return;
      const online = this.online();
      yield* [...byAccount].flatMap(([account, rows]) => this.describe(account, rows, online) ?? []);
    }
  }

  async delete(accounts: readonly string[]): Promise<number> {
    if (!Array.isArray(accounts)) throw new TypeError(`deletePlayers: ${show(accounts)} is not an array of accounts`);
    for (const account of accounts) checkAccount(account);
    const { writer } = this.parts;
    const distinct = [...new Set(accounts)];
    let count = 0;
    await writer.flush();
    for (let first = 0; first < distinct.length; first += ACCOUNTS_PER_DELETION) {
      const some = distinct.slice(first, first + ACCOUNTS_PER_DELETION);
      count += (await Promise.all(some.map((account) => this.deleteOne(account)))).filter(Boolean).length;
      await writer.flush();
    }
    return count;
  }

  private async deleteOne(account: string): Promise<boolean> {
    const { server, players, world, writer } = this.parts;
    const rows = await this.wholeStorage.readPlayer(account);
    // One who has been here since the last save has other records by now.
    const hasReturned =
      players.unwrittenOf(account) !== undefined || server.peers.some((peer) => peer.account === account);
    if (rows.length === 0 || hasReturned || server.closed) return false;
    world.discard(rows);
    players.left(account, [], writer.nextNumber);
    return true;
  }

  private get storage(): Storage {
    if (this.parts.server.closed) throw new Error("This server has closed, and no longer has its save");
    return this.parts.storage;
  }

  private get wholeStorage(): Required<Storage> {
    const { storage } = this;
    if (storage.readAccounts !== undefined) return storage as Required<Storage>;
    throw new Error("A zone cannot list or delete players, since they may be playing in another");
  }

  private online(): Set<string | undefined> {
    return new Set(this.parts.server.peers.map(({ account }) => account));
  }

  private describe(account: string, stored: readonly Row[], online: Set<string | undefined>): SavedPlayer | undefined {
    const { server, planner, players } = this.parts;
    const entities: SavedEntity[] = [];
    let seenTime = online.has(account) ? server.time : -Infinity;
    for (const row of players.unwrittenOf(account) ?? stored) {
      try {
        const saved = planner.read(row);
        if (saved === undefined || !("fields" in saved)) continue;
        entities.push({ type: saved.type, fields: saved.fields, aside: saved.aside });
        seenTime = Math.max(seenTime, saved.seen ?? -Infinity);
      } catch (error) {
        throw explained(`${row.type} ${row.id} of the account ${show(account)}`, error);
      }
    }
    if (entities.length === 0) return undefined;
    return { account, awaySeconds: seenTime === -Infinity ? undefined : Math.max(0, server.time - seenTime), entities };
  }
}
