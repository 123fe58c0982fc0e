import { type PerspectiveCamera, type Scene, Vector3 } from "three";
import { type Client, type Prediction, predict } from "wildwire";
import type { ClientAbilities } from "wildwire/abilities";
import type { Physics } from "wildwire/physics";
import type { ObjectMirror } from "wildwire/three";
import { createAbilities } from "../combat/client.ts";
import type { Combat } from "../combat/rules.ts";
import { createSolids } from "../land/solids.ts";
import type { Character } from "../players/character.ts";
import { showCharacters } from "../players/client.ts";
import { watchControls } from "../players/controls.ts";
import { walking } from "../players/movement.ts";
import { ownPlayer } from "../players/own-player.ts";
import { type Player, Walk } from "../players/shared.ts";
import { FollowCamera } from "./camera.ts";
import { Compass } from "./compass.ts";
import { Flashes } from "./flashes.ts";
import { Menus } from "./menus.ts";
import { Screen } from "./screen.ts";

/** What the features' client parts share. */
export interface Stage {
  readonly client: Client;
  readonly scene: Scene;
  readonly camera: PerspectiveCamera;
  readonly view: FollowCamera;
  readonly physics: Physics;
  readonly abilities: ClientAbilities<Combat>;
  readonly prediction: Prediction<typeof Walk>;
  readonly characters: ObjectMirror<typeof Player, Character>;
  readonly flashes: Flashes;
  readonly menus: Menus;
  readonly compass: Compass;
}

/** Starts drawing, with the own character under the player's control and the camera behind it. */
export async function createStage(client: Client): Promise<Stage> {
  const physics = await createSolids(client);
  const screen = new Screen();
  const { scene, camera } = screen;
  const view = new FollowCamera(camera, physics);
  const abilities = createAbilities(client, camera);
  const prediction = predict(client, Walk, { step: walking(physics, abilities), input: watchControls(view) });
  const characters = showCharacters(client, scene, camera, abilities);
  const feet = new Vector3();
  client.onFrame(() => {
    const player = ownPlayer(client);
    if (player !== undefined) view.follow(feet.copy(client.interpolate(player, "position")));
  });
  screen.animate(() => client.frame());
  const menus = new Menus(client);
  return {
    client,
    scene,
    camera,
    view,
    physics,
    abilities,
    prediction,
    characters,
    flashes: new Flashes(client, scene, camera),
    menus,
    compass: new Compass(client, view),
  };
}
