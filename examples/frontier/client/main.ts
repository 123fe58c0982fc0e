/// <reference types="vite/client" />

import { type Client, connect, predict } from "wildwire";
import { impairment } from "wildwire/testing";
import { game, SOCKET_PATH } from "../shared/game.ts";
import { walking } from "../shared/movement.ts";
import { Walk } from "../shared/players.ts";
import { createSolids } from "../shared/solids.ts";
import { addAtmosphere } from "./art/atmosphere.ts";
import { showBuildings } from "./buildings.ts";
import { FollowCamera } from "./camera.ts";
import { showCharacters } from "./characters.ts";
import { watchControls } from "./controls.ts";
import { showCreatures } from "./creatures.ts";
import { showGhost } from "./ghost.ts";
import { addHits } from "./hits.ts";
import { showCompass } from "./hud/compass.ts";
import { showHotbar } from "./hud/hotbar.ts";
import { showNetworkPanel } from "./hud/network.ts";
import { offerReload, showNotices } from "./hud/notices.ts";
import { showFigures } from "./hud/overlay.ts";
import { Panel } from "./hud/panel.ts";
import { showQuests } from "./hud/quests.ts";
import { showRefusals } from "./hud/refusals.ts";
import { showLandscape } from "./landscape.ts";
import { Screen } from "./screen.ts";
import { showShadows } from "./shadows.ts";
import { addWaypoints } from "./waypoints.ts";
import { showWires } from "./wires.ts";
import { showYard } from "./yard.ts";

const network = impairment();

async function play(client: Client): Promise<void> {
  showNotices(client);
  const physics = await createSolids(client);
  const screen = new Screen();
  const camera = new FollowCamera(screen.camera, physics);
  const prediction = predict(client, Walk, { step: walking(physics), input: watchControls(camera) });
  const moveAtmosphere = addAtmosphere(screen.scene);
  const panel = new Panel(client);
  const ownCharacter = showCharacters(client, screen.scene, screen.camera);
  showLandscape(client, screen.scene);
  showYard(client, screen.scene, prediction);
  showGhost(client, screen.scene);
  showCreatures(client, screen.scene);
  showShadows(client, screen.scene);
  showBuildings(client, screen.scene, (entity) => entity === panel.menu?.place);
  showWires(client, screen.scene);
  addWaypoints(client, screen.scene);
  addHits(client, screen.scene, screen.camera);
  showHotbar(client);
  showCompass(client, camera);
  showRefusals(client);
  showFigures(client);
  showQuests(client);
  showNetworkPanel(client, network);

  screen.animate(() => {
    client.frame();
    const character = ownCharacter();
    if (character !== undefined) camera.follow(character.position);
    moveAtmosphere(screen.camera.position);
  });
}

// Vite would reload the page after a restart, though the client rejoins by itself. It waits for this promise first.
import.meta.hot?.on("vite:ws:disconnect", () => new Promise(() => undefined));

const name = new URLSearchParams(location.search).get("name") ?? `Wanderer ${Math.ceil(Math.random() * 999)}`;
connect(game, new URL(SOCKET_PATH, location.href), { name, via: network })
  .then(play)
  .catch((error: unknown) => offerReload("Could not join the game.", error));
