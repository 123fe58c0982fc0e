import { Random, type Server } from "wildwire";
import { type Contender, DECODING_CLIENTS, type Seen } from "./contender.ts";
import { Outbox, Remote } from "./remote.ts";
import { type Population, type Scene, TICK_MS } from "./scene.ts";
import { seenIn, WildwireWorld } from "./wildwire-world.ts";

export class WildwireContender implements Contender {
  bytesSent = 0;
  readonly restingTicks = 60;
  readonly server: Server;
  private readonly world: WildwireWorld;
  private readonly remotes: Remote[];
  private readonly outbox = new Outbox();
  private nowMs = 0;

  constructor(scene: Scene, population: Population, server?: Server) {
    this.world = new WildwireWorld(scene, population, server);
    this.server = this.world.server;
    const lossRandom = scene.lossy ? new Random(scene.seed) : undefined;
    this.remotes = Array.from(
      { length: scene.clients },
      (_, i) => new Remote(this.server, String(i), i < DECODING_CLIENTS, this.outbox, lossRandom),
    );
  }

  tick(): void {
    this.nowMs += TICK_MS;
    for (const remote of this.remotes) remote.reply(this.nowMs);
    this.world.writeFields();
    this.server.step(this.nowMs);
  }

  deliver(): number {
    const startMs = performance.now();
    this.remotes[0].receive(this.nowMs);
    const decodeMs = performance.now() - startMs;
    for (let i = 1; i < this.remotes.length; i++) this.remotes[i].receive(this.nowMs);
    this.bytesSent += this.outbox.length;
    this.outbox.length = 0;
    return decodeMs;
  }

  seenBy(client: number, index: number): Seen | undefined {
    const decoder = this.remotes[client].client;
    return decoder && seenIn(decoder, this.world.things[index].id);
  }

  dropClients(): void {
    for (const remote of this.remotes) remote.drop();
    this.outbox.bytes = new Uint8Array(0);
  }
}
