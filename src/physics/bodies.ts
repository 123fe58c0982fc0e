import { within } from "../core/errors.ts";
import {
  type Entity,
  type Quat,
  type Server,
  type Tile,
  type Tiles,
  t,
  type Unsubscribe,
  type Vec3,
} from "../index.ts";
import { type PlacedDefinition, watch } from "./bound-colliders.ts";
import { OVERHANG_METRES } from "./character.ts";
import { finite } from "./checks.ts";
import type { ColliderDesc, RapierCollider } from "./rapier.ts";
import { type AnyEntity, Groups, type Scene } from "./scene.ts";
import { combine, radiusOf, type Shapes, type Solid } from "./shapes.ts";
import { copy, plus, UNTURNED, ZERO } from "./vectors.ts";

export interface BodyOptions {
  readonly shape: Shapes<Solid>;
  /** Default 20. */
  readonly massKg?: number;
  /** Default 0.5. */
  readonly friction?: number;
  /** From 0, the default, to 1 for a bounce that loses nothing. */
  readonly restitution?: number;
  /** How fast spin dies away, without which a ball never sleeps (default 0.5). */
  readonly angularDamping?: number;
}

/** What the bodies of one entity type share. */
export interface BodyKind {
  readonly collider: ColliderDesc;
  readonly massKg: number;
  readonly angularDamping: number;
  /** The tiles this near must be loaded for it to be simulated. */
  readonly reachMetres: number;
}

interface Body {
  readonly entity: Entity & { position: Vec3; rotation?: Quat };
  readonly kind: BodyKind;
  /** Absent while it is parked: taken out of Rapier, because the tiles around it are not loaded. */
  collider: RapierCollider | undefined;
  /** How it goes on once it is no longer parked. */
  parked: { velocity: Readonly<Vec3>; spin: Readonly<Vec3>; isAsleep: boolean };
  /** The entity's pose when it and the body last agreed, to tell the game's writes from these. */
  agreed: readonly number[];
  tileId: number;
}

const poseOf = ({ position: p, rotation: q = UNTURNED }: Body["entity"]): number[] => [
  p.x,
  p.y,
  p.z,
  q.x,
  q.y,
  q.z,
  q.w,
];

/** Returns `false` for a position that its field cannot hold. */
function moveWithinRange(entity: Body["entity"], position: Vec3): boolean {
  try {
    entity.position = position;
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

function motionOf({ collider, parked }: Body): Body["parked"] {
  const rigid = collider?.parent();
  return rigid ? { velocity: copy(rigid.linvel()), spin: copy(rigid.angvel()), isAsleep: rigid.isSleeping() } : parked;
}

export function bodyKind(scene: Scene, options: BodyOptions): BodyKind {
  if ("mesh" in options.shape)
    throw new TypeError("A body cannot be a mesh, which has no inside. Use a list of solids");
  const massKg = within("massKg", options.massKg ?? 20, 0.001, 1e9);
  const collider = scene
    .describe(combine(scene.rapier, options.shape))
    .setCollisionGroups(Groups.body)
    .setMass(massKg)
    .setFriction(within("friction", options.friction ?? 0.5, 0, 100))
    .setRestitution(within("restitution", options.restitution ?? 0, 0, 1));
  const angularDamping = within("angularDamping", options.angularDamping ?? 0.5, 0, 1000);
  return { collider, massKg, angularDamping, reachMetres: radiusOf(options.shape) + OVERHANG_METRES };
}

/** A server's rigid bodies. A tick touches only those that are awake. */
export class Bodies {
  private readonly all = new Map<AnyEntity, Body>();
  private readonly byTile = new Map<number, Set<Body>>();
  /** Those that keep tiles loaded: awake, or parked in the middle of a move. */
  private readonly moving = new Set<Body>();
  /** Tiles that are about to be loaded, around which parked bodies may go on. */
  private readonly arriving = new Set<Tile>();
  private readonly scene: Scene;
  private readonly server: Server;
  private readonly tiles: Tiles;
  private readonly lowestY: number;
  /** How those that are arriving from another zone were moving. */
  private readonly carried = new WeakMap<AnyEntity, Body["parked"]>();
  private readonly pushAtOwner;
  private reachMetres = 0;

  constructor(scene: Scene, server: Server, tiles: Tiles, lowestY: number) {
    this.scene = scene;
    this.server = server;
    this.tiles = tiles;
    this.lowestY = lowestY;
    const fields = { impulse: t.vector(), point: t.optional(t.vector()) };
    this.pushAtOwner = server.errand("push", fields, ({ impulse, point }, entity) =>
      this.push(entity as Entity, impulse, point),
    );
  }

  get awakeCount(): number {
    return this.moving.size;
  }

  bind(definition: PlacedDefinition, kind: BodyKind): Unsubscribe {
    const own = new Set<Body>();
    const { tiles } = this;
    const go = (entity: AnyEntity): void => {
      const body = this.all.get(entity);
      if (body && own.delete(body)) this.remove(body);
    };
    this.reachMetres = Math.max(this.reachMetres, kind.reachMetres);
    const places = (): Vec3[] =>
      [...this.moving].filter((body) => body.kind === kind).map(({ entity }) => entity.position);
    const subscriptions = [
      watch(this.server, definition, {
        come: (entity) => own.add(this.add(entity as Body["entity"], kind)),
        move: (entity) => this.obey(this.all.get(entity)),
        go,
      }),
      // Twice the reach, so that a tile has usually loaded by the time a body gets to it.
      tiles.keepAround(places, 2 * kind.reachMetres),
    ];
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
      for (const { entity } of own) go(entity);
    };
  }

  /** Gives one entity a body of its own kind, until the result is called. */
  bindOne(entity: Entity, kind: BodyKind): Unsubscribe {
    if (!entity.alive || this.all.has(entity)) throw new Error("addBody: the entity must be alive, and have no body");
    finite("position", (entity as Body["entity"]).position);
    this.reachMetres = Math.max(this.reachMetres, kind.reachMetres);
    const body = this.add(entity as Body["entity"], kind);
    const places = (): Vec3[] => (this.moving.has(body) ? [body.entity.position] : []);
    const stopLoading = this.tiles.keepAround(places, 2 * kind.reachMetres);
    return () => {
      stopLoading();
      this.remove(body);
    };
  }

  followTiles(): Unsubscribe {
    return this.tiles.add({
      name: "the bodies",
      onLoad: (tile) => this.arriving.add(tile),
      onUnload: (tile) => {
        this.arriving.delete(tile);
        this.reviewAround(tile);
      },
    });
  }

  carryMotion(): Unsubscribe {
    return this.server.carry("motion", {
      pack: (entity) => {
        const body = this.all.get(entity);
        return body && motionOf(body);
      },
      unpack: (entity, motion) => this.carried.set(entity, motion),
    });
  }

  push(entity: Entity, impulse: Readonly<Vec3>, point: Readonly<Vec3> | undefined): void {
    if (entity.alive && entity.isCopy) {
      this.pushAtOwner(entity, { impulse: copy(impulse), point: point && copy(point) });
      return;
    }
    const body = this.bodyOf(entity, "push");
    finite("impulse", impulse);
    this.obey(body);
    const rigid = body.collider?.parent();
    if (!rigid)
      body.parked = {
        ...body.parked,
        velocity: plus(body.parked.velocity, impulse, 1 / body.kind.massKg),
        isAsleep: false,
      };
    else if (point) rigid.applyImpulseAtPoint(impulse, finite("point", point), true);
    else rigid.applyImpulse(impulse, true);
    this.moving.add(body);
  }

  velocityOf(entity: AnyEntity): Vec3 {
    const { collider, parked } = this.bodyOf(entity, "velocityOf");
    return copy(collider?.parent()?.linvel() ?? parked.velocity);
  }

  step(seconds: number): void {
    for (const tile of this.arriving) {
      if (!this.tiles.has(tile)) continue;
      this.arriving.delete(tile);
      this.reviewAround(tile);
    }
    for (const body of this.moving) this.review(body);
    this.scene.step(seconds);
    // Those that have just fallen asleep are still in `moving`, so their last pose is written too.
    this.scene.world.forEachActiveRigidBody(({ userData }) => {
      if (userData) this.moving.add(userData as Body);
    });
    for (const body of this.moving) this.publish(body);
  }

  private bodyOf(entity: AnyEntity, call: string): Body {
    const body = this.all.get(entity);
    if (body === undefined)
      throw new Error(`${call}: this entity has no body. It must be alive, no copy, and of a type given to addBodies`);
    return body;
  }

  private add(entity: Body["entity"], kind: BodyKind): Body {
    const parked = this.carried.get(entity) ?? { velocity: ZERO, spin: ZERO, isAsleep: false };
    this.carried.delete(entity);
    const body: Body = { entity, kind, collider: undefined, parked, agreed: [], tileId: -1 };
    this.all.set(entity, body);
    this.agree(body);
    this.review(body);
    if (parked.velocity !== ZERO && !parked.isAsleep) this.moving.add(body);
    return body;
  }

  private remove(body: Body): void {
    if (body.collider) this.scene.remove(body.collider);
    body.collider = undefined;
    this.all.delete(body.entity);
    this.moving.delete(body);
    this.unfile(body);
  }

  /** Follows the entity if the game has moved it, and returns whether it had. */
  private obey(body: Body | undefined): boolean {
    if (body === undefined || poseOf(body.entity).every((part, index) => part === body.agreed[index])) return false;
    const rigid = body.collider?.parent();
    rigid?.setTranslation(body.entity.position, true);
    rigid?.setRotation(body.entity.rotation ?? UNTURNED, true);
    this.scene.isStale = true;
    body.parked.isAsleep = false;
    this.agree(body);
    this.review(body);
    return true;
  }

  private publish(body: Body): void {
    const rigid = body.collider?.parent();
    const { entity } = body;
    if (!rigid || !entity.alive || this.obey(body) || entity.isCopy) return;
    const position = rigid.translation();
    if (position.y < this.lowestY || !moveWithinRange(entity, position)) {
      this.server.despawn(entity);
      return;
    }
    if (entity.rotation) entity.rotation = rigid.rotation();
    this.agree(body);
    if (rigid.isSleeping()) this.moving.delete(body);
  }

  private agree(body: Body): void {
    body.agreed = poseOf(body.entity);
    const { id } = this.tiles.grid.tileAt(body.entity.position);
    if (id === body.tileId) return;
    this.unfile(body);
    body.tileId = id;
    this.byTile.set(id, (this.byTile.get(id) ?? new Set<Body>()).add(body));
  }

  private unfile(body: Body): void {
    const others = this.byTile.get(body.tileId);
    if (others?.delete(body) && others.size === 0) this.byTile.delete(body.tileId);
  }

  private reviewAround({ minX, minZ }: Tile): void {
    const { grid } = this.tiles;
    const centre = { x: minX + grid.sizeMetres / 2, y: 0, z: minZ + grid.sizeMetres / 2 };
    grid.forEachNear(centre, grid.sizeMetres + this.reachMetres, (id) => {
      for (const body of this.byTile.get(id) ?? []) this.review(body);
    });
  }

  /** Parks a body or lets it go on, by whether the tiles around it are loaded. */
  private review(body: Body): void {
    const isSupported = this.tiles.isLoaded(body.entity.position, body.kind.reachMetres);
    if (isSupported && !body.collider) this.unpark(body);
    else if (!isSupported && body.collider) this.park(body, body.collider);
  }

  private park(body: Body, collider: RapierCollider): void {
    body.parked = motionOf(body);
    body.collider = undefined;
    this.scene.remove(collider);
  }

  private unpark(body: Body): void {
    const { entity, kind, parked } = body;
    const { position, rotation } = entity;
    const description = this.scene.rapier.RigidBodyDesc.dynamic()
      .setTranslation(position.x, position.y, position.z)
      .setRotation(rotation ?? UNTURNED)
      .setLinvel(parked.velocity.x, parked.velocity.y, parked.velocity.z)
      .setAngvel(parked.spin)
      .setSleeping(parked.isAsleep)
      .setAngularDamping(kind.angularDamping)
      // Terrain has no thickness, so a fast body would pass through it between two ticks.
      .setCcdEnabled(true)
      .setUserData(body);
    if (rotation === undefined) description.lockRotations();
    const rigid = this.scene.world.createRigidBody(description);
    body.collider = this.scene.add(kind.collider, entity, rigid);
    // Otherwise it has no mass until the next step, and a push before then is lost.
    rigid.recomputeMassPropertiesFromColliders();
    if (!parked.isAsleep) this.moving.add(body);
  }
}
