import { Color, type ColorRepresentation, Group, InstancedMesh, Matrix4, type Object3D, Vector3 } from "three";
import type { FoliageClient, FoliageInstance, FoliageKind, ShownAs } from "../foliage/index.ts";
import { type FoliageLooks, type FoliageMesh, FoliageTile } from "./foliage-tiles.ts";

export interface DrawFoliageOptions<Kind extends FoliageKind> {
  /** By the names in the kinds' `mesh` and `standIn`. */
  readonly meshes: Readonly<Record<string, FoliageMesh>>;
  /** What `far` and `drawMetres` count from. Without it, every tile has its full shapes. */
  readonly camera?: Object3D;
  /** Multiplies the material's colour. It must depend on the instance alone. */
  readonly color?: (instance: FoliageInstance<Kind>) => ColorRepresentation;
  /** Makes what shows a stand-in and then its entity, around the origin (default: the kind's `standIn` mesh). */
  readonly create?: (instance: FoliageInstance<Kind>) => Object3D;
  /** Runs once such an object has been removed. Free here what was made for it alone, or keep it for a fall. */
  readonly dispose?: (instance: FoliageInstance<Kind>, object: Object3D) => void;
}

/** What `drawFoliage` gives. */
export interface DrawnFoliage<Kind extends FoliageKind = FoliageKind> {
  /** Holds all that is drawn. */
  readonly root: Group;
  /** What shows an instance as a stand-in or an entity. It is one object for both, so decals that are added to it stay. */
  objectOf(instance: FoliageInstance<Kind>): Object3D | undefined;
  /** Removes everything and frees the instance buffers, but not the geometries or the materials. */
  stop(): void;
}

/** An instanced mesh of one, so that it has the very shader and colour that the instance had. */
function single(look: FoliageMesh, color: ColorRepresentation | undefined): InstancedMesh {
  const { geometry, material, castShadow = false, receiveShadow = false } = look;
  const mesh = Object.assign(new InstancedMesh(geometry, material, 1), { castShadow, receiveShadow });
  mesh.setMatrixAt(0, new Matrix4());
  if (color !== undefined) mesh.setColorAt(0, new Color(color));
  return mesh;
}

/** Draws a foliage in `parent`: instances tile by tile, and one object for each stand-in or entity. */
export function drawFoliage<Kind extends FoliageKind>(
  forest: FoliageClient<Kind>,
  parent: Object3D,
  options: DrawFoliageOptions<NoInfer<Kind>>,
): DrawnFoliage<Kind> {
  const { meshes, camera, color, create } = options;
  const { grid, kinds, name } = forest.definition;
  for (const kind of kinds) {
    const needed = create || kind.health === undefined ? [kind.mesh] : [kind.mesh, kind.standIn];
    const missing = needed.find((mesh) => !Object.hasOwn(meshes, mesh));
    if (missing !== undefined)
      throw new RangeError(`drawFoliage: meshes has no "${missing}", which ${name}'s ${kind.name} needs`);
  }
  const looks: FoliageLooks = { meshNamed: (mesh) => meshes[mesh], color: color as FoliageLooks["color"] };
  const root = new Group();
  const tiles = new Map<number, FoliageTile>();
  const objects = new Map<number, { instance: FoliageInstance<Kind>; object: Object3D; content: Object3D }>();
  const eye = new Vector3();

  function addObject(instance: FoliageInstance<Kind>): void {
    const content = create?.(instance) ?? single(meshes[instance.kind.standIn], color?.(instance));
    const object = new Group().add(content);
    object.position.copy(instance.position);
    object.quaternion.copy(instance.rotation);
    object.scale.copy(instance.scale);
    objects.set(instance.id, { instance, object, content });
    root.add(object);
  }

  function removeObject(id: number): void {
    const shown = objects.get(id);
    if (shown === undefined) return;
    objects.delete(id);
    shown.object.removeFromParent();
    if (create === undefined) (shown.content as InstancedMesh).dispose();
    options.dispose?.(shown.instance, shown.object);
  }

  function change(instance: FoliageInstance<Kind>, now: ShownAs | undefined, before: ShownAs | undefined): void {
    const tile = tiles.get(grid.tileAt(instance.position).id);
    if (before === "instance") tile?.hide(instance);
    if (now === "instance") tile?.show(instance);
    if (now === "instance" || now === undefined) removeObject(instance.id);
    else if (!objects.has(instance.id)) addObject(instance);
  }

  const subscriptions = [
    forest.watch({
      addTile(tile, instances) {
        const drawn = new FoliageTile(tile, instances, looks);
        if (camera !== undefined) drawn.viewFrom(eye);
        tiles.set(tile.id, drawn);
        root.add(drawn);
      },
      removeTile({ id }) {
        tiles.get(id)?.dispose();
        tiles.delete(id);
      },
      change,
    }),
    forest.client.onFrame(() => {
      if (camera === undefined) return;
      root.worldToLocal(camera.getWorldPosition(eye));
      for (const tile of tiles.values()) tile.viewFrom(eye);
    }),
  ];
  parent.add(root);

  function stop(): void {
    for (const unsubscribe of subscriptions) unsubscribe();
    for (const tile of tiles.values()) tile.dispose();
    for (const id of objects.keys()) removeObject(id);
    tiles.clear();
    root.removeFromParent();
  }

  return { root, objectOf: ({ id }) => objects.get(id)?.object, stop };
}
