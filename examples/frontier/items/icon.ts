import { make } from "../stage/elements.ts";
import type { Item } from "./shared.ts";
import "./style.css";

export function icon(item: Item | undefined): HTMLElement {
  const made = make("span", `icon ${item?.kind ?? ""} ${item?.name ?? ""}`);
  if (item !== undefined) made.style.background = item.color;
  return made;
}
