import type { Client } from "wildwire";
import { isInReach, metresBetween } from "../../shared/space.ts";
import { onKey } from "../keys.ts";
import type { Menu, Row } from "../menus/menu.ts";
import { nearestMenu } from "../menus/nearest.ts";
import { ownPlayer } from "../own-player.ts";
import { element, fill, icon, keyHint, make } from "./elements.ts";

/** The menu of the nearest chest, farm, shop or pole. It stays open as the player walks, to show what comes and goes. */
export class Panel {
  menu: Menu | undefined = undefined;
  private cursor = 0;
  private readonly client: Client;

  constructor(client: Client) {
    this.client = client;
    onKey("KeyE", () => {
      this.menu = this.menu === undefined ? nearestMenu(client) : undefined;
      this.cursor = 0;
    });
    onKey("ArrowUp", () => this.moveCursor(-1));
    onKey("ArrowDown", () => this.moveCursor(1));
    onKey("KeyF", ({ shiftKey }) => this.menu?.rows()?.at(this.cursor)?.use(shiftKey));
    onKey("KeyG", ({ shiftKey }) => this.menu?.give?.(shiftKey, this.cursor));
    client.onFrame(() => this.draw());
  }

  private moveCursor(step: number): void {
    const count = this.menu?.rows()?.length ?? 0;
    this.cursor = Math.max(0, Math.min(count - 1, this.cursor + step));
  }

  private draw(): void {
    if (this.menu?.place.alive === false) this.menu = undefined;
    // The list may have shrunk.
    this.moveCursor(0);
    const offered = this.menu === undefined ? nearestMenu(this.client) : undefined;
    fill(element("prompt"), offered ? [keyHint("E", offered.place.name)] : []);
    fill(element("menu"), this.menu ? this.contents(this.menu) : []);
  }

  private contents(menu: Menu): HTMLElement[] {
    const player = ownPlayer(this.client);
    if (player === undefined) return [];
    const rows = menu.rows();
    const distance = make("small", "", `${Math.round(metresBetween(player, menu.place))} m`);
    const hints = isInReach(player, menu.place)
      ? [keyHint("↑↓", "choose"), ...menu.hints().map(([key, does]) => keyHint(key, does))]
      : [make("span", "hint", "Walk closer to use it")];
    return [
      make("h2", "", menu.place.name, distance),
      rows?.length
        ? make("ul", "", ...rows.map((row, index) => drawRow(row, index === this.cursor)))
        : make("p", "status", rows === undefined ? menu.unseen() : "Empty"),
      make("footer", "", ...hints, keyHint("E", "close")),
    ];
  }
}

function drawRow({ item, label, detail }: Row, isChosen: boolean): HTMLElement {
  return make("li", isChosen ? "chosen" : "", icon(item), make("span", "label", label), make("span", "detail", detail));
}
