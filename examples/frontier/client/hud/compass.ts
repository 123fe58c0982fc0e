import type { Client } from "wildwire";
import { Boss } from "../../shared/creatures.ts";
import { type Located, metresBetween, shortestTurn } from "../../shared/space.ts";
import { Waypoint } from "../../shared/waypoints.ts";
import { ownPlayer } from "../own-player.ts";
import { element, fill, make } from "./elements.ts";

/** In the order of a growing yaw. */
const POINTS = ["N", "W", "S", "E"];

/** A strip that spans the whole horizon, with straight ahead in its middle. */
export function showCompass(client: Client, view: { readonly yaw: number }): void {
  function mark(className: string, text: string, yaw: number): HTMLElement {
    const made = make("span", className, text);
    made.style.left = `${(50 - (47 * shortestTurn(yaw - view.yaw)) / Math.PI).toFixed(1)}%`;
    return made;
  }

  function pointTo(className: string, name: string, from: Located, to: Located): HTMLElement {
    const yaw = Math.atan2(from.position.x - to.position.x, from.position.z - to.position.z);
    return mark(className, `${name} ${Math.round(metresBetween(from, to))} m`, yaw);
  }

  client.onFrame(() => {
    const player = ownPlayer(client);
    if (player === undefined) return;
    fill(element("compass"), [
      ...POINTS.map((point, i) => mark("point", point, (i * Math.PI) / 2)),
      ...client.query(Boss).map((boss) => pointTo("marker boss", boss.name, player, boss)),
      ...client.query(Waypoint).map((waypoint) => pointTo("marker waypoint", "Waypoint", player, waypoint)),
    ]);
  });
}
