import type { Explanation } from "../../server/explain.ts";
import { short } from "./format.ts";
import type { Standing } from "./messages.ts";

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

/** In words, why a player does or does not get an entity. */
export function verdictOn(
  name: string,
  explanation: Explanation,
  cullDistance: number | undefined,
): [string, Standing] {
  const reason = reasonFor(explanation, cullDistance);
  if (!explanation.relevant) return [`Not sent to ${name}: ${reason}.`, 0];
  if (explanation.lastSentAt === undefined && explanation.waiting)
    return [`Waiting to enter for ${name}: ${reason}.`, 2];
  if (explanation.dormant) return [`Dormant for ${name}, so its changes are held back. It is relevant: ${reason}.`, 3];
  return [`Sent to ${name}: ${reason}.`, 1];
}
