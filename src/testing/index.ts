export type { Conditions } from "./channel.ts";
export type { JoinOptions, NetworkOptions, Simulation, SimulationOptions } from "./simulation.ts";
export { simulate } from "./simulation.ts";
