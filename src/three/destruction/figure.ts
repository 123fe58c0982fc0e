import { Group, type Object3D, type Raycaster } from "three";
import type { CutOrder, Patch, Pieces } from "../../destruction/cutting/index.ts";
import type { CellRange, Sight } from "../../destruction/index.ts";
import { CutMesh } from "./cut-mesh.ts";
import type { Candidate } from "./drawn-hit.ts";
import { isMesh } from "./parts.ts";
import type { Finish } from "./surfaces.ts";

/** What all the copies of one type have in common. */
export interface Mould {
  readonly model: Object3D;
  readonly pieces: Pieces;
  /** For each layer. */
  readonly finishes: readonly Finish[];
}

export function placeAt(object: Object3D, sight: Sight): void {
  const { position, rotation } = sight.pose();
  object.position.set(position.x, position.y, position.z);
  object.quaternion.set(rotation.x, rotation.y, rotation.z, rotation.w);
}

/** One destructible, or one large piece of debris, as drawn. */
export class Figure {
  readonly object = new Group();
  readonly sight: Sight;
  /** The pieces to cut again, oldest first. */
  readonly dirty = new Set<number>();
  private readonly mould: Mould;
  /** The meshes that share the model's geometry, each with the layers that it is seen in until the cut mesh takes over. */
  private readonly intact = new Map<Object3D, number>();
  private cut: CutMesh | undefined;
  /** The pieces that the cut mesh needs before it can be shown. */
  private readonly awaited = new Set<number>();

  constructor(sight: Sight, mould: Mould) {
    this.sight = sight;
    this.mould = mould;
    if (sight.role === "standing") this.object.add(mould.model.clone());
    this.object.traverseVisible((child) => isMesh(child) && this.intact.set(child, child.layers.mask));
    if (sight.cells === sight.grid) return;
    this.showIntact(false);
    this.change(sight.cells.bounds);
    // With nothing to show meanwhile, it appears piece by piece, which also spreads the uploads over frames.
    this.awaited.clear();
  }

  findCandidates(raycaster: Raycaster, candidates: Candidate[]): void {
    this.object.updateWorldMatrix(true, true);
    if (this.cut?.object.parent) this.cut.findCandidates(raycaster, candidates);
    else
      candidates.push({ metres: 0, test: (hits) => raycaster.intersectObjects([...this.intact.keys()], false, hits) });
  }

  change(range: CellRange): void {
    const { sight, mould } = this;
    if (sight.cells === sight.grid) {
      this.dispose();
      this.showIntact(true);
    } else if (this.cut === undefined) {
      this.cut = new CutMesh(mould.finishes);
      const all = sight.role === "standing" ? sight.grid.bounds : range;
      mould.pieces.around(all, (piece) => this.dirty.add(piece) && this.awaited.add(piece));
    } else mould.pieces.around(range, (piece) => this.dirty.add(piece));
  }

  /** Orders for some of the dirty pieces, and what to do with the results. */
  order(most: number): [CutOrder[], (results: readonly Patch[][]) => void] {
    const { cut, sight } = this;
    const orders: CutOrder[] = [];
    for (const piece of this.dirty) {
      this.dirty.delete(piece);
      const live = this.mould.pieces.windowOf(sight.cells, piece);
      if (orders.push({ piece, live, isDebris: sight.role !== "standing" }) === most) break;
    }
    const take = (results: readonly Patch[][]): void => {
      if (cut !== this.cut) return;
      for (const [index, { piece }] of orders.entries()) {
        cut?.set(piece, results[index]);
        this.awaited.delete(piece);
      }
    };
    return [orders, take];
  }

  /** Shows what has been cut, and returns how many vertices that took. */
  rebuild(): number {
    if (this.cut === undefined) return 0;
    if (this.awaited.size === 0 && this.cut.object.parent === null) {
      this.object.add(this.cut.object);
      this.showIntact(false);
    }
    return this.cut.rebuild();
  }

  /** Frees the cut mesh. */
  dispose(): void {
    this.cut?.dispose();
    this.cut = undefined;
    this.dirty.clear();
    this.awaited.clear();
  }

  /** Unlike `visible`, layers also hide a mesh from rays, and leave its children, such as lights, alone. */
  private showIntact(isShown: boolean): void {
    for (const [mesh, mask] of this.intact) mesh.layers.mask = isShown ? mask : 0;
  }
}
