import { Color, Mesh } from "three";
import { createFoliageClient, type FoliageClient } from "wildwire/foliage";
import { drawFoliage, mirror } from "wildwire/three";
import { Smash } from "../combat/shared.ts";
import { hash } from "../land/noise.ts";
import { Character } from "../players/character.ts";
import { toast } from "../stage/elements.ts";
import { describeKey, onKey } from "../stage/keys.ts";
import { PAINT } from "../stage/shapes.ts";
import type { Stage } from "../stage/stage.ts";
import { fallOf, showHit } from "./effects.ts";
import { showFocus } from "./focus.ts";
import { Harvester, HUT, PLANT_MESHES } from "./models.ts";
import { Build, Call, Forest, HUT_WOOD, Hut, type Plant, type PlantKind, Worker } from "./shared.ts";
import { predictHits } from "./weapons.ts";

const PARTNER_HUE = 95;
const tint = new Color();

/** No two neighbours are quite the same shade, and some trees are turning. */
function tintOf({ position, kind }: Plant): Color {
  const [light, warmth] = [31, 32].map((seed) => hash(Math.round(position.x), Math.round(position.z), seed));
  const autumn = kind.tag === "Tree" ? 0.55 * Math.max(0, warmth) ** 3 : 0;
  return tint.setRGB(1 + autumn, 1, 1 - autumn / 2).multiplyScalar(0.95 + 0.2 * light);
}

function showWorkers({ client, scene }: Stage): void {
  mirror(client, Worker, scene, () => new Harvester(), {
    filter: ({ role }) => role === "harvester",
    update: ({ isBusy }, harvester) => harvester.animate(isBusy),
  });
  mirror(client, Worker, scene, () => new Character("Partner", PARTNER_HUE), {
    filter: ({ role }) => role === "partner",
    update({ isBusy, owned }, partner) {
      const seconds = (performance.now() / 1000) % Smash.seconds;
      partner.animate({ isDead: false, playing: isBusy ? { timeline: Smash, seconds } : undefined });
      partner.nameTag.visible = owned;
    },
    dispose: (_worker, partner) => partner.release(),
  });
}

/** Draws the forest, huts and workers, and gives the player the keys for them. */
export function showForest(stage: Stage): FoliageClient<PlantKind> {
  const { client, scene, camera, physics, abilities, view, flashes } = stage;
  const forest = createFoliageClient(client, Forest, { physics });
  const drawn = drawFoliage(forest, scene, {
    meshes: PLANT_MESHES,
    camera,
    color: tintOf,
    dispose: (plant, object) => forest.isFelled(plant) && flashes.show(fallOf(plant, object, camera.position)),
  });
  forest.onHit(({ instance, point }) => showHit(flashes, instance, point, drawn.objectOf(instance)));
  forest.onRefusal((_plant, reason) => reason === "not-usable" && toast("Your bag has no room for that", "bad"));
  view.seesThrough = (point) => forest.near(point, 0.1).some(({ kind }) => kind.tag === "Tree");

  predictHits(abilities, forest);
  showFocus(stage, forest);
  showWorkers(stage);
  mirror(client, Hut, scene, () => new Mesh(HUT, PAINT));

  describeKey("Settle", "B", `hut (${HUT_WOOD} wood)`);
  describeKey("Settle", "V", "harvester");
  describeKey("Settle", "T", "gatherer");
  onKey("KeyB", () => client.send(Build, { yaw: view.yaw }));
  onKey("KeyV", () => client.send(Call, { role: "harvester" }));
  onKey("KeyT", () => client.send(Call, { role: "partner" }));
  return forest;
}
