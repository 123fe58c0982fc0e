import type { Entity, Vec3 } from "wildwire";
import type { ServerActor } from "wildwire/abilities";
import { Boss } from "../creatures/shared.ts";
import { recordDeed } from "../goals/server.ts";
import { nearCamp } from "../land/space.ts";
import { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import { addMonsters } from "./monsters.ts";
import type { Combat } from "./rules.ts";
import { Blight, Dash, Focus, Healing, Hurt, Shaken, Siphon, WEAPONS, Wolf } from "./shared.ts";

type Fighter = ServerActor<Combat>;

const RESPAWN_SECONDS = { player: 4, giant: 90, other: 30 };
const HIDE_COINS = 2;

/** Arms the players, brings the monsters, pays for kills, and brings the dead back. */
export function addCombat(world: World): void {
  const { server, abilities } = world;
  const homes = addMonsters(world);
  const attackers = new Map<Fighter, Set<Entity<typeof Player>>>();

  function reviveLater(fighter: Fighter): void {
    const { entity } = fighter;
    const kind = entity.is(Player) ? "player" : entity.is(Boss) ? "giant" : "other";
    const home: Vec3 | undefined = kind === "player" ? nearCamp(0, 0) : homes.get(fighter);
    server.after(RESPAWN_SECONDS[kind], () => {
      if (!entity.alive) return;
      if (home !== undefined) server.teleport(entity, home);
      fighter.setBase("health", fighter.attribute("maxHealth"));
    });
  }

  function reward({ entity }: Fighter, player: Entity<typeof Player>): void {
    if (entity.is(Wolf)) recordDeed(server, player, "wolf");
    else if (entity.is(Boss)) recordDeed(server, player, "giant");
    else player.coins += HIDE_COINS;
  }

  server.onSpawn(Player, (player) => {
    const fighter = abilities.of(player);
    for (const ability of [...WEAPONS.values(), Siphon, Blight, Dash]) fighter.grant(ability);
    for (const effect of [Healing, Focus]) fighter.apply(effect);
    // It was saved like that.
    if (fighter.isDead) reviveLater(fighter);
  });

  abilities.onEvent(Hurt, (victim, { instigator }) => {
    if (victim.entity.is(Player)) victim.apply(Shaken);
    else if (instigator?.entity.is(Player))
      attackers.set(victim, (attackers.get(victim) ?? new Set()).add(instigator.entity));
  });

  abilities.onTag("State.Dead", (fighter, count) => {
    if (count === 0) return;
    for (const player of attackers.get(fighter) ?? []) if (player.alive) reward(fighter, player);
    attackers.delete(fighter);
    fighter.remove("Harm");
    reviveLater(fighter);
  });
}
