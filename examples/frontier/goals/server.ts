import type { Entity, Server } from "wildwire";
import { announce } from "../chat/server.ts";
import type { Player } from "../players/shared.ts";
import { type Deed, GOALS, Journal, nextGoal } from "./shared.ts";

/** Counts a deed towards its goal, and pays for the one that completes it. */
export function recordDeed(server: Server, player: Entity<typeof Player>, deed: Deed): void {
  const { deeds } = server.ownedBy(player, Journal).at(0) ?? server.spawn(Journal, {}, { owner: player });
  const goal = GOALS.find((goal) => goal.deed === deed);
  const done = (deeds.get(deed) ?? 0) + 1;
  if (goal === undefined || done > goal.count) return;
  deeds.set(deed, done);
  if (done < goal.count) return;
  player.coins += goal.coins;
  if (nextGoal(deeds) === undefined) announce(server, `${player.name} has tamed the frontier!`);
}
