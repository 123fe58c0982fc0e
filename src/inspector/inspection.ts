import { setImmediate as nextTurn } from "node:timers/promises";
import { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";
import type { Frame, Wish } from "./page/messages.ts";
import { worldView } from "./views/world.ts";
import { Watch } from "./watch.ts";
import { readWish } from "./wish.ts";

const FRAME_MS = 250;
/** Frames come less often when making them would take more of the process's time than this. */
const MOST_BUSY_SHARE = 0.03;
const LONGEST_FRAME_MS = 5000;
const MAX_ROOMS = 500;

/** One open page that has given the token. */
export interface Reader {
  readonly wish: Wish;
  /** Whether it has yet to take the last frame, in which case it gets no other. */
  readonly isBehind: boolean;
  send(text: string): void;
}

/** Shows a server, or rooms, to the pages that are open. With none open it has no timer, and nothing in any server. */
export class Inspection {
  readonly readers = new Set<Reader>();
  private readonly watches = new Map<Server, Watch>();
  private readonly ids = new WeakMap<Server, number>();
  // From the clock, so that a page which outlives the process cannot take a new world for the one it knew.
  private nextId = Date.now();
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;
  private intervalMs = FRAME_MS;
  private isBusy = false;
  private readonly target: Server | Rooms;

  constructor(target: Server | Rooms) {
    this.target = target;
  }

  /** Call it whenever a reader has come, gone or changed its wish. */
  update(): void {
    const shown = new Map<Server, Wish[]>();
    for (const reader of this.readers) {
      const [server, wish] = this.resolve(reader);
      if (server !== undefined) shown.set(server, [...(shown.get(server) ?? []), wish]);
    }
    for (const [server, watch] of this.watches) {
      if (shown.has(server)) continue;
      watch.close();
      this.watches.delete(server);
    }
    for (const [server, wishes] of shown) {
      const watch = this.watches.get(server) ?? new Watch(server, this.intervalMs / 1000);
      this.watches.set(server, watch);
      watch.follow(wishes);
    }
    if (this.readers.size === 0) {
      clearTimeout(this.timer);
      this.timer = undefined;
    } else if (!this.isBusy) {
      this.timer ??= setTimeout(() => void this.sendFrames(), this.intervalMs);
    }
  }

  private async sendFrames(): Promise<void> {
    this.update();
    this.timer = undefined;
    this.isBusy = true;
    let busyMs = 0;
    try {
      const work = this.frames();
      for (let isDone = false; !isDone; await nextTurn()) {
        const startMs = performance.now();
        isDone = work.next().done === true;
        busyMs += performance.now() - startMs;
      }
    } catch (error) {
      this.target.errors.report(error, "the inspector");
    }
    // Smoothed, so that one collection of garbage does not freeze the page.
    const wantedMs = Math.min(LONGEST_FRAME_MS, Math.max(FRAME_MS, busyMs / MOST_BUSY_SHARE));
    this.intervalMs += (wantedMs - this.intervalMs) / 4;
    this.isBusy = false;
    this.update();
  }

  private *frames(): Generator<void> {
    for (const watch of this.watches.values()) watch.turn(this.intervalMs / 1000);
    for (const reader of this.readers) {
      if (reader.isBehind) continue;
      const [server, wish] = this.resolve(reader);
      const watch = server && this.watches.get(server);
      const world = watch && (yield* worldView(this.idOf(watch.server), watch, wish));
      reader.send(JSON.stringify({ rooms: this.roomsFor(server), world } satisfies Frame));
    }
  }

  /** The server that a reader is shown, and its wish without the choices that it made in another. */
  private resolve({ wish }: Reader): [Server | undefined, Wish] {
    const { target } = this;
    const servers = target instanceof Rooms ? target.all().map(({ server }) => server) : [target];
    const chosen = servers.find((server) => this.idOf(server) === wish.world);
    return chosen === undefined ? [servers.at(0), readWish("{}")] : [chosen, wish];
  }

  private roomsFor(shown: Server | undefined): Frame["rooms"] {
    if (!(this.target instanceof Rooms)) return undefined;
    return this.target
      .all()
      .filter(({ server }, index) => index < MAX_ROOMS || server === shown)
      .map(({ name, server }) => ({ world: this.idOf(server), name, clients: server.clientCount }));
  }

  private idOf(server: Server): number {
    return this.ids.get(server) ?? (this.ids.set(server, this.nextId++).get(server) as number);
  }
}
