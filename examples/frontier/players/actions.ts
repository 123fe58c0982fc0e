import type { CommandDefinition, Entity, Payload, Peer, Server } from "wildwire";
import { Player, Refused } from "./shared.ts";

/** Why an action was not done, in words for the player, or `undefined` if it was. A refused action changes nothing. */
export type Refusal = string | undefined;

export const TOO_FAR = "That is too far away";

export function playerOf(server: Server, peer: Peer): Entity<typeof Player> | undefined {
  return server.ownedBy(peer, Player)[0];
}

/** Handles a command as something that the sender's own character does, and passes on a refusal. */
export function onAction<Fields>(
  server: Server,
  command: CommandDefinition<Fields>,
  act: (player: Entity<typeof Player>, payload: Payload<CommandDefinition<Fields>>) => Refusal,
): void {
  server.onCommand(command, (peer, payload) => {
    const player = playerOf(server, peer);
    const reason = player && act(player, payload);
    if (reason !== undefined) peer.send(Refused, { reason });
  });
}
