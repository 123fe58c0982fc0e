// Has pieces cut, by one worker that all of a page's destructibles share. Where there can be no worker, as in Node or under
// a Content Security Policy that forbids it, they are cut between frames instead.

import { type CutOrder, type CutSource, Cutter, type Patch } from "../../destruction/cutting/index.ts";
import type { CutRequest } from "./cut-worker.ts";

interface Job {
  readonly workshop: Workshop;
  readonly orders: readonly CutOrder[];
  readonly results: Patch[][];
  readonly done: (results: readonly Patch[][]) => void;
}

/** Without a worker, no further piece is begun in a frame after this long. */
const FRAME_BUDGET_MS = 4;

const workshops = new Set<Workshop>();
/** The worker answers in this order. */
let jobs: Job[] = [];
let worker: Worker | undefined;
let nextId = 0;

function post(request: CutRequest): void {
  worker?.postMessage(request);
}

function stopWorker(): void {
  worker?.terminate();
  worker = undefined;
}

function giveUpWorker(problem: unknown): void {
  stopWorker();
  jobs = jobs.filter(({ workshop }) => workshops.has(workshop));
  console.warn("Wildwire cuts meshes on the main thread, because its worker failed:", problem);
}

function startWorker(): void {
  if (typeof Worker === "undefined") return;
  try {
    // Bundlers recognise exactly this form, and bundle the file that it names.
    worker = new Worker(new URL("./cut-worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Patch[][]>) => jobs.shift()?.done(data);
    worker.onerror = ({ message }) => giveUpWorker(message ?? "it could not be loaded");
  } catch (error) {
    giveUpWorker(error);
  }
}

/** Cuts the pieces of one source. */
export class Workshop {
  private readonly id = nextId++;
  private readonly source: CutSource;
  private cutter: Cutter | undefined;

  constructor(source: CutSource) {
    this.source = source;
    if (workshops.size === 0) startWorker();
    workshops.add(this);
    post({ id: this.id, source });
  }

  /** `done` gets the patches of each order, later. */
  cut(orders: readonly CutOrder[], done: Job["done"]): void {
    jobs.push({ workshop: this, orders, results: [], done });
    post({ id: this.id, orders });
  }

  /** Call once a frame. */
  work(): void {
    if (worker !== undefined) return;
    const deadline = performance.now() + FRAME_BUDGET_MS;
    while (performance.now() < deadline) {
      const index = jobs.findIndex(({ workshop }) => workshop === this);
      if (index < 0) return;
      const { orders, results, done } = jobs[index];
      this.cutter ??= new Cutter(this.source);
      results.push(this.cutter.cut(orders[results.length]));
      if (results.length < orders.length) continue;
      jobs.splice(index, 1);
      done(results);
    }
  }

  close(): void {
    if (!workshops.delete(this)) return;
    post({ id: this.id });
    if (workshops.size === 0) stopWorker();
    if (worker === undefined) jobs = jobs.filter(({ workshop }) => workshops.has(workshop));
  }
}
