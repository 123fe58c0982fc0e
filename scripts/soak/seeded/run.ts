import { crc32 } from "node:zlib";
import { Random } from "wildwire";
import { type Simulation, simulate } from "wildwire/testing";
import { metresBetween } from "../../../examples/frontier/land/space.ts";
import { demand, Fault } from "../checks/fault.ts";
import { checkSecrets, MirrorCheck } from "../checks/mirrors.ts";
import { SceneryCheck } from "../checks/scenery.ts";
import type { Viewer } from "../checks/sight.ts";
import { SolidsCheck } from "../checks/solids.ts";
import type { Settler } from "../play/settler.ts";
import { Usage } from "../play/usage.ts";
import { Host } from "./host.ts";
import { MISHAPS, weather } from "./mishaps.ts";
import { Seat, type Table } from "./seat.ts";

export interface RunOptions {
  /** Each is a storm, and then a calm that ends in every check. */
  readonly rounds?: number;
  readonly stormSeconds?: number;
  /** Told of each mishap. */
  readonly log?: (line: string) => void;
}

export interface Outcome {
  readonly usage: Usage;
  /** Of every packet that the server sent, so two runs with the same one went alike. */
  readonly checksum: number;
}

const SEATS = 6;
const TICK_RATE = 30;
const MISHAPS_PER_SECOND = 1.8;
const CALM_ROUND_TRIP_MS = 60;
/** For everyone to be back, with all of its quests. */
const LONGEST_RECOVERY_SECONDS = 40;
/** For what was under way to end: a swing, a stand-in's wait, a wall's fetch. */
const QUIET_SECONDS = 3;
/** How old a client's world may be: half a second to notice a small move, a quarter between distant updates, and the link. */
const STALEST_SECONDS = 1;

const DECK = Object.entries(MISHAPS).flatMap((entry) => Array<typeof entry>(entry[1].weight).fill(entry));

/** One seed's world, from its first tick to its last check. */
class Run implements Table {
  readonly seed: number;
  readonly host: Host;
  readonly usage = new Usage();
  readonly seats: readonly Seat[] = Array.from({ length: SEATS }, (_, index) => new Seat(this, index));
  net!: Simulation;
  isResting = false;
  checksum = 0;
  private undoings: { readonly time: number; undo(): void }[] = [];
  private readonly recordings = new WeakMap<object, ReturnType<Simulation["record"]>>();
  /** The mishaps that are still to come, before any comes again. */
  private readonly deck: typeof DECK = [];
  private readonly random: Random;
  private readonly log: RunOptions["log"];

  constructor(seed: number, log: RunOptions["log"]) {
    this.seed = seed;
    this.log = log;
    this.random = new Random(~seed);
    this.host = new Host(seed, this.usage);
    for (const name of Object.keys(MISHAPS)) this.usage.note(name, false);
  }

  async start(): Promise<void> {
    await this.host.start();
    this.net = simulate(this.host.server, { seed: this.seed });
    for (const seat of this.seats) await seat.logIn(weather(this.random));
  }

  async storm(seconds: number): Promise<void> {
    this.isResting = false;
    for (const { client } of this.seats) this.net.setConditions(weather(this.random), client);
    for (let tick = 0; tick < seconds * TICK_RATE; tick++) {
      if (this.random.chance(MISHAPS_PER_SECOND / TICK_RATE)) await this.strike();
      await this.step();
    }
  }

  async calm(): Promise<void> {
    const { net, host, seats } = this;
    this.log?.(`${net.time.toFixed(2)} s: calm`);
    this.isResting = true;
    for (const { undo } of this.undoings.splice(0)) undo();
    net.heal();
    net.setConditions({ roundTripMs: CALM_ROUND_TRIP_MS });
    const isLate = (seat: Seat): boolean =>
      seat.peer?.away !== false || seat.settler?.questLog.transfer?.outcome !== "done";
    const endTime = net.time + LONGEST_RECOVERY_SECONDS;
    // A connection that was cut without a word looks well until it times out, which is within the quiet time.
    for (
      let quietTicks = 0;
      quietTicks <= QUIET_SECONDS * TICK_RATE;
      quietTicks = seats.some(isLate) ? 0 : quietTicks + 1
    ) {
      demand(net.time < endTime, () => `${seats.find(isLate)?.name} has not recovered`);
      await this.step();
    }
    await this.checkClients();
    host.books.checkWorld(host.server, host.disk.dump());
  }

  close(): void {
    for (const { client } of this.seats) client?.close();
    this.host.disk.crash();
  }

  private async strike(): Promise<void> {
    const { random, net, host, usage, seed, seats, isResting } = this;
    if (this.deck.length === 0) this.deck.push(...DECK);
    const [[name, mishap]] = this.deck.splice(Math.floor(random.between(0, this.deck.length)), 1);
    const seat = random.pick(seats);
    const undoAfter = (seconds: number, undo: () => void): void =>
      void this.undoings.push({ time: net.time + seconds, undo });
    const scene = { net, host, usage, seed, seats, isResting, random, seat, undoAfter };
    if (mishap.suits?.(scene) === false) return;
    this.log?.(`${net.time.toFixed(2)} s: ${name}, ${seat.name} (${seat.link})`);
    usage.note(name, true);
    await mishap.strike(scene);
  }

  private async step(): Promise<void> {
    const { net, host } = this;
    for (const { time, undo } of this.undoings) if (time <= net.time) undo();
    this.undoings = this.undoings.filter(({ time }) => time > net.time);
    for (const seat of this.seats) {
      if (seat.client.closeReason !== undefined && net.time >= seat.returnTime)
        await seat.logIn(this.isResting ? {} : weather(this.random));
      this.addUp(seat);
    }
    try {
      net.step();
    } catch (error) {
      if (!host.isExpected(error)) throw error;
    }
    if (host.errors.length > 0) throw host.errors[0];
    host.observe();
    // One client in each tick keeps this cheap.
    const seat = this.seats[host.server.tick % SEATS];
    about(seat, () => {
      checkSecrets(seat.client);
      // While it rejoins, it may have either server's world.
      if (seat.client.connected && !seat.client.away) seat.trails?.check(seat.client);
    });
  }

  private addUp({ client }: Seat): void {
    const recording = this.recordings.get(client) ?? this.net.record(client);
    this.recordings.set(client, recording);
    for (const packet of recording.toClient.splice(0)) this.checksum = crc32(packet, this.checksum);
    recording.toServer.length = 0;
  }

  private async checkClients(): Promise<void> {
    const { host, seats, usage } = this;
    const viewers = seats.map(({ peer }) => peer?.viewTarget as Viewer);
    const mirrors = new MirrorCheck(host.server, viewers);
    const scenery = new SceneryCheck(host.world, viewers);
    const starts = viewers.map(({ position }) => ({ position: { ...position } }));
    const solids = viewers.map(({ position }) => new SolidsCheck(position));
    for (let tick = 0; tick < STALEST_SECONDS * TICK_RATE; tick++) {
      await this.step();
      mirrors.observe();
      scenery.observe();
      if (tick === 0 || tick === STALEST_SECONDS * TICK_RATE - 1)
        for (const each of solids) each.observe(host.world.physics);
    }
    for (const unsubscribe of scenery.subscriptions) unsubscribe();
    for (const [i, seat] of seats.entries()) {
      const [viewer, settler, { peer }] = [viewers[i], seat.settler as Settler, seat];
      about(seat, () => {
        demand(peer?.viewTarget === viewer, () => "it lost its connection on a sound link");
        mirrors.check(seat.client, viewer, usage);
        seat.checkCallbacks();
        seat.checkDrawing();
        scenery.checkForest(settler, viewer, seat.physics !== undefined, usage);
        scenery.checkWalls(settler, usage);
        host.conversation.check(settler, peer);
        if (metresBetween(viewer, starts[i]) > 0.001) return;
        checkPrediction(settler, viewer);
        scenery.checkTrunks(host.world.physics, viewer, host.keepsakes.felled, usage);
        if (seat.physics === undefined) return;
        scenery.checkTrunks(seat.physics, viewer, host.keepsakes.felled, usage);
        solids[i].check(seat.physics, usage);
      });
    }
  }
}

/** For a character that has been standing still. */
function checkPrediction({ prediction: { state }, abilities: { own } }: Settler, viewer: Viewer): void {
  const metres = state ? metresBetween(state, viewer) : Infinity;
  demand(metres < 0.05, () => `it predicts that it is ${metres.toFixed(2)} m from where it stands`);
  demand(own?.has({ any: ["State.Attacking", "State.Dashing"] }) === false, () => "it is stuck in an ability");
}

function about({ name, link }: Seat, check: () => void): void {
  try {
    check();
  } catch (error) {
    if (error instanceof Fault) error.message = `${name} (${link}): ${error.message}`;
    throw error;
  }
}

/** Rejects with the first thing that goes wrong. The same seed and options always give the same run. */
export async function runSeed(seed: number, { rounds = 2, stormSeconds = 11, log }: RunOptions = {}): Promise<Outcome> {
  const run = new Run(seed, log);
  try {
    await run.start();
    for (let round = 0; round < rounds; round++) {
      await run.storm(stormSeconds);
      await run.calm();
    }
    return { usage: run.usage, checksum: run.checksum };
  } catch (cause) {
    const message = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`Seed ${seed} failed at ${run.net?.time.toFixed(2)} s. ${message}`, { cause });
  } finally {
    run.close();
  }
}
