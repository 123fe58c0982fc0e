import { show } from "../../core/errors.ts";
import type { Model, ModelNode } from "../../gltf/index.ts";
import { checkGridSize, type GridLayout, MAX_MATERIALS } from "../grid.ts";

const MAX_TRIANGLES = 2 ** 22;
/** Corners are rounded to this many steps a cell. Every test on them is then exact, and so the same on every machine. */
const STEPS = 256;
/** A triangle that reaches no further than this into a cell, in cells, only grazes it. */
export const GRAZE_CELLS = 1 / 64;

/** A model's triangles, in the coordinates of the grid that fits them. */
export interface Triangles {
  readonly layout: Required<GridLayout>;
  /** Nine numbers for each triangle, in cells. */
  readonly corners: Float32Array;
  readonly materials: Uint8Array;
}

/** Whether a transform turns triangles inside out. */
function mirrors(m: Float64Array): boolean {
  const [a, b, c, , d, e, f, , g, h, i] = m;
  return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0;
}

function countTriangles(nodes: readonly ModelNode[]): number {
  let count = 0;
  for (const { mesh, matrices } of nodes)
    for (const { indices } of mesh.primitives) count += (indices.length / 3) * (matrices.length / 16);
  if (count === 0) throw new Error("it has no triangles to bake");
  if (count <= MAX_TRIANGLES) return count;
  throw new RangeError(
    `it has ${count} triangles, and the limit is ${MAX_TRIANGLES}. Bake a simpler mesh, or divide it`,
  );
}

function layoutAround(metres: Float64Array, cellMetres: number, materialNames: string[]): Required<GridLayout> {
  const [x, y, z] = [0, 1, 2].map((axis) => {
    let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (let at = axis; at < metres.length; at += 3) {
      min = Math.min(min, metres[at]);
      max = Math.max(max, metres[at]);
    }
    if (!Number.isFinite(max - min))
      throw new RangeError("it has a position or a transform that is not a finite number");
    const cells = Math.ceil((max - min) / cellMetres - GRAZE_CELLS);
    // A flat floor gets its cells beneath it, and a flat wall gets them on both sides.
    const start = cells > 0 ? min : min - cellMetres * (axis === 1 ? 1 : 0.5);
    return { cells: Math.max(1, cells), start: Math.round(start * 1e5) / 1e5 + 0, length: max - min };
  });
  const size = { x: x.cells, y: y.cells, z: z.cells };
  const measures = `it measures ${[x, y, z].map(({ length }) => Number(length.toPrecision(4))).join(" × ")} m`;
  try {
    checkGridSize({ size, cellMetres });
  } catch (cause) {
    const advice = "If it was modelled in centimetres, set scale to 0.01";
    throw new RangeError(`${measures}. ${advice}. ${(cause as Error).message}`, { cause });
  }
  if (size.x * size.y * size.z === 1)
    throw new RangeError(`${measures}, which is one cell. Raise scale, or lower cellMetres`);
  return { size, cellMetres, origin: { x: x.start, y: y.start, z: z.start }, materialNames };
}

export function gatherTriangles(nodes: Model["nodes"], scale: number, cellMetres: number): Triangles {
  const count = countTriangles(nodes);
  const names = new Set(nodes.flatMap(({ mesh }) => mesh.primitives.map(({ material }) => material || "default")));
  if (names.size > MAX_MATERIALS)
    throw new RangeError(`it has ${names.size} materials, and the limit is ${MAX_MATERIALS}. Merge some`);
  const materialNames = [...names].sort();
  const metres = new Float64Array(9 * count);
  const materials = new Uint8Array(count);
  let at = 0;
  for (const { name, mesh, matrices } of nodes) {
    for (let copy = 0; copy < matrices.length; copy += 16) {
      const m = matrices.subarray(copy, copy + 16);
      const isMirrored = mirrors(m);
      for (const { positions, indices, material } of mesh.primitives) {
        if (indices.length % 3 !== 0) throw new RangeError(`the node ${show(name)} has an unfinished triangle`);
        materials.fill(materialNames.indexOf(material || "default"), at / 9, at / 9 + indices.length / 3);
        for (let i = 0; i < indices.length; i++) {
          const from = 3 * indices[isMirrored ? indices.length - 1 - i : i];
          const [x, y, z] = [positions[from], positions[from + 1], positions[from + 2]];
          for (let row = 0; row < 3; row++)
            metres[at++] = (m[row] * x + m[row + 4] * y + m[row + 8] * z + m[row + 12]) * scale;
        }
      }
    }
  }
  const layout = layoutAround(metres, cellMetres, materialNames);
  const origin = [layout.origin.x, layout.origin.y, layout.origin.z];
  const corners = new Float32Array(metres.length);
  for (let i = 0; i < metres.length; i++)
    corners[i] = Math.round(((metres[i] - origin[i % 3]) / cellMetres) * STEPS) / STEPS;
  return { layout, corners, materials };
}

export const lowest = (corners: Float32Array, at: number): number =>
  Math.min(corners[at], corners[at + 3], corners[at + 6]);

export const highest = (corners: Float32Array, at: number): number =>
  Math.max(corners[at], corners[at + 3], corners[at + 6]);
