import type { Client } from "wildwire";
import type { Stack } from "../../shared/items.ts";
import { BAG_SLOTS, Hold } from "../../shared/players.ts";
import { onKey } from "../keys.ts";
import { ownPlayer, stackInHand } from "../own-player.ts";
import { element, fill, icon, make } from "./elements.ts";

/** Shows the bag and the purse. A slot's number takes its stack in hand, or puts it away. */
export function showHotbar(client: Client): void {
  const slots = Array.from({ length: BAG_SLOTS }, (_, slot) => slot);
  const stackIn = (slot: number): Stack | undefined => ownPlayer(client)?.bag?.at(slot);
  const isHeld = (stack: Stack | undefined): boolean => stack !== undefined && stack.uid === stackInHand(client)?.uid;

  function draw(slot: number): HTMLElement {
    const stack = stackIn(slot);
    const drawn = make("li", isHeld(stack) ? "slot chosen" : "slot", make("span", "number", `${slot + 1}`));
    if (stack !== undefined) {
      drawn.append(icon(stack.item), make("span", "label", stack.item.label), make("b", "amount", `${stack.amount}`));
    }
    return drawn;
  }

  for (const slot of slots) {
    onKey(`Digit${slot + 1}`, () => client.send(Hold, { uid: isHeld(stackIn(slot)) ? undefined : stackIn(slot)?.uid }));
  }
  client.onFrame(() => {
    fill(element("hotbar"), [...slots.map(draw), make("li", "purse", `${ownPlayer(client)?.coins ?? 0} coins`)]);
  });
}
