export type { Bus } from "./bus.ts";
export { MAX_BUS_MESSAGE_BYTES } from "./bus.ts";
export type { BusConditions } from "./simulated-bus.ts";
export type { Zone, ZoneOptions } from "./zone.ts";
export { joinZone } from "./zone.ts";
export type { TileBlock, ZoneMap } from "./zone-map.ts";
export { splitWorld, zoneMap } from "./zone-map.ts";
