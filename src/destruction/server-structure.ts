import type { Entity, State } from "../index.ts";
import { type Destructible, POSITION_STEPS, ROTATION_STEPS } from "./definitions.ts";
import { type FullPose, normalised, perAxis } from "./space.ts";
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
    const turn = (part: keyof typeof rotation): number => Math.round(rotation[part] * ROTATION_STEPS) / ROTATION_STEPS;
    return {
      position: perAxis((axis) => Math.round(position[axis] * POSITION_STEPS) / POSITION_STEPS),
      rotation: normalised({ x: turn("x"), y: turn("y"), z: turn("z"), w: turn("w") }),
    };
  }
}
