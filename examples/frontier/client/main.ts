import { type Client, connect } from "wildwire";
import { game, SOCKET_PATH } from "../shared/game.ts";
import { showBuildings } from "./buildings.ts";
import { FollowCamera } from "./camera.ts";
import { showCharacters } from "./characters.ts";
import { sendInput } from "./controls.ts";
import { showCreatures } from "./creatures.ts";
import { showCompass } from "./hud/compass.ts";
import { showHotbar } from "./hud/hotbar.ts";
import { hideNotice, showFigures, showNotice } from "./hud/overlay.ts";
import { Panel } from "./hud/panel.ts";
import { showRefusals } from "./hud/refusals.ts";
import { Landscape } from "./landscape.ts";
import { Screen } from "./screen.ts";
import { showShadows } from "./shadows.ts";
import { addWaypoints } from "./waypoints.ts";
import { showWires } from "./wires.ts";

function play(client: Client): void {
  const screen = new Screen();
  const camera = new FollowCamera(screen.camera);
  const landscape = new Landscape(screen.scene);
  const panel = new Panel(client);
  const ownCharacter = showCharacters(client, screen.scene, screen.camera);
  showCreatures(client, screen.scene);
  showShadows(client, screen.scene);
  showBuildings(client, screen.scene, (entity) => entity === panel.menu?.place);
  showWires(client, screen.scene);
  addWaypoints(client, screen.scene);
  sendInput(client, camera);
  showHotbar(client);
  showCompass(client, camera);
  showRefusals(client);
  showFigures(client);
  hideNotice();
  client.onAway((reason) => showNotice("Lost the connection.", reason, "Trying to get back…"));
  client.onBack(hideNotice);
  client.onDisconnect((reason) => showNotice("Disconnected from the game.", reason));

  screen.animate(() => {
    client.frame();
    const character = ownCharacter();
    if (character !== undefined) camera.follow(character.position);
    landscape.surround(screen.camera.position);
  });
}

const name = new URLSearchParams(location.search).get("name") ?? `Wanderer ${Math.ceil(Math.random() * 999)}`;
connect(game, new URL(SOCKET_PATH, location.href), { name })
  .then(play)
  .catch((error: unknown) => showNotice("Could not join the game.", error));
