import { entity, type GameDefinitions, t, type Vec3 } from "wildwire";
import { nearCamp } from "../land/space.ts";
import { CAMP, DEN, FORT, LAIR } from "../land/terrain.ts";

const DEEDS = ["fell", "gather", "sell", "build", "wolf", "wire", "topple", "giant"] as const;

export type Deed = (typeof DEEDS)[number];

export interface Goal {
  readonly deed: Deed;
  readonly count: number;
  readonly title: string;
  readonly hint: string;
  readonly coins: number;
  /** Where the compass points. */
  readonly position?: Vec3;
}

/** They are shown in this order, and count in any. */
export const GOALS: readonly Goal[] = [
  { deed: "fell", count: 3, coins: 10, title: "Fell trees", hint: "Hold the axe (1), face a tree and click." },
  { deed: "gather", count: 3, coins: 10, title: "Pick berries", hint: "Aim at a berry bush and press E." },
  {
    deed: "sell",
    count: 1,
    coins: 10,
    title: "Sell at the trading post",
    hint: "Hold what you sell, open the stall (E) and press G.",
    position: nearCamp(11, -18),
  },
  {
    deed: "build",
    count: 1,
    coins: 20,
    title: "Build a hut",
    hint: "With 8 wood in your bag, press B outside the camp.",
  },
  {
    deed: "wolf",
    count: 3,
    coins: 40,
    title: "Drive off wolves",
    hint: "Keep clicking for a combo, or buy a bow.",
    position: nearCamp(DEN.x - CAMP.x, DEN.z - CAMP.z),
  },
  {
    deed: "wire",
    count: 1,
    coins: 40,
    title: "Light a lamp",
    hint: "Buy the wiring tool, hold it, and open a pole (E).",
    position: nearCamp(7, -25),
  },
  {
    deed: "topple",
    count: 1,
    coins: 60,
    title: "Topple the fort's tower",
    hint: "Buy a gun or grenades, and shoot away its four piers.",
    position: nearCamp(FORT.x - CAMP.x, FORT.z - CAMP.z),
  },
  {
    deed: "giant",
    count: 1,
    coins: 200,
    title: "Defeat the stone giant",
    hint: "Bring friends, and dash (C) out of the red ring.",
    position: nearCamp(LAIR.x - CAMP.x, LAIR.z - CAMP.z),
  },
];

/** What one player has done. The player's character owns it. */
export const Journal = entity(
  { deeds: t.map(t.enum(DEEDS), t.int({ min: 0, max: 255 }), { maxLength: DEEDS.length }) },
  { relevancy: "owner-only", persistent: true },
);

export type Deeds = Pick<ReadonlyMap<Deed, number>, "get">;

/** The first goal that is not reached, or `undefined` once the game is won. */
export function nextGoal(deeds: Deeds): Goal | undefined {
  return GOALS.find(({ deed, count }) => (deeds.get(deed) ?? 0) < count);
}

export const goals: GameDefinitions = { entities: { Journal } };
