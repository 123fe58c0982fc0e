import type { ClientEntity, Entity, Vec3 } from "../index.ts";
import { checkPose } from "./checks.ts";
import type { ColliderDesc, Rapier, RapierCollider, RapierShape, RigidBody, World } from "./rapier.ts";
import { type Pose, UNTURNED } from "./vectors.ts";

export type AnyEntity = Entity | ClientEntity;

// Rapier's groups say what a collider is in the high half, and what it meets in the low half.
const [SCENERY, BODY, QUERY] = [1, 2, 4];
const groups = (is: number, meets: number): number => (is << 16) | meets;
export const Groups = {
  scenery: groups(SCENERY, BODY | QUERY),
  sceneryForBodies: groups(SCENERY, BODY),
  sceneryForQueries: groups(SCENERY, QUERY),
  body: groups(BODY, SCENERY | BODY | QUERY),
  /** Characters move by queries too. */
  query: groups(QUERY, SCENERY | BODY),
} as const;

/** Not 0: after steps of no length, Rapier's index loses colliders that were there before. */
const INSTANT_SECONDS = 1e-6;

/** Rapier's world, and which entity each collider stands for. */
export class Scene {
  readonly rapier: Rapier;
  readonly gravity: number;
  private readonly entities = new Map<RapierCollider, AnyEntity>();
  private openWorld: World | undefined;
  /** Whether colliders have come or moved since the last step. Queries find them only after one. */
  isStale = false;
  steps = 0;
  /** The length of the last step in which bodies moved, until another step has followed it. */
  private movedSeconds = 0;
  /** Where characters have moved from since the last tick or frame. */
  characterPlaces: Vec3[] = [];

  constructor(rapier: Rapier, gravity: number) {
    this.rapier = rapier;
    this.gravity = gravity;
    this.openWorld = new rapier.World({ x: 0, y: -gravity, z: 0 });
  }

  get world(): World {
    if (this.openWorld === undefined) throw new Error("This physics has been closed. Make another with createPhysics");
    return this.openWorld;
  }

  describe(shape: RapierShape): ColliderDesc {
    return new this.rapier.ColliderDesc(shape).setCollisionGroups(Groups.scenery);
  }

  add(description: ColliderDesc, entity?: AnyEntity, body?: RigidBody): RapierCollider {
    const collider = this.world.createCollider(description, body);
    // Otherwise it keeps a second copy of the shape in JavaScript.
    collider.clearShapeCache();
    if (entity !== undefined) this.entities.set(collider, entity);
    this.isStale = true;
    return collider;
  }

  addAt(shape: RapierShape, pose: Pose, entity?: AnyEntity): RapierCollider {
    checkPose(pose);
    const collider = this.add(this.describe(shape), entity);
    place(collider, pose);
    return collider;
  }

  move(collider: RapierCollider, pose: Pose): void {
    checkPose(pose);
    place(collider, pose);
    this.isStale = true;
  }

  reshape(collider: RapierCollider, shape: RapierShape): void {
    collider.setShape(shape);
    collider.clearShapeCache();
    this.isStale = true;
  }

  /** Removes a collider, and its body if it has one. */
  remove(collider: RapierCollider): void {
    const body = collider.parent();
    this.entities.delete(collider);
    if (body) this.openWorld?.removeRigidBody(body);
    else this.openWorld?.removeCollider(collider, false);
    this.isStale = true;
  }

  entityOf(collider: RapierCollider): AnyEntity | undefined {
    return this.entities.get(collider);
  }

  /** Lets queries see every change, by a step that moves nothing because its solver has no iterations. */
  refresh(): void {
    if (!this.isStale) return;
    const { world } = this;
    const iterations = world.numSolverIterations;
    world.numSolverIterations = 0;
    // Rapier divides the last step's movement by this step's length, to judge whether a body is at rest.
    this.step(this.movedSeconds || INSTANT_SECONDS);
    this.movedSeconds = 0;
    world.numSolverIterations = iterations;
  }

  step(seconds: number): void {
    const { world } = this;
    world.timestep = seconds;
    // `world.step()` would go on to walk every collider and body in JavaScript.
    world.physicsPipeline.step(
      world.gravity,
      world.integrationParameters,
      world.islands,
      world.broadPhase,
      world.narrowPhase,
      world.bodies,
      world.colliders,
      world.softBodies,
      world.impulseJoints,
      world.multibodyJoints,
      world.ccdSolver,
    );
    this.isStale = false;
    this.movedSeconds = seconds;
    this.steps++;
  }

  free(): void {
    this.openWorld?.free();
    this.openWorld = undefined;
    this.entities.clear();
  }
}

export function place(collider: RapierCollider, { position, rotation }: Pose): void {
  collider.setTranslation(position);
  collider.setRotation(rotation ?? UNTURNED);
}
