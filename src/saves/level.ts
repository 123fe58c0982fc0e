import type { EntityType } from "../schema/entity-type.ts";
import type { Game } from "../schema/game.ts";
import type { Handle } from "../store/handle.ts";
import type { Store } from "../store/store.ts";

/**
 * Tells the level's entities apart by type and by where they are placed, to a millimetre, so that adding to the level or reordering it
 * changes nothing. Those that share a place, or have none, are counted.
 */
export class Level {
  readonly places = new Map<Handle, string>();
  private readonly byName = new Map<string, Handle>();

  constructor(game: Game, store: Store) {
    const counts = new Map<string, number>();
    for (const { type, slot, values } of game.level) {
      const position = type.place && values[[...type.columns.values()].indexOf(type.place)];
      const point = Object.values((position ?? {}) as Record<string, number>)
        .map((metres) => Math.round(metres * 1000) / 1000)
        .join();
      const count = (counts.get(levelName(type.name, point)) ?? 0) + 1;
      counts.set(levelName(type.name, point), count);
      const place = count === 1 && point !== "" ? point : `${point}#${count}`;
      const entity = store.handleAt(slot) as Handle;
      this.places.set(entity, place);
      this.byName.set(levelName(type.name, place), entity);
    }
  }

  find(type: EntityType, place: string): Handle | undefined {
    return this.byName.get(levelName(type.name, place));
  }
}

export function levelName(type: string, place: string): string {
  return `${type}@${place}`;
}

/** The id of the record which says that an entity of the level is no longer in the world. */
export function goneName(type: string, place: string): string {
  return `${levelName(type, place)} gone`;
}
