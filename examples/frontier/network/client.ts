import type { Impairment } from "wildwire/testing";
import { addToHud, make } from "../stage/elements.ts";
import { debugKeys, describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { figuresOf } from "./figures.ts";
import "./style.css";

/** A panel with the connection's figures, where the player can make it worse, or break it, and watch the game cope. */
export function showNetwork({ client }: Stage, network: Impairment): void {
  const panel = Object.assign(addToHud("section", "network", "left"), { hidden: true });
  panel.append(figuresOf(client));
  if (client.transport !== "local") {
    panel.append(
      slider("delay", { max: "1000", step: "20" }, " ms", (roundTripMs) => network.setConditions({ roundTripMs })),
      slider("loss", { max: "50", step: "1" }, "%", (percent) => network.setConditions({ loss: percent / 100 })),
      Object.assign(make("button", "", "Drop the connection"), { id: "drop", onclick: () => network.drop() }),
    );
  }
  panel.append(debugKeys);
  describeKey("More", "I", "network, debug");
  onKey("KeyI", () => {
    panel.hidden = !panel.hidden;
    document.getElementById("controls")?.classList.add("folded");
  });
  client.onDisconnect(() => panel.remove());
}

function slider(
  id: string,
  range: { max: string; step: string },
  unit: string,
  apply: (value: number) => void,
): HTMLElement {
  const shown = make("span", "", `0${unit}`);
  const input = Object.assign(make("input", ""), { id, type: "range", ...range, value: "0" });
  input.addEventListener("input", () => {
    shown.textContent = `${input.value}${unit}`;
    apply(input.valueAsNumber);
  });
  // With the focus, it would also answer the arrow keys that menus use.
  input.addEventListener("pointerup", () => input.blur());
  return make("label", "", `Added ${id}`, shown, input);
}
