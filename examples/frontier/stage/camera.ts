import { type Camera, MathUtils, Vector3 } from "three";
import type { Vec3 } from "wildwire";
import type { Physics } from "wildwire/physics";
import { make } from "./elements.ts";
import { describeKey } from "./keys.ts";

const RADIANS_PER_PIXEL = 0.0025;
const LOWEST_PITCH = -1.3;
const HIGHEST_PITCH = 0.5;
const ARM_METRES = 6;
const SHOULDER_METRES = 0.8;
const AIM_METRES = 100;
const PIVOT_HEIGHT_METRES = 2;
/** Less than a character's radius, or the camera would start inside any wall that the character touches. */
const CLEARANCE_METRES = 0.33;
const PASS_METRES = 0.9;
const direction = new Vector3();

/** A third-person camera. The mouse turns it at once, and it comes closer rather than go through a wall or a hill. */
export class FollowCamera {
  yaw = 0;
  pitch = -0.12;
  /** Whether the camera passes what it meets at a point. Among trunks it would otherwise jump in and out. */
  seesThrough: (point: Vec3) => boolean = () => false;
  private armMetres = 0;
  private readonly camera: Camera;
  private readonly physics: Physics;

  constructor(camera: Camera, physics: Physics) {
    this.physics = physics;
    this.camera = camera;
    describeKey("Move", "Click", "look");
    describeKey("Move", "Esc", "free the mouse");
    document.body.append(Object.assign(make("div", ""), { id: "crosshair" }));
    addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest(".panel") !== null) return;
      // Browsers refuse for a moment after Esc. The next click asks again.
      document.body.requestPointerLock()?.catch(console.info);
    });
    addEventListener("mousemove", ({ movementX, movementY }) => {
      if (document.pointerLockElement === null) return;
      this.yaw -= RADIANS_PER_PIXEL * movementX;
      this.pitch = MathUtils.clamp(this.pitch - RADIANS_PER_PIXEL * movementY, LOWEST_PITCH, HIGHEST_PITCH);
    });
  }

  follow(feet: Vector3): void {
    const { position, rotation } = this.camera;
    rotation.set(this.pitch, this.yaw, 0, "YXZ");
    position.copy(feet).y += PIVOT_HEIGHT_METRES;
    this.slide(direction.set(1, 0, 0), SHOULDER_METRES);
    this.armMetres = this.slide(direction.set(0, 0, 1), ARM_METRES);
    position.y = Math.max(position.y, CLEARANCE_METRES);
  }

  /** What is under the crosshair: the first solid thing beyond the character, or a point far away. */
  aimPoint(): Vector3 {
    const ahead = this.camera.getWorldDirection(new Vector3());
    const from = this.camera.position.clone().addScaledVector(ahead, this.armMetres);
    return from.addScaledVector(ahead, this.physics.castRay(from, ahead, AIM_METRES)?.metres ?? AIM_METRES);
  }

  /** Moves along one of the camera's own axes, and returns how far it got. */
  private slide(axis: Vector3, metres: number): number {
    return this.advance(axis.applyQuaternion(this.camera.quaternion), metres);
  }

  private advance(axis: Vector3, metres: number): number {
    const { position } = this.camera;
    const hit = this.physics.castShape({ sphere: { radius: CLEARANCE_METRES }, position }, axis, metres);
    const isPassed = hit !== undefined && this.seesThrough(hit.point);
    const free = Math.min(metres, (hit?.metres ?? metres) + (isPassed ? PASS_METRES : 0));
    position.addScaledVector(axis, free);
    return isPassed && free < metres ? free + this.advance(axis, metres - free) : free;
  }
}
