import { setting, show } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import { type Logger, withFields } from "../core/logger.ts";
import { type CloseOptions, CloseReason, shutdownReason } from "../link/goodbye.ts";
import type { Game } from "../schema/game.ts";
import { createServer, type Server } from "../server/server.ts";
import { type ServerOptions, type ServerSettings, serverSettings } from "../server/settings.ts";
import type { RoomListing, RoomRequest } from "./greeting.ts";
import { UNPRINTABLE } from "./guest-name.ts";
import { type Draw, randomCode, readCode } from "./room-code.ts";
import { run } from "./run.ts";

const MAX_NAME_LENGTH = 64;

export interface RoomsOptions extends ServerOptions {
  /** Named and private rooms together (default 100). */
  readonly maxRooms?: number;
  /** A room closes once it has had no client for this long (default 30), unless the server named it in `create`. */
  readonly emptySeconds?: number;
  /** Where a client goes that asks for no room (default `"lobby"`). */
  readonly defaultRoom?: string;
  /** Told of what `setup` throws. Without it, errors go to the logger. */
  readonly onError?: ErrorHandler;
}

export interface Room<Data = unknown> {
  /** For a private room, its code. */
  readonly name: string;
  readonly isPrivate: boolean;
  readonly server: Server<Data>;
}

/** Gives a new room's server its world and handlers. If it returns a promise, the first tick waits for that. */
export type RoomSetup<Data = unknown> = (server: Server<Data>, room: Room<Data>) => void;

/** Servers of one game that share a process. Each ticks from when it is created until it closes. */
export class Rooms<Data = unknown> {
  private readonly byName = new Map<string, Room<Data>>();
  /** @internal */
  readonly errors = new ErrorReports();
  private readonly createHooks = new Hooks<[Room]>("onCreate", this.errors.report);
  /** Those that are open, or whose close hooks are still at work. */
  private readonly unfinished = new Set<Server>();
  private announceClose!: () => void;
  /** Resolves after `close`, once every room has finished: with false if a close handler failed meanwhile. */
  readonly finished: Promise<boolean> = new Promise<void>((resolve) => {
    this.announceClose = resolve;
  }).then(async () => {
    const outcomes = await Promise.all([...this.unfinished].map((server) => server.finished));
    return !outcomes.includes(false);
  });
  private closeReason: CloseReason | undefined = undefined;
  private privateCount = 0;
  /** Each stops one room's ticking in real time. */
  private readonly stoppers = new Map<Server, () => void>();
  private simulatedDraw: Draw | undefined = undefined;
  /** @internal */
  readonly game: Game;
  private readonly setup: RoomSetup;
  /** @internal */
  readonly settings: ServerSettings;
  private readonly maxRooms: number;
  private readonly emptySeconds: number;
  private readonly defaultRoom: string;

  /** @internal */
  constructor(game: Game, setup: RoomSetup<Data>, options: RoomsOptions) {
    this.game = game;
    this.setup = setup as RoomSetup;
    this.settings = serverSettings(options);
    this.maxRooms = setting("maxRooms", options.maxRooms, 100, 1, 10_000);
    this.emptySeconds = setting("emptySeconds", options.emptySeconds, 30, 0, Infinity);
    this.defaultRoom = checkedName(options.defaultRoom ?? "lobby");
    this.errors.logger = this.logger;
    if (options.onError !== undefined) this.errors.handlers.add(options.onError);
  }

  get logger(): Logger {
    return this.settings.logger;
  }

  get closed(): boolean {
    return this.closeReason !== undefined;
  }

  /** Called for each room before its `setup`, starting with those already there. */
  onCreate(handler: (room: Room<Data>) => unknown): Unsubscribe {
    for (const room of this.all()) guarded(this.errors.report, "onCreate", handler, room);
    return this.createHooks.add(handler as never);
  }

  /** Every room, private ones too. The array is the caller's own. */
  all(): Room<Data>[] {
    return [...this.byName.values()];
  }

  /** The named rooms, as `listRooms` shows them to clients. */
  list(): RoomListing[] {
    return this.all()
      .filter((room) => !room.isPrivate)
      .map(({ name, server }) => ({ name, clients: server.clientCount, maxClients: server.settings.maxClients }));
  }

  /** The room with this name or code, if there is one. */
  get(nameOrCode: string): Room<Data> | undefined {
    return this.byName.get(this.nameOf(nameOrCode));
  }

  /**
   * Creates a named room, which stays open while empty unless it is given `emptySeconds`, or without a name a private one.
   * Throws a `CloseReason` if it cannot.
   */
  create(name?: string, options: Pick<RoomsOptions, "emptySeconds"> = {}): Room<Data> {
    const usualSeconds = name === undefined ? this.emptySeconds : Infinity;
    const emptySeconds = setting("emptySeconds", options.emptySeconds, usualSeconds, 0, Infinity);
    if (this.closeReason !== undefined) throw this.closeReason;
    if (name !== undefined && this.byName.has(checkedName(name))) {
      throw new CloseReason("error", `The room ${show(name)} already exists; find it with get()`);
    }
    if (this.byName.size >= this.maxRooms) {
      throw new CloseReason("full", `The server has no space for another room (${this.maxRooms} rooms)`);
    }
    // A private room's code lets anyone in, so it stays out of the log.
    const logger = withFields(this.logger, { room: name ?? `private #${++this.privateCount}` });
    const server = createServer<Data>(this.game, { ...this.settings, logger });
    const room: Room<Data> = { name: name ?? this.unusedCode(), isPrivate: name === undefined, server };
    this.unfinished.add(server);
    void server.finished.then(() => this.closed || this.unfinished.delete(server));
    this.byName.set(room.name, room);
    server.onClose(() => {
      this.byName.delete(room.name);
      this.stoppers.delete(server);
    });
    this.createHooks.call(room);
    this.setUp(room);
    this.closeWhenEmpty(server, emptySeconds);
    if (this.simulatedDraw === undefined) this.stoppers.set(server, run(server));
    return room;
  }

  /** Closes every room with this message, and creates no more. */
  close(message?: string, options?: CloseOptions): void {
    this.closeReason ??= shutdownReason(message, options);
    for (const { server } of this.all()) server.close(message, options);
    this.announceClose();
  }

  /** @internal After `close`: resolves once each room's last save has been written or has failed. */
  get saved(): Promise<boolean> {
    return Promise.all([...this.unfinished].map((server) => server.saved)).then((all) => !all.includes(false));
  }

  /** @internal From now on a simulation steps every room, and draws the codes. */
  leaveToSimulation(draw: Draw): void {
    this.simulatedDraw = draw;
    for (const stop of this.stoppers.values()) stop();
  }

  /** @internal The one spelling of the room that a client asked for. */
  nameOf(requested: string = this.defaultRoom): string {
    return readCode(requested) ?? requested;
  }

  /** @internal Whether a client asks for a room that is not there yet, and that it may create. */
  wouldCreate({ room, create }: RoomRequest): boolean {
    const name = this.nameOf(room);
    return create ?? (!this.byName.has(name) && readCode(name) === undefined);
  }

  /** @internal The room that a client asked for, created if that is allowed. */
  roomFor({ room, create }: RoomRequest): Room<Data> {
    if (create === true) {
      if (room === undefined) return this.create();
      throw new CloseReason("no-such-room", "A private room cannot be named: give either room or create: true");
    }
    const name = this.nameOf(room);
    if (this.wouldCreate({ room, create })) return this.create(name, { emptySeconds: this.emptySeconds });
    const existing = this.byName.get(name);
    if (existing !== undefined) return existing;
    throw new CloseReason("no-such-room", `There is no room ${show(name)}`);
  }

  private setUp(room: Room): void {
    const message = "The server could not set up the room";
    const fail: ErrorHandler = (error, source) => {
      this.errors.report(error, source);
      room.server.close(message);
    };
    guarded(fail, "room setup", () => {
      const result: unknown = this.setup(room.server, room);
      if (!(result instanceof Promise)) return undefined;
      room.server.isHeld = true;
      return result.then(() => {
        room.server.isHeld = false;
      });
    });
    if (room.server.closed) throw new CloseReason("error", message);
  }

  private closeWhenEmpty(server: Server, emptySeconds: number): void {
    let emptyTicks = 0;
    server.onTick(() => {
      if (server.clientCount > 0) emptyTicks = 0;
      else if (++emptyTicks > emptySeconds * server.settings.tickRate) server.close("The room was empty");
    });
  }

  private unusedCode(): string {
    const code = randomCode(this.simulatedDraw);
    return this.byName.has(code) ? this.unusedCode() : code;
  }
}

function checkedName(name: string): string {
  const refusal = (rule: string): CloseReason =>
    new CloseReason("no-such-room", `${show(name)}: a room's name ${rule}`);
  if (name.length === 0 || name.length > MAX_NAME_LENGTH) throw refusal(`must have 1 to ${MAX_NAME_LENGTH} characters`);
  if (name.search(UNPRINTABLE) >= 0) throw refusal("cannot have control characters");
  if (readCode(name) !== undefined) throw refusal("cannot look like a private room's code");
  return name;
}

/** Runs a server for each room, behind one `listen`. `setup` runs once for each, before its first tick. */
export function createRooms<Data = unknown>(
  game: Game,
  setup: RoomSetup<Data>,
  options: RoomsOptions = {},
): Rooms<Data> {
  return new Rooms(game, setup, options);
}
