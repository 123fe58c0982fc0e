import { type Camera, Mesh, type Object3D } from "three";
import type { Client } from "wildwire";
import { mirror } from "wildwire/three";
import { Hit } from "../shared/hits.ts";
import { Player, Tool } from "../shared/players.ts";
import { Character } from "./art/character.ts";
import { shapeOf } from "./art/items.ts";
import { PAINT } from "./art/shapes.ts";
import { ownPlayer } from "./own-player.ts";

const NAME_TAG_METRES = 70;

/** Shows every player in view, and their tools. Returns a function that finds this client's own. */
export function showCharacters(client: Client, scene: Object3D, camera: Camera): () => Character | undefined {
  const characters = mirror(client, Player, scene, (player) => new Character(player.name, player.hue), {
    update(_player, character) {
      character.animate();
      // Fog does not hide text.
      character.nameTag.visible = character.position.distanceTo(camera.position) < NAME_TAG_METRES;
    },
    dispose: (_player, character) => character.release(),
  });
  // Mirrors run in the order that they were made, so the holder has its pose for this frame.
  mirror(client, Tool, scene, (tool) => new Mesh(shapeOf(tool.item), PAINT), {
    update({ holder }, mesh) {
      if (holder !== undefined) characters.objectOf(holder)?.grip(mesh);
    },
  });
  client.onEvent(Hit, ({ source }) => source && characters.objectOf(source)?.swing());
  return () => {
    const player = ownPlayer(client);
    return player && characters.objectOf(player);
  };
}
