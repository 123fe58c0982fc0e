import { Group, type Raycaster } from "three";
import type { Patch } from "../../destruction/cutting/index.ts";
import { Batch } from "./batch.ts";
import type { Candidate } from "./drawn-hit.ts";
import type { Finish } from "./surfaces.ts";

/** The geometry of one damaged copy, in as few draw calls as keeps a change cheap. */
export class CutMesh {
  readonly object = new Group();
  private readonly finishes: readonly Finish[];
  /** The batches of each layer, by their first piece. */
  private readonly layers = new Map<number, Batch[]>();
  /** Batches whose patches have changed, each with its layer. */
  private readonly stale = new Map<Batch, number>();

  constructor(finishes: readonly Finish[]) {
    this.finishes = finishes;
  }

  /** Replaces all that a piece had. It shows after `rebuild`. */
  set(piece: number, patches: readonly Patch[]): void {
    for (const { layer } of patches) if (!this.layers.has(layer)) this.layers.set(layer, [new Batch()]);
    for (const [layer, batches] of this.layers) {
      const batch = batches.findLast(({ firstPiece }) => firstPiece <= piece) as Batch;
      const patch = patches.find((each) => each.layer === layer);
      if (patch) batch.patches.set(piece, patch);
      if (patch || batch.patches.delete(piece)) this.stale.set(batch, layer);
    }
  }

  /** Brings changed batches up to date, and returns how many vertices that took. */
  rebuild(): number {
    let vertices = 0;
    for (const [batch, layer] of this.stale) {
      const batches = this.layers.get(layer) as Batch[];
      for (let later = batch.shed(); later !== undefined; later = batch.shed()) {
        batches.splice(batches.indexOf(batch) + 1, 0, later);
        this.stale.set(later, layer);
      }
      this.stale.delete(batch);
      vertices += batch.rebuild(this.finishes[layer]);
      if (batch.parent === null) this.object.add(batch);
    }
    return vertices;
  }

  findCandidates(raycaster: Raycaster, candidates: Candidate[]): void {
    for (const batch of this.object.children) if (batch instanceof Batch) batch.findCandidates(raycaster, candidates);
  }

  dispose(): void {
    for (const batches of this.layers.values()) for (const { geometry } of batches) geometry.dispose();
    this.object.removeFromParent();
  }
}
