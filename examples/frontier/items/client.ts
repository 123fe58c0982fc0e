import { ownPlayer, stackInHand } from "../players/own-player.ts";
import { BAG_SLOTS, Hold } from "../players/shared.ts";
import { addToHud, fill, make } from "../stage/elements.ts";
import { describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { icon } from "./icon.ts";
import type { Stack } from "./shared.ts";

/** Shows the bag and the purse. A slot's number takes its stack in hand, or puts it away. */
export function showHotbar({ client }: Stage): void {
  const hotbar = addToHud("ol", "hotbar");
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

  describeKey("Settle", `1–${BAG_SLOTS}`, "hold");
  for (const slot of slots) {
    onKey(`Digit${slot + 1}`, () => client.send(Hold, { uid: isHeld(stackIn(slot)) ? undefined : stackIn(slot)?.uid }));
  }
  client.onFrame(() => {
    fill(hotbar, [...slots.map(draw), make("li", "purse", `${ownPlayer(client)?.coins ?? 0} coins`)]);
  });
}
