import type { Unsubscribe, Vec3 } from "../index.ts";
import { checkPose } from "./checks.ts";
import type { RapierCollider } from "./rapier.ts";
import { type AnyEntity, Groups, place, type Scene } from "./scene.ts";
import { combine, radiusOf, type Shapes } from "./shapes.ts";
import { furthestMove, isWithin, type Pose, UNTURNED } from "./vectors.ts";

export interface PlatformOptions<E extends AnyEntity = AnyEntity> {
  readonly shape: Shapes;
  /** Where it is at a server time in seconds. It must depend on nothing else, so that a replay finds it again. */
  readonly poseAt: (time: number) => Pose;
  /** What queries that meet it give back. */
  readonly entity?: E;
}

export interface Platform {
  readonly poseAt: PlatformOptions["poseAt"];
  readonly radiusMetres: number;
  /** What characters and queries meet. It jumps to whichever time they ask about. */
  readonly collider: RapierCollider;
  /** What a server's bodies meet. It only ever moves on, a tick at a time. */
  readonly carrier: RapierCollider | undefined;
  /** Where `collider` is at `time`. */
  pose: Pose;
  /** Where it was at the scene's last step, and which step that was. */
  indexed: Pose;
  indexedInStep: number;
  time: number;
}

/** Rapier's index is told that a platform is this much larger, so it can be shown at a nearby time without a step. */
const SLACK_METRES = 4;
/** Characters step at a few different times in each tick, by how long their inputs are buffered. */
const MAX_KEPT_TIMES = 32;

type Posed = { readonly platform: Platform; readonly pose: Pose };

/** Shapes whose pose is a function of time. */
export class Platforms {
  private readonly all = new Set<Platform>();
  private readonly posesByTime = new Map<number, readonly Posed[]>();
  private readonly scene: Scene;

  constructor(scene: Scene) {
    this.scene = scene;
  }

  add({ shape, poseAt, entity }: PlatformOptions, time: number, carriesBodies: boolean): Unsubscribe {
    const { scene } = this;
    const built = combine(scene.rapier, shape);
    const checkedPoseAt = (at: number): Pose => {
      const pose = poseAt(at);
      checkPose(pose);
      // A copy, in case the game reuses one object.
      return { position: { ...pose.position }, rotation: pose.rotation ? { ...pose.rotation } : UNTURNED };
    };
    const pose = checkedPoseAt(time);
    const collider = scene.add(
      scene.describe(built).setCollisionGroups(Groups.sceneryForQueries).setContactSkin(SLACK_METRES),
      entity,
    );
    place(collider, pose);
    let carrier: RapierCollider | undefined;
    if (carriesBodies) {
      const { x, y, z } = pose.position;
      const description = scene.rapier.RigidBodyDesc.kinematicPositionBased().setTranslation(x, y, z);
      const body = scene.world.createRigidBody(description.setRotation(pose.rotation ?? UNTURNED));
      carrier = scene.add(scene.describe(built).setCollisionGroups(Groups.sceneryForBodies), undefined, body);
    }
    const platform = {
      poseAt: checkedPoseAt,
      radiusMetres: radiusOf(shape),
      collider,
      carrier,
      pose,
      time,
      indexed: pose,
      indexedInStep: scene.steps,
    };
    this.all.add(platform);
    this.posesByTime.clear();
    return () => {
      if (!this.all.delete(platform)) return;
      this.posesByTime.clear();
      scene.remove(collider);
      if (carrier) scene.remove(carrier);
    };
  }

  /** Puts every platform where it is at a time. */
  showAt(time: number): void {
    for (const platform of this.all) if (platform.time !== time) this.show(platform, platform.poseAt(time), time);
  }

  /** Does that only for those that are, or were last shown, within a distance of a point. Returns those that are. */
  showNear(point: Readonly<Vec3>, metres: number, time: number): Platform[] {
    const near: Platform[] = [];
    if (this.all.size === 0) return near;
    for (const { platform, pose } of this.posesAt(time)) {
      const isNear = isWithin(pose.position, point, platform.radiusMetres + metres);
      if (isNear) near.push(platform);
      if (platform.time !== time && (isNear || isWithin(platform.pose.position, point, platform.radiusMetres + metres)))
        this.show(platform, pose, time);
    }
    return near;
  }

  /** Sets where the next step takes them, with the bodies that lie on them. */
  headFor(time: number): void {
    this.showAt(time);
    for (const { carrier, pose } of this.all) {
      carrier?.parent()?.setNextKinematicTranslation(pose.position);
      carrier?.parent()?.setNextKinematicRotation(pose.rotation ?? UNTURNED);
    }
  }

  private posesAt(time: number): readonly Posed[] {
    const known = this.posesByTime.get(time);
    if (known) return known;
    if (this.posesByTime.size === MAX_KEPT_TIMES) this.posesByTime.clear();
    const poses = Array.from(this.all, (platform) => ({ platform, pose: platform.poseAt(time) }));
    this.posesByTime.set(time, poses);
    return poses;
  }

  private show(platform: Platform, pose: Pose, time: number): void {
    if (platform.indexedInStep !== this.scene.steps) platform.indexed = platform.pose;
    platform.indexedInStep = this.scene.steps;
    platform.pose = pose;
    platform.time = time;
    place(platform.collider, pose);
    if (furthestMove(platform.indexed, pose, platform.radiusMetres) > SLACK_METRES) this.scene.isStale = true;
  }
}
