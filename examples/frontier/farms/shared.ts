import { command, entity, type GameDefinitions, place, struct, t } from "wildwire";
import { type Item, Items, uid } from "../items/shared.ts";
import { nearCamp, position, VIEW_METRES } from "../land/space.ts";
import { KEY_PRESS } from "../players/shared.ts";

export const FARM_PLOTS = 6;
export const FARM_SIGHT_METRES = 10;

const plot = t.int({ min: 0, max: FARM_PLOTS - 1 });
const Crop = struct({ item: t.row(Items), ageSeconds: t.int({ min: 0, max: 255 }) });

export interface Crop {
  readonly item: Item;
  readonly ageSeconds: number;
}

/** From 0 when it is planted to 1 when it is ripe. */
export function ripeness({ item, ageSeconds }: Crop): number {
  return Math.min(1, ageSeconds / item.growSeconds);
}

export const Farm = entity(
  { position, name: t.string(), crops: t.map(plot, Crop, { maxLength: FARM_PLOTS }).within(FARM_SIGHT_METRES) },
  { cullDistance: VIEW_METRES, persistent: true },
);

export const Plant = command({ farm: t.ref(Farm), plot, uid }, KEY_PRESS);
export const Harvest = command({ farm: t.ref(Farm), plot }, KEY_PRESS);

export const farms: GameDefinitions = {
  entities: { Farm },
  commands: { Plant, Harvest },
  level: [place(Farm, [{ name: "Farm", position: nearCamp(-8, -12) }])],
};
