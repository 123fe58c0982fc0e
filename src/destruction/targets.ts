import type { Targets } from "../abilities/index.ts";
import type { ClientDestruction } from "./client-destruction.ts";
import type { ServerDestruction } from "./server-destruction.ts";

/** Lets abilities' traces meet cells. Give it to `addTargets` on each side. A hit's `id` is its entity's. */
export function cellTargets(destruction: ServerDestruction | ClientDestruction): Targets {
  return {
    idsAreEntities: true,
    ray(origin, direction, maxMetres) {
      const hit = destruction.castRay(origin, direction, maxMetres);
      return hit && { id: hit.entity.id, point: hit.point };
    },
    ownsCollider: (entity) => destruction.has(entity),
    overlap: (volume) => destruction.overlap(volume).map(({ entity, point }) => ({ id: entity.id, point })),
    locate: (id, point, { peer, shownTime, actionTime }) =>
      "locate" in destruction ? destruction.locate(id, point, peer, shownTime, actionTime) : "missed",
  };
}
