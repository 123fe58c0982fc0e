import type { Connection } from "../clients/connection.ts";
import { LONGEST_REWIND_SECONDS } from "./past.ts";

/** A command that was lost twice comes about this many round trips later than it would have. */
const RESEND_ROUND_TRIPS = 3;
/** For jitter, and for the age of the frame in which the player acted. */
const SLACK_MS = 100;
/** No honest client shows anything newer than this share of its usual lag. */
const LEAST_LAG_SHARE = 0.5;

/** The oldest moment that can be rewound to in `tick`. */
export function oldestTick(tick: number, tickRate: number): number {
  return tick - LONGEST_REWIND_SECONDS * tickRate;
}

/** The fractional tick that a client showed when it sent what is handled in `tick`: its claim, as far as that is plausible. */
export function plausibleTick(
  { link, interpolationDelayMs }: Connection,
  claimedTick: number | undefined,
  tick: number,
  tickRate: number,
): number {
  const ticksOf = (ms: number): number => (ms * tickRate) / 1000;
  const lagTicks = ticksOf(link.roundTripMs + interpolationDelayMs);
  // A command waits for up to a tick before it is handled.
  const usual = tick - lagTicks - 0.5;
  const earliest = tick - lagTicks - 1 - ticksOf(RESEND_ROUND_TRIPS * link.roundTripMs + SLACK_MS);
  const latest = tick - LEAST_LAG_SHARE * lagTicks;
  const claim = claimedTick === undefined || Number.isNaN(claimedTick) ? usual : claimedTick;
  return Math.max(oldestTick(tick, tickRate), earliest, Math.min(claim, latest));
}
