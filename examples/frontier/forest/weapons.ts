// The axe and the bow are abilities, whose traces meet the forest as they meet a wolf.

import type { ClientAbilities, ServerAbilities } from "wildwire/abilities";
import { type FoliageClient, type FoliageServer, foliageTargets } from "wildwire/foliage";
import type { Combat } from "../combat/rules.ts";
import { damageOf } from "../combat/shared.ts";
import { type PlantKind, Plants } from "./shared.ts";

export function takeHits(abilities: ServerAbilities<Combat>, forest: FoliageServer<PlantKind>): void {
  abilities.addTargets(Plants, foliageTargets(forest));
  abilities.onHit(Plants, ({ actor, ability, level, id, point }) => {
    const plant = forest.instance(id);
    if (plant !== undefined) forest.hit(plant, damageOf(ability, level), { by: actor.entity, peer: actor.peer, point });
  });
}

export function predictHits(abilities: ClientAbilities<Combat>, forest: FoliageClient<PlantKind>): void {
  abilities.addTargets(Plants, foliageTargets(forest));
  abilities.onHit(Plants, ({ id, point }) => {
    const instance = forest.instance(id);
    return instance && forest.showHit({ instance, point });
  });
}
