import { type Quaternion, Vector3 } from "three";
import type { Client, EntityDefinition, Quat, Vec3 } from "../index.ts";

/** The names of the fields that can turn an object: quaternions, angles and floats. */
type RotationField<Fields> = {
  [Name in keyof Fields]: Fields[Name] extends { readonly smooth: true; readonly value: number | Quat } ? Name : never;
}[keyof Fields] &
  string;

export interface PoseOptions<D extends EntityDefinition> {
  /**
   * A quaternion field, or an angle in radians about the Y axis. The default is such a field called `rotation`, or else
   * `yaw`. `false` leaves the rotation alone.
   */
  readonly rotation?: RotationField<D["fields"]> | false;
}

/** The part of an `Object3D` that an entity's fields decide. */
export interface Pose {
  readonly position: Vector3;
  readonly quaternion: Quaternion;
}

const ROTATION_TYPES: readonly unknown[] = ["quaternion", "angle", "float"];
const USUAL_ROTATION_NAMES = ["rotation", "yaw"];
const UP = new Vector3(0, 1, 0);

// A three.js quaternion updates its object's Euler angles at every write, so the parts are gathered here first.
const parts: Quat = { x: 0, y: 0, z: 0, w: 1 };

/** Returns a function that gives a pose the interpolated position and rotation of an entity of this type. */
export function poser<D extends EntityDefinition>(
  client: Client,
  definition: D,
  options: PoseOptions<D>,
): (entity: object, pose: Pose) => void {
  const { name, position, smoothFields } = client.game.outline(definition);
  const canTurn = (field: string): boolean => ROTATION_TYPES.includes(smoothFields.get(field));
  const rotation = options.rotation === false ? undefined : (options.rotation ?? USUAL_ROTATION_NAMES.find(canTurn));
  if (rotation !== undefined && !canTurn(rotation)) {
    throw new TypeError(`${name}.${rotation}: a rotation must be a t.quaternion(), t.angle() or t.float() field`);
  }
  const isFlat = position !== undefined && smoothFields.get(position) === "position2d";
  const isQuaternion = rotation !== undefined && smoothFields.get(rotation) === "quaternion";

  return (entity, pose) => {
    if (position !== undefined) client.interpolate(entity as Record<string, Vec3>, position, pose.position);
    if (isFlat) pose.position.set(pose.position.x, 0, pose.position.y);
    if (rotation === undefined) return;
    if (isQuaternion) {
      const { x, y, z, w } = client.interpolate(entity as Record<string, Quat>, rotation as string, parts);
      pose.quaternion.set(x, y, z, w);
    } else {
      pose.quaternion.setFromAxisAngle(UP, client.interpolate(entity as Record<string, number>, rotation as string));
    }
  };
}
