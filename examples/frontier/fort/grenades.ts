import { type Entity, geometry, t, type Vec3 } from "wildwire";
import { Wolf, Wound } from "../combat/shared.ts";
import { Boss, Creature } from "../creatures/shared.ts";
import { bagOf } from "../items/ledger.ts";
import { itemInHand } from "../items/server.ts";
import { GRAVITY } from "../land/solids.ts";
import { metresBetween } from "../land/space.ts";
import { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import { BLAST_METRES, Blast, GRENADE, Grenade, Thrown } from "./shared.ts";

const { along, lengthOf, minus } = geometry;

const METRES_PER_SECOND = 16;
const HAND_Y = 1.5;
const BLAST_DAMAGE = 60;

/** Lets players throw grenades, which are bodies until they go off. `blast` does what they do to walls. */
export function addGrenades(
  { server, physics, abilities, ledger }: World,
  blast: (at: Vec3, thrower: Entity<typeof Player>) => void,
): void {
  // An errand, since a grenade changes zones with its thrower, and its fuse's timer does not.
  const explode = server.errand("Explode", { thrower: t.ref(Player) }, ({ thrower }, grenade) => {
    if (!grenade?.is(Grenade) || thrower === undefined) return;
    const instigator = abilities.of(thrower);
    const at = { ...grenade.position };
    server.despawn(grenade);
    server.emit(Blast, { at });
    blast(at, thrower);
    const area = { near: at, radius: BLAST_METRES, copies: true };
    for (const victim of [...server.query(Wolf, area), ...server.query(Boss, area), ...server.query(Creature, area)]) {
      const magnitude = Math.ceil(BLAST_DAMAGE * (1 - metresBetween(victim, { position: at }) / (2 * BLAST_METRES)));
      abilities.find(victim)?.apply(Wound, { magnitude, instigator });
    }
  });

  abilities.onEvent(Thrown, (actor, { point }) => {
    const player = actor.entity;
    if (point === undefined || !player.is(Player) || itemInHand(player) !== GRENADE) return;
    ledger.consume(bagOf(player), player.handUid ?? 0, 1);
    const hand = { ...player.position, y: player.position.y + HAND_Y };
    const way = minus(point, hand);
    const seconds = Math.max(0.1, lengthOf(way) / METRES_PER_SECOND);
    // It weighs a kilogram, so this impulse is its velocity.
    const velocity = along({ x: 0, y: (GRAVITY * seconds) / 2, z: 0 }, way, 1 / seconds);
    const grenade = server.spawn(Grenade, { position: hand }, { owner: player });
    physics.push(grenade, velocity);
    // It goes off as it gets there, or wherever something in the way has turned it aside to.
    server.after(seconds, () => explode(grenade, { thrower: player }));
  });
}
