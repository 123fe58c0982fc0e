import { command, entity, type GameDefinitions, getRow, t } from "wildwire";
import { type FoliageInstance, foliage, type KindOf, scatter } from "wildwire/foliage";
import { combat } from "../combat/rules.ts";
import { BERRIES, Items } from "../items/shared.ts";
import { ease, noise } from "../land/noise.ts";
import { grid, position, VIEW_METRES, yaw } from "../land/space.ts";
import { CLEARINGS, heightAt, woodsAt } from "../land/terrain.ts";
import { KEY_PRESS } from "../players/shared.ts";

export const WOOD = getRow(Items, "wood");
const STONE = getRow(Items, "stone");

const tree = {
  collider: { radius: 0.3, height: 6 },
  health: 30,
  respawnSeconds: 180,
  tag: "Tree",
  item: WOOD,
  amount: 3,
};

/** `label`, `item` and `amount` are Frontier's own columns. */
const kinds = {
  pine: { ...tree, label: "Pine" },
  oak: { ...tree, label: "Oak", collider: { radius: 0.38, height: 5 }, health: 45, amount: 5 },
  birch: { ...tree, label: "Birch", collider: { radius: 0.22, height: 6 }, health: 20, amount: 2 },
  boulder: {
    label: "Boulder",
    collider: { radius: 0.85, height: 1.15 },
    health: 60,
    tag: "Rock",
    item: STONE,
    amount: 4,
  },
  stones: {
    label: "Loose stones",
    collider: { radius: 0.4, height: 0.4 },
    gatherable: true,
    tag: "Rock",
    item: STONE,
    amount: 1,
  },
  bush: {
    label: "Berry bush",
    collider: { radius: 0.7, height: 1.15 },
    gatherable: true,
    respawnSeconds: 120,
    item: BERRIES,
    amount: 2,
  },
};

const SHORE_Y = 0.5;
const VERGE_METRES = 5;

/** 0 in a clearing, and 1 well outside it. */
function wildnessAt(x: number, z: number): number {
  let metres = Infinity;
  for (const clearing of CLEARINGS) {
    const [east, south] = [x - clearing.x, z - clearing.z];
    metres = Math.min(metres, Math.sqrt(east * east + south * south) - clearing.radiusMetres);
  }
  return ease(metres / VERGE_METRES);
}

/** Pines take the heights, oaks and birches the low ground, and the meadows have a few of everything. */
function kindAt(x: number, z: number, roll: number): keyof typeof kinds | undefined {
  const y = heightAt(x, z);
  const woods = woodsAt(x, z);
  const share = roll / (wildnessAt(x, z) * (0.36 + 0.64 * woods));
  if (y < SHORE_Y || !(share < 1)) return undefined;
  if (share < 0.08) return "boulder";
  if (share < 0.23) return "bush";
  if (share < 0.9 - 0.5 * woods) return "stones";
  const lowland = noise(x, z, 45, 23) - (y - 9) / 16 + 2 * ((100 * roll) % 1) - 1;
  return lowland < 0 ? "pine" : lowland < 0.7 ? "oak" : "birch";
}

/** Over 200,000 trees, rocks and berry bushes. Both sides work out the same, so none is sent until it is touched. */
export const Forest = foliage({
  name: "Forest",
  grid,
  kinds,
  placement: scatter({ seed: 21, spacingMetres: 3.62, kinds: kindAt, heightAt, scale: { min: 0.75, max: 1.25 } }),
  viewMetres: VIEW_METRES,
});

export type PlantKind = KindOf<typeof Forest>;
export type Plant = FoliageInstance<PlantKind>;

export const Plants = combat.targetKind();

export const HUT_SIZE = { x: 3.6, y: 5, z: 3.6 };
export const HUT_WOOD = 8;

/** It outlasts its builder's visit, so no peer owns it. */
export const Hut = entity(
  { position, rotation: t.quaternion(), builder: t.string().serverOnly() },
  { cullDistance: VIEW_METRES, persistent: true },
);

/** A machine that fells, or a partner who gathers, for the player who owns it. */
export const Worker = entity(
  { position, yaw, role: t.enum(["harvester", "partner"]), isBusy: t.bool() },
  { cullDistance: VIEW_METRES, persistent: true },
);

/** `yaw` is where the camera faces. */
export const Build = command({ yaw }, KEY_PRESS);
/** Calls a worker, or sends away the one that is there. */
export const Call = command({ role: Worker.fields.role }, KEY_PRESS);

export const forest: GameDefinitions = { entities: { Hut, Worker }, commands: { Build, Call } };
