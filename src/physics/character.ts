import { within } from "../core/errors.ts";
import type { Tiles, Vec3 } from "../index.ts";
import { finite, size } from "./checks.ts";
import { OpenSpace } from "./open-space.ts";
import type { Platform, Platforms } from "./platforms.ts";
import type { KinematicCharacterController, RapierCollider, RapierShape } from "./rapier.ts";
import { Groups, type Scene } from "./scene.ts";
import { toRapier } from "./shapes.ts";
import { carry, copy, DOWN, isWithin, length, minus, plus, UNTURNED, ZERO } from "./vectors.ts";

export interface CharacterOptions {
  /** Default 0.35. */
  readonly radiusMetres?: number;
  /** Default 1.8. */
  readonly heightMetres?: number;
  /** The highest step that it walks up, and the deepest that it walks down without falling (default 0.4). */
  readonly stepMetres?: number;
  /** The steepest ground that it can stand on (default 50°). */
  readonly maxSlopeRadians?: number;
  /** How hard it pushes bodies (default 80). */
  readonly massKg?: number;
}

/** All that a move remembers. Predict each of these fields. */
export interface CharacterState {
  /** Of the feet. */
  position: Vec3;
  /** In metres a second, without that of a platform underfoot. */
  velocity: Vec3;
  grounded: boolean;
}

/** What a character wants to do, in metres a second. */
export interface Motion {
  readonly x: number;
  readonly z: number;
  /** The upward speed to leave the ground with. It does nothing in the air. */
  readonly jump?: number;
  /** Replaces gravity and jumping, as for swimming or climbing. */
  readonly y?: number;
}

/** The gap that Rapier keeps around the capsule, without which it catches on what it slides along. */
const SKIN_METRES = 0.02;
/**
 * How far Rapier backs off after each contact. At its default of 0.1 mm the capsule still touches both faces of a corner,
 * and which of them stops it then depends on the order of the colliders, which differs between the two sides.
 */
const NUDGE_METRES = 0.004;
/** Ground this near the capsule is underfoot. */
const FOOTING_METRES = 0.08;
/** A slower fall can be stopped for a moment by a single steep face. */
const WEDGED_METRES_PER_SECOND = 3;
const MAX_FALL_METRES_PER_SECOND = 55;
const MAX_NOTED_PLACES = 4096;
/** A move needs the tiles this near, since their colliders can reach over their edges. */
export const OVERHANG_METRES = 8;

/** One size of character. It remembers nothing, so one serves any number of entities. */
export class Character {
  private readonly scene: Scene;
  private readonly tiles: Tiles;
  private readonly platforms: Platforms;
  private readonly openSpace: OpenSpace;
  private readonly shape: RapierShape;
  /** Rapier moves a collider, not a shape. Nothing meets this one, which is put wherever a move starts. */
  private readonly probe: RapierCollider;
  private readonly walker: KinematicCharacterController;
  /** For being carried or shoved: it slides, but neither steps nor keeps to the ground. */
  private readonly slider: KinematicCharacterController;
  private readonly centreMetres: number;
  private readonly stepMetres: number;
  private readonly minGroundNormalY: number;

  /** @internal */
  constructor(scene: Scene, tiles: Tiles, platforms: Platforms, options: CharacterOptions) {
    const radius = size("radiusMetres", options.radiusMetres ?? 0.35);
    const height = within("heightMetres", options.heightMetres ?? 1.8, 2 * radius, 100);
    const slope = within("maxSlopeRadians", options.maxSlopeRadians ?? (50 * Math.PI) / 180, 0, 1.5);
    const massKg = within("massKg", options.massKg ?? 80, 0, 1e6);
    this.stepMetres = within("stepMetres", options.stepMetres ?? 0.4, 0, height);
    this.scene = scene;
    this.tiles = tiles;
    this.platforms = platforms;
    this.centreMetres = height / 2 + SKIN_METRES;
    this.minGroundNormalY = Math.fround(Math.cos(slope));
    this.shape = toRapier(scene.rapier, { capsule: { radius, height } });
    this.openSpace = new OpenSpace(scene, {
      radius,
      height,
      skinMetres: SKIN_METRES,
      nudgeMetres: NUDGE_METRES,
      stepMetres: this.stepMetres,
      minGroundNormalY: this.minGroundNormalY,
    });
    this.probe = scene.add(scene.describe(this.shape).setCollisionGroups(0).setEnabled(false));
    this.slider = scene.world.createCharacterController(SKIN_METRES);
    this.slider.disableSnapToGround();
    this.walker = scene.world.createCharacterController(SKIN_METRES);
    for (const controller of [this.slider, this.walker]) controller.setNormalNudgeFactor(NUDGE_METRES);
    this.walker.setMaxSlopeClimbAngle(slope);
    this.walker.setMinSlopeSlideAngle(slope);
    this.walker.setCharacterMass(massKg);
    this.walker.setApplyImpulsesToDynamicBodies(true);
  }

  /** Moves a character through the `seconds` that end at the server time `time`. */
  move(state: CharacterState, motion: Motion, seconds: number, time: number): void {
    finite("motion", { x: motion.x, y: (motion.y ?? 0) + (motion.jump ?? 0), z: motion.z });
    within("seconds", seconds, 0.0001, 1);
    within("time", time, -Number.MAX_VALUE, Number.MAX_VALUE);
    finite("velocity", state.velocity);
    const { characterPlaces } = this.scene;
    finite("position", state.position);
    if (characterPlaces.length < MAX_NOTED_PLACES) characterPlaces.push(copy(state.position));
    if (!this.tiles.isLoaded(state.position, OVERHANG_METRES)) return;
    const speed =
      Math.abs(motion.x) + Math.abs(motion.z) + Math.abs(motion.y ?? state.velocity.y) + Math.abs(motion.jump ?? 0);
    const reach = 2 * this.centreMetres + OVERHANG_METRES + speed * seconds;
    const platforms = this.platforms.showNear(state.position, reach, time);
    this.scene.refresh();
    this.scene.world.timestep = seconds;

    let centre = plus(state.position, DOWN, -this.centreMetres);
    if (state.grounded) centre = this.ride(platforms, centre, time - seconds);

    const startSpeed = motion.y ?? (state.grounded ? Math.max(0, motion.jump ?? 0) : state.velocity.y);
    // Gravity on the ground makes Rapier's controller stall; keeping to the ground does its job there.
    const isWalking = state.grounded && startSpeed === 0 && motion.y === undefined;
    const gravity = isWalking || motion.y !== undefined ? 0 : this.scene.gravity;
    const endSpeed = Math.max(startSpeed - gravity * seconds, Math.min(startSpeed, -MAX_FALL_METRES_PER_SECOND));
    const wanted = { x: motion.x * seconds, y: ((startSpeed + endSpeed) / 2) * seconds, z: motion.z * seconds };
    if (!this.tiles.isLoaded(plus(centre, wanted), OVERHANG_METRES)) wanted.x = wanted.z = 0;

    const open = this.openSpace.move(centre, wanted, isWalking);
    if (!open) centre = this.leaveOverlaps(centre);
    const moved = open ? minus(open.centre, centre) : this.walk(centre, wanted, isWalking);
    centre = plus(centre, moved);
    // Between two steep faces it has no ground, and yet must be able to jump out.
    const isWedged = startSpeed < -WEDGED_METRES_PER_SECOND && Math.abs(moved.y) < Math.abs(wanted.y) / 100;
    const grounded =
      open?.grounded ?? (wanted.y <= 0 && this.walker.computedGrounded() && (isWedged || this.hasFooting(centre)));
    const hitCeiling = wanted.y > 0 && moved.y < wanted.y / 2;
    state.position = plus(centre, DOWN, this.centreMetres);
    state.velocity = { x: moved.x / seconds, y: grounded || hitCeiling ? 0 : endSpeed, z: moved.z / seconds };
    state.grounded = grounded;
  }

  private walk(centre: Vec3, wanted: Vec3, isWalking: boolean): Vec3 {
    const { walker, stepMetres } = this;
    if (isWalking && stepMetres > 0) walker.enableAutostep(stepMetres, 0.1, true);
    else walker.disableAutostep();
    if (isWalking) walker.enableSnapToGround(Math.max(stepMetres, FOOTING_METRES));
    else walker.disableSnapToGround();
    const moved = this.sweep(walker, centre, wanted);
    if (isWalking) return this.isCreeping(centre, moved) ? { ...moved, y: 0 } : moved;
    if (walker.numComputedCollisions() === 0) return moved;
    // In one sweep, Rapier lets a character in the air cling to a cliff by pressing against it, and so scale it.
    const across = this.sweep(walker, centre, { ...wanted, y: 0 });
    return plus(across, this.sweep(walker, plus(centre, across), { x: 0, y: wanted.y, z: 0 }));
  }

  /** Whether it has risen only by Rapier's nudges off ground that is too steep, which would add up from move to move. */
  private isCreeping(centre: Vec3, { y }: Vec3): boolean {
    const { walker } = this;
    const count = walker.numComputedCollisions();
    if (y <= 0 || y > count * NUDGE_METRES) return false;
    for (let index = 0; index < count; index++) {
      const { normal1, witness1 } = walker.computedCollision(index) as { normal1: Vec3; witness1: Vec3 };
      // At a slow pace, it is the nudges that take it over the edge of a step.
      const beyond = plus(witness1, normal1, -SKIN_METRES);
      beyond.y = centre.y - this.centreMetres + this.stepMetres;
      if (normal1.y >= this.minGroundNormalY || this.isOverGround(beyond, beyond.y - witness1.y + SKIN_METRES))
        return false;
    }
    return true;
  }

  private isOverGround(point: Vec3, maxMetres: number): boolean {
    const { world, rapier } = this.scene;
    const below = world.castRayAndGetNormal(new rapier.Ray(point, DOWN), maxMetres, true, undefined, Groups.query);
    return below !== null && below.normal.y >= this.minGroundNormalY;
  }

  private sweep(controller: KinematicCharacterController, centre: Vec3, wanted: Vec3, except?: RapierCollider): Vec3 {
    this.probe.setTranslation(centre);
    controller.computeColliderMovement(
      this.probe,
      wanted,
      undefined,
      Groups.query,
      except && ((other) => other !== except),
    );
    return copy(controller.computedMovement());
  }

  /** Goes with the platform that was underfoot. Which one that was is worked out again, so that nothing is remembered. */
  private ride(platforms: readonly Platform[], centre: Vec3, startTime: number): Vec3 {
    for (const { collider, pose, poseAt, radiusMetres } of platforms) {
      const feet = plus(centre, DOWN, this.centreMetres);
      const shift = minus(carry(feet, poseAt(startTime), pose), feet);
      if (!isWithin(plus(feet, shift), pose.position, radiusMetres + this.centreMetres)) continue;
      const contact = collider.contactShape(this.shape, plus(centre, shift), UNTURNED, FOOTING_METRES);
      if (contact && contact.normal1.y > 0.1) return plus(centre, this.sweep(this.slider, centre, shift, collider));
    }
    return centre;
  }

  /** Gets out of whatever has moved into it, or that it was put inside. */
  private leaveOverlaps(start: Vec3): Vec3 {
    const overlapping: RapierCollider[] = [];
    const note = (collider: RapierCollider): boolean => overlapping.push(collider) > 0;
    this.scene.world.intersectionsWithShape(start, UNTURNED, this.shape, note, undefined, Groups.query);
    // Only the deepest counts, since the order in which Rapier finds them differs between the two sides.
    let way = ZERO;
    let deepest: RapierCollider | undefined;
    for (const collider of overlapping) {
      const contact = collider.contactShape(this.shape, start, UNTURNED, 0);
      if (!contact || SKIN_METRES - contact.distance <= length(way)) continue;
      way = plus(ZERO, contact.normal1, SKIN_METRES - contact.distance);
      deepest = collider;
    }
    return deepest ? plus(start, this.sweep(this.slider, start, copy(way), deepest)) : start;
  }

  /** Rapier calls any slope ground. The ray finds it under a step's edge, and the capsule at a ledge's. */
  private hasFooting(centre: Vec3): boolean {
    if (this.isOverGround(centre, this.centreMetres + this.stepMetres + FOOTING_METRES)) return true;
    const { world } = this.scene;
    const hit = world.castShape(centre, UNTURNED, DOWN, this.shape, 0, FOOTING_METRES, true, undefined, Groups.query);
    return hit !== null && hit.normal1.y >= this.minGroundNormalY;
  }
}
