import type { CommandDefinition, Entity, Payload, Peer, Server } from "wildwire";
import { isInReach, type Located } from "../land/space.ts";
import { Player, Refused } from "./shared.ts";

/** Why an action was not done, in words for the player, or `undefined` if it was. A refused action changes nothing. */
export type Refusal = string | undefined;

export const TOO_FAR = "That is too far away";

export function playerOf(server: Server, peer: Peer): Entity<typeof Player> | undefined {
  return server.ownedBy(peer, Player)[0];
}

function isThing(value: unknown): value is Entity & Located {
  return typeof value === "object" && value !== null && "isCopy" in value && "position" in value;
}

/** Handles a command as something that the sender's own character does, and passes on a refusal. */
export function onAction<Fields>(
  server: Server,
  command: CommandDefinition<Fields>,
  act: (player: Entity<typeof Player>, payload: Payload<CommandDefinition<Fields>>) => Refusal,
): void {
  server.onCommand(command, (peer, payload) => {
    const player = playerOf(server, peer);
    if (player === undefined) return;
    const refuse = (reason: Refusal): unknown => reason !== undefined && peer.send(Refused, { reason });
    const run = (): unknown => refuse(act(player, payload));
    const things = Object.values<unknown>(payload).filter(isThing);
    if (!things.some(({ isCopy }) => isCopy)) run();
    // A chest across a border is borrowed, so that it is saved together with the bag. Nobody can borrow from afar.
    else if (things.some((thing) => isInReach(player, thing)))
      server.transfer([player, ...things], run).catch(() => refuse("That cannot be reached just now"));
    else refuse(TOO_FAR);
  });
}
