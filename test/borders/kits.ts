import { type Client, type Game, tileGrid } from "wildwire";
import { zoneMap } from "wildwire/cluster";
import { simulateZones, type ZoneSimulationOptions } from "./zones.ts";

export const at = (x: number, y: number, z: number) => ({ x, y, z });

const strip = (column: number) => [{ column, row: -16, columns: 16, rows: 32 }];
export const map = zoneMap(tileGrid(), { west: strip(-16), east: strip(0) });

/** Two zones that meet at x = 0, whose clients draw a frame after each tick. */
export function twoZones(game: Game, options: Partial<ZoneSimulationOptions> = {}) {
  const logger = { info() {}, warn() {}, error() {} };
  const net = simulateZones(game, { map, clients: { roundTripMs: 60 }, server: { logger }, ...options });
  const clients: Client[] = [];
  function join(zone: string, place?: readonly [number, number, number]) {
    clients.push(net.join({ zone, at: place }));
    return clients.at(-1) as Client;
  }
  function play(seconds: number, eachTick: () => unknown = () => {}) {
    for (let tick = 0; tick < Math.round(30 * seconds); tick++) {
      net.step();
      for (const client of clients) if (client.connected) client.frame();
      eachTick();
    }
  }
  return { net, join, play, west: net.server("west"), east: net.server("east") };
}
