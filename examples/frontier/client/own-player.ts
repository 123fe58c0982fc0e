import type { Client, ClientEntity } from "wildwire";
import type { Stack } from "../shared/items.ts";
import { Player } from "../shared/players.ts";

export function ownPlayer({ viewTarget }: Client): ClientEntity<typeof Player> | undefined {
  return viewTarget?.is(Player) ? viewTarget : undefined;
}

export function stackInHand(client: Client): Stack | undefined {
  const player = ownPlayer(client);
  return player?.bag?.find(({ uid }) => uid === player.handUid);
}
