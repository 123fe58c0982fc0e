type Tag = keyof HTMLElementTagNameMap;

const KEPT_TOASTS = 3;

/** Strings become text and never HTML, so a player's name is safe here. */
export function make<T extends Tag>(
  tag: T,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[T] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function area(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`index.html has no #${id}`);
  return found;
}

/** A new panel, at the foot of a column or wherever its own style puts it. It is not shown while it is empty. */
export function addToHud<T extends Tag>(tag: T, id: string, column?: "left" | "right"): HTMLElementTagNameMap[T] {
  return area(column ?? "hud").appendChild(Object.assign(make(tag, "panel"), { id }));
}

/** Leaves the page alone if it has these children already, so it can be called every frame. */
export function fill(parent: HTMLElement, children: readonly HTMLElement[]): void {
  const isSame =
    parent.children.length === children.length && children.every((child, i) => child.isEqualNode(parent.children[i]));
  if (!isSame) parent.replaceChildren(...children);
}

/** A line that fades out by itself. It replaces an earlier one with the same words. */
export function toast(text: string, tone: "good" | "bad"): void {
  const others = [...area("toasts").children].filter((line) => line.textContent !== text);
  for (const line of [...area("toasts").children]) if (!others.slice(1 - KEPT_TOASTS).includes(line)) line.remove();
  area("toasts").append(make("p", `panel ${tone}`, text));
}

export function keyHint(key: string, does: string): HTMLElement {
  return make("span", "hint", make("kbd", "", key), ` ${does}`);
}
