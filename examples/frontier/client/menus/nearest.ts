import type { Client } from "wildwire";
import { Chest } from "../../shared/chests.ts";
import { Farm } from "../../shared/farms.ts";
import { Pole } from "../../shared/power.ts";
import { Shop } from "../../shared/shops.ts";
import { metresBetween } from "../../shared/space.ts";
import { ownPlayer } from "../own-player.ts";
import { chestMenu } from "./chest.ts";
import { farmMenu } from "./farm.ts";
import type { Menu } from "./menu.ts";
import { poleMenu } from "./pole.ts";
import { shopMenu } from "./shop.ts";

const OFFER_METRES = 20;

export function nearestMenu(client: Client): Menu | undefined {
  const player = ownPlayer(client);
  if (player === undefined) return undefined;
  const metresTo = ({ place }: Menu): number => metresBetween(player, place);
  return [
    ...client.query(Chest).map((chest) => chestMenu(client, chest)),
    ...client.query(Farm).map((farm) => farmMenu(client, farm)),
    ...client.query(Shop).map((shop) => shopMenu(client, shop)),
    ...client.query(Pole).map((pole) => poleMenu(client, pole)),
  ]
    .filter((menu) => metresTo(menu) <= OFFER_METRES)
    .sort((a, b) => metresTo(a) - metresTo(b))
    .at(0);
}
