import type { Euler, Quaternion, Vector3 } from "three";
import { type Client, type ClientEntity, type EntityDefinition, interpolator, type Quat } from "../index.ts";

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
  /** An object has its rotation in this form too. */
  readonly rotation?: Euler;
}

const ROTATION_TYPES: readonly unknown[] = ["quaternion", "angle", "float"];
const USUAL_ROTATION_NAMES = ["rotation", "yaw"];
const UNTURNED = Float64Array.of(0, 0, 0, 1);

/**
 * Returns a function that gives a pose the interpolated position and rotation of an entity of this type. That returns
 * false, and leaves the pose alone, if the client may not see where the entity is.
 */
export function poser<D extends EntityDefinition>(
  client: Client,
  definition: D,
  options: PoseOptions<D>,
): (entity: ClientEntity<D>, pose: Pose) => boolean {
  const { name, position, smoothFields } = client.game.outline(definition);
  const canTurn = (field: string): boolean => ROTATION_TYPES.includes(smoothFields.get(field));
  const rotation = options.rotation === false ? undefined : (options.rotation ?? USUAL_ROTATION_NAMES.find(canTurn));
  if (rotation !== undefined && !canTurn(rotation)) {
    throw new TypeError(`${name}.${rotation}: a rotation must be a t.quaternion(), t.angle() or t.float() field`);
  }
  const isFlat = position !== undefined && smoothFields.get(position) === "position2d";
  const isQuaternion = rotation !== undefined && smoothFields.get(rotation) === "quaternion";
  const placeOf = position === undefined ? undefined : interpolator(client, definition, position as never);
  const turnOf = rotation === undefined ? undefined : interpolator(client, definition, rotation as never);

  return (entity, pose) => {
    if (placeOf !== undefined) {
      const place = placeOf(entity);
      if (place === undefined) return false;
      pose.position.set(place[0], isFlat ? 0 : place[1], place[isFlat ? 1 : 2]);
    }
    if (turnOf !== undefined) (isQuaternion ? turnBy : turnAboutY)(pose, turnOf(entity) ?? UNTURNED);
    return true;
  };
}

// Each write to one form of an object's rotation has three.js work out the other, so these write only what differs.

function turnBy({ quaternion }: Pose, parts: ArrayLike<number>): void {
  const { x, y, z, w } = quaternion;
  if (x !== parts[0] || y !== parts[1] || z !== parts[2] || w !== parts[3]) quaternion.fromArray(parts);
}

function turnAboutY({ quaternion, rotation }: Pose, parts: ArrayLike<number>): void {
  const yaw = parts[0];
  if (rotation === undefined) quaternion.set(0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2));
  else if (rotation.y !== yaw || rotation.x !== 0 || rotation.z !== 0) rotation.set(0, yaw, 0);
}
