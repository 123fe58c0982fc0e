import { createServer, type Server, type ServerOptions } from "wildwire";
import { memorySave, type Save, SaveError } from "wildwire/saves";
import { game } from "../../../examples/frontier/game.ts";
import { type Frontier, setUpWorld } from "../../../examples/frontier/world.ts";
import { Books } from "../checks/books.ts";
import { Conversation } from "../checks/conversation.ts";
import { Keepsakes } from "../checks/keepsakes.ts";
import { Trails } from "../checks/trails.ts";
import { grantFavours } from "../play/favours.ts";
import { type Usage, watchUsage } from "../play/usage.ts";

/** Short, so that a run has time for peers to expire. */
export const TIMEOUT_SECONDS = 3;
export const RESUME_SECONDS = 5;
const CREATURES = 100;
/** Longer than a tree takes to grow back, or a wall to be rebuilt. */
const NIGHT_SECONDS = 200;

/** One server after another on the same save, and all that is checked on that side. */
export class Host {
  readonly disk = memorySave();
  readonly books = new Books();
  readonly conversation: Conversation;
  readonly errors: unknown[] = [];
  world!: Frontier;
  trails!: Trails;
  private save!: Save;
  private lastSave: Pick<Save, "savedTime" | "error"> | undefined = undefined;
  readonly keepsakes: Keepsakes;
  private readonly seed: number;
  private readonly usage: Usage;

  constructor(seed: number, usage: Usage) {
    this.seed = seed;
    this.usage = usage;
    this.keepsakes = new Keepsakes(usage);
    this.conversation = new Conversation(seed);
  }

  get server(): Server {
    return this.world.server;
  }

  async start(options: ServerOptions = {}): Promise<void> {
    const server = createServer(game, { timeoutSeconds: TIMEOUT_SECONDS, resumeSeconds: RESUME_SECONDS, ...options });
    server.onError((error) => this.isExpected(error) || this.errors.push(error));
    this.save = this.disk.open(server);
    this.lastSave = { savedTime: this.save.savedTime, error: undefined };
    this.keepsakes.watchPlayers(server);
    this.world = await setUpWorld(server, this.save, { seed: this.seed, creatureCount: CREATURES });
    this.keepsakes.follow(this.world, this.save);
    this.books.follow(this.world);
    this.conversation.follow(server);
    this.trails = new Trails(server);
    grantFavours(this.world);
    watchUsage(this.world, this.usage);
    this.world.forest.onRespawn(this.usage.counter("plants regrown"));
  }

  isExpected(error: unknown): boolean {
    return error instanceof SaveError && this.disk.isFailing;
  }

  /** Call after each tick. */
  observe(): void {
    const { savedTime, error } = this.save;
    this.trails.observe();
    if (savedTime === this.lastSave?.savedTime && error === this.lastSave?.error) return;
    this.keepsakes.remember(this.world);
    if (savedTime !== undefined) this.books.checkSave(this.disk.dump(), savedTime);
    this.lastSave = { savedTime, error };
  }

  /** Whether the save has caught up with all that happened before `time`. */
  hasSaved(time: number): boolean {
    return (this.save.savedTime ?? 0) > time;
  }

  stop(): void {
    this.disk.isFailing = false;
    this.keepsakes.remember(this.world);
    this.server.close(undefined, { restart: true });
  }

  /** Runs a server with nobody on it, at a low tick rate, for what only happens after minutes. */
  async passNight(): Promise<void> {
    await this.start({ tickRate: 1 });
    for (let tick = 0; tick < NIGHT_SECONDS; tick++) this.server.step();
    this.stop();
  }
}
