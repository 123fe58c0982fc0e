import { entity, type GameDefinitions, t } from "wildwire";
import { type Located, nearCamp } from "../land/space.ts";
import { CAMP, DEN, FORT, LAIR } from "../land/terrain.ts";
import { SHOPS } from "../shops/shared.ts";

const DEEDS = ["fell", "gather", "sell", "build", "wolf", "wire", "topple", "giant"] as const;

export type Deed = (typeof DEEDS)[number];

export interface Goal {
  readonly deed: Deed;
  readonly count: number;
  readonly title: string;
  readonly hint: string;
  readonly coins: number;
  /** The compass points to the trading post until one of these items is in the bag. */
  readonly needs?: readonly string[];
  /** It then points to the nearest plant with this name or tag, or to this place. */
  readonly plant?: string;
  readonly place?: Located & { readonly name: string };
}

export const [TRADING_POST] = SHOPS;

/** They are shown in this order, and count in any. */
export const GOALS: readonly Goal[] = [
  {
    deed: "fell",
    count: 3,
    coins: 10,
    title: "Fell trees",
    hint: "Follow the gold mark on the compass. Hold the axe (1), face a tree and click.",
    plant: "Tree",
  },
  {
    deed: "gather",
    count: 3,
    coins: 10,
    title: "Pick berries",
    hint: "Face a berry bush and press E. To heal, hold berries and click.",
    plant: "bush",
  },
  {
    deed: "build",
    count: 1,
    coins: 20,
    title: "Build a hut",
    hint: "Fell trees until you have 8 wood. Face open ground outside the camp, and press B.",
    plant: "Tree",
  },
  {
    deed: "sell",
    count: 1,
    coins: 10,
    title: "Sell at the trading post",
    hint: "Hold berries or wood (1–9), open the stall (E) and press G.",
    place: TRADING_POST,
  },
  {
    deed: "wire",
    count: 1,
    coins: 40,
    title: "Light a lamp",
    hint: "Buy the wiring tool and hold it. Open a lit pole (E) and connect another (F). If all are wired, cut one first.",
    needs: ["wiringTool"],
    place: { name: "Hill pole", position: nearCamp(7, -25) },
  },
  {
    deed: "wolf",
    count: 3,
    coins: 40,
    title: "Drive off wolves",
    hint: "Keep clicking: the axe's third blow is the hardest. If it goes badly, run (Shift) for the camp.",
    place: { name: "Wolves' den", position: nearCamp(DEN.x - CAMP.x, DEN.z - CAMP.z) },
  },
  {
    deed: "topple",
    count: 1,
    coins: 60,
    title: "Topple the fort's tower",
    hint: "Buy a gun. Shoot your way in, then shoot away the tower's four piers. A fallen tower is back in 3 minutes.",
    needs: ["gun", "grenade"],
    place: { name: "Fort", position: nearCamp(FORT.x - CAMP.x, FORT.z - CAMP.z) },
  },
  {
    deed: "giant",
    count: 1,
    coins: 200,
    title: "Defeat the stone giant",
    hint: "Dash (C) out of the red ring, and bring berries. Stay near its lair, or it heals.",
    place: { name: "Lair", position: nearCamp(LAIR.x - CAMP.x, LAIR.z - CAMP.z) },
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
