// Colliders that are wherever an entity's fields say.

import type { Client, CopyOptions, EntityDefinition, Quat, Server, Unsubscribe, Vec3 } from "../index.ts";
import type { RapierCollider, RapierShape } from "./rapier.ts";
import type { AnyEntity, Scene } from "./scene.ts";
import type { Pose } from "./vectors.ts";

/** An entity type with a 3D `position`, and perhaps a quaternion called `rotation`. */
export type PlacedDefinition = EntityDefinition<{
  readonly position: { readonly value: Vec3 };
  readonly rotation?: { readonly value: Quat };
}>;

export interface Watcher {
  come(entity: AnyEntity & Pose): void;
  move(entity: AnyEntity & Pose): void;
  go(entity: AnyEntity & Pose): void;
}

/** Tells of a type's entities in the same way on either side, starting with those already there. */
export function watch(
  side: Server | Client,
  definition: PlacedDefinition,
  watcher: Watcher,
  options: CopyOptions = {},
): Unsubscribe {
  const { come, move, go } = watcher as Record<keyof Watcher, (entity: unknown) => void>;
  const fields = (["position", "rotation"] as const).filter((field) => field in definition.fields);
  if (fields[0] !== "position") throw new TypeError("An entity with a collider needs a t.position() called position");
  const subscriptions =
    "peers" in side
      ? [
          side.onSpawn(definition, come, options),
          side.onDespawn(definition, go, options),
          ...fields.map((field) => side.onChange(definition, field, move, options)),
        ]
      : [
          side.onEnter(definition, come),
          side.onLeave(definition, go),
          ...fields.map((field) => side.onChange(definition, field, move)),
        ];
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}

export function bindColliders(
  scene: Scene,
  side: Server | Client,
  definition: PlacedDefinition,
  shape: RapierShape,
  options: CopyOptions,
): Unsubscribe {
  const colliders = new Map<AnyEntity, RapierCollider>();
  function go(entity: AnyEntity): void {
    const collider = colliders.get(entity);
    if (collider) scene.remove(collider);
    colliders.delete(entity);
  }
  function move(entity: AnyEntity & Pose): void {
    const collider = colliders.get(entity);
    // A condition can keep the position from a client.
    if (!entity.alive || entity.position === undefined) go(entity);
    else if (collider) scene.move(collider, entity);
    else colliders.set(entity, scene.addAt(shape, entity, entity));
  }
  const stop = watch(side, definition, { come: move, move, go }, options);
  return () => {
    stop();
    for (const entity of colliders.keys()) go(entity);
  };
}
