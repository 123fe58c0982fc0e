import type { Client, ClientEntity } from "wildwire";
import { mirror } from "wildwire/three";
import { stackInHand } from "../players/own-player.ts";
import { type Menu, type Row, tooFarToSee } from "../stage/menu.ts";
import type { Stage } from "../stage/stage.ts";
import { FarmModel } from "./model.ts";
import { type Crop, FARM_PLOTS, FARM_SIGHT_METRES, Farm, Harvest, Plant, ripeness } from "./shared.ts";

/** Draws farms, with their crops while the server sends those. */
export function showFarms({ client, scene, menus }: Stage): void {
  mirror(client, Farm, scene, (farm) => new FarmModel(farm.position), {
    update: (farm, model) => model.show(farm.crops),
    dispose: (_farm, model) => model.release(),
  });
  menus.offer(() => client.query(Farm).map((farm) => farmMenu(client, farm)));
}

function progress(crop: Crop): string {
  return ripeness(crop) < 1 ? `${Math.floor(100 * ripeness(crop))}%` : "ripe";
}

function farmMenu(client: Client, farm: ClientEntity<typeof Farm>): Menu {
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
