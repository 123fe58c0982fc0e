import type { Camera, Object3D } from "three";
import type { Client } from "wildwire";
import { mirror } from "wildwire/three";
import { Player } from "../shared/game.ts";
import { Character } from "./art/character.ts";

const NAME_TAG_METRES = 70;

/** Shows every player in view. Returns a function that finds this client's own. */
export function showCharacters(client: Client, scene: Object3D, camera: Camera): () => Character | undefined {
  const characters = mirror(client, Player, scene, (player) => new Character(player.name, player.hue), {
    update(_player, character) {
      character.animate();
      // Fog does not hide text.
      character.nameTag.visible = character.position.distanceTo(camera.position) < NAME_TAG_METRES;
    },
    dispose: (_player, character) => character.release(),
  });
  return () => {
    const { viewTarget } = client;
    return viewTarget?.is(Player) ? characters.objectOf(viewTarget) : undefined;
  };
}
