import { type Intersection, Matrix3, type Vector3 } from "three";
import type { ClientEntity } from "../../index.ts";

/** Where a ray meets what is drawn. */
export interface DrawnHit extends Intersection {
  /** The destructible, or the large piece of debris. */
  readonly entity: ClientEntity;
  /** The triangle's normal, in world coordinates. */
  readonly worldNormal: Vector3;
}

/** Triangles that a ray may meet, no nearer than `metres`. */
export interface Candidate {
  readonly metres: number;
  test(hits: Intersection[]): void;
}

/** Tests the candidates nearest first, until none can beat what has been hit. */
export function nearestHit(candidates: Candidate[]): Omit<DrawnHit, "entity"> | undefined {
  const hits: Intersection[] = [];
  for (const { metres, test } of candidates.sort((a, b) => a.metres - b.metres)) {
    if (hits.some(({ distance }) => distance <= metres)) break;
    test(hits);
  }
  const [hit] = hits.sort((a, b) => a.distance - b.distance);
  if (!hit?.face) return undefined;
  const toWorld = new Matrix3().getNormalMatrix(hit.object.matrixWorld);
  return { ...hit, worldNormal: hit.face.normal.clone().applyNormalMatrix(toWorld) };
}
