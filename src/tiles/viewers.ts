import type { Client, Server } from "../index.ts";
import type { Place } from "./grid.ts";

/** Says where a side's players see the world from. One whose view target has gone stays where it was. */
export function viewersOf(side: Server | Client): () => Iterable<Place> {
  const lastPlaces = new WeakMap<object, Place>();
  return function* () {
    for (const viewer of "peers" in side ? [...side.peers, ...side.approaching] : [side]) {
      const target = viewer.viewTarget as { readonly position?: Place } | undefined;
      const place =
        target?.position ?? ("viewPoint" in viewer ? viewer.viewPoint : undefined) ?? lastPlaces.get(viewer);
      if (place === undefined) continue;
      lastPlaces.set(viewer, place);
      yield place;
    }
  };
}
