import { Encoder, StateView, schema, t } from "@colyseus/schema";
import type { Seen } from "./contender.ts";
import { type Interest, InterestGrid } from "./interest-grid.ts";
import { type Population, type Scene, VIEW_METRES, WORLD_METRES } from "./scene.ts";

export const REFRESH_EVERY_TICKS = 5;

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

export function defineState(scene: Scene) {
  const everyoneSeesMovers = scene.areaMetres * Math.SQRT2 < VIEW_METRES;
  const Mover = defineThing(scene.areaMetres, "Mover");
  const Idle = defineThing(WORLD_METRES, "Idle");
  const movers = everyoneSeesMovers ? t.map(Mover) : t.map(Mover).view();
  const idle = scene.idle === 0 ? t.map(Idle) : t.map(Idle).view();
  return { Mover, Idle, everyoneSeesMovers, State: schema({ movers, idle }, "State") };
}

type Definitions = ReturnType<typeof defineState>;
export type State = InstanceType<Definitions["State"]>;
type Thing = InstanceType<Definitions["Mover"]>;

export interface Viewer extends Interest {
  readonly view: StateView;
}

/** The logic of a tuned Colyseus room: its state, and who sees what of it. */
export class ColyseusWorld {
  readonly state: State;
  readonly definitions: Definitions;
  readonly grid: InterestGrid;
  private readonly things: Thing[];
  private ticks = 0;
  private readonly population: Population;
  private readonly scene: Scene;

  constructor(scene: Scene, population: Population) {
    Encoder.BUFFER_SIZE = 4 * 1024 * 1024;
    this.scene = scene;
    this.population = population;
    this.definitions = defineState(scene);
    this.state = new this.definitions.State();
    this.grid = new InterestGrid(population);
    this.things = new Array(population.count);
  }

  /** Call it once `state` has an encoder. */
  populate(): void {
    const { scene, population, state } = this;
    const { Mover, Idle, everyoneSeesMovers } = this.definitions;
    const { x, y, z, yaw, health, kind } = population;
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
      if (!isMover || !everyoneSeesMovers) this.grid.place(i);
    }
  }

  /** It holds nothing until it is refreshed. */
  viewFrom(viewer: number): Viewer {
    const view = new StateView();
    return {
      viewer,
      view,
      inView: new Set(),
      add: (i) => view.add(this.things[i]),
      remove: (i) => view.remove(this.things[i]),
    };
  }

  /** Writes the population's last step, and refreshes the viewers whose turn it is. */
  update(viewers: readonly Viewer[]): void {
    const { movers } = this.scene;
    this.writeFields();
    if (!this.definitions.everyoneSeesMovers) for (let i = 0; i < movers; i++) this.grid.place(i);
    for (let i = this.ticks++ % REFRESH_EVERY_TICKS; i < viewers.length; i += REFRESH_EVERY_TICKS)
      this.grid.refresh(viewers[i]);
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
}

export function seenIn({ movers, idle }: State, scene: Scene, index: number): Seen | undefined {
  return (index < scene.movers ? movers : idle)?.get(String(index)) as Seen | undefined;
}
