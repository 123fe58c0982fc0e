import type { Client, ClientEntity } from "wildwire";
import { type Crop, FARM_PLOTS, FARM_SIGHT_METRES, type Farm, Harvest, Plant, ripeness } from "../../shared/farms.ts";
import { stackInHand } from "../own-player.ts";
import { type Menu, type Row, tooFarToSee } from "./menu.ts";

function progress(crop: Crop): string {
  return ripeness(crop) < 1 ? `${Math.floor(100 * ripeness(crop))}%` : "ripe";
}

export function farmMenu(client: Client, farm: ClientEntity<typeof Farm>): Menu {
  function row(plot: number): Row {
    const crop = farm.crops?.get(plot);
    return {
      item: crop?.item,
      label: crop?.item.label ?? "Empty plot",
      detail: crop ? progress(crop) : "",
      use: () => client.send(Harvest, { farm, plot }),
    };
  }

  return {
    place: farm,
    rows: () => farm.crops && Array.from({ length: FARM_PLOTS }, (_, plot) => row(plot)),
    unseen: () => tooFarToSee(FARM_SIGHT_METRES),
    hints: () => [
      ["F", "harvest"],
      ["G", "plant what you hold"],
    ],
    give(_isWholeStack, plot) {
      const stack = stackInHand(client);
      if (stack !== undefined) client.send(Plant, { farm, plot, uid: stack.uid });
    },
  };
}
