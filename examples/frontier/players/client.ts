import { type Camera, Mesh, type Object3D } from "three";
import type { Client } from "wildwire";
import type { ClientAbilities } from "wildwire/abilities";
import { mirror, type ObjectMirror } from "wildwire/three";
import type { Combat } from "../combat/rules.ts";
import { shapeOf } from "../items/models.ts";
import { PAINT } from "../stage/shapes.ts";
import { Character } from "./character.ts";
import { Player, Tool } from "./shared.ts";

const NAME_TAG_METRES = 70;

/** Shows every player in view, and their tools. */
export function showCharacters(
  client: Client,
  scene: Object3D,
  camera: Camera,
  abilities: ClientAbilities<Combat>,
): ObjectMirror<typeof Player, Character> {
  const characters = mirror(client, Player, scene, (player) => new Character(player.name, player.hue), {
    update(player, character) {
      character.animate(abilities.of(player));
      // Fog does not hide text.
      character.nameTag.visible =
        player !== client.viewTarget && character.position.distanceTo(camera.position) < NAME_TAG_METRES;
    },
    dispose: (_player, character) => character.release(),
  });
  // Mirrors run in the order that they were made, so the holder has its pose for this frame.
  mirror(client, Tool, scene, (tool) => new Mesh(shapeOf(tool.item), PAINT), {
    update({ holder }, mesh) {
      if (holder !== undefined) characters.objectOf(holder)?.grip(mesh);
    },
  });
  return characters;
}
