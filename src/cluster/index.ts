export type { TileBlock, ZoneMap } from "../borders/zone-map.ts";
export { splitWorld, zoneMap } from "../borders/zone-map.ts";
export type { ClusterOptions, NatsOptions, ZoneSettings } from "./options.ts";
export type { ClusterProcess } from "./process.ts";
export { joinCluster } from "./process.ts";
export type { ClusterSimulation, ClusterSimulationOptions } from "./simulation.ts";
export { simulateCluster } from "./simulation.ts";
