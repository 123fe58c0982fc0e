// First colliders, carving, boxes and memory, for Wildwire or the baseline.

import { Random, type Vec3 } from "wildwire";
import {
  type CellBits,
  type CellGrid,
  createDestruction,
  type DestructibleEntity,
  type ServerDestruction,
  solidGrid,
} from "wildwire/destruction";
import { physicsOf } from "wildwire/physics";
import { watchMemory } from "../movement/memory.ts";
import { addPhysics, at, define, HIT_METRES, SCENES, type SceneName, shotsAt } from "./scenes.ts";
import { surfaceBoxes } from "./surface-boxes.ts";

export interface Subject {
  /** Each returns once queries meet the new colliders. */
  build(): void;
  carve(centre: Vec3, radius: number): void;
  boxes(): number;
  cells(): CellBits;
  castRay(from: Vec3, way: Vec3): number | undefined;
  close(): void;
}

export interface Round {
  readonly buildMs: number;
  readonly carveMs: number;
  readonly carveP99Ms: number;
  readonly boxes: number;
  readonly carvedBoxes: number;
}

const CARVES = 500;
const WARMING_ROUNDS = 3;

async function wildwire(grid: CellGrid): Promise<Subject> {
  const { types, server } = define(grid);
  await addPhysics(server, false);
  let destruction: ServerDestruction;
  let entity: DestructibleEntity;
  function settle(): void {
    do server.step();
    while (!destruction.isSettled);
  }
  return {
    build() {
      destruction = createDestruction(server, types);
      entity = server.spawn(types.Subject);
      settle();
    },
    carve(position, radius) {
      destruction.damage({ sphere: { radius }, position });
      settle();
    },
    boxes: () => destruction.chunksOf(entity).reduce((sum, { boxes }) => sum + boxes.length, 0),
    cells: () => destruction.cellsOf(entity),
    castRay: (from, way) => physicsOf(server)?.castRay(from, way, 100)?.metres,
    close: () => server.close(),
  };
}

/** Rays along z through the middles of cells must meet the colliders where the first live cell is. */
function check(subject: Subject, { size, origin }: CellGrid): void {
  const random = new Random(1);
  const cells = subject.cells();
  for (let ray = 0; ray < 2000; ray++) {
    const [x, y] = [size.x, size.y].map((side) => Math.floor(random.between(0, side)));
    let z = 0;
    while (z < size.z && !cells.has(x, y, z)) z++;
    const metres = subject.castRay(at(origin.x + (x + 0.5) / 10, origin.y + (y + 0.5) / 10, origin.z - 1), at(0, 0, 1));
    if (z < size.z ? !(Math.abs(Number(metres) - 1 - z / 10) < 0.001) : metres !== undefined)
      throw new Error(`The colliders do not agree with the cells at ${x}, ${y}, ${z}`);
  }
}

function millisecondsOf(work: () => void): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export async function collide(
  system: "wildwire" | "baseline",
  scene: SceneName,
  seed: number,
  runs: number,
): Promise<{ bytes: number; rounds: Round[] }> {
  const measure = watchMemory();
  const make = system === "wildwire" ? wildwire : await surfaceBoxes();
  const held = (): number => Object.values(measure()).reduce((a, b) => a + b);
  // Rapier's memory never shrinks, so this comes before any warming up but that which loads the code.
  const small = await make(solidGrid({ box: at(1, 1, 1) }));
  small.build();
  const before = held();
  const first = await make(SCENES[scene]());
  first.build();
  const bytes = held() - before;
  for (const subject of [small, first]) subject.close();
  const rounds: Round[] = [];
  for (let i = 0; i < WARMING_ROUNDS + runs; i++) {
    const grid = SCENES[scene]();
    rounds.push(round(await make(grid), grid, shotsAt(SCENES[scene](), CARVES, seed + i)));
  }
  return { bytes, rounds: rounds.slice(WARMING_ROUNDS) };
}

function round(subject: Subject, grid: CellGrid, shots: readonly Vec3[]): Round {
  const buildMs = millisecondsOf(subject.build);
  const boxes = subject.boxes();
  const times = shots.map((shot) => millisecondsOf(() => subject.carve(shot, HIT_METRES))).sort((a, b) => a - b);
  check(subject, grid);
  const carveMs = times.reduce((a, b) => a + b) / CARVES;
  const carvedBoxes = subject.boxes();
  subject.close();
  return { buildMs, carveMs, carveP99Ms: times[Math.floor(0.99 * CARVES)], boxes, carvedBoxes };
}
