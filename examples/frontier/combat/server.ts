import { type Entity, t } from "wildwire";
import type { ServerActor } from "wildwire/abilities";
import { Boss, Creature } from "../creatures/shared.ts";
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
  const homeOf = addMonsters(world);
  const attackers = new Map<Fighter, Set<Entity<typeof Player>>>();

  function reviveLater(fighter: Fighter): void {
    const { entity } = fighter;
    const kind = entity.is(Player) ? "player" : entity.is(Boss) ? "giant" : "other";
    const home = kind === "player" ? nearCamp(0, 0) : homeOf(entity);
    server.after(RESPAWN_SECONDS[kind], () => {
      if (!entity.alive || entity.isCopy || !fighter.isDead) return;
      if (home !== undefined) server.teleport(entity, home);
      fighter.setBase("health", fighter.attribute("maxHealth"));
    });
  }

  // An errand, since the killer may be across a border.
  const reward = server.errand("Kill", { prey: t.enum(["wolf", "giant", "animal"]) }, ({ prey }, player) => {
    if (!player?.is(Player)) return;
    if (prey === "animal") player.coins += HIDE_COINS;
    else recordDeed(server, player, prey);
  });

  server.onSpawn(Player, (player) => {
    const fighter = abilities.of(player);
    for (const ability of [...WEAPONS.values(), Siphon, Blight, Dash]) fighter.grant(ability);
    for (const effect of [Healing, Focus]) fighter.apply(effect);
  });
  // It was saved like that, or has been handed over since it died.
  for (const type of [Player, Wolf, Boss, Creature])
    server.onSpawn(type, (entity) => abilities.of(entity).isDead && reviveLater(abilities.of(entity)));

  abilities.onEvent(Hurt, (victim, { instigator }) => {
    if (victim.entity.is(Player)) victim.apply(Shaken);
    else if (instigator?.entity.is(Player))
      attackers.set(victim, (attackers.get(victim) ?? new Set()).add(instigator.entity));
  });

  // The giant can outlive any number of visitors.
  server.onDespawn(Player, (player, reason) => {
    if (reason !== "owner-left") return;
    for (const [victim, players] of attackers)
      if (players.delete(player) && players.size === 0) attackers.delete(victim);
  });

  abilities.onTag("State.Dead", (fighter, count) => {
    if (count === 0) return;
    const prey = fighter.entity.is(Wolf) ? "wolf" : fighter.entity.is(Boss) ? "giant" : "animal";
    for (const player of attackers.get(fighter) ?? []) reward(player, { prey });
    attackers.delete(fighter);
    fighter.remove("Harm");
    reviveLater(fighter);
  });
}
