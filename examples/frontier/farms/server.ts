import { getRow } from "wildwire";
import { bagOf, findStack, NOT_THERE } from "../items/ledger.ts";
import { itemInHand } from "../items/server.ts";
import { Items, SICKLE } from "../items/shared.ts";
import { isInReach } from "../land/space.ts";
import { onAction, TOO_FAR } from "../players/actions.ts";
import type { World } from "../world.ts";
import { Farm, Harvest, Plant, ripeness } from "./shared.ts";

const FIRST_CROPS = ["carrot", "onion", "beet", "onion"];
const SICKLE_BONUS = 1;

/** Grows what is planted, whether or not anyone is near enough to be told. */
export function addFarms({ server, ledger, isNew }: World): void {
  for (const { crops } of isNew ? server.query(Farm) : []) {
    for (const [plot, name] of FIRST_CROPS.entries()) crops.set(plot, { item: getRow(Items, name), ageSeconds: 0 });
  }

  server.every(1, () => {
    for (const { crops } of server.query(Farm)) {
      for (const [plot, crop] of crops) {
        if (ripeness(crop) < 1) crops.set(plot, { ...crop, ageSeconds: crop.ageSeconds + 1 });
      }
    }
  });

  onAction(server, Plant, (player, { farm, plot, uid }) => {
    if (!isInReach(player, farm)) return TOO_FAR;
    const item = findStack(bagOf(player), uid)?.item;
    if (item === undefined) return NOT_THERE;
    if (item.kind !== "crop") return `${item.label} does not grow`;
    if (farm.crops.has(plot)) return "Something grows there already";
    farm.crops.set(plot, { item, ageSeconds: 0 });
    return ledger.consume(bagOf(player), uid, 1);
  });

  onAction(server, Harvest, (player, { farm, plot }) => {
    if (!isInReach(player, farm)) return TOO_FAR;
    const crop = farm.crops.get(plot);
    if (crop === undefined || ripeness(crop) < 1) return "Nothing is ripe there";
    const bonus = itemInHand(player) === SICKLE ? SICKLE_BONUS : 0;
    const refusal = ledger.create(bagOf(player), crop.item, crop.item.harvest + bonus);
    if (refusal === undefined) farm.crops.delete(plot);
    return refusal;
  });
}
