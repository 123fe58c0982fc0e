import { Decoder, Encoder } from "@colyseus/schema";
import { ColyseusWorld, REFRESH_EVERY_TICKS, type State, seenIn, type Viewer } from "./colyseus-world.ts";
import { type Contender, DECODING_CLIENTS, type Seen } from "./contender.ts";
import type { Population, Scene } from "./scene.ts";

/** A tuned Colyseus room, making the same calls on its encoder as Colyseus's own serializer does. */
export class ColyseusContender implements Contender {
  bytesSent = 0;
  readonly restingTicks = REFRESH_EVERY_TICKS;
  private readonly encoder: Encoder<State>;
  private readonly world: ColyseusWorld;
  /** Empty if nothing is filtered. */
  private readonly views: Viewer[];
  private decoders: Decoder<State>[];
  private readonly patches: Uint8Array[] = [];
  private readonly scene: Scene;

  constructor(scene: Scene, population: Population) {
    const world = new ColyseusWorld(scene, population);
    const { State, everyoneSeesMovers } = world.definitions;
    this.scene = scene;
    this.world = world;
    this.encoder = new Encoder(world.state);
    world.populate();
    const isFiltered = scene.idle > 0 || !everyoneSeesMovers;
    this.views = Array.from({ length: isFiltered ? scene.clients : 0 }, (_, viewer) => world.viewFrom(viewer));
    this.decoders = Array.from({ length: Math.min(DECODING_CLIENTS, scene.clients) }, () => new Decoder(new State()));
    // The first patch then carries the whole state, so no client needs a full encode.
    for (const view of this.views) world.grid.refresh(view);
  }

  tick(): void {
    const { views, encoder, patches } = this;
    const { clients } = this.scene;
    this.world.update(views);

    const iterator = { offset: 0 };
    const shared = encoder.encode(iterator);
    const sharedOffset = iterator.offset;
    for (let i = 0; i < clients; i++) {
      patches[i] = views.length === 0 ? shared : encoder.encodeView(views[i].view, sharedOffset, iterator);
    }
    encoder.discardChanges();
  }

  deliver(): number {
    for (const patch of this.patches) this.bytesSent += patch.length;
    const startMs = performance.now();
    this.decoders[0].decode(this.patches[0]);
    const decodeMs = performance.now() - startMs;
    for (let i = 1; i < this.decoders.length; i++) this.decoders[i].decode(this.patches[i]);
    return decodeMs;
  }

  seenBy(client: number, index: number): Seen | undefined {
    return seenIn(this.decoders[client].state, this.scene, index);
  }

  dropClients(): void {
    this.decoders = [];
    this.patches.length = 0;
  }
}
