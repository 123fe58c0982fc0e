import type { Entity, Vec3 } from "wildwire";
import {
  cellTargets,
  createDestruction,
  type Destructible,
  type DestructibleEntity,
  type ServerDestruction,
} from "wildwire/destruction";
import { recordDeed } from "../goals/server.ts";
import { FORT, heightAt } from "../land/terrain.ts";
import { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import { ferryAt } from "../yard/shared.ts";
import { addGrenades } from "./grenades.ts";
import { Bulwark, Fire, Gate, GRENADE_METRES, Grenade, Masonry, Rampart, Ruin, Tower, WALLS } from "./shared.ts";

export const REBUILD_SECONDS = 180;
/** With less than this share left, the tower has fallen. */
const TOPPLED_SHARE = 0.4;

/** Stone has a toughness of 2, so only the gun and grenades reach their whole way into it. */
const BLOWS = {
  bullet: { radius: 0.6, strength: 2 },
  grenade: { radius: 2.1, strength: 2 },
  other: { radius: 0.3, strength: 1 },
};

const [ALONG_X, ALONG_Z] = [0, Math.PI / 2];
/** Metres east and south of the fort's middle, and which way it runs. The gate faces the camp. */
const PLAN: readonly (readonly [Destructible, number, number, number])[] = [
  [Rampart, -6, -9.2, ALONG_X],
  [Gate, 0, -9.2, ALONG_X],
  [Rampart, 6, -9.2, ALONG_X],
  [Rampart, -9.2, -6, ALONG_Z],
  [Rampart, -9.2, 0, ALONG_Z],
  [Ruin, -9.2, 6, ALONG_Z],
  [Rampart, 9.2, -6, ALONG_Z],
  [Ruin, 9.2, 0, ALONG_Z],
  [Ruin, 0, 9.2, ALONG_X],
  [Rampart, 6, 9.2, ALONG_X],
  [Tower, 0, 0, ALONG_X],
];

function build({ server }: World): void {
  const y = heightAt(FORT.x, FORT.z);
  for (const [type, east, south, yaw] of PLAN) {
    const position = { x: FORT.x + east, y, z: FORT.z + south };
    if (!server.owns(position) || server.query(type, { near: position, radius: 1 }).length > 0) continue;
    const rotation = { x: 0, y: Math.sin(yaw / 2), z: 0, w: Math.cos(yaw / 2) };
    server.spawn(type, { position, rotation });
  }
  if (server.owns(ferryAt(0).position) && server.count(Bulwark) === 0) server.spawn(Bulwark);
}

/** Builds what the save does not have, lets weapons break it, and mends each part once it has been left alone for a while. */
export function addFort(world: World): ServerDestruction {
  const { server, physics, abilities } = world;
  const destruction = createDestruction(server, WALLS, { minPieceVolume: 0.3, pieceSeconds: 20 });
  const lastHitAt = new Map<DestructibleEntity, number>();
  const besiegers = new Set<Entity<typeof Player>>();
  build(world);

  function strike(position: Vec3, { radius, strength }: (typeof BLOWS)["other"], by: Entity): void {
    destruction.damage({ sphere: { radius }, position }, { strength, by });
  }
  // This runs in the wall's zone, and the attacker may be across a border from it.
  destruction.onDamage(({ entity, by }) => {
    lastHitAt.set(entity, server.time);
    if (entity.is(Tower) && by?.is(Player) && destruction.remainingOf(entity) > TOPPLED_SHARE) besiegers.add(by);
  });
  server.onDespawn(Player, (player, reason) => reason === "owner-left" && besiegers.delete(player));
  const credit = server.errand(
    "Toppled",
    {},
    (_, player) => player?.is(Player) && recordDeed(server, player, "topple"),
  );

  abilities.addTargets(Masonry, cellTargets(destruction));
  abilities.onHit(Masonry, ({ actor, ability, point }) => {
    if (actor.entity.is(Player)) strike(point, ability === Fire ? BLOWS.bullet : BLOWS.other, actor.entity);
  });
  physics.addBodies(Grenade, {
    shape: { sphere: { radius: GRENADE_METRES } },
    massKg: 1,
    friction: 2,
    angularDamping: 30,
  });
  addGrenades(world, (at, thrower) => strike(at, BLOWS.grenade, thrower));

  destruction.onBreak(({ entity }) => {
    if (!entity.is(Tower) || destruction.remainingOf(entity) > TOPPLED_SHARE) return;
    for (const player of besiegers) credit(player);
    besiegers.clear();
  });

  for (const type of Object.values(WALLS))
    for (const wall of server.query(type)) if (destruction.remainingOf(wall) < 1) lastHitAt.set(wall, server.time);
  server.every(5, () => {
    for (const [wall, time] of lastHitAt) {
      if (server.time < time + REBUILD_SECONDS) continue;
      if (wall.is(Tower)) besiegers.clear();
      lastHitAt.delete(wall);
      destruction.restore(wall);
    }
  });
  return destruction;
}
