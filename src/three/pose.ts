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

/** A conditional field reads as `undefined` while the client may not see it. */
type Fields<Value> = Record<string, Value | undefined>;

const ROTATION_TYPES: readonly unknown[] = ["quaternion", "angle", "float"];
const USUAL_ROTATION_NAMES = ["rotation", "yaw"];
const UP = new Vector3(0, 1, 0);
const UNTURNED: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };

// A three.js quaternion updates its object's Euler angles at every write, so the parts are gathered here first.
const parts: Quat = { x: 0, y: 0, z: 0, w: 1 };

/**
 * Returns a function that gives a pose the interpolated position and rotation of an entity of this type. That returns
 * false, and leaves the pose alone, if the client may not see where the entity is.
 */
export function poser<D extends EntityDefinition>(
  client: Client,
  definition: D,
  options: PoseOptions<D>,
): (entity: object, pose: Pose) => boolean {
  const { name, position, smoothFields } = client.game.outline(definition);
  const canTurn = (field: string): boolean => ROTATION_TYPES.includes(smoothFields.get(field));
  const rotation = options.rotation === false ? undefined : (options.rotation ?? USUAL_ROTATION_NAMES.find(canTurn));
  if (rotation !== undefined && !canTurn(rotation)) {
    throw new TypeError(`${name}.${rotation}: a rotation must be a t.quaternion(), t.angle() or t.float() field`);
  }
  const isFlat = position !== undefined && smoothFields.get(position) === "position2d";
  const isQuaternion = rotation !== undefined && smoothFields.get(rotation) === "quaternion";

  function move(entity: object, field: string, to: Vector3): boolean {
    if (client.interpolate(entity as Fields<Vec3>, field, to) === undefined) return false;
    if (isFlat) to.set(to.x, 0, to.y);
    return true;
  }

  function turn(entity: object, field: string, to: Quaternion): void {
    if (isQuaternion) {
      const { x, y, z, w } = client.interpolate(entity as Fields<Quat>, field, parts) ?? UNTURNED;
      to.set(x, y, z, w);
    } else {
      to.setFromAxisAngle(UP, client.interpolate(entity as Fields<number>, field) ?? 0);
    }
  }

  return (entity, pose) => {
    if (position !== undefined && !move(entity, position, pose.position)) return false;
    if (rotation !== undefined) turn(entity, rotation, pose.quaternion);
    return true;
  };
}
