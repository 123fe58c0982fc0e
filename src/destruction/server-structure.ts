import type { Entity, State } from "../index.ts";
import { type Destructible, POSITION_STEPS, ROTATION_STEPS } from "./definitions.ts";
import { type FullPose, normalised } from "./space.ts";
import { Structure } from "./structure.ts";

/** A destructible of any type, on a server. */
export type DestructibleEntity = Entity & State<Destructible>;

export class ServerStructure extends Structure<DestructibleEntity> {
  /** As of the end of the last tick in which it moved. */
  lastPose: FullPose | undefined;
  /** Whether another zone decides its cells. It follows `entity.isCopy`. */
  isCopy = false;

  /** Where its fields put it, rounded as clients get them. */
  get fieldPose(): FullPose {
    const { position, rotation } = this.entity;
    const metres = (part: number): number => Math.round(part * POSITION_STEPS) / POSITION_STEPS;
    const turn = (part: number): number => Math.round(part * ROTATION_STEPS) / ROTATION_STEPS;
    return {
      position: { x: metres(position.x), y: metres(position.y), z: metres(position.z) },
      rotation: normalised({ x: turn(rotation.x), y: turn(rotation.y), z: turn(rotation.z), w: turn(rotation.w) }),
    };
  }
}
