// What servers tell a client about moving to another one, in the order in which it happens.

import { FIRST_EVENT } from "../../protocol/messages.ts";
import { event } from "../../schema/definitions.ts";
import type { Game } from "../../schema/game.ts";
import * as t from "../../schema/t.ts";

/** Names one connection that is opened ahead of time. */
const key = t.string({ maxLength: 64 });

/** From the present server: connect there too. */
export const Invited = event({ key, url: t.string({ maxLength: 2048 }), ticket: t.string({ maxLength: 2048 }) });
/** From the present server: that connection is not needed after all. */
export const Withdrawn = event({ key });
/** From the next server: whether the crossing is about to happen. Until it is, the connection carries little either way. */
export const Nearing = event({ isNear: t.bool() });
/** From the present server: its last event or reply has been sent. */
export const Departed = event({});
/** From the next server: how many of the client's reliable commands have been handled, by all servers together. */
export const Arrived = event({ handled: t.float64() });

/** The kinds of message that these are in a game. They hold tickets, and mean nothing to a recording. */
export function crossingKindsOf(game: Game): number[] {
  if (game.ClientExtension === undefined) return [];
  return [Invited, Withdrawn, Nearing, Departed, Arrived].map((it) => FIRST_EVENT + game.typeOf(it, "event").index);
}
