import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";
import { type Contender, DECODING_CLIENTS, type Seen } from "./contender.ts";
import { type Interest, InterestGrid } from "./interest-grid.ts";
import { type Population, type Scene, VIEW_METRES, WORLD_METRES } from "./scene.ts";

const REFRESH_EVERY_TICKS = 5;

/** The narrowest fields that hold 1 cm over a square of this side. */
function defineThing(sideMetres: number, name: string) {
  const along = () =>
    t.quantized({ min: -sideMetres / 2, max: sideMetres / 2, bits: sideMetres * 100 < 2 ** 16 ? 16 : 32 });
  const height = t.quantized({ min: 0, max: 655.35, bits: 16 });
  return schema(
    { x: along(), y: height, z: along(), yaw: t.angle({ bits: 8 }), health: t.uint16(), kind: t.uint8() },
    name,
  );
}

function defineState(scene: Scene, everyoneSeesMovers: boolean) {
  const Mover = defineThing(scene.areaMetres, "Mover");
  const Idle = defineThing(WORLD_METRES, "Idle");
  const movers = everyoneSeesMovers ? t.map(Mover) : t.map(Mover).view();
  const idle = scene.idle === 0 ? t.map(Idle) : t.map(Idle).view();
  return { Mover, Idle, State: schema({ movers, idle }, "State") };
}

type Definitions = ReturnType<typeof defineState>;
type State = InstanceType<Definitions["State"]>;
type Thing = InstanceType<Definitions["Mover"]>;

/** A tuned Colyseus room, making the same calls on its encoder as Colyseus's own serializer does. */
export class ColyseusContender implements Contender {
  bytesSent = 0;
  readonly restingTicks = REFRESH_EVERY_TICKS;
  private readonly encoder: Encoder<State>;
  private readonly things: Thing[];
  private readonly grid: InterestGrid;
  /** Empty if nothing is filtered. */
  private readonly views: (Interest & { readonly view: StateView })[];
  private decoders: Decoder<State>[];
  private readonly patches: Uint8Array[] = [];
  private ticks = 0;
  private readonly everyoneSeesMovers: boolean;
  private readonly population: Population;
  private readonly scene: Scene;

  constructor(scene: Scene, population: Population) {
    Encoder.BUFFER_SIZE = 4 * 1024 * 1024;
    const { x, y, z, yaw, health, kind } = population;
    this.scene = scene;
    this.population = population;
    this.everyoneSeesMovers = scene.areaMetres * Math.SQRT2 < VIEW_METRES;
    const { Mover, Idle, State } = defineState(scene, this.everyoneSeesMovers);
    const state = new State();
    this.encoder = new Encoder(state);
    this.grid = new InterestGrid(population);
    this.things = new Array(population.count);
    for (const i of population.spawnOrder) {
      const isMover = i < scene.movers;
      this.things[i] = new (isMover ? Mover : Idle)({
        x: x[i],
        y: y[i],
        z: z[i],
        yaw: yaw[i],
        health: health[i],
        kind: kind[i],
      });
      (isMover ? state.movers : state.idle).set(String(i), this.things[i]);
      if (!isMover || !this.everyoneSeesMovers) this.grid.place(i);
    }
    const isFiltered = scene.idle > 0 || !this.everyoneSeesMovers;
    this.views = Array.from({ length: isFiltered ? scene.clients : 0 }, (_, viewer) => {
      const view = new StateView();
      return {
        viewer,
        view,
        inView: new Set(),
        add: (i) => view.add(this.things[i]),
        remove: (i) => view.remove(this.things[i]),
      };
    });
    this.decoders = Array.from({ length: Math.min(DECODING_CLIENTS, scene.clients) }, () => new Decoder(new State()));
    // The first patch then carries the whole state, so no client needs a full encode.
    for (const view of this.views) this.grid.refresh(view);
  }

  private writeFields(): void {
    const { things } = this;
    const { x, y, z, yaw, health, hurt } = this.population;
    const { movers } = this.scene;
    for (let i = 0; i < movers; i++) {
      const thing = things[i];
      thing.x = x[i];
      thing.y = y[i];
      thing.z = z[i];
      thing.yaw = yaw[i];
    }
    for (const i of hurt) things[i].health = health[i];
  }

  tick(): void {
    const { views, encoder, patches } = this;
    const { movers, clients } = this.scene;
    this.writeFields();
    if (!this.everyoneSeesMovers) for (let i = 0; i < movers; i++) this.grid.place(i);
    for (let i = this.ticks++ % REFRESH_EVERY_TICKS; i < views.length; i += REFRESH_EVERY_TICKS)
      this.grid.refresh(views[i]);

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
    const { movers, idle } = this.decoders[client].state;
    return (index < this.scene.movers ? movers : idle)?.get(String(index)) as Seen | undefined;
  }

  dropClients(): void {
    this.decoders = [];
    this.patches.length = 0;
  }
}
