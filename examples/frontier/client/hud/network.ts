import type { Client } from "wildwire";
import type { Impairment } from "wildwire/testing";
import { element } from "./elements.ts";

/** Lets the player make the connection worse, or break it, and watch the game cope. */
export function showNetworkPanel(client: Client, network: Impairment): void {
  onSlide("delay", " ms", (roundTripMs) => network.setConditions({ roundTripMs }));
  onSlide("loss", "%", (percent) => network.setConditions({ loss: percent / 100 }));
  element("drop").addEventListener("click", () => network.drop());
  element("network").hidden = false;
  client.onDisconnect(() => element("network").remove());
}

function onSlide(id: string, unit: string, apply: (value: number) => void): void {
  const slider = element(id);
  if (!(slider instanceof HTMLInputElement)) throw new TypeError(`#${id} in index.html is not an input`);
  slider.addEventListener("input", () => {
    element(`${id}-value`).textContent = `${slider.value}${unit}`;
    apply(slider.valueAsNumber);
  });
  // With the focus, it would also answer the arrow keys that menus use.
  slider.addEventListener("pointerup", () => slider.blur());
}
