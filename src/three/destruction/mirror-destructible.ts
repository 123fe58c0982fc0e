import { Box3, type Material, MeshStandardMaterial, type Object3D, type Raycaster, Vector3 } from "three";
import { Pieces, type Surface } from "../../destruction/cutting/index.ts";
import type { CellGrid, Sight, Sights } from "../../destruction/index.ts";
import type { ClientEntity, EntityDefinition } from "../../index.ts";
import { Crumbs, materialOf } from "./crumbs.ts";
import { type Candidate, type DrawnHit, nearestHit } from "./drawn-hit.ts";
import { Figure, type Mould, placeAt } from "./figure.ts";
import { type Finish, surfacesOf } from "./surfaces.ts";
import { Workshop } from "./workshop.ts";

/** Enough for any one hit, so that its pieces change in the same frame. */
const PIECES_PER_JOB = 27;
/** One is cut while the other's results travel. */
const MAX_JOBS = 2;
/** No further figure's geometry is replaced in a frame after this many vertices. */
const VERTICES_PER_FRAME = 2 ** 16;
const INSIDE_ATTRIBUTES: Finish["attributes"] = [
  ["position", 3],
  ["normal", 3],
  ["uv", 2],
];

export interface DestructibleMirrorOptions {
  /**
   * The material of cut faces and crumbs (default a rough grey), or a function that is asked once for each name in the
   * grid's `materialNames`. Its texture coordinates are in metres.
   */
  readonly inside?: Material | ((materialName: string) => Material);
}

export interface DestructibleMirror {
  /** The group that follows a destructible or a large piece of debris. Decals that are added to it move with it. */
  objectOf(entity: object): Object3D | undefined;
  /** The entity behind such a group, or behind any of its descendants. */
  entityOf(object: Object3D): ClientEntity | undefined;
  /** The nearest hit on the triangles as they are drawn now. Crumbs, and what a game has added to a group, are left out. */
  raycast(raycaster: Raycaster): DrawnHit | undefined;
  /** Whether what is drawn has caught up with the cells. */
  readonly isSettled: boolean;
  /** Removes everything and frees the cut geometry, but not the model's own or the materials that were given. */
  stop(): void;
}

/** A model and cells that were scaled differently would show holes in the wrong places. */
function checkFit(name: string, surfaces: readonly Surface[], { origin, size, cellMetres }: CellGrid): void {
  const drawn = new Box3();
  const point = new Vector3();
  for (const { vertices, stride } of surfaces)
    for (let at = 0; at < vertices.length; at += stride) drawn.expandByPoint(point.fromArray(vertices, at));
  if (drawn.isEmpty()) throw new Error(`${name}: its model has no visible mesh to draw`);
  const cells = new Box3(new Vector3().copy(origin), new Vector3().copy(size).multiplyScalar(cellMetres).add(origin));
  const slack = 2 * cellMetres + 0.2 * cells.getSize(point).length();
  if (drawn.min.distanceTo(cells.min) <= slack && drawn.max.distanceTo(cells.max) <= slack) return;
  const span = ({ min, max }: Box3): string =>
    [min, max]
      .map(
        (corner) =>
          `(${corner
            .toArray()
            .map((metres) => Number(metres.toFixed(2)))
            .join(", ")})`,
      )
      .join(" to ");
  throw new RangeError(
    `${name}: its model spans ${span(drawn)}, but its cells ${span(cells)}. Give the model the scale and position that it was baked with`,
  );
}

/**
 * Draws each destructible of a type as `model`, with smooth holes where cells have gone, and draws its debris. It all moves
 * at each `client.frame()`. The model's geometry is read once, here.
 */
export function mirrorDestructible(
  destruction: Sights,
  type: EntityDefinition & { readonly grid: CellGrid },
  parent: Object3D,
  model: Object3D,
  options: DestructibleMirrorOptions = {},
): DestructibleMirror {
  const { client } = destruction;
  const { size, origin, cellMetres, words, materials, materialNames } = type.grid;
  const { surfaces, finishes } = surfacesOf(model);
  checkFit(client.game.outline(type).name, surfaces, type.grid);
  const grey = new MeshStandardMaterial({ color: 0x8c8478, roughness: 1 });
  const { inside = grey } = options;
  for (const name of materialNames) {
    const material = typeof inside === "function" ? inside(name) : inside;
    finishes.push({ material, attributes: INSIDE_ATTRIBUTES, like: finishes[0].like });
  }
  const firstInside = surfaces.length;
  const mould: Mould = { model: model.clone(), pieces: new Pieces(size), finishes };
  const workshop = new Workshop({ surfaces, size, origin, cellMetres, words, materials });
  const figures = new Map<object, Figure>();
  const byObject = new WeakMap<Object3D, Figure>();
  const crumbs = new Map<number, Crumbs>();
  /** The figures that have dirty pieces, and those that have geometry to show. Each goes to the back once served. */
  const [toCut, debrisToCut, toShow] = [new Set<Figure>(), new Set<Figure>(), new Set<Figure>()];
  const queueOf = ({ sight }: Figure): Set<Figure> => (sight.role === "standing" ? toCut : debrisToCut);
  let jobs = 0;

  function dispatch(): void {
    while (jobs < MAX_JOBS && toCut.size + debrisToCut.size > 0) {
      // Debris goes first, so that a part that falls does not vanish from its place before it can be drawn falling.
      const [figure] = debrisToCut.size > 0 ? debrisToCut : toCut;
      queueOf(figure).delete(figure);
      const [orders, take] = figure.order(PIECES_PER_JOB);
      if (orders.length === 0) continue;
      if (figure.dirty.size > 0) queueOf(figure).add(figure);
      jobs++;
      workshop.cut(orders, (results) => {
        jobs--;
        take(results);
        toShow.add(figure);
        dispatch();
      });
    }
  }

  function draw(): void {
    dispatch();
    workshop.work();
    let vertices = 0;
    for (const figure of toShow) {
      if (vertices >= VERTICES_PER_FRAME) break;
      toShow.delete(figure);
      vertices += figure.rebuild();
    }
    for (const { object, sight } of figures.values()) placeAt(object, sight);
    for (const each of crumbs.values()) each.draw();
  }

  function add(sight: Sight): void {
    if (sight.type !== type) return;
    if (sight.entity === undefined) {
      const material = materialOf(sight);
      if (!crumbs.has(material)) crumbs.set(material, new Crumbs(parent, finishes[firstInside + material]));
      crumbs.get(material)?.add(sight);
      return;
    }
    const figure = new Figure(sight, mould);
    figures.set(sight.entity, figure);
    byObject.set(figure.object, figure);
    queueOf(figure).add(figure);
    placeAt(figure.object, sight);
    parent.add(figure.object);
  }

  function remove(sight: Sight): void {
    for (const each of crumbs.values()) each.remove(sight);
    const figure = figures.get(sight.entity ?? sight);
    figures.delete(sight.entity ?? sight);
    figure?.dispose();
    figure?.object.removeFromParent();
  }

  const subscriptions = [
    client.onFrame(draw),
    destruction.watch({
      add,
      remove,
      change(sight, range) {
        const figure = figures.get(sight.entity ?? sight);
        figure?.change(range);
        if (figure) queueOf(figure).add(figure);
      },
    }),
  ];

  function entityOf(object: Object3D): ClientEntity | undefined {
    return byObject.get(object)?.sight.entity ?? (object.parent === null ? undefined : entityOf(object.parent));
  }

  return {
    objectOf: (entity) => figures.get(entity)?.object,
    entityOf,
    raycast(raycaster) {
      const candidates: Candidate[] = [];
      for (const figure of figures.values()) figure.findCandidates(raycaster, candidates);
      const hit = nearestHit(candidates);
      return hit && { ...hit, entity: entityOf(hit.object) as ClientEntity };
    },
    get isSettled() {
      return jobs + toCut.size + debrisToCut.size + toShow.size === 0;
    },
    stop() {
      for (const unsubscribe of subscriptions.splice(0)) unsubscribe();
      for (const { sight } of figures.values()) remove(sight);
      for (const each of crumbs.values()) each.dispose();
      workshop.close();
      grey.dispose();
    },
  };
}
