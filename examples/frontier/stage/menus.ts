import type { Client } from "wildwire";
import { icon } from "../items/icon.ts";
import { isInReach, metresBetween } from "../land/space.ts";
import { ownPlayer } from "../players/own-player.ts";
import { addToHud, fill, keyHint, make } from "./elements.ts";
import { describeKey, onKey } from "./keys.ts";
import type { Menu, Row } from "./menu.ts";
import "./menus.css";

const OFFER_METRES = 20;
/** Just beyond where the last of them, a shop, stops being sent. */
const CLOSE_METRES = 55;

/** What E would do now. */
export interface Focus {
  readonly label: string;
  use(): void;
}

/** The menu of the nearest chest, farm, shop or pole. It stays open as the player walks, to show what comes and goes. */
export class Menus {
  menu: Menu | undefined = undefined;
  private cursor = 0;
  private readonly client: Client;
  private readonly sources: (() => readonly Menu[])[] = [];
  private readonly focuses: (() => Focus | undefined)[] = [];
  private readonly prompt = addToHud("p", "prompt");
  private readonly panel = addToHud("section", "menu", "right");

  constructor(client: Client) {
    this.client = client;
    describeKey("Settle", "E", "use");
    onKey("KeyE", () => {
      this.cursor = 0;
      if (this.menu === undefined) this.focus()?.use();
      else this.menu = undefined;
    });
    onKey("ArrowUp", () => this.moveCursor(-1));
    onKey("ArrowDown", () => this.moveCursor(1));
    onKey("KeyF", ({ shiftKey }) => this.menu?.rows()?.at(this.cursor)?.use(shiftKey));
    onKey("KeyG", ({ shiftKey }) => this.menu?.give?.(shiftKey, this.cursor));
    client.onFrame(() => this.draw());
  }

  /** Adds places that have a menu. */
  offer(list: () => readonly Menu[]): void {
    this.sources.push(list);
  }

  /** Adds something else that E can do, such as picking what is aimed at. It goes before any menu. */
  addFocus(find: () => Focus | undefined): void {
    this.focuses.push(find);
  }

  private focus(): Focus | undefined {
    return this.focuses.map((find) => find()).find((focus) => focus !== undefined) ?? this.nearestMenu();
  }

  private nearestMenu(): Focus | undefined {
    const player = ownPlayer(this.client);
    if (player === undefined) return undefined;
    const metresTo = ({ place }: Menu): number => metresBetween(player, place);
    const menu = this.sources
      .flatMap((list) => list())
      .filter((menu) => metresTo(menu) <= OFFER_METRES)
      .sort((a, b) => metresTo(a) - metresTo(b))
      .at(0);
    const use = (): void => {
      this.menu = menu;
    };
    return menu && { label: menu.place.name, use };
  }

  private moveCursor(step: number): void {
    const count = this.menu?.rows()?.length ?? 0;
    this.cursor = Math.max(0, Math.min(count - 1, this.cursor + step));
  }

  private draw(): void {
    const [player, place] = [ownPlayer(this.client), this.menu?.place];
    if (place && (!place.alive || (player && metresBetween(player, place) > CLOSE_METRES))) this.menu = undefined;
    // The list may have shrunk.
    this.moveCursor(0);
    const offered = this.menu === undefined ? this.focus() : undefined;
    fill(this.prompt, offered ? [keyHint("E", offered.label)] : []);
    fill(this.panel, this.menu ? this.contents(this.menu) : []);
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
