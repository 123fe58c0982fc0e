import { Quaternion } from "three";
import type { ClientEntity } from "wildwire";
import { type Instance, mirror, mirrorInstanced } from "wildwire/three";
import { PAINT } from "../stage/shapes.ts";
import type { Stage } from "../stage/stage.ts";
import { Stride } from "../stage/stride.ts";
import { ANIMAL_SHAPES } from "./animals.ts";
import { Giant } from "./giant.ts";
import { Boss, Creature } from "./shared.ts";
import { SPECIES_NAMES } from "./species.ts";

const CYCLE_METRES = 1.4;
const HOP_METRES = 0.09;
const FLANK_METRES = 0.25;
const FALLEN = new Quaternion(0, 0, Math.SQRT1_2, Math.SQRT1_2);

/** Shows the creatures in view, with one draw call for each species, and the boss. */
export function showCreatures({ client, scene, compass, abilities }: Stage): void {
  const strides = new WeakMap<ClientEntity<typeof Creature>, Stride>();

  function trot(creature: ClientEntity<typeof Creature>, { position, quaternion }: Instance): void {
    const stride = strides.get(creature) ?? new Stride(CYCLE_METRES);
    strides.set(creature, stride);
    position.y += HOP_METRES * Math.abs(stride.swingAt(position));
    if (!abilities.of(creature).isDead) return;
    quaternion.multiply(FALLEN);
    position.y += FLANK_METRES;
  }

  for (const species of SPECIES_NAMES) {
    mirrorInstanced(client, Creature, scene, ANIMAL_SHAPES[species], PAINT, {
      filter: (creature) => creature.species === species,
      scale: (creature) => creature.size,
      update: trot,
    });
  }
  mirror(client, Boss, scene, () => new Giant(), { update: (boss, giant) => giant.animate(abilities.of(boss)) });
  compass.add("boss", () => client.query(Boss));
}
