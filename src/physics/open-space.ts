// Most moves meet only smooth ground, and perhaps one upright wall. Rapier's controller sweeps the capsule several times to
// learn that, and one sweep over terrain costs as much as six rays. So a move is first tried by testing where it ends.

import type { Vec3 } from "../index.ts";
import type { RapierCollider, RapierShape } from "./rapier.ts";
import { Groups, type Scene } from "./scene.ts";
import { DOWN, length, plus, UNTURNED } from "./vectors.ts";

/** A character's size, and what it needs of the ground. */
export interface Build {
  readonly radius: number;
  readonly height: number;
  readonly skinMetres: number;
  readonly nudgeMetres: number;
  readonly stepMetres: number;
  readonly minGroundNormalY: number;
}

export interface Arrival {
  readonly centre: Vec3;
  readonly grounded: boolean;
}

type Gait = "walking" | "falling" | "rising";

/** Ground that is further than this from where its slope leads is a step or a ledge. */
const SMOOTH_METRES = 0.04;
/** A longer move is left to the controller, whose cost grows less with distance. */
const MAX_STRIDES = 8;
const UPRIGHT_NORMAL_Y = 0.01;

/** Moves a capsule where that is simple. */
export class OpenSpace {
  private readonly scene: Scene;
  private readonly build: Build;
  /** From the capsule's centre to the centre of either end. */
  private readonly halfAxis: number;
  /** With all of its skin: in the controller, which of two walls within that stops it depends on their order. */
  private readonly capsule: RapierShape;
  /** With half of the skin, so that it does not touch the ground that it rests on. */
  private readonly foot: RapierShape;

  constructor(scene: Scene, build: Build) {
    this.scene = scene;
    this.build = build;
    this.halfAxis = build.height / 2 - build.radius;
    this.capsule = new scene.rapier.Capsule(
      Math.max(0, this.halfAxis - build.skinMetres / 2),
      build.radius + build.skinMetres + build.nudgeMetres / 2,
    );
    this.foot = new scene.rapier.Ball(build.radius + build.skinMetres / 2);
  }

  /** Gives `undefined` for a move that needs the controller. */
  move(start: Vec3, wanted: Vec3, isWalking: boolean): Arrival | undefined {
    // No stride is longer than the radius, so nothing can lie unnoticed between two.
    const count = Math.ceil(length(wanted) / this.build.radius) || 1;
    let arrival: Arrival | undefined = count <= MAX_STRIDES ? { centre: start, grounded: isWalking } : undefined;
    for (let stride = 0; arrival && stride < count; stride++) {
      const gait = arrival.grounded ? "walking" : wanted.y > 0 ? "rising" : "falling";
      const to = plus(arrival.centre, arrival.grounded ? { ...wanted, y: 0 } : wanted, 1 / count);
      arrival = this.stride(arrival.centre, to, gait);
    }
    return arrival;
  }

  private stride(from: Vec3, to: Vec3, gait: Gait): Arrival | undefined {
    let arrival = this.overGround(from, to, gait, gait === "walking");
    const met = arrival ? this.collidersAt(arrival.centre) : [];
    if (arrival && met.length > 0) {
      // With two, the result could depend on their order, which differs between the two sides.
      const beside = met.length === 1 ? this.besideWall(met[0], arrival.centre) : undefined;
      arrival = beside && this.overGround(from, beside, gait, false);
      if (arrival && this.collidersAt(arrival.centre).length > 0) return undefined;
    }
    return arrival && !this.touchesTerrain(arrival.centre) ? arrival : undefined;
  }

  /** Keeps to the ground, lands on it or passes over it, taking it for the plane that is under the capsule's middle. */
  private overGround(from: Vec3, to: Vec3, gait: Gait, isSlowedUphill: boolean): Arrival | undefined {
    const { world, rapier } = this.scene;
    const { radius, height, skinMetres, minGroundNormalY } = this.build;
    const head = plus(to, DOWN, -height / 2);
    const reach = height + (2 * radius + skinMetres) / minGroundNormalY;
    const ground = world.castRayAndGetNormal(new rapier.Ray(head, DOWN), reach, true, undefined, Groups.query);
    if (ground === null) return gait === "walking" ? undefined : { centre: to, grounded: false };
    const { normal, timeOfImpact: metres } = ground;
    if (normal.y < minGroundNormalY)
      return gait === "walking" || metres < height ? undefined : { centre: to, grounded: false };
    const restingY = head.y - metres + (radius + skinMetres) / normal.y + this.halfAxis;
    const restingAt = (x: number, z: number): number =>
      restingY + ((to.x - x) * normal.x + (to.z - z) * normal.z) / normal.y;
    if (gait !== "walking" && to.y > restingY + (gait === "falling" ? skinMetres : 0))
      return { centre: to, grounded: false };
    const startedAbove = from.y - restingAt(from.x, from.z);
    if (gait === "rising" || startedAbove < -SMOOTH_METRES) return undefined;
    if (gait === "walking" && startedAbove > SMOOTH_METRES) return undefined;
    // It loses the part of its stride that goes into the slope, as it does in the controller.
    const into = isSlowedUphill ? Math.min(0, (to.x - from.x) * normal.x + (to.z - from.z) * normal.z) : 0;
    const [x, z] = [to.x - into * normal.x, to.z - into * normal.z];
    return { centre: { x, y: restingAt(x, z), z }, grounded: true };
  }

  /** Where the capsule just clears a collider, if that is an upright wall which can be neither pushed nor stepped on. */
  private besideWall(collider: RapierCollider, centre: Vec3): Vec3 | undefined {
    const { radius, height, skinMetres, nudgeMetres, stepMetres } = this.build;
    const contact = collider.parent() ? null : collider.contactShape(this.capsule, centre, UNTURNED, 0);
    if (!contact || Math.abs(contact.normal1.y) > UPRIGHT_NORMAL_Y || -contact.distance > radius) return undefined;
    const out = { x: contact.normal1.x, y: 0, z: contact.normal1.z };
    const within = plus(contact.point1, out, -skinMetres);
    within.y = centre.y - height / 2 + stepMetres + radius / 2;
    return collider.containsPoint(within) ? plus(centre, out, nudgeMetres / 2 - contact.distance) : undefined;
  }

  private collidersAt(centre: Vec3): RapierCollider[] {
    const met: RapierCollider[] = [];
    const note = (collider: RapierCollider): boolean => met.push(collider) < 2;
    this.scene.world.intersectionsWithShape(centre, UNTURNED, this.capsule, note, undefined, Groups.query);
    return met;
  }

  /** Rapier's test finds terrain only for a ball. Terrain has no overhangs, so above a clear foot there is none. */
  private touchesTerrain(centre: Vec3): boolean {
    const place = plus(centre, DOWN, this.halfAxis);
    return this.scene.world.intersectionWithShape(place, UNTURNED, this.foot, undefined, Groups.query) !== null;
  }
}
