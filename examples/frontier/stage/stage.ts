import type { PerspectiveCamera, Scene } from "three";
import { type Client, type Prediction, predict } from "wildwire";
import type { Physics } from "wildwire/physics";
import type { ObjectMirror } from "wildwire/three";
import { createSolids } from "../land/solids.ts";
import type { Character } from "../players/character.ts";
import { showCharacters } from "../players/client.ts";
import { watchControls } from "../players/controls.ts";
import { walking } from "../players/movement.ts";
import { ownPlayer } from "../players/own-player.ts";
import { type Player, Walk } from "../players/shared.ts";
import { FollowCamera } from "./camera.ts";
import { Compass } from "./compass.ts";
import { Menus } from "./menus.ts";
import { Screen } from "./screen.ts";

/** What the features' client parts share. */
export interface Stage {
  readonly client: Client;
  readonly scene: Scene;
  readonly camera: PerspectiveCamera;
  readonly view: FollowCamera;
  readonly physics: Physics;
  readonly prediction: Prediction<typeof Walk>;
  readonly characters: ObjectMirror<typeof Player, Character>;
  readonly menus: Menus;
  readonly compass: Compass;
}

/** Starts drawing, with the own character under the player's control and the camera behind it. */
export async function createStage(client: Client): Promise<Stage> {
  const physics = await createSolids(client);
  const screen = new Screen();
  const { scene, camera } = screen;
  const view = new FollowCamera(camera, physics);
  const prediction = predict(client, Walk, { step: walking(physics), input: watchControls(view) });
  const characters = showCharacters(client, scene, camera);
  client.onFrame(() => {
    const player = ownPlayer(client);
    const character = player && characters.objectOf(player);
    if (character !== undefined) view.follow(character.position);
  });
  screen.animate(() => client.frame());
  const menus = new Menus(client);
  return { client, scene, camera, view, physics, prediction, characters, menus, compass: new Compass(client, view) };
}
