import { addToHud, keyHint, make } from "./elements.ts";

const GROUPS = ["Move", "Fight", "Settle", "More"] as const;

/** The keys for looking into the library's workings. They are listed in the network panel, apart from those for play. */
export const debugKeys = make("p", "keys");

let help: Map<string, HTMLElement> | undefined;

/** Calls `handler` once for each press of a key. The browser's own shortcuts are left to it. */
export function onKey(code: string, handler: (event: KeyboardEvent) => void): void {
  addEventListener("keydown", (event) => {
    if (event.code === code && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) handler(event);
  });
}

/** Adds a key to the list of controls. */
export function describeKey(group: (typeof GROUPS)[number] | "Debug", key: string, does: string): void {
  help ??= showHelp();
  (help.get(group) ?? debugKeys).append(keyHint(key, does));
}

function showHelp(): Map<string, HTMLElement> {
  const lists = new Map(GROUPS.map((group) => [group, make("p", "keys")]));
  const panel = addToHud("section", "controls", "left");
  panel.append(keyHint("H", "controls"), ...[...lists].flatMap(([group, list]) => [make("h3", "", group), list]));
  onKey("KeyH", () => panel.classList.toggle("folded"));
  return lists;
}
