import { parts } from "../schema/blend.ts";
import type { EntityDefinition } from "../schema/definitions.ts";
import { AXIS_NAMES, type Parts } from "../schema/smooth-fields.ts";
import { type Client, smoothColumn } from "./client.ts";
import type { ClientEntity } from "./entity.ts";

/** Gives a field's one number, or its x, y, z and w, in a shared array: read it before using any entity again. */
export type Interpolator<D extends EntityDefinition> = (entity: ClientEntity<D>) => ArrayLike<number> | undefined;

/**
 * `client.interpolate` for one field of a whole crowd, as a renderer needs it: quicker, and it allocates nothing. It gives
 * `undefined` while the client may not see the field.
 */
export function interpolator<D extends EntityDefinition>(
  client: Client,
  definition: D,
  field: keyof D["fields"] & string,
): Interpolator<D> {
  const type = client.game.typeOf(definition, "entity");
  const column = smoothColumn(type, field);
  const shown = {};
  return (entity) => {
    const { overlays } = client;
    for (let i = 0; i < overlays.length; i++) {
      const value = overlays[i].show?.(entity, field, shown);
      if (value !== undefined) return partsOf(value);
    }
    const replica = client.mirror.replicaOf(entity, column.path);
    if (replica._part.type !== type)
      throw new TypeError(`${column.path}: expected ${type.name}, not ${replica._type.name}`);
    return client.blendShown(replica, column) ? parts : partsOf(Reflect.get(replica, field));
  };
}

function partsOf(value: unknown): ArrayLike<number> | undefined {
  if (value === undefined) return undefined;
  for (let i = 0; i < 4; i++) parts[i] = typeof value === "number" ? value : (value as Parts)[AXIS_NAMES[i]];
  return parts;
}
