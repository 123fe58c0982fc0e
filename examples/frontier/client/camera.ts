import { type Camera, MathUtils, Vector3 } from "three";
import type { Physics } from "wildwire/physics";

const RADIANS_PER_PIXEL = 0.0025;
const LOWEST_PITCH = -1.3;
const HIGHEST_PITCH = 0.5;
const ARM_METRES = 7;
const PIVOT_HEIGHT_METRES = 2;
const CLEARANCE_METRES = 0.4;
const backwards = new Vector3();

/** A third-person camera. The mouse turns it at once, and it comes closer rather than go through a wall or a hill. */
export class FollowCamera {
  yaw = 0;
  private pitch = -0.18;
  private readonly camera: Camera;
  private readonly physics: Physics;

  constructor(camera: Camera, physics: Physics) {
    this.physics = physics;
    this.camera = camera;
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
    this.camera.getWorldDirection(backwards).negate();
    const hit = this.physics.castShape({ sphere: { radius: CLEARANCE_METRES }, position }, backwards, ARM_METRES);
    this.camera.translateZ(hit?.metres ?? ARM_METRES);
    position.y = Math.max(position.y, CLEARANCE_METRES);
  }
}
