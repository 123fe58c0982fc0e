import type { Counter, Timing } from "../server/monitor/measures.ts";
import type { Server } from "../server/server.ts";
import type { Batch } from "./batch.ts";
import { explained, type SaveError } from "./errors.ts";
import type { SaveSettings } from "./settings.ts";
import { type Storage, whenDone } from "./storage/storage.ts";

const FIRST_RETRY_SECONDS = 1;
const LONGEST_RETRY_SECONDS = 30;
const CLOSING_RETRY_MS = 250;
/** Keeps a sum of times from missing its tick. */
const ROUNDING_SECONDS = 1e-6;

interface Waiter {
  /** The first save that holds what it waits for. */
  readonly saveNumber: number;
  resolve(): void;
  reject(error: unknown): void;
}

interface Destination extends Storage {
  /** Whether the world is not fit to be saved at this moment, as during a handoff. If so, it calls `write` once it is. */
  defers?(write: () => void): boolean;
  /** Calls `stop` once it will take no more writes, as when its zone has been handed over. */
  onShut?(stop: (why: SaveError) => void): void;
}

interface Source {
  takeBatch(): Batch;
  written(saveNumber: number): void;
}

/**
 * Decides when to save. There is one batch at a time, which is tried until it is written. Later changes wait as marks on
 * the world itself, so nothing piles up behind a slow or failing disk.
 */
export class Writer {
  /** The number of the next save to be taken. */
  nextNumber = 1;
  savedTime: number | undefined;
  error: SaveError | undefined = undefined;
  private batch: Batch | undefined = undefined;
  private isWriting = false;
  private wasFlushed = false;
  private readonly startTick: number;
  private failures = 0;
  private dueTime: number;
  private waiters: Waiter[] = [];
  private closed: Promise<void> | undefined = undefined;
  /** Why nothing more will be written. */
  private stoppedBy: Error | undefined = undefined;
  private readonly server: Server;
  private readonly storage: Destination;
  private readonly settings: SaveSettings;
  private readonly source: Source;
  private readonly timing: Timing;
  private readonly failureCount: Counter;

  constructor(server: Server, storage: Storage, settings: SaveSettings, source: Source, savedTime: number | undefined) {
    this.server = server;
    this.storage = storage;
    this.settings = settings;
    this.source = source;
    this.savedTime = savedTime;
    this.startTick = server.tick;
    this.dueTime = server.time + settings.autosaveSeconds;
    this.storage.onShut?.((why) => this.stop(why));
    this.timing = server.monitor.timing("save", "How long each save took to be written");
    this.failureCount = server.monitor.counter("save_failures", "Writes of a save that failed");
    server.monitor.gauge(
      "unsaved_seconds",
      "Game time since the last save that was written",
      () => server.time - (this.savedTime ?? 0),
    );
  }

  afterTick(): void {
    if (this.waiters.length > 0 || this.server.time >= this.dueTime - ROUNDING_SECONDS) this.write();
  }

  flush(): Promise<void> {
    if (this.closed !== undefined) return this.closed;
    this.wasFlushed = true;
    // In the middle of a tick, or of closing, an item may be on its way from one place to another.
    const written = this.wait(this.nextNumber, !this.server.isTicking && !this.server.closed);
    // The failure is reported anyway, so a flush that nobody awaits must not end the process.
    written.catch(() => {});
    return written;
  }

  close(): Promise<void> {
    this.closed = this.writeLast();
    return this.closed;
  }

  private async writeLast(): Promise<void> {
    const deadlineMs = performance.now() + 1000 * this.settings.closeSeconds;
    const last = this.nextNumber;
    try {
      // Before its first tick a game may still refuse the world that it was given, so the save is left as it is.
      while (this.wasFlushed || this.server.tick > this.startTick) {
        const written = this.wait(last, true);
        // Storage that answers at once is released in the same call, so that a simulation can go straight on.
        if (this.nextNumber > last && this.batch === undefined) break;
        try {
          await written;
          break;
        } catch (error) {
          if (this.stoppedBy !== undefined || performance.now() >= deadlineMs) throw error;
          await new Promise((resolve) => setTimeout(resolve, CLOSING_RETRY_MS));
        }
      }
    } finally {
      await this.storage.release();
    }
  }

  private wait(saveNumber: number, writesNow: boolean): Promise<void> {
    if (this.stoppedBy !== undefined) return Promise.reject(this.stoppedBy);
    const written = new Promise<void>((resolve, reject) => this.waiters.push({ saveNumber, resolve, reject }));
    if (writesNow) this.write();
    return written;
  }

  private write(): void {
    if (this.isWriting || this.stoppedBy !== undefined || this.storage.defers?.(() => this.write())) return;
    const startMs = performance.now();
    if (this.batch === undefined) {
      this.batch = this.source.takeBatch();
      this.nextNumber++;
      this.dueTime = this.server.time + this.settings.autosaveSeconds;
    }
    const { batch } = this;
    this.isWriting = true;
    whenDone(
      () => this.storage.write(batch),
      () => this.succeed(batch, (performance.now() - startMs) / 1000),
      (error) => this.fail(explained(`Writing to ${this.storage.label} failed`, error)),
    );
  }

  private succeed({ time }: Batch, seconds: number): void {
    const saveNumber = this.nextNumber - 1;
    if (this.failures > 0) this.server.logger.info({ failures: this.failures }, "saving works again");
    this.isWriting = false;
    this.batch = undefined;
    this.savedTime = time;
    this.error = undefined;
    this.failures = 0;
    this.timing.observe(seconds);
    this.source.written(saveNumber);
    for (const waiter of this.waiters) if (waiter.saveNumber <= saveNumber) waiter.resolve();
    this.waiters = this.waiters.filter((waiter) => waiter.saveNumber > saveNumber);
    if (this.waiters.length > 0) this.write();
  }

  /** A write that is under way may still succeed. */
  private stop(why: SaveError): void {
    const isLost = ({ saveNumber }: Waiter): boolean => !this.isWriting || saveNumber >= this.nextNumber;
    this.stoppedBy ??= why;
    for (const waiter of this.waiters.filter(isLost)) waiter.reject(why);
    this.waiters = this.waiters.filter((waiter) => !isLost(waiter));
  }

  private fail(error: SaveError): void {
    this.isWriting = false;
    this.error = error;
    this.dueTime = this.server.time + Math.min(FIRST_RETRY_SECONDS * 2 ** this.failures++, LONGEST_RETRY_SECONDS);
    this.failureCount.add();
    if (error.code === "taken") this.stoppedBy = error;
    for (const waiter of this.waiters.splice(0)) waiter.reject(error);
    // While closing, only the failure that ends the tries is reported.
    if (!this.server.closed) this.server.errors.report(error, "saving");
    // Nothing that players did from here on could be kept.
    if (error.code === "taken") this.server.close("This server no longer has its save", { restart: true });
  }
}
