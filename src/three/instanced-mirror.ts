import {
  type BufferGeometry,
  Color,
  type ColorRepresentation,
  type InstancedMesh,
  type Material,
  type Object3D,
  Quaternion,
  Vector3,
} from "three";
import type { Client, ClientEntity, EntityDefinition } from "../index.ts";
import { type Instance, Instances } from "./instances.ts";
import { type PoseOptions, poser } from "./pose.ts";
import { Roster, type RosterOptions } from "./roster.ts";

export interface InstancedMirrorOptions<D extends EntityDefinition> extends PoseOptions<D>, RosterOptions<D> {
  /** Multiplies the material's colour. It is asked every frame, so prefer a number or a kept `Color` to a string. */
  readonly color?: (entity: ClientEntity<D>) => ColorRepresentation;
  /** Asked every frame (default 1). */
  readonly scale?: (entity: ClientEntity<D>) => number;
  /** May adjust an instance before it is drawn. The same `instance` object is reused for every entity. */
  readonly update?: (entity: ClientEntity<D>, instance: Instance) => void;
}

export interface InstancedMirror<D extends EntityDefinition> {
  /** The same object however much the crowd grows. */
  readonly mesh: InstancedMesh;
  /** The entity behind an intersection's `instanceId`. Ids change whenever an entity leaves, so do not keep them. */
  entityAt(instanceId: number | undefined): ClientEntity<D> | undefined;
  instanceIdOf(entity: ClientEntity<D>): number | undefined;
  /** Removes the mesh and frees its instance buffers. The geometry and the material remain the caller's. */
  stop(): void;
}

/** `mirror` for crowds: draws every entity of a type that is in view with one `InstancedMesh`. */
export function mirrorInstanced<D extends EntityDefinition>(
  client: Client,
  definition: D,
  parent: Object3D,
  geometry: BufferGeometry,
  material: Material | Material[],
  options: InstancedMirrorOptions<D> = {},
): InstancedMirror<D> {
  const setPose = poser(client, definition, options);
  const instances = new Instances(geometry, material, options.color !== undefined);
  const instance: Instance = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };
  const color = new Color();

  function place(entity: ClientEntity<D>, index: number): void {
    instance.position.setScalar(0);
    instance.quaternion.identity();
    instance.scale.setScalar(options.scale?.(entity) ?? 1);
    // An instance cannot be hidden, but one of no size covers no pixel.
    if (setPose(entity, instance)) options.update?.(entity, instance);
    else instance.scale.setScalar(0);
    if (options.color !== undefined) color.set(options.color(entity));
    instances.write(index, instance, color);
  }

  const roster: Roster<D> = new Roster<D>({
    add(entity, index) {
      place(entity, index);
      instances.publish();
    },
    remove(_entity, index) {
      instances.remove(index);
      instances.publish();
    },
    draw() {
      instances.forgetBounds();
      roster.entities.forEach(place);
      instances.publish();
    },
  });
  const { mesh } = instances;
  parent.add(mesh);
  roster.start(client, definition, options);

  return {
    mesh,
    entityAt: (instanceId) => (instanceId === undefined ? undefined : roster.entities[instanceId]),
    instanceIdOf: (entity) => roster.indexOf(entity),
    stop() {
      roster.stop();
      mesh.removeFromParent();
      mesh.dispose();
    },
  };
}
