import type { Object3D } from "three";
import type { Client, ClientEntity, EntityDefinition } from "../index.ts";
import { type PoseOptions, poser } from "./pose.ts";
import { Roster, type RosterOptions } from "./roster.ts";

export interface MirrorOptions<D extends EntityDefinition, O extends Object3D>
  extends PoseOptions<D>,
    RosterOptions<D> {
  /** Runs each time the object has been given its position and rotation: as it enters, and then every frame. */
  readonly update?: (entity: ClientEntity<D>, object: O) => void;
  /** Runs once the object has been removed. Free here what was made for this object alone. */
  readonly dispose?: (entity: ClientEntity<D>, object: O) => void;
}

export interface ObjectMirror<D extends EntityDefinition, O extends Object3D> {
  objectOf(entity: ClientEntity<D>): O | undefined;
  /** The entity that an object shows. A descendant will do, such as the mesh that a ray hit. */
  entityOf(object: Object3D): ClientEntity<D> | undefined;
  /** Removes and disposes of every object, and adds no more. */
  stop(): void;
}

/** Keeps one object in `parent` for each entity of a type that is in view, and moves them at each `client.frame()`. */
export function mirror<D extends EntityDefinition, O extends Object3D>(
  client: Client,
  definition: D,
  parent: Object3D,
  create: (entity: ClientEntity<D>) => O,
  options: MirrorOptions<D, O> = {},
): ObjectMirror<D, O> {
  const setPose = poser(client, definition, options);
  const objects = new Map<ClientEntity<D>, O>();
  const entities = new Map<Object3D, ClientEntity<D>>();
  /** Hidden for want of a position. Only these are shown again, so what a game hides stays hidden. */
  const unplaced = new WeakSet<O>();

  function place(object: O, entity: ClientEntity<D>): void {
    if (setPose(entity, object)) {
      if (!object.visible && unplaced.delete(object)) object.visible = true;
      options.update?.(entity, object);
    } else if (object.visible) {
      object.visible = false;
      unplaced.add(object);
    }
  }

  const roster = new Roster<D>({
    add(entity) {
      const object = create(entity);
      place(object, entity);
      objects.set(entity, object);
      entities.set(object, entity);
      parent.add(object);
    },
    remove(entity) {
      const object = objects.get(entity) as O;
      objects.delete(entity);
      entities.delete(object);
      object.removeFromParent();
      options.dispose?.(entity, object);
    },
    draw: () => objects.forEach(place),
  });
  roster.start(client, definition, options);

  function entityOf(object: Object3D): ClientEntity<D> | undefined {
    return entities.get(object) ?? (object.parent === null ? undefined : entityOf(object.parent));
  }

  return { objectOf: (entity) => objects.get(entity), entityOf, stop: () => roster.stop() };
}
