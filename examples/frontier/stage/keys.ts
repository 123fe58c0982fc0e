import { addToHud, keyHint, make } from "./elements.ts";

let help: HTMLElement | undefined;

/** Calls `handler` once for each press of a key. The browser's own shortcuts are left to it. */
export function onKey(code: string, handler: (event: KeyboardEvent) => void): void {
  addEventListener("keydown", (event) => {
    if (event.code === code && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) handler(event);
  });
}

/** Adds a line to the list of controls, which H folds away. */
export function describeKey(key: string, does: string): void {
  if (help === undefined) {
    help = addToHud("ul", "controls", "left");
    describeKey("H", "controls");
    onKey("KeyH", () => help?.classList.toggle("folded"));
  }
  help.append(make("li", "", keyHint(key, does)));
}
