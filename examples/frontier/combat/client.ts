import "./style.css";
import type { Camera } from "three";
import { Vector3 } from "three";
import type { Client } from "wildwire";
import { type Ability, type ClientAbilities, predictAbilities } from "wildwire/abilities";
import { drawTraces } from "wildwire/three";
import { BERRIES } from "../items/shared.ts";
import { stackInHand } from "../players/own-player.ts";
import { Eat } from "../players/shared.ts";
import { toast } from "../stage/elements.ts";
import { describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { showHealthBars, showVitals } from "./bars.ts";
import { showCues } from "./cues.ts";
import { showWarnings } from "./rings.ts";
import { type Combat, combat } from "./rules.ts";
import { Blight, Dash, WEAPONS } from "./shared.ts";
import { showWolves } from "./wolf.ts";

/** The player aims at whatever is under the crosshair. */
export function createAbilities(client: Client, camera: Camera): ClientAbilities<Combat> {
  return predictAbilities(client, combat, {
    aim: () => ({ from: camera.position, direction: camera.getWorldDirection(new Vector3()) }),
  });
}

/** Lets the player fight, and shows all fighting. */
export function addCombat(stage: Stage): void {
  const { client, abilities, scene } = stage;
  const isAiming = (): boolean => abilities.own?.aiming !== undefined;

  function use(ability: Ability): void {
    if (abilities.own?.activate(ability) === "cost") toast("Not enough mana", "bad");
  }

  function attack(): void {
    const item = stackInHand(client)?.item;
    const weapon = item && WEAPONS.get(item);
    if (isAiming()) abilities.own?.confirm();
    else if (item === BERRIES) client.send(Eat);
    else if (weapon === undefined) toast("Take a weapon in hand first", "bad");
    else use(weapon);
  }

  describeKey("Fight", "Q", "or click: attack, eat");
  describeKey("Fight", "R", "spell");
  describeKey("Fight", "C", "dash");
  describeKey("Debug", "J", "attacks' traces");
  onKey("KeyQ", attack);
  onKey("KeyR", () => (isAiming() ? abilities.own?.dismiss() : use(Blight)));
  onKey("KeyC", () => use(Dash));
  addEventListener("mousedown", ({ button }) => {
    if (document.pointerLockElement === null) return;
    if (button === 0) attack();
    else abilities.own?.dismiss();
  });

  const { group: traces } = drawTraces(client, abilities, scene);
  traces.visible = false;
  onKey("KeyJ", () => {
    traces.visible = !traces.visible;
  });

  showWolves(stage);
  showCues(stage);
  showWarnings(stage);
  showHealthBars(stage);
  showVitals(stage);
}
