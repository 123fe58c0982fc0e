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

/** Shows the creatures in view, with one draw call for each species, and the boss. */
export function showCreatures({ client, scene, compass }: Stage): void {
  const strides = new WeakMap<ClientEntity<typeof Creature>, Stride>();

  function trot(creature: ClientEntity<typeof Creature>, { position }: Instance): void {
    const stride = strides.get(creature) ?? new Stride(CYCLE_METRES);
    strides.set(creature, stride);
    position.y += HOP_METRES * Math.abs(stride.swingAt(position));
  }

  for (const species of SPECIES_NAMES) {
    mirrorInstanced(client, Creature, scene, ANIMAL_SHAPES[species], PAINT, {
      filter: (creature) => creature.species === species,
      scale: (creature) => creature.size,
      update: trot,
    });
  }
  mirror(client, Boss, scene, () => new Giant(), { update: (_boss, giant) => giant.animate() });
  compass.add("boss", () => client.query(Boss));
}
