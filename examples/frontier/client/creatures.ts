import type { Object3D } from "three";
import type { Client, ClientEntity } from "wildwire";
import { type Instance, mirror, mirrorInstanced } from "wildwire/three";
import { Boss, Creature } from "../shared/creatures.ts";
import { SPECIES_NAMES } from "../shared/species.ts";
import { ANIMAL_SHAPES } from "./art/animals.ts";
import { Giant } from "./art/giant.ts";
import { PAINT } from "./art/shapes.ts";
import { Stride } from "./stride.ts";

const CYCLE_METRES = 1.4;
const HOP_METRES = 0.09;

/** Shows the creatures in view, with one draw call for each species, and the boss. */
export function showCreatures(client: Client, scene: Object3D): void {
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
}
