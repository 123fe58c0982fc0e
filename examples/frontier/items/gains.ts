import { Player } from "../players/shared.ts";
import { addToHud, make } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import { icon } from "./icon.ts";
import type { Item, Stack } from "./shared.ts";

const KEPT_NOTES = 5;

function amountIn(bag: Iterable<Stack> | undefined, wanted: Item): number {
  return [...(bag ?? [])].reduce((sum, { item, amount }) => sum + (item === wanted ? amount : 0), 0);
}

/** Notes each gain of items or coins. It watches the fields, so no feature has to announce what it gives. */
export function showGains({ client }: Stage): void {
  const notes = addToHud("ul", "gains");

  function note(...contents: (Node | string)[]): void {
    const line = notes.appendChild(make("li", "", ...contents));
    line.addEventListener("animationend", () => line.remove());
    if (notes.childElementCount > KEPT_NOTES) notes.firstElementChild?.remove();
  }

  client.onChange(Player, "bag", (_player, bag, before) => {
    if (bag === undefined || before === undefined) return;
    for (const item of new Set(bag.map((stack) => stack.item))) {
      const gain = amountIn(bag, item) - amountIn(before, item);
      if (gain > 0) note(icon(item), `+${gain} ${item.label}`);
    }
  });
  client.onChange(Player, "coins", (_player, coins = 0, before = coins) => {
    if (coins > before) note(make("span", "coins", `+${coins - before} coins`));
  });
}
