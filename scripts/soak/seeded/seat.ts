import type { Client, Peer } from "wildwire";
import { defineBot, playBot } from "wildwire/bots";
import type { Physics } from "wildwire/physics";
import type { JoinOptions, Simulation } from "wildwire/testing";
import { game } from "../../../examples/frontier/game.ts";
import { createSolids } from "../../../examples/frontier/land/solids.ts";
import { followForest } from "../checks/drawing.ts";
import { demand } from "../checks/fault.ts";
import { followCallbacks } from "../checks/mirrors.ts";
import { forbidDrift } from "../checks/scenery.ts";
import type { Trails } from "../checks/trails.ts";
import { live } from "../play/errands.ts";
import { Settler } from "../play/settler.ts";
import type { Usage } from "../play/usage.ts";
import { type Host, TIMEOUT_SECONDS } from "./host.ts";

export const LINKS = ["websocket and udp", "websocket", "datagrams"] as const;
/** What a mishap can end a connection with. Any other, such as `malformed` or `limit`, is a fault. */
const FAIR_ENDS = ["left", "kicked", "replaced", "restart", "lost", "timeout"];

export interface Table {
  readonly net: Simulation;
  readonly host: Host;
  readonly usage: Usage;
  readonly seed: number;
  readonly isResting: boolean;
  readonly seats: readonly Seat[];
}

/** One account, played by one client after another. */
export class Seat {
  readonly name: string;
  readonly link: (typeof LINKS)[number];
  client!: Client;
  /** Absent until its client has connected. */
  settler: Settler | undefined = undefined;
  /** Every second seat predicts its steps, as a page does. */
  physics: Physics | undefined = undefined;
  /** Of the server whose world its client has. */
  trails: Trails | undefined = undefined;
  checkCallbacks!: () => void;
  checkDrawing!: () => void;
  /** It stays closed until this time of the simulation. */
  returnTime = 0;
  private logins = 0;
  private readonly index: number;
  private readonly table: Table;

  constructor(table: Table, index: number) {
    this.table = table;
    this.index = index;
    this.name = `Settler ${index + 1}`;
    this.link = LINKS[index % LINKS.length];
  }

  /** Its peer on the present server, while its client has that one's world. */
  get peer(): Peer | undefined {
    const { client, name } = this;
    if (!client.connected || client.away || this.trails !== this.table.host.trails) return undefined;
    return this.table.host.server.peers.find(({ account, id }) => account === name && id === client.peerId);
  }

  async logIn(options: JoinOptions): Promise<void> {
    const { net, host, usage, seed } = this.table;
    const reconnect = this.link !== "datagrams";
    const client = net.join({
      name: this.name,
      account: this.name,
      reconnect,
      timeoutSeconds: TIMEOUT_SECONDS,
      ...options,
    });
    const physics = this.index % 2 === 0 ? await createSolids(client) : undefined;
    Object.assign(this, {
      client,
      physics,
      settler: undefined,
      trails: host.trails,
      checkCallbacks: followCallbacks(client),
    });
    if (this.link === "websocket and udp") net.setUdp(client, "open");
    forbidDrift(client);
    client.onReset(() => {
      if (this.client === client) this.trails = host.trails;
    });
    client.onError((error) => host.errors.push(error));
    client.onBack((how) => {
      usage.note("resumes", how === "resumed");
      usage.note("rejoins", how === "rejoined");
    });
    client.onDisconnect(({ code, message }) => {
      physics?.close();
      demand(FAIR_ENDS.includes(code), () => `${this.name} was closed with ${code}: ${message}`);
    });
    const script = defineBot(game, (_client, bot) => {
      const settler = new Settler(client, bot, physics);
      if (this.client === client) Object.assign(this, { settler, checkDrawing: followForest(settler) });
      host.conversation.listen(settler);
      settler.begin(live(settler, () => this.table.isResting));
    });
    playBot(script, client, { index: 100 * this.index + this.logins++, seed });
  }
}
