import { IcosahedronGeometry, Object3D, Vector3 } from "three";
import type { Sight } from "../../destruction/index.ts";
import { Instances } from "../instances.ts";
import { placeAt } from "./figure.ts";
import { drawLike, type Finish } from "./surfaces.ts";

const pose = new Object3D();

interface Crumb {
  /** In the model's coordinates. */
  readonly centre: Vector3;
  readonly scale: Vector3;
}

/** A lump about one unit wide. It is the same on every client. */
function lump(): IcosahedronGeometry {
  const geometry = new IcosahedronGeometry(0.62);
  const { position } = geometry.attributes;
  const vertex = new Vector3();
  for (let i = 0; i < position.count; i++) {
    const { x, y, z } = vertex.fromBufferAttribute(position, i);
    vertex.multiplyScalar(1 + 0.22 * Math.sin(17 * x + 29 * y + 43 * z + 1));
    position.setXYZ(i, vertex.x, vertex.y, vertex.z);
  }
  geometry.computeVertexNormals();
  return geometry;
}

/** The material of the first of its cells. */
export function materialOf({ cells, grid }: Sight): number {
  const { min, max } = cells.bounds;
  for (let y = min.y; y < max.y; y++)
    for (let z = min.z; z < max.z; z++)
      for (let x = min.x; x < max.x; x++) if (cells.has(x, y, z)) return grid.materialAt(x, y, z);
  return 0;
}

/** Small debris of one material. It is too small and short-lived to cut, so it is drawn as lumps, in one call. */
export class Crumbs {
  private readonly crumbs = new Map<Sight, Crumb>();
  private readonly geometry = lump();
  private readonly instances: Instances;

  constructor(parent: Object3D, { material, like }: Finish) {
    this.instances = new Instances(this.geometry, material, false);
    const { mesh } = this.instances;
    mesh.raycast = () => {};
    drawLike(mesh, like);
    parent.add(mesh);
  }

  add(sight: Sight): void {
    const { cells, grid } = sight;
    const [{ min }, size] = [cells.bounds, cells.size];
    const scale = new Vector3(size.x, size.y, size.z);
    const centre = new Vector3(min.x, min.y, min.z).addScaledVector(scale, 0.5).multiplyScalar(grid.cellMetres);
    const fullness = Math.cbrt(cells.count / (size.x * size.y * size.z));
    this.crumbs.set(sight, {
      centre: centre.add(grid.origin),
      scale: scale.multiplyScalar(grid.cellMetres * fullness),
    });
  }

  remove(sight: Sight): void {
    this.crumbs.delete(sight);
  }

  draw(): void {
    const { instances } = this;
    if (this.crumbs.size === 0 && !instances.mesh.visible) return;
    instances.mesh.count = 0;
    instances.forgetBounds();
    for (const [sight, { centre, scale }] of this.crumbs) {
      placeAt(pose, sight);
      pose.position.add(pose.scale.copy(centre).applyQuaternion(pose.quaternion));
      pose.scale.copy(scale);
      instances.write(instances.mesh.count, pose);
    }
    instances.mesh.visible = this.crumbs.size > 0;
    instances.publish();
  }

  dispose(): void {
    this.instances.mesh.removeFromParent().dispose();
    this.geometry.dispose();
  }
}
