import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import type { Ability, ClientActor } from "wildwire/abilities";
import { Boss, Creature } from "../creatures/shared.ts";
import { Player } from "../players/shared.ts";
import { addToHud, fill, make } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import type { Combat } from "./rules.ts";
import { Blight, Dash, Wolf } from "./shared.ts";

type Fighter = ClientActor<Combat>;

const BAR_METRES = 60;

function bar(className: string, share: number, label = ""): HTMLElement {
  const filled = make("i", "");
  filled.style.width = `${Math.round(100 * share)}%`;
  return make("div", `bar ${className}`, filled, make("span", "", label));
}

function healthBar(fighter: Fighter, label?: string): HTMLElement {
  const share = fighter.attribute("health") / fighter.attribute("maxHealth");
  return bar(fighter.has("Harm.Poison") ? "health poisoned" : "health", share, label);
}

/** Floats a bar over each of the others who is wounded. */
export function showHealthBars({ client, scene, camera, abilities }: Stage): void {
  const labels = new Map<Fighter, CSS2DObject>();
  const isWounded = (fighter: Fighter): boolean =>
    fighter.entity.alive && !fighter.isDead && fighter.attribute("health") < fighter.attribute("maxHealth");

  function consider(fighter: Fighter): void {
    if (labels.has(fighter) || fighter.entity.owned || !isWounded(fighter)) return;
    const label = new CSS2DObject(make("div", fighter.entity.is(Boss) ? "over large" : "over"));
    labels.set(fighter, label);
    scene.add(label);
  }

  abilities.onAttribute("health", consider);
  for (const type of [Player, Wolf, Boss, Creature]) client.onEnter(type, (entity) => consider(abilities.of(entity)));
  client.onFrame(() => {
    for (const [fighter, label] of labels) {
      const { centre, entity } = fighter;
      if (isWounded(fighter) && centre !== undefined) {
        label.position.copy(centre).y += entity.is(Boss) ? 3.5 : 1;
        label.visible = label.position.distanceTo(camera.position) < BAR_METRES;
        fill(label.element, [healthBar(fighter)]);
      } else {
        labels.delete(fighter);
        label.removeFromParent();
      }
    }
  });
}

/** Shows the player's own health, mana and cooldowns, and their death. */
export function showVitals({ client, abilities }: Stage): void {
  const [vitals, death] = [addToHud("div", "vitals"), addToHud("div", "death")];

  function skill(me: Fighter, key: string, name: string, ability: Ability): HTMLElement {
    const seconds = me.cooldownSeconds(ability);
    return make(
      "span",
      seconds > 0 ? "skill waiting" : "skill",
      make("kbd", "", key),
      ` ${seconds > 0 ? seconds.toFixed(1) : name}`,
    );
  }

  client.onFrame(() => {
    const me = abilities.own;
    if (me === undefined) return;
    const [health, mana] = [Math.ceil(me.attribute("health")), Math.floor(me.attribute("mana"))];
    const bars = [healthBar(me, `Health ${health}`), bar("mana", mana / 100, `Mana ${mana}`)];
    fill(vitals, [...bars, skill(me, "R", "Blight", Blight), skill(me, "C", "Dash", Dash)]);
    fill(death, me.isDead ? [make("h2", "", "You have fallen"), make("p", "", "You will wake at the camp.")] : []);
  });
}
