import { setting, show } from "../core/errors.ts";
import { type ErrorHandler, ErrorReports, guarded } from "../core/hooks.ts";
import { CloseReason } from "../link/goodbye.ts";
import type { Game } from "../schema/game.ts";
import { createServer, type Server } from "../server/server.ts";
import { type ServerOptions, type ServerSettings, serverSettings } from "../server/settings.ts";
import type { RoomListing, RoomRequest } from "./greeting.ts";
import { UNPRINTABLE } from "./guest-name.ts";
import { randomCode, readCode } from "./room-code.ts";
import { run } from "./run.ts";

const MAX_NAME_LENGTH = 64;

export interface RoomsOptions extends ServerOptions {
  /** Named and private rooms together (default 100). */
  readonly maxRooms?: number;
  /** A room closes once it has had no client for this long (default 30). */
  readonly emptySeconds?: number;
  /** Where a client goes that asks for no room (default `"lobby"`). */
  readonly defaultRoom?: string;
  /** Told of what `setup` throws. Without it, errors go to the console. */
  readonly onError?: ErrorHandler;
}

export interface Room {
  /** For a private room, its code. */
  readonly name: string;
  readonly isPrivate: boolean;
  readonly server: Server;
}

/** Gives a new room's server its world and handlers. */
export type RoomSetup = (server: Server, room: Room) => void;

/** Servers of one game that share a process. Each ticks from when it is created until it closes. */
export class Rooms {
  private readonly byName = new Map<string, Room>();
  private readonly errors = new ErrorReports();
  private closeMessage: string | undefined = undefined;
  private readonly game: Game;
  private readonly setup: RoomSetup;
  private readonly settings: ServerSettings;
  private readonly maxRooms: number;
  private readonly emptySeconds: number;
  private readonly defaultRoom: string;

  /** @internal */
  constructor(game: Game, setup: RoomSetup, options: RoomsOptions) {
    this.game = game;
    this.setup = setup;
    this.settings = serverSettings(options);
    this.maxRooms = setting("maxRooms", options.maxRooms, 100, 1, 10_000);
    this.emptySeconds = setting("emptySeconds", options.emptySeconds, 30, 0, Infinity);
    this.defaultRoom = checkedName(options.defaultRoom ?? "lobby");
    if (options.onError !== undefined) this.errors.handlers.add(options.onError);
  }

  /** Every room, private ones too. The array is the caller's own. */
  all(): Room[] {
    return [...this.byName.values()];
  }

  /** The named rooms, as `listRooms` shows them to clients. */
  list(): RoomListing[] {
    return this.all()
      .filter((room) => !room.isPrivate)
      .map(({ name, server }) => ({ name, clients: server.clientCount, maxClients: server.settings.maxClients }));
  }

  /** The room with this name or code, if there is one. */
  get(nameOrCode: string): Room | undefined {
    return this.byName.get(this.nameOf(nameOrCode));
  }

  /** Creates a named room or, without a name, a private one. Throws a `CloseReason` if it cannot. */
  create(name?: string): Room {
    if (this.closeMessage !== undefined) throw new CloseReason("shutdown", this.closeMessage);
    if (name !== undefined && this.byName.has(checkedName(name))) {
      throw new CloseReason("error", `The room ${show(name)} already exists; find it with get()`);
    }
    if (this.byName.size >= this.maxRooms) {
      throw new CloseReason("full", `The server has no space for another room (${this.maxRooms} rooms)`);
    }
    const server = createServer(this.game, this.settings);
    const room: Room = { name: name ?? this.unusedCode(), isPrivate: name === undefined, server };
    this.byName.set(room.name, room);
    server.onClose(() => this.byName.delete(room.name));
    this.setUp(room);
    this.closeWhenEmpty(server);
    run(server);
    return room;
  }

  /** Closes every room with this message, and creates no more. */
  close(message = "The server has shut down"): void {
    this.closeMessage ??= message;
    for (const { server } of this.all()) server.close(message);
  }

  /** @internal The one spelling of the room that a client asked for. */
  nameOf(requested: string = this.defaultRoom): string {
    return readCode(requested) ?? requested;
  }

  /** @internal The room that a client asked for, created if that is allowed. */
  roomFor({ room, create }: RoomRequest): Room {
    if (create === true) {
      if (room === undefined) return this.create();
      throw new CloseReason("no-such-room", "A private room cannot be named: give either room or create: true");
    }
    const name = this.nameOf(room);
    const existing = this.byName.get(name);
    if (existing !== undefined) return existing;
    if (create !== false && readCode(name) === undefined) return this.create(name);
    throw new CloseReason("no-such-room", `There is no room ${show(name)}`);
  }

  private setUp(room: Room): void {
    const message = "The server could not set up the room";
    const fail: ErrorHandler = (error, source) => {
      this.errors.report(error, source);
      room.server.close(message);
    };
    guarded(fail, "room setup", this.setup, room.server, room);
    if (room.server.closed) throw new CloseReason("error", message);
  }

  private closeWhenEmpty(server: Server): void {
    let emptyTicks = 0;
    server.onTick(() => {
      if (server.clientCount > 0) emptyTicks = 0;
      else if (++emptyTicks > this.emptySeconds * server.settings.tickRate) server.close("The room was empty");
    });
  }

  private unusedCode(): string {
    const code = randomCode();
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

export function createRooms(game: Game, setup: RoomSetup, options: RoomsOptions = {}): Rooms {
  return new Rooms(game, setup, options);
}
