export type { Claimant, Targets, Touch } from "./targets.ts";
