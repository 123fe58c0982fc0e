import type { Item } from "../../shared/items.ts";

export function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`index.html has no #${id}`);
  return found;
}

/** Strings become text and never HTML, so a player's name is safe here. */
export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves the page alone if it has these children already, so it can be called every frame. */
export function fill(parent: HTMLElement, children: readonly HTMLElement[]): void {
  const isSame =
    parent.children.length === children.length && children.every((child, i) => child.isEqualNode(parent.children[i]));
  if (!isSame) parent.replaceChildren(...children);
}

export function icon(item: Item | undefined): HTMLElement {
  const made = make("span", `icon ${item?.kind ?? ""}`);
  if (item !== undefined) made.style.background = item.color;
  return made;
}

export function keyHint(key: string, does: string): HTMLElement {
  return make("span", "hint", make("kbd", "", key), ` ${does}`);
}
