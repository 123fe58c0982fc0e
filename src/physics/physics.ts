import { within } from "../core/errors.ts";
import type { Client, ClientEntity, Entity, EntityDefinition, Server, Tiles, Unsubscribe, Vec3 } from "../index.ts";
import { Bodies, type BodyOptions, bodyKind } from "./bodies.ts";
import { bindColliders, type PlacedDefinition } from "./bound-colliders.ts";
import { Character, type CharacterOptions } from "./character.ts";
import { type PlatformOptions, Platforms } from "./platforms.ts";
import { castRay, castShape, type Hit, type Overlap, overlap, type QueryOptions } from "./queries.ts";
import { loadRapier, type Rapier, type RapierCollider } from "./rapier.ts";
import { type AnyEntity, Scene } from "./scene.ts";
import { type StaticLoader, staticLayer, type TerrainOptions, terrainLayer } from "./scenery.ts";
import { combine, type Shapes, type Solid } from "./shapes.ts";
import type { Pose } from "./vectors.ts";

export interface PhysicsOptions {
  /** Downwards, in metres a second squared (default 9.81). */
  readonly gravity?: number;
  /** A body that falls below this despawns (default -1,000). */
  readonly lowestY?: number;
}

/** A collider that the game moves and removes itself. */
export interface Collider {
  move(pose: Pose): void;
  /** Costs far less than removing it and adding another. */
  reshape(shape: Shapes): void;
  remove(): void;
}

const bySide = new WeakMap<Server | Client, Physics>();

/** One side's colliders and bodies. `E` is that side's kind of entity. */
export class Physics<E extends AnyEntity = AnyEntity> {
  /** Characters wait for every layer of these, so add here whatever else gives a tile colliders. */
  readonly tiles: Tiles;
  private readonly scene: Scene;
  private readonly platforms: Platforms;
  private readonly bodies: Bodies | undefined;
  private readonly boundTypes = new Set<EntityDefinition>();
  private readonly subscriptions = new Set<Unsubscribe>();
  private readonly stepHandlers = new Set<() => void>();
  private readonly characters = new Map<string, Character>();
  private lastPlaces: readonly Vec3[] = [];

  /** @internal */
  constructor(rapier: Rapier, tiles: Tiles, options: PhysicsOptions) {
    const { side } = tiles;
    const lowestY = within("lowestY", options.lowestY ?? -1000, -1e6, 1e6);
    this.tiles = tiles;
    this.scene = new Scene(rapier, within("gravity", options.gravity ?? 9.81, 0, 1000));
    this.platforms = new Platforms(this.scene);
    bySide.set(side, this);
    this.keep(() => void (bySide.get(side) === this && bySide.delete(side)));
    if (!("peers" in side)) {
      // Rapier lets go of removed colliders only in a step.
      this.keep(side.onFrame(() => this.update(() => this.scene.refresh())));
      return;
    }
    const bodies = new Bodies(this.scene, side, tiles, lowestY);
    this.bodies = bodies;
    this.keep(bodies.followTiles());
    this.keep(bodies.carryMotion());
    this.keep(side.onClose(() => this.close()));
    this.keep(
      side.onTick((seconds) =>
        this.update(() => {
          this.platforms.headFor(side.time);
          bodies.step(seconds);
        }),
      ),
    );
  }

  /** What Rapier holds, and how many bodies a tick works on. */
  get counts(): { colliders: number; bodies: number; awake: number } {
    const { colliders, bodies } = this.scene.world;
    return { colliders: colliders.raw.len(), bodies: bodies.raw.len(), awake: this.bodies?.awakeCount ?? 0 };
  }

  /** Where characters were in the last tick or frame in which any moved. */
  get characterPlaces(): readonly Readonly<Vec3>[] {
    return this.lastPlaces;
  }

  /** Runs in each tick or frame just before Rapier's step, where changing colliders costs no step of its own. */
  beforeStep(handler: () => void): Unsubscribe {
    const entry = (): void => handler();
    this.stepHandlers.add(entry);
    return this.keep(() => void this.stepHandlers.delete(entry));
  }

  /** Gives each tile a heightfield. */
  addTerrain(options: TerrainOptions): Unsubscribe {
    return this.keep(this.tiles.add(terrainLayer(this.scene, this.tiles.grid, options)));
  }

  /** Gives each tile the shapes that `load` returns or promises for it, in world coordinates. */
  addStatic(load: StaticLoader): Unsubscribe {
    return this.keep(this.tiles.add(staticLayer(this.scene, load)));
  }

  /** Adds a shape whose pose is a function of time. It carries characters and bodies. */
  addPlatform(options: PlatformOptions<E>): Unsubscribe {
    return this.keep(this.platforms.add(options, this.tiles.time, this.bodies !== undefined));
  }

  /** Makes each entity of a type a rigid body on a server, and a collider that follows it on a client or in another zone. */
  addBodies(definition: PlacedDefinition, options: BodyOptions): Unsubscribe {
    const { scene, bodies, tiles } = this;
    const kind = bodyKind(scene, options);
    return this.bind(definition, () => {
      const stopBodies = bodies?.bind(definition, kind);
      const stopColliders = bindColliders(scene, tiles.side, definition, kind.collider.shape, { copies: "only" });
      return () => {
        stopBodies?.();
        stopColliders();
      };
    });
  }

  /** On a server, makes one entity a rigid body with a shape of its own. It goes in the tick after the entity despawns. */
  addBody(entity: Entity & Pose, options: BodyOptions): Unsubscribe {
    const removeBody = this.keep(this.serverBodies("addBody").bindOne(entity, bodyKind(this.scene, options)));
    const stopWatching = this.beforeStep(() => entity.alive || remove());
    function remove(): void {
      stopWatching();
      removeBody();
    }
    return remove;
  }

  /** Gives each entity of a type a collider that only the game moves, such as a door's or a building's. */
  addObstacles(definition: PlacedDefinition, shape: Shapes): Unsubscribe {
    const { scene, tiles } = this;
    return this.bind(definition, () =>
      bindColliders(scene, tiles.side, definition, combine(scene.rapier, shape), { copies: true }),
    );
  }

  /** Adds one collider, on this side only. Queries that meet it give back `entity`. */
  addCollider(shape: Shapes, pose: Pose, entity?: E): Collider {
    const { scene } = this;
    const collider = scene.addAt(combine(scene.rapier, shape), pose, entity);
    const remove = this.keep(() => scene.remove(collider));
    const present = (): RapierCollider => {
      if (this.subscriptions.has(remove)) return collider;
      throw new Error("This collider has been removed, so it cannot be moved or reshaped");
    };
    return {
      remove,
      move: (to) => scene.move(present(), to),
      reshape: (to) => scene.reshape(present(), combine(scene.rapier, to)),
    };
  }

  /** The controller for one size of character. The same options give the same one, since Rapier's are freed only on closing. */
  character(options: CharacterOptions = {}): Character {
    const key = Object.entries(options).sort().join();
    const character = this.characters.get(key) ?? new Character(this.scene, this.tiles, this.platforms, options);
    this.characters.set(key, character);
    return character;
  }

  /** Gives a body an impulse in newton seconds, at its centre or at a point. */
  push(entity: Entity, impulse: Readonly<Vec3>, point?: Readonly<Vec3>): void {
    this.serverBodies("push").push(entity, impulse, point);
  }

  velocityOf(entity: Entity): Vec3 {
    return this.serverBodies("velocityOf").velocityOf(entity);
  }

  /** The first thing that a ray meets. */
  castRay(
    from: Readonly<Vec3>,
    direction: Readonly<Vec3>,
    maxMetres: number,
    options: QueryOptions<E> = {},
  ): Hit<E> | undefined {
    return castRay(this.sceneAt(options.time), from, direction, maxMetres, options.except) as Hit<E> | undefined;
  }

  /** The first thing that a moving shape meets. */
  castShape(
    solid: Solid & Pose,
    direction: Readonly<Vec3>,
    maxMetres: number,
    options: QueryOptions<E> = {},
  ): Hit<E> | undefined {
    return castShape(this.sceneAt(options.time), solid, direction, maxMetres, options.except) as Hit<E> | undefined;
  }

  /** What a shape would be inside. */
  overlap(solid: Solid & Pose, options: QueryOptions<E> = {}): Overlap<E> {
    return overlap(this.sceneAt(options.time), solid, options.except) as Overlap<E>;
  }

  /** Frees Rapier's memory. A server's physics closes with it. */
  close(): void {
    // Freed first, so that what follows has nothing to remove one by one.
    const subscriptions = [...this.subscriptions].reverse();
    this.scene.free();
    for (const unsubscribe of subscriptions) unsubscribe();
  }

  private update(step: () => void): void {
    const { scene } = this;
    if (scene.characterPlaces.length > 0) [this.lastPlaces, scene.characterPlaces] = [scene.characterPlaces, []];
    try {
      for (const handler of this.stepHandlers) handler();
    } finally {
      step();
    }
  }

  private sceneAt(time = this.tiles.time): Scene {
    this.platforms.showAt(time);
    this.scene.refresh();
    return this.scene;
  }

  private serverBodies(call: string): Bodies {
    if (this.bodies === undefined) throw new Error(`${call}: only the server runs bodies. Send it a command`);
    return this.bodies;
  }

  private bind(definition: EntityDefinition, start: () => Unsubscribe): Unsubscribe {
    if (this.boundTypes.has(definition))
      throw new Error("This entity type already has bodies or obstacles. Add it once");
    const stop = start();
    this.boundTypes.add(definition);
    return this.keep(() => {
      this.boundTypes.delete(definition);
      stop();
    });
  }

  /** Runs `undo` once: when the result is called, or on closing. */
  private keep(undo: Unsubscribe): Unsubscribe {
    const once = (): void => {
      if (this.subscriptions.delete(once)) undo();
    };
    this.subscriptions.add(once);
    return once;
  }
}

/** Loads Rapier, and makes an empty world on the side that the tiles belong to. */
export async function createPhysics<Side extends Server | Client>(
  tiles: Tiles<Side>,
  options: PhysicsOptions = {},
): Promise<Physics<Side extends Client ? ClientEntity : Entity>> {
  return new Physics(await loadRapier(), tiles, options);
}

/** The physics that was last made for a server or a client, unless it has closed. */
export function physicsOf(side: Server | Client): Physics | undefined {
  return bySide.get(side);
}
