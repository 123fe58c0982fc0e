/** Why the server refuses one target of a claim, or the whole claim. */
export const HIT_REFUSALS = [
  "unseen",
  "not-a-target",
  "dead",
  "repeated",
  "too-many",
  "out-of-range",
  "behind",
  "missed",
  "no-line-of-sight",
  "not-on-ground",
  "bad-origin",
  "too-early",
  "too-late",
  "too-old",
  "not-awaited",
  "not-yours",
  "rule",
] as const;

/** Why an ability does not start. */
export const START_REFUSALS = [
  "not-granted",
  "policy",
  "dead",
  "blocked",
  "busy",
  "cooldown",
  "cost",
  "not-allowed",
  "too-early",
  "too-old",
  "not-yours",
] as const;

export type HitRefusal = (typeof HIT_REFUSALS)[number];
export type StartRefusal = (typeof START_REFUSALS)[number];
