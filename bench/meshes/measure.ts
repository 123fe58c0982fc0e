// Bakes one model, shoots it, and prints the times as JSON.

import { setTimeout as sleep } from "node:timers/promises";
import { Mesh, Raycaster, Scene, Vector3 } from "three";
import { defineGame, Random } from "wildwire";
import { bake, createDestruction, destructible, destructibles, readGrid, writeGrid } from "wildwire/destruction";
import { simulate } from "wildwire/testing";
import { mirrorDestructible, modelOf } from "wildwire/three";
import { median } from "../benchmark.ts";
import { BAYS, houses, type Size } from "./models.ts";
import { ThreadWorker } from "./thread.ts";

const HITS_PER_HOUSE = 200;
const TIMED_HITS = 200;

function timed(work: () => unknown): number {
  const startMs = performance.now();
  work();
  return performance.now() - startMs;
}

async function measure(size: Size, seed: number, runs: number, hasWorker: boolean) {
  if (hasWorker) Object.assign(globalThis, { Worker: ThreadWorker });
  const model = houses(size);
  const grid = bake(modelOf(model));
  const file = writeGrid(grid);
  const medianMs = (work: () => unknown): number => median(Array.from({ length: runs }, () => timed(work)));
  const bakeMs = medianMs(() => bake(modelOf(model)));
  const readMs = medianMs(() => readGrid(file));

  const House = destructible(grid, { anchors: "all" });
  const net = simulate(defineGame(destructibles({ House })), { seed, roundTripMs: 0 });
  const destruction = createDestruction(net.server, { House });
  const house = net.server.spawn(House);
  const random = new Random(seed);
  const pointOfHouse = (): Vector3 => {
    for (;;) {
      const cell = new Vector3(random.next(), random.next(), random.next()).multiply(grid.size).floor();
      if (destruction.cellsOf(house).has(cell.x, cell.y, cell.z))
        return cell.addScalar(0.5).multiplyScalar(grid.cellMetres).add(grid.origin);
    }
  };
  const shoot = (): unknown =>
    destruction.damage({ sphere: { radius: random.between(0.15, 0.5) }, position: pointOfHouse() });

  const client = net.join({ at: [0, 0, 0] });
  const scene = new Scene();
  const seen = createDestruction(client, { House });
  const looks = mirrorDestructible(seen, House, scene, model);
  /** What the main thread does between one frame and the next, apart from the network. */
  const framesMs: number[] = [];
  async function drawn(): Promise<number> {
    do net.run(0.1);
    while (!seen.isSettled || seen.cellsOf(client.query(House)[0]).count !== destruction.cellsOf(house).count);
    const startMs = performance.now();
    for (;;) {
      framesMs.push(timed(() => client.frame()) + ThreadWorker.receivingMs);
      ThreadWorker.receivingMs = 0;
      if (looks.isSettled) return performance.now() - startMs;
      if (hasWorker) await sleep(1);
    }
  }

  for (let hit = 0; hit < HITS_PER_HOUSE * BAYS[size]; hit++) shoot();
  const wholeMs = await drawn();
  const worstWholeFrameMs = Math.max(...framesMs.splice(0));
  const hitsMs: number[] = [];
  const worstFramesMs: number[] = [];
  for (let hit = 0; hit < TIMED_HITS; hit++) {
    shoot();
    hitsMs.push(await drawn());
    worstFramesMs.push(Math.max(...framesMs.splice(0)));
  }
  const rays = Array.from({ length: 200 }, () => {
    const from = new Vector3(-20, 3, -20);
    return new Raycaster(from, pointOfHouse().sub(from).normalize());
  });
  const rayMs = medianMs(() => rays.map((ray) => looks.raycast(ray))) / rays.length;
  const meshes = scene.getObjectsByProperty("isMesh", true).filter((mesh) => mesh.visible && mesh.layers.mask !== 0);
  const trianglesIn = (objects: readonly unknown[]): number =>
    objects.reduce((sum: number, mesh) => sum + (mesh instanceof Mesh ? mesh.geometry.index.count / 3 : 0), 0);
  const cutTriangles = trianglesIn(meshes);
  looks.stop();
  return {
    triangles: trianglesIn(model.children),
    cells: grid.count,
    fileBytes: file.length,
    bakeMs,
    readMs,
    wholeMs,
    worstWholeFrameMs,
    hitMs: median(hitsMs),
    frameMs: median(worstFramesMs),
    p99FrameMs: worstFramesMs.sort((a, b) => a - b)[Math.floor(0.99 * TIMED_HITS) - 1],
    rayMs,
    cutTriangles,
    drawCalls: meshes.length,
  };
}

export type Times = Awaited<ReturnType<typeof measure>>;

const [size, seed, runs, where] = process.argv.slice(2);
console.log(JSON.stringify(await measure(size as Size, Number(seed), Number(runs), where === "worker")));
