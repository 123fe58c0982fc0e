import type { Targets, Touch } from "../abilities/index.ts";
import { nearestOn, tileOf } from "./instance.ts";
import type { FoliageContact, Stand } from "./stand.ts";

const touchOf = ({ instance, point }: FoliageContact): Touch => ({ id: instance.id, point });

/** Lets the traces of `wildwire/abilities` meet a foliage. A touch's `id` is that of an instance. */
export function foliageTargets(forest: Stand): Targets {
  return {
    ray(origin, direction, maxMetres) {
      // Plants that can be walked through hide nothing and stop no arrow.
      const contact = forest.castRay(origin, direction, maxMetres, ({ kind }) => kind.blocks);
      return contact && touchOf(contact);
    },
    overlap: (volume) => forest.overlap(volume).map(touchOf),
    locate(id, point, { peer }) {
      if (!forest.isSeenBy(peer, tileOf(id))) return "unseen";
      const instance = forest.instance(id);
      if (instance?.kind.collider === undefined) return "missed";
      return forest.isFelled(instance) ? "dead" : nearestOn(instance, point);
    },
  };
}
