import type { Object3D } from "three";
import type { Client, ClientEntity } from "wildwire";
import { mirror } from "wildwire/three";
import { Chest } from "../shared/chests.ts";
import { Farm } from "../shared/farms.ts";
import { Pole } from "../shared/power.ts";
import { Shop } from "../shared/shops.ts";
import { makeCamp } from "./art/camp.ts";
import { ChestModel } from "./art/chest.ts";
import { FarmModel } from "./art/farm.ts";
import { PoleModel } from "./art/pole.ts";
import { Stall } from "./art/stall.ts";

/** Shows the camp. What a building holds is drawn only while the server sends it. */
export function showBuildings(client: Client, scene: Object3D, isOpen: (entity: ClientEntity) => boolean): void {
  scene.add(makeCamp());
  mirror(client, Chest, scene, (chest) => new ChestModel(chest.isPack), {
    update: (chest, model) => model.setOpen(isOpen(chest) && chest.contents !== undefined),
  });
  mirror(client, Farm, scene, (farm) => new FarmModel(farm.position), {
    update: (farm, model) => model.show(farm.crops),
    dispose: (_farm, model) => model.release(),
  });
  mirror(client, Shop, scene, () => new Stall(), { update: (shop, stall) => stall.show(shop.stock) });
  mirror(client, Pole, scene, (pole) => new PoleModel(pole.isGenerator), {
    update: (pole, model) => model.setLit(pole.isPowered),
  });
}
