import { connect, predict } from "wildwire";
import { GAME_PATH, game, Walk } from "../shared/game.ts";
import { walk } from "../shared/movement.ts";
import { readControls } from "./controls.ts";
import { showHud, showStatus } from "./hud.ts";
import { createView } from "./view.ts";

const name = new URLSearchParams(location.search).get("name") ?? `Player ${Math.ceil(99 * Math.random())}`;
const client = await connect(game, new URL(GAME_PATH, location.href), { name }).catch((reason) => {
  showStatus(reason.message);
  throw reason;
});

predict(client, Walk, { step: walk, input: readControls });
showHud(client);
const draw = createView(client, document.getElementsByTagName("canvas")[0]);

requestAnimationFrame(function frame(nowMs) {
  requestAnimationFrame(frame);
  client.frame();
  draw(nowMs / 1000);
});
