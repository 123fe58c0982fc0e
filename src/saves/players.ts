import { show } from "../core/errors.ts";
import { CloseReason } from "../link/goodbye.ts";
import type { Peer } from "../server/peer.ts";
import { explained, type SaveError } from "./errors.ts";
import type { Row } from "./format.ts";
import type { Planner, Plans } from "./planner.ts";
import { checkAccount, type Storage, whenDone } from "./storage/storage.ts";

/** While writes fail, no new player is let in once this many have left whose entities are only in memory. */
const MAX_UNWRITTEN = 10_000;

interface Reading {
  result?: { readonly rows: readonly Row[] } | { readonly error: unknown };
  isWanted: boolean;
}

/** Finds each joining player's records. Only those of players who are joining, or have just left, are in memory. */
export class Players {
  /** Those who have left since the last save that was written. Storage is out of date about them, so it is not asked. */
  private readonly unwritten = new Map<string, { readonly rows: readonly Row[]; readonly saveNumber: number }>();
  private readonly readings = new Map<string, Reading>();
  private readonly storage: Storage;
  private readonly planner: Planner;
  private readonly report: (error: SaveError) => void;

  constructor(storage: Storage, planner: Planner, report: (error: SaveError) => void) {
    this.storage = storage;
    this.planner = planner;
    this.report = report;
  }

  /** What the peer must now be given; `undefined` if it has to wait, or has been refused. */
  claim(peer: Peer, account: string): Plans | undefined {
    try {
      const rows = this.unwritten.get(account)?.rows ?? this.read(account);
      if (rows === undefined) return undefined;
      const plans = this.planner.plan(rows);
      this.unwritten.delete(account);
      this.readings.delete(account);
      return plans;
    } catch (error) {
      // To let it in with nothing would look like a loss, and the game would start it afresh.
      peer.connection.disconnect(new CloseReason("error", "The server could not load this player; try again later"));
      this.readings.delete(account);
      this.report(explained(`The account ${show(account)} could not be loaded from ${this.storage.label}`, error));
      return undefined;
    }
  }

  /** `saveNumber` is that of the save which will hold `rows`. */
  left(account: string, rows: readonly Row[], saveNumber: number): void {
    this.unwritten.set(account, { rows, saveNumber });
    this.readings.delete(account);
  }

  /** The rows of one who has left, while storage is out of date about them. */
  unwrittenOf(account: string): readonly Row[] | undefined {
    return this.unwritten.get(account)?.rows;
  }

  written(saveNumber: number): void {
    for (const [account, player] of this.unwritten) if (player.saveNumber <= saveNumber) this.unwritten.delete(account);
  }

  /** Drops what was read for clients that have given up. */
  afterTick(): void {
    if (this.readings.size === 0) return;
    for (const [account, reading] of this.readings) {
      if (!reading.isWanted && reading.result !== undefined) this.readings.delete(account);
      reading.isWanted = false;
    }
  }

  private read(account: string): readonly Row[] | undefined {
    const reading = this.readings.get(account) ?? this.startReading(account);
    reading.isWanted = true;
    if (reading.result !== undefined && "error" in reading.result) throw reading.result.error;
    return reading.result?.rows;
  }

  private startReading(account: string): Reading {
    checkAccount(account);
    if (this.unwritten.size + this.readings.size >= MAX_UNWRITTEN)
      throw new RangeError(`${MAX_UNWRITTEN} players are waiting to be read or written`);
    const reading: Reading = { isWanted: true };
    this.readings.set(account, reading);
    whenDone(
      () => this.storage.readPlayer(account),
      (rows) => Object.assign(reading, { result: { rows } }),
      (error) => Object.assign(reading, { result: { error } }),
    );
    return reading;
  }
}
