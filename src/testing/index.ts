export type { Conditions } from "./channel.ts";
export type { Impairment, ImpairmentOptions } from "./impairment.ts";
export { impairment } from "./impairment.ts";
export type { DropOptions, NetworkOptions, UdpState } from "./member.ts";
export type { JoinOptions, Simulation, SimulationOptions } from "./simulation.ts";
export { simulate } from "./simulation.ts";
