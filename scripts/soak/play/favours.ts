// A soak has no time to walk across the island or to earn a gun, so its players ask for both in the chat.

import { getRow, type Vec3 } from "wildwire";
import { Say } from "../../../examples/frontier/chat/shared.ts";
import { bagOf } from "../../../examples/frontier/items/ledger.ts";
import { type Item, Items } from "../../../examples/frontier/items/shared.ts";
import { playerOf } from "../../../examples/frontier/players/actions.ts";
import { BAG_SLOTS } from "../../../examples/frontier/players/shared.ts";
import type { World } from "../../../examples/frontier/world.ts";

export const lift = ({ x, y, z }: Readonly<Vec3>): string =>
  `lift ${[x, y, z].map((part) => part.toFixed(2)).join(" ")}`;
export const gift = (item: Item, amount: number): string => `gift ${item.name} ${amount}`;

export function grantFavours({ server, ledger }: World): void {
  server.onCommand(Say, (peer, { text }) => {
    const player = playerOf(server, peer);
    const [favour, ...words] = text.split(" ");
    if (player === undefined) return;
    if (favour === "lift") {
      const [x, y, z] = words.map(Number);
      server.teleport(player, { x, y, z });
    } else if (favour === "gift") {
      const bag = bagOf(player);
      if (player.bag.length === BAG_SLOTS) ledger.consume(bag, player.bag[0].uid, player.bag[0].amount);
      ledger.create(bag, getRow(Items, words[0]), Number(words[1]));
    }
  });
}
