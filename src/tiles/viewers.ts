import type { Client, Server } from "../index.ts";
import type { Place } from "./grid.ts";

/** Says where a side's players see the world from. One whose view target has gone stays where it was. */
export function viewersOf(side: Server | Client): () => Iterable<Place> {
  const lastPlaces = new WeakMap<object, Place>();
  const positionNames = new WeakMap<object, string>();

  function placeOf(target: { readonly id: number }): Place | undefined {
    if (!positionNames.has(target)) positionNames.set(target, side.game.outline(target).position ?? "position");
    return Reflect.get(target, positionNames.get(target) as string);
  }

  return function* () {
    for (const viewer of "peers" in side ? [...side.peers, ...side.approaching] : [side]) {
      const target = viewer.viewTarget;
      const place =
        (target && placeOf(target)) ?? ("viewPoint" in viewer ? viewer.viewPoint : undefined) ?? lastPlaces.get(viewer);
      if (place === undefined) continue;
      lastPlaces.set(viewer, place);
      yield place;
    }
  };
}
