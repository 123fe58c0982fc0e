import { BufferAttribute, BufferGeometry, Color, Group, LineBasicMaterial, LineSegments, type Object3D } from "three";
import type { CellGrid, CellRange, ChunkState, Sight, Sights } from "../../destruction/index.ts";
import { placeAt } from "./figure.ts";

const BOX = new Color(0x22ff66);
const DIRTY = new Color(0xff2222);
/** A chunk is usually rebuilt within the frame, so it stays red for this many more. */
const LINGER_FRAMES = 20;
/** Lines stand this far off their box, so that the mesh does not hide them. */
const LIFT_METRES = 0.004;
/** The two ends of each of a box's edges, as corners with x in bit 0, y in bit 1 and z in bit 2. */
const EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

export interface DestructionDebugView {
  /** Holds the lines. While it is not `visible`, the view does no work. */
  readonly object: Object3D;
  stop(): void;
}

function outlines(ranges: readonly CellRange[], { origin, cellMetres }: CellGrid): BufferGeometry {
  const positions = new Float32Array(ranges.length * EDGES.length * 3);
  let at = 0;
  for (const { min, max } of ranges) {
    for (const corner of EDGES) {
      positions[at++] = origin.x + (corner & 1 ? max.x * cellMetres + LIFT_METRES : min.x * cellMetres - LIFT_METRES);
      positions[at++] = origin.y + (corner & 2 ? max.y * cellMetres + LIFT_METRES : min.y * cellMetres - LIFT_METRES);
      positions[at++] = origin.z + (corner & 4 ? max.z * cellMetres + LIFT_METRES : min.z * cellMetres - LIFT_METRES);
    }
  }
  return new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
}

function replace(lines: LineSegments, geometry: BufferGeometry): void {
  lines.geometry.dispose();
  lines.geometry = geometry;
}

/** The lines of one sight. */
class Outline extends Group {
  private readonly boxes: LineSegments;
  private readonly dirty: LineSegments;
  private drawn = new Set<ChunkState["boxes"]>();
  /** The chunks that are red, by their lowest corner. */
  private readonly marked = new Map<string, { readonly range: CellRange; framesLeft: number }>();

  constructor(boxMaterial: LineBasicMaterial, dirtyMaterial: LineBasicMaterial) {
    super();
    this.boxes = new LineSegments(undefined, boxMaterial);
    this.dirty = new LineSegments(undefined, dirtyMaterial);
    this.boxes.name = "boxes";
    this.dirty.name = "dirty chunks";
    this.boxes.raycast = this.dirty.raycast = () => {};
    this.add(this.boxes, this.dirty);
  }

  draw(sight: Sight): void {
    placeAt(this, sight);
    const chunks = sight.chunks();
    const isNew = ({ boxes }: ChunkState): boolean => boxes.length > 0 && !this.drawn.has(boxes);
    const wasRed = this.marked.size > 0;
    for (const [key, mark] of this.marked) if (mark.framesLeft-- === 0) this.marked.delete(key);
    for (const chunk of chunks) {
      const { x, y, z } = chunk.range.min;
      if (chunk.isDirty || (this.drawn.size > 0 && isNew(chunk)))
        this.marked.set(`${x},${y},${z}`, { range: chunk.range, framesLeft: LINGER_FRAMES });
    }
    if (wasRed || this.marked.size > 0)
      replace(
        this.dirty,
        outlines(
          Array.from(this.marked.values(), ({ range }) => range),
          sight.grid,
        ),
      );

    const filled = chunks.map(({ boxes }) => boxes).filter(({ length }) => length > 0);
    if (filled.length === this.drawn.size && !chunks.some(isNew)) return;
    this.drawn = new Set(filled);
    replace(this.boxes, outlines(filled.flat(), sight.grid));
  }

  discard(): void {
    this.boxes.geometry.dispose();
    this.dirty.geometry.dispose();
    this.removeFromParent();
  }
}

/** Draws the boxes that collide in green, and in red the chunks that wait to be rebuilt or just have been. */
export function debugDestruction(destruction: Sights, parent: Object3D): DestructionDebugView {
  const object = new Group();
  const boxMaterial = new LineBasicMaterial({ color: BOX, toneMapped: false, fog: false });
  const dirtyMaterial = new LineBasicMaterial({
    color: DIRTY,
    toneMapped: false,
    fog: false,
    depthTest: false,
    transparent: true,
  });
  const sights = new Set<Sight>();
  const drawn = new Map<Sight, Outline>();

  function forget(sight: Sight): void {
    drawn.get(sight)?.discard();
    drawn.delete(sight);
  }

  function draw(): void {
    if (!object.visible) return void [...drawn.keys()].forEach(forget);
    for (const sight of sights) {
      const outline = drawn.get(sight) ?? new Outline(boxMaterial, dirtyMaterial);
      if (outline.parent === null) object.add(outline);
      drawn.set(sight, outline);
      outline.draw(sight);
    }
  }

  parent.add(object);
  const subscriptions = [
    destruction.client.onFrame(draw),
    destruction.watch({
      add: (sight) => sight.role !== "crumb" && sights.add(sight),
      remove: (sight) => sights.delete(sight) && forget(sight),
    }),
  ];
  return {
    object,
    stop() {
      for (const unsubscribe of subscriptions.splice(0)) unsubscribe();
      for (const sight of sights) forget(sight);
      object.removeFromParent();
      boxMaterial.dispose();
      dirtyMaterial.dispose();
    },
  };
}
