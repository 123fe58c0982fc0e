import type { Entity, Vec3 } from "wildwire";
import type { Ability, ServerActor } from "wildwire/abilities";
import { dryPlace } from "../creatures/server.ts";
import { Boss } from "../creatures/shared.ts";
import { metresBetween } from "../land/space.ts";
import { CAMP, DEN, FORT, heightAt, LAIR, WORLD_REACH_METRES } from "../land/terrain.ts";
import { turnTowards } from "../players/movement.ts";
import { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import type { Combat } from "./rules.ts";
import { Bite, Hurt, Stomp, Wolf } from "./shared.ts";

type Fighter = ServerActor<Combat>;
type Spot = Pick<Vec3, "x" | "z">;

interface Breed {
  readonly attack: Ability;
  readonly reachMetres: number;
  readonly strollMetresPerSecond: number;
  readonly chaseMetresPerSecond: number;
  /** It attacks a player this near without being provoked. */
  readonly senseMetres: number;
}

/** What only the server knows about a monster. */
interface Monster {
  readonly entity: Entity<typeof Wolf> | Entity<typeof Boss>;
  readonly fighter: Fighter;
  readonly breed: Breed;
  /** It paces round this, until it has a foe. */
  readonly beat: Spot & { readonly radiusMetres: number };
  /** Where it comes back to life. */
  readonly home: Vec3;
  foe: Entity<typeof Player> | undefined;
}

const WOLF: Breed = {
  attack: Bite,
  reachMetres: 2.1,
  strollMetresPerSecond: 1,
  chaseMetresPerSecond: 5.5,
  senseMetres: 9,
};
const GIANT: Breed = {
  attack: Stomp,
  reachMetres: 4.5,
  strollMetresPerSecond: 1.6,
  // Faster than a walk, so that nobody can simply back away and shoot.
  chaseMetresPerSecond: 5,
  senseMetres: 0,
};
const PACK_SIZE = 3;
const FAR_PACKS = 20;
const LEASH_METRES = 45;
const SAFE_METRES = CAMP.radiusMetres - 6;
const TURN_RADIANS_PER_SECOND = 6;

/** Spawns the wolves and the giant, and returns a function that tells where one comes back to life. */
export function addMonsters({ server, abilities, random }: World): (entity: Entity) => Vec3 | undefined {
  const monsters = new Map<Entity, Monster>();

  function release(entity: Monster["entity"], { beat, home }: Pick<Monster, "beat" | "home">): void {
    const breed = entity.is(Boss) ? GIANT : WOLF;
    monsters.set(entity, { entity, fighter: abilities.of(entity), breed, beat, home, foe: undefined });
  }

  function add(beat: Monster["beat"], spawn: (position: Vec3) => Monster["entity"]): void {
    const radians = random.between(-Math.PI, Math.PI);
    const home = grounded(
      beat.x + beat.radiusMetres * Math.cos(radians),
      beat.z + beat.radiusMetres * Math.sin(radians),
    );
    if (server.owns(home)) release(spawn(home), { beat, home });
  }

  const isFair = (player: Entity<typeof Player>, { beat }: Monster): boolean =>
    player.alive &&
    !abilities.of(player).isDead &&
    apart(player.position, CAMP) > SAFE_METRES &&
    // Monsters do not collide, so a chase into the fort would pass through its walls.
    apart(player.position, FORT) > FORT.radiusMetres &&
    apart(player.position, beat) < LEASH_METRES;

  function think(monster: Monster, seconds: number): void {
    const { entity, fighter, breed, beat, foe } = monster;
    if (fighter.isDead) return;
    if (foe !== undefined && !isFair(foe, monster)) {
      monster.foe = undefined;
      // Or else it could be shot to death from where it cannot follow.
      fighter.setBase("health", fighter.attribute("maxHealth"));
    } else if (foe === undefined) {
      const radians = Math.atan2(entity.position.z - beat.z, entity.position.x - beat.x) - 0.4;
      const ahead = {
        x: beat.x + beat.radiusMetres * Math.cos(radians),
        z: beat.z + beat.radiusMetres * Math.sin(radians),
      };
      walk(entity, ahead, breed.strollMetresPerSecond, seconds);
    } else if (!fighter.isRunning(breed.attack)) {
      const isInReach = metresBetween(entity, foe) <= breed.reachMetres;
      walk(entity, foe.position, isInReach ? 0 : breed.chaseMetresPerSecond, seconds);
      if (isInReach) fighter.activate(breed.attack, { target: abilities.of(foe) });
    }
  }

  add({ ...LAIR, radiusMetres: 10 }, (position) => server.spawn(Boss, { position, name: "Stone giant" }));
  const far = Array.from({ length: FAR_PACKS }, () => dryPlace({ x: 0, z: 0 }, WORLD_REACH_METRES - 100, random));
  for (const { x, z } of [DEN, ...far.filter((den) => apart(den, CAMP) > 150)])
    for (let i = 0; i < PACK_SIZE; i++)
      add({ x, z, radiusMetres: 4 + 3 * i }, (position) => server.spawn(Wolf, { position }));

  server.onDespawn(Wolf, (wolf) => monsters.delete(wolf));
  server.onDespawn(Boss, (boss) => monsters.delete(boss));
  server.carry("monster", {
    pack(entity) {
      const monster = monsters.get(entity);
      return monster && { beat: monster.beat, home: monster.home };
    },
    unpack: (entity, habits) => (entity.is(Wolf) || entity.is(Boss)) && release(entity, habits),
  });

  abilities.onEvent(Hurt, (victim, { instigator }) => {
    const monster = monsters.get(victim.entity);
    if (monster !== undefined && instigator?.entity.is(Player)) monster.foe = instigator.entity;
  });
  server.every(0.5, () => {
    for (const monster of monsters.values()) {
      const near = server.query(Player, {
        near: monster.entity.position,
        radius: monster.breed.senseMetres,
        copies: true,
      });
      monster.foe ??= near.find((player) => isFair(player, monster));
    }
  });
  server.onTick((seconds) => {
    for (const monster of monsters.values()) think(monster, seconds);
  });
  return (entity) => monsters.get(entity)?.home;
}

function walk(entity: Monster["entity"], goal: Spot, metresPerSecond: number, seconds: number): void {
  const { x, z } = entity.position;
  turnTowards(entity, Math.atan2(x - goal.x, z - goal.z), TURN_RADIANS_PER_SECOND * seconds);
  const metres = metresPerSecond * seconds;
  entity.position = grounded(x - metres * Math.sin(entity.yaw), z - metres * Math.cos(entity.yaw));
}

/** It swims where the ground is under water. */
function grounded(x: number, z: number): Vec3 {
  return { x, y: Math.max(-0.5, heightAt(x, z)), z };
}

function apart(a: Spot, b: Spot): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}
