import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { explained, SaveError } from "./errors.ts";
import type { Header, Row } from "./format.ts";
import type { Planner, Plans } from "./planner.ts";
import { Players } from "./players.ts";
import { Roster, type SavedPlayer } from "./roster.ts";
import type { SaveSettings } from "./settings.ts";
import type { Contents, Storage } from "./storage/storage.ts";
import { SavedWorld } from "./world.ts";
import { Writer } from "./writer.ts";

/** A server's save. It is written by itself as the game runs, and once more when the server closes. */
export class Save {
  /** Whether nothing had been saved yet, so that the game has to fill the world. */
  readonly isNew: boolean;
  /** What the save held at the start that the definitions have no place for, each as a sentence. It is all kept. */
  readonly unused: readonly string[];
  /** @internal */
  readonly world: SavedWorld;
  private readonly players: Players;
  private readonly writer: Writer;
  private readonly roster: Roster;

  /** @internal Loads `contents` into the server, after any records that `world` has, and keeps it from then on. */
  constructor(
    server: Server,
    storage: Storage,
    settings: SaveSettings,
    planner: Planner,
    contents: Contents,
    world = new SavedWorld(server, settings, planner, contents.header),
  ) {
    const report = (error: SaveError): void => server.errors.report(error, "saving");
    world.add(contents.rows);
    world.complete();
    const players = new Players(storage, planner, report);
    const source = { takeBatch: () => world.takeBatch(), written: (number: number) => players.written(number) };
    const writer = new Writer(server, storage, settings, source, contents.header?.time);
    this.world = world;
    this.players = players;
    this.writer = writer;
    this.roster = new Roster({ server, storage, planner, players, world, writer });
    this.isNew = contents.header === undefined;
    this.unused = [...planner.unused].map(
      ([sentence, count]) => `${sentence} (${count} ${count === 1 ? "record" : "records"})`,
    );
    if (this.unused.length > 0)
      server.logger.warn({ unused: this.unused }, "the save keeps data that the game no longer uses");
    let arriving: Plans | undefined;
    server.clients.keeper = {
      isReadyFor(peer: Peer): boolean {
        arriving = peer.account === undefined ? undefined : players.claim(peer, peer.account);
        return peer.account === undefined || arriving !== undefined;
      },
      bringBack(peer: Peer): void {
        if (arriving !== undefined) world.bringBack(peer, arriving, report);
        arriving = undefined;
      },
      putAway(peer: Peer): void {
        if (peer.account !== undefined) players.left(peer.account, world.putAway(peer), writer.nextNumber);
      },
      afterTick(): void {
        players.afterTick();
        writer.afterTick();
      },
      flush: () => writer.flush(),
      close: () => writer.close(),
    };
  }

  /** @internal Keeps all the records of a player who is not here, as if it had just left. */
  keep(account: string, rows: readonly Row[]): void {
    this.world.keep(rows);
    this.players.left(account, rows, this.writer.nextNumber);
  }

  /** The game time of the last save that was written: what a crash would go back to. */
  get savedTime(): number | undefined {
    return this.writer.savedTime;
  }

  /** Why the last write failed, until one succeeds. */
  get error(): SaveError | undefined {
    return this.writer.error;
  }

  /**
   * Resolves once all that has happened so far is on disk, and in a handler all that happens in its tick. It rejects if
   * the write fails, which is still tried again.
   */
  flush(): Promise<void> {
    return this.writer.flush();
  }

  /** What is saved of an account, if anything is. For a player who is online, that is as of the last save. */
  readPlayer(account: string): Promise<SavedPlayer | undefined> {
    return this.roster.read(account);
  }

  /** Goes through every account in the save, a few hundred at a time, while the game runs. */
  readPlayers(): AsyncIterable<SavedPlayer> {
    return this.roster.readAll();
  }

  /** Deletes for good all that these accounts own, unless they are online. Resolves with how many, once that is on disk. */
  deletePlayers(accounts: readonly string[]): Promise<number> {
    return this.roster.delete(accounts);
  }
}

/** Whether the records of offline players have yet to be checked against today's definitions. Throws if it is too new. */
export function needsChecking(header: Header | undefined, { migrations, definitions }: SaveSettings): boolean {
  if (header !== undefined && !(Number.isInteger(header.version) && header.version >= 0))
    throw new SaveError("corrupt", "its header is damaged; restore a backup");
  if (header !== undefined && header.version > migrations.length) {
    throw new SaveError(
      "newer",
      `it has been through migration ${header.version}, but this game has ${migrations.length}; run the newer game`,
    );
  }
  return header !== undefined && header.definitions !== definitions;
}

export function refusal(label: string, error: unknown): SaveError {
  return explained(`Cannot open ${label}, which is left as it was`, error);
}
