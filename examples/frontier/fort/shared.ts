// A ruined fort south-east of the camp, a wall on the yard's ferry, and the weapons that bring them down.

import { entity, event, type GameDefinitions, getRow, t } from "wildwire";
import { type DestructibleOptions, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { combat } from "../combat/rules.ts";
import { PREY, Tracer, Wound, weapon } from "../combat/shared.ts";
import { Items } from "../items/shared.ts";
import { position, VIEW_METRES } from "../land/space.ts";
import { ferryAt } from "../yard/shared.ts";
import { type Block, BULWARK, GATE, RAMPART, RUIN, TOWER } from "./masonry.ts";

export const GUN = getRow(Items, "gun");
export const GRENADE = getRow(Items, "grenade");
export const GRENADE_METRES = 0.12;
export const BLAST_METRES = 4;
const BULLET_DAMAGE = 12;

function built(blocks: readonly Block[], options: DestructibleOptions<object>) {
  return destructible(solidGrid(blocks), { cullDistance: VIEW_METRES, pieceCells: 16, ...options });
}

const STONE = { toughness: { stone: 2 } };
export const Rampart = built(RAMPART, STONE);
export const Ruin = built(RUIN, STONE);
export const Gate = built(GATE, STONE);
export const Tower = built(TOWER, STONE);
export const Bulwark = built(BULWARK, { poseAt: ferryAt });

export const WALLS = { Rampart, Ruin, Gate, Tower, Bulwark };

export const Grenade = entity({ position, rotation: t.quaternion() }, { cullDistance: VIEW_METRES });
export const Blast = event({ at: position });

export const Masonry = combat.targetKind();
export const Chips = combat.cue();
/** Raised on whoever throws a grenade, with the place that it is to land on. */
export const Thrown = combat.event();

export const Fire = weapon(GUN, {
  cooldownSeconds: 0.2,
  *run(fire) {
    const { hits, point } = yield* fire.target({ shape: "ray", rangeMetres: 60, matching: PREY });
    fire.cue(Tracer, { point: hits.at(0)?.point ?? point });
    for (const hit of hits) {
      if (hit.kind === Masonry) fire.cue(Chips, { point: hit.point });
      else fire.apply(Wound, hit, { magnitude: BULLET_DAMAGE });
    }
  },
});

export const Throw = weapon(GRENADE, {
  cooldownSeconds: 1,
  *run(lob) {
    const { point } = yield* lob.target({ shape: "ray", rangeMetres: 20, maxTargets: 0 });
    lob.raise(Thrown, { point });
  },
});

export const fort: GameDefinitions[] = [
  destructibles(WALLS),
  { entities: { Grenade }, events: { Blast } },
  combat.define({ Masonry, Chips, Thrown, Fire, Throw }),
];
