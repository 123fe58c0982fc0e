import type { Entity, Random, Vec3 } from "wildwire";
import { Hurt } from "../combat/shared.ts";
import { isBuiltOn } from "../land/fixtures.ts";
import { CAMP, heightAt, WORLD_REACH_METRES } from "../land/terrain.ts";
import { turnTowards } from "../players/movement.ts";
import type { World } from "../world.ts";
import { Creature } from "./shared.ts";
import { SPECIES_NAMES, type Species } from "./species.ts";

/** What only the server knows about a creature. */
interface Wanderer {
  readonly creature: Entity<typeof Creature>;
  readonly home: Vec3;
  heading: number;
  metresPerSecond: number;
  secondsToNextWhim: number;
}

const HERD_SIZE = 4;
const HERD_RADIUS_METRES = 8;
const ROAM_METRES = 25;
const BOLT_METRES_PER_SECOND = 6;
const SHORE_Y = 0.2;
const BODY_METRES = 0.7;
const TURN_RADIANS_PER_SECOND = 2;
const METRES_PER_SECOND: Record<Species, number> = { deer: 2, boar: 1.3, sheep: 0.9, fox: 2.6 };

/** Scatters small herds over the land, and lets each creature roam about its herd's home. */
export function addCreatures({ server, abilities, random }: World, count: number): void {
  const wanderers = new Map<Entity, Wanderer>();
  function release(creature: Entity<typeof Creature>, home: Vec3): void {
    const secondsToNextWhim = abilities.of(creature).isDead ? Infinity : 0;
    wanderers.set(creature, { creature, home, heading: creature.yaw, metresPerSecond: 0, secondsToNextWhim });
  }

  server.onDespawn(Creature, (creature) => wanderers.delete(creature));
  server.carry("home", {
    pack: (entity) => wanderers.get(entity)?.home,
    unpack: (entity, home) => entity.is(Creature) && release(entity, home),
  });
  // Every zone draws the same herds, and keeps those that are its own.
  for (let herd = 0; herd < count / HERD_SIZE; herd++) {
    const species = SPECIES_NAMES[herd % SPECIES_NAMES.length];
    // One herd of each species lives at the camp, so that a new player has something to look at.
    const home =
      herd < SPECIES_NAMES.length
        ? dryPlace(CAMP, CAMP.radiusMetres, random)
        : dryPlace({ x: 0, z: 0 }, WORLD_REACH_METRES, random);
    for (let member = 0; member < HERD_SIZE; member++) {
      const position = dryPlace(home, HERD_RADIUS_METRES, random);
      const yaw = random.between(-Math.PI, Math.PI);
      const size = random.between(0.75, 1.25);
      if (server.owns(position)) release(server.spawn(Creature, { position, yaw, species, size }), home);
    }
  }

  abilities.onEvent(Hurt, (victim, { instigator }) => {
    const wanderer = wanderers.get(victim.entity);
    const from = instigator?.centre;
    if (wanderer === undefined || from === undefined) return;
    const { creature } = wanderer;
    creature.yaw = Math.atan2(from.x - creature.position.x, from.z - creature.position.z);
    Object.assign(wanderer, { heading: creature.yaw, metresPerSecond: BOLT_METRES_PER_SECOND, secondsToNextWhim: 2 });
  });
  abilities.onTag("State.Dead", ({ entity }, count) => {
    const wanderer = wanderers.get(entity);
    if (wanderer !== undefined)
      Object.assign(wanderer, { metresPerSecond: 0, secondsToNextWhim: count > 0 ? Infinity : 0 });
  });
  server.onTick((seconds) => {
    for (const wanderer of wanderers.values()) {
      wanderer.secondsToNextWhim -= seconds;
      if (wanderer.secondsToNextWhim <= 0) followWhim(wanderer, random);
      if (wanderer.metresPerSecond > 0) amble(wanderer, seconds);
    }
  });
}

export function dryPlace(centre: Pick<Vec3, "x" | "z">, reachMetres: number, random: Random): Vec3 {
  for (;;) {
    const x = centre.x + random.between(-reachMetres, reachMetres);
    const z = centre.z + random.between(-reachMetres, reachMetres);
    const y = heightAt(x, z);
    if (y > SHORE_Y) return { x, y, z };
  }
}

function followWhim(wanderer: Wanderer, random: Random): void {
  const { position, species } = wanderer.creature;
  const awayX = position.x - wanderer.home.x;
  const awayZ = position.z - wanderer.home.z;
  const hasStrayed = Math.hypot(awayX, awayZ) > ROAM_METRES;
  wanderer.heading = hasStrayed ? Math.atan2(awayX, awayZ) : random.between(-Math.PI, Math.PI);
  wanderer.metresPerSecond = random.chance(0.25) ? 0 : METRES_PER_SECOND[species];
  wanderer.secondsToNextWhim = random.between(2, 7);
}

function amble({ creature, heading, metresPerSecond }: Wanderer, seconds: number): void {
  turnTowards(creature, heading, TURN_RADIANS_PER_SECOND * seconds);
  const { position, yaw } = creature;
  const x = position.x - metresPerSecond * seconds * Math.sin(yaw);
  const z = position.z - metresPerSecond * seconds * Math.cos(yaw);
  const y = heightAt(x, z);
  // One that was born in a wall may walk out of it.
  if (y <= SHORE_Y || (isBuiltOn(x, z, BODY_METRES) && !isBuiltOn(position.x, position.z, BODY_METRES))) return;
  position.x = x;
  position.y = y;
  position.z = z;
}
