import { pieceAt, removePiece } from "./breaks.ts";
import { readChanges } from "./changes.ts";
import type { Cut } from "./cut.ts";
import { applyHit } from "./hits.ts";
import type { CellBits } from "./rows.ts";
import type { Structure } from "./structure.ts";

/** What one `CellChanges` says. `P` is that side's kind of debris entity. */
export interface Changes<P> {
  readonly changes: ArrayLike<number>;
  readonly pieces?: readonly (P | undefined)[];
  readonly check: number;
}

/** Does to a structure what its owner did, and returns what broke off. A crumb has no entity. */
export function replay<P>(
  structure: Structure,
  { changes, pieces }: Changes<P>,
  onCut: (cut: Cut) => void,
  restore: () => void,
): { readonly cells: CellBits; readonly entity: P | undefined }[] {
  const broken: { readonly cells: CellBits; readonly entity: P | undefined }[] = [];
  let pieceCount = 0;
  for (const change of readChanges(changes, structure.grid.size)) {
    if ("place" in change) onCut(applyHit(structure, change));
    else if ("cell" in change) {
      const cells = pieceAt(structure, change.cell);
      const entity = change.kind === "piece" ? pieces?.[pieceCount++] : undefined;
      if (cells === undefined) continue;
      onCut(removePiece(structure, cells));
      broken.push({ cells, entity });
    } else restore();
  }
  return broken;
}
