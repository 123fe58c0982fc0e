import type { Client } from "wildwire";
import { type Located, metresBetween, shortestTurn } from "../land/space.ts";
import { ownPlayer } from "../players/own-player.ts";
import { addToHud, fill, make } from "./elements.ts";
import "./compass.css";

export interface Landmark extends Located {
  readonly name: string;
}

/** In the order of a growing yaw. */
const POINTS = ["N", "W", "S", "E"];

/** A strip that spans the whole horizon, with straight ahead in its middle. */
export class Compass {
  private readonly sources = new Map<string, () => readonly Landmark[]>();
  private readonly view: { readonly yaw: number };

  constructor(client: Client, view: { readonly yaw: number }) {
    this.view = view;
    const strip = addToHud("div", "compass");
    client.onFrame(() => {
      const player = ownPlayer(client);
      if (player === undefined) return;
      fill(strip, [
        ...POINTS.map((point, i) => this.mark("point", point, (i * Math.PI) / 2)),
        ...[...this.sources].flatMap(([className, list]) => list().map((to) => this.pointTo(className, player, to))),
      ]);
    });
  }

  /** Points to whatever `list` gives in each frame. */
  add(className: string, list: () => readonly Landmark[]): void {
    this.sources.set(className, list);
  }

  private pointTo(className: string, from: Located, to: Landmark): HTMLElement {
    const yaw = Math.atan2(from.position.x - to.position.x, from.position.z - to.position.z);
    return this.mark(`marker ${className}`, `${to.name} ${Math.round(metresBetween(from, to))} m`, yaw);
  }

  private mark(className: string, text: string, yaw: number): HTMLElement {
    const made = make("span", className, text);
    made.style.left = `${(50 - (47 * shortestTurn(yaw - this.view.yaw)) / Math.PI).toFixed(1)}%`;
    return made;
  }
}
