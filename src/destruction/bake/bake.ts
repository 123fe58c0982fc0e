import { setting, show } from "../../core/errors.ts";
import type { Model, ModelNode } from "../../gltf/index.ts";
import { type CellGrid, DEFAULT_CELL_METRES } from "../grid.ts";
import { voteAlong } from "./inside.ts";
import { hollowRooms } from "./rooms.ts";
import { markSolids } from "./solids.ts";
import { markSurface } from "./surface.ts";
import { gatherTriangles, highest, lowest, type Triangles } from "./triangles.ts";
import { Volume } from "./volume.ts";

const FILLS = ["auto", "all", "none"] as const;
/** Each triangle costs the cells of its bounds as seen along each axis. Real art stays far below this. */
const MAX_COVERED_CELLS = 2 ** 27;
const SURFACE_STEPS = 16;

export interface BakeOptions {
  /** A cell's side (default 0.1). */
  readonly cellMetres?: number;
  /** Multiplies the model's lengths: 0.01 for a model in centimetres (default 1). */
  readonly scale?: number;
  /** The names of nodes to leave out, with everything beneath them, such as a door that opens. */
  readonly skip?: readonly string[];
  /**
   * What becomes solid behind the triangles. `"auto"`, the default, fills closed shapes, and open ones unless a player
   * could get inside. `"all"` fills those too, and `"none"` fills nothing.
   */
  readonly fill?: (typeof FILLS)[number];
  /** Called now and then with a rising share of the work, last with 1. */
  readonly onProgress?: (share: number) => void;
}

function without(nodes: readonly ModelNode[], skip: readonly string[]): ModelNode[] {
  const names = new Set(nodes.flatMap(({ name, parents }) => [...parents, name]));
  const unknown = skip.find((name) => !names.has(name));
  if (unknown !== undefined) {
    const known = [...names].slice(0, 20).map(show).join(", ");
    throw new Error(`it has no node called ${show(unknown)} to skip. Its nodes include ${known}`);
  }
  return nodes.filter(({ name, parents }) => !skip.some((each) => each === name || parents.includes(each)));
}

function checkCoverage({ corners }: Triangles): void {
  const length = (at: number): number => highest(corners, at) - lowest(corners, at);
  let cells = 0;
  for (let at = 0; at < corners.length; at += 9)
    cells += length(at) * length(at + 1) + (length(at) + length(at + 1)) * length(at + 2);
  if (cells <= MAX_COVERED_CELLS) return;
  throw new RangeError(
    `its triangles span ${Math.round(cells)} cells between them, and the limit is ${MAX_COVERED_CELLS}. ` +
      "Raise cellMetres, bake a simpler mesh, or divide it",
  );
}

/** Turns a model from `readGltf` or `modelOf` into cells. The same model gives the same cells on every machine. */
export function bake(model: Model, options: BakeOptions = {}): CellGrid {
  const { fill = "auto", skip = [], onProgress } = options;
  const cellMetres = setting("cellMetres", options.cellMetres, DEFAULT_CELL_METRES, 0.01, 4);
  const scale = setting("scale", options.scale, 1, 1e-6, 1e6);
  if (!FILLS.includes(fill)) throw new RangeError(`fill: ${show(fill)} is not one of ${FILLS.join(", ")}`);
  if (!Array.isArray(model?.nodes)) throw new TypeError("bake: pass the result of readGltf, readGltfFile or modelOf");

  let triangles: Triangles;
  try {
    triangles = gatherTriangles(without(model.nodes, skip), scale, cellMetres);
    checkCoverage(triangles);
  } catch (cause) {
    throw new RangeError(`${model.name}: ${(cause as Error).message}`, { cause });
  }
  const volume = new Volume(triangles.layout);
  for (let axis = 0; axis < 3; axis++) {
    voteAlong(axis, triangles, volume);
    onProgress?.(0.15 * (axis + 1));
  }
  if (fill !== "all") hollowRooms(volume);
  const upTo = (step: number): number => Math.round((triangles.materials.length * step) / SURFACE_STEPS);
  for (let step = 1; step <= SURFACE_STEPS; step++) {
    markSurface(triangles, volume, upTo(step - 1), upTo(step));
    onProgress?.(0.5 + (0.35 * step) / SURFACE_STEPS);
  }
  markSolids(volume, fill !== "none");
  const grid = volume.toGrid();
  onProgress?.(1);
  return grid;
}
