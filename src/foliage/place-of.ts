import { geometry, type Place, type Vec3 } from "../index.ts";

interface Someone {
  readonly position?: Place;
  readonly viewTarget?: object | undefined;
  readonly viewPoint?: Place | undefined;
}

/** Where an entity is, or where a peer or a client sees from. The field must be called `position`. */
export function placeOf(someone: object): Place | undefined {
  const { position, viewTarget, viewPoint } = someone as Someone;
  return position ?? (viewTarget as Someone | undefined)?.position ?? viewPoint;
}

export function pointOf(someone: object): Vec3 | undefined {
  const place = placeOf(someone);
  return place && geometry.toWorldPoint(place, "position");
}
