import type { ShownAs } from "wildwire/foliage";
import { grid } from "../../../examples/frontier/land/space.ts";
import type { Settler } from "../play/settler.ts";
import { demand } from "./fault.ts";

/** Follows a forest as a renderer does, and returns a check that it would have drawn just what the client says is shown. */
export function followForest({ forest }: Settler): () => void {
  const instances = new Map<number, Set<number>>();
  const objects = new Map<number, ShownAs>();
  forest.watch({
    addTile(tile, plants) {
      demand(!instances.has(tile.id), () => `tile ${tile.id} was added twice`);
      instances.set(tile.id, new Set(plants.map(({ id }) => id)));
    },
    removeTile: (tile) => demand(instances.delete(tile.id), () => `tile ${tile.id} was removed, and never added`),
    change({ id, position }, now, before) {
      const neighbours = instances.get(grid.tileAt(position).id);
      const drawn = objects.get(id) ?? (neighbours?.has(id) ? "instance" : undefined);
      demand(drawn === before, () => `plant ${id} changed from ${before} to ${now}, but was drawn as ${drawn}`);
      neighbours?.delete(id);
      objects.delete(id);
      if (now === "instance") neighbours?.add(id);
      else if (now !== undefined) objects.set(id, now);
    },
  });
  return () => {
    demand(instances.size === forest.shownTiles.length, () => "it draws other tiles than it shows");
    for (const tile of forest.shownTiles) {
      const due = forest.standingIn(tile).filter((plant) => forest.shownAs(plant) === "instance");
      const drawn = instances.get(tile.id);
      demand(
        drawn?.size === due.length && due.every(({ id }) => drawn.has(id)),
        () => `it draws other plants than stand in tile ${tile.id}`,
      );
    }
    for (const [id, form] of objects) {
      const plant = forest.instance(id);
      demand(plant === undefined || forest.shownAs(plant) === form, () => `it still draws plant ${id} as ${form}`);
    }
  };
}
