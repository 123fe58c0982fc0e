import type { Client, ClientEntity } from "wildwire";
import type { Stack } from "../items/shared.ts";
import { Player } from "./shared.ts";

export function ownPlayer({ viewTarget }: Client): ClientEntity<typeof Player> | undefined {
  return viewTarget?.is(Player) ? viewTarget : undefined;
}

export function stackInHand(client: Client): Stack | undefined {
  const player = ownPlayer(client);
  return player?.bag?.find(({ uid }) => uid === player.handUid);
}
