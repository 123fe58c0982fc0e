import { Vector3 } from "three";
import type { FoliageClient, FoliageFocus } from "wildwire/foliage";
import { AXE } from "../items/shared.ts";
import { ownPlayer, stackInHand } from "../players/own-player.ts";
import { addToHud, fill, keyHint, make } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import { Forest, type PlantKind } from "./shared.ts";
import "./style.css";

const LOOK_METRES = 9;
const CHEST_METRES = 1.2;
/** The cosine of the widest angle at which something counts as in front of the player. */
const IN_FRONT = 0.6;

/** Names what the player is aiming at, and lets E pick it. Only aiming at a gatherable in reach sends anything. */
export function showFocus({ client, camera, characters, menus }: Stage, forest: FoliageClient<PlantKind>): void {
  const panel = addToHud("p", "focus");
  let focus: FoliageFocus<PlantKind> | undefined;

  /** What is under the crosshair or, since a bush is well below it, the nearest thing in front. */
  function find(feet: Vector3): FoliageFocus<PlantKind> | undefined {
    const ahead = camera.getWorldDirection(new Vector3());
    const level = camera.position.clone().addScaledVector(ahead, feet.clone().sub(camera.position).dot(ahead));
    const aimed = forest.aim(level, ahead, LOOK_METRES);
    if (aimed?.isUsable) return aimed;
    const forwards = ahead.setY(0).normalize();
    const nearest = forest
      .near(feet, Forest.gatherMetres)
      .find(({ position }) => new Vector3().subVectors(position, feet).setY(0).normalize().dot(forwards) > IN_FRONT);
    const chest = feet.clone().setY(feet.y + CHEST_METRES);
    return nearest ? forest.aim(chest, new Vector3().subVectors(nearest.position, chest)) : aimed;
  }

  function describe({ instance, isUsable }: FoliageFocus<PlantKind>): HTMLElement[] {
    const { label, health, gatherable } = instance.kind;
    const name = make("b", "", label);
    if (!isUsable) return [name, make("span", "hint", "Walk closer")];
    if (gatherable) return [name];
    const left = forest.entityOf(instance)?.health;
    const bar = left === undefined ? [] : [Object.assign(make("meter", ""), { max: health, value: left })];
    const hasAxe = stackInHand(client)?.item === AXE;
    return [name, ...bar, hasAxe ? keyHint("Click", "chop") : make("span", "hint", "Hold the axe")];
  }

  client.onFrame(() => {
    const player = ownPlayer(client);
    const character = player && characters.objectOf(player);
    focus = character && find(character.position);
    fill(panel, focus ? describe(focus) : []);
  });

  menus.addFocus(() => {
    if (!focus?.isUsable || !focus.instance.kind.gatherable) return undefined;
    const { instance } = focus;
    return { label: `Pick ${instance.kind.item.label.toLowerCase()}`, use: () => forest.gather(instance) };
  });
}
