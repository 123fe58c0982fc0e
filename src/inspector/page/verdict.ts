import type { Explanation } from "../../server/visibility/explain.ts";
import { short } from "./format.ts";
import { type EntityDetails, STANDINGS, type WorldView } from "./messages.ts";

function reasonFor({ rule, relevant, distance }: Explanation, cullDistance: number | undefined): string {
  const is = relevant ? "is" : "is not";
  const far =
    distance === undefined
      ? "the player has no view target yet"
      : `it is ${short(distance)} m away, and its cull distance is ${cullDistance} m`;
  const reasons: Record<Explanation["rule"], string> = {
    always: "it is always relevant",
    owned: "the player owns it",
    "view-target": "it is the player's view target",
    instigated: "the player instigated it",
    group: "the player is in its group",
    "as-owner": `it follows its owner, which ${is} relevant`,
    "owner-only": "only its owner gets it",
    "group-only": "only its group gets it",
    attached: `it is attached to an entity that ${is} relevant`,
    hidden: "it is hidden",
    distance: cullDistance === undefined ? "it has no cull distance" : far,
    custom: "the game's relevancy rule says so",
    level: `${far}. It is part of the level, so the player keeps it as it last was`,
  };
  return reasons[rule];
}

/** In words, why the chosen player does or does not get an entity. */
export function verdictOn({ player, tickRate }: WorldView, entity: EntityDetails): string {
  const { explanation, standing = 0, cullDistance } = entity;
  if (player === undefined || explanation === undefined) return "Choose a player to see why it is or is not sent.";
  const reason = reasonFor(explanation, cullDistance);
  const { updatesPerSecond, lastSentAt } = explanation;
  const isSlow = lastSentAt !== undefined && updatesPerSecond < tickRate;
  const delay = isSlow
    ? `its rate there is ${short(updatesPerSecond)} a second`
    : "the link or the budget has had no room";
  return {
    "not relevant": `Not sent to ${player.name}: ${reason}.`,
    relevant: `Sent to ${player.name}: ${reason}.`,
    waiting: `Waiting to go to ${player.name}, as ${delay}. It is relevant: ${reason}.`,
    dormant: `Dormant for ${player.name}, so its changes are held back. It is relevant: ${reason}.`,
  }[STANDINGS[standing]];
}
