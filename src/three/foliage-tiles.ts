import { type BufferGeometry, Color, type ColorRepresentation, Group, type Material, Quaternion, Vector3 } from "three";
import type { FoliageInstance } from "../foliage/index.ts";
import type { Tile } from "../index.ts";
import { Instances } from "./instances.ts";

/** How one mesh of a foliage's table is drawn. */
export interface FoliageMesh {
  readonly geometry: BufferGeometry;
  readonly material: Material | Material[];
  /** A cheaper shape for tiles that are at least this far from the camera. */
  readonly far?: { readonly geometry: BufferGeometry; readonly metres: number };
  /** Tiles that are further from the camera do not draw this mesh (default: no limit). */
  readonly drawMetres?: number;
  readonly castShadow?: boolean;
  readonly receiveShadow?: boolean;
}

export interface FoliageLooks {
  meshNamed(name: string): FoliageMesh;
  readonly color: ((instance: FoliageInstance) => ColorRepresentation) | undefined;
}

/** A tile's instances of one mesh, in a list with no gaps. */
interface Batch {
  readonly look: FoliageMesh;
  readonly instances: Instances;
  readonly ids: number[];
}

const pose = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };
const color = new Color();

/** One tile's instances, with a draw call for each mesh. three.js culls each by its own bounds. */
export class FoliageTile extends Group {
  readonly tile: Tile;
  private readonly batches = new Map<string, Batch>();
  private readonly looks: FoliageLooks;

  constructor(tile: Tile, instances: readonly FoliageInstance[], looks: FoliageLooks) {
    super();
    this.name = `Foliage ${tile.column}, ${tile.row}`;
    this.tile = tile;
    this.looks = looks;
    // Matrices are relative to the tile, so that 32-bit floats stay precise far from the origin.
    this.position.set(tile.minX, 0, tile.minZ);
    for (const instance of instances) this.write(instance);
    for (const batch of this.batches.values()) batch.instances.publish();
  }

  show(instance: FoliageInstance): void {
    this.write(instance).instances.publish();
  }

  hide({ id, kind }: FoliageInstance): void {
    const { ids, instances } = this.batches.get(kind.mesh) as Batch;
    const index = ids.indexOf(id);
    ids[index] = ids[ids.length - 1];
    ids.pop();
    instances.remove(index);
    instances.publish();
  }

  /** Chooses each mesh's shape, or none, by the tile's distance along the ground. */
  viewFrom({ x, z }: Vector3): void {
    const { minX, maxX, minZ, maxZ } = this.tile;
    const metres = Math.hypot(Math.max(0, minX - x, x - maxX), Math.max(0, minZ - z, z - maxZ));
    for (const { look, instances } of this.batches.values()) {
      const { geometry, far, drawMetres = Infinity } = look;
      instances.mesh.visible = metres <= drawMetres;
      instances.mesh.geometry = far !== undefined && metres >= far.metres ? far.geometry : geometry;
    }
  }

  override dispose(): void {
    this.removeFromParent();
    for (const { instances } of this.batches.values()) instances.mesh.dispose();
  }

  private write(instance: FoliageInstance): Batch {
    const batch = this.batches.get(instance.kind.mesh) ?? this.addBatch(instance.kind.mesh);
    pose.position.subVectors(instance.position, this.position);
    pose.quaternion.copy(instance.rotation);
    pose.scale.copy(instance.scale);
    if (this.looks.color) color.set(this.looks.color(instance));
    batch.instances.write(batch.ids.push(instance.id) - 1, pose, color);
    return batch;
  }

  private addBatch(name: string): Batch {
    const look = this.looks.meshNamed(name);
    const { geometry, material, castShadow = false, receiveShadow = false } = look;
    const batch = { look, instances: new Instances(geometry, material, this.looks.color !== undefined), ids: [] };
    this.add(Object.assign(batch.instances.mesh, { name, castShadow, receiveShadow }));
    this.batches.set(name, batch);
    return batch;
  }
}
