// Text only ever reaches the page through `textContent`, and the page's policy forbids every way of parsing it as HTML.

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Leaves text that is the same alone, so that it can be selected and copied. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export interface Row {
  /** Rows are kept by key from frame to frame, or a click could begin on one element and end on another. */
  readonly key?: string | number;
  readonly cells: readonly string[];
  readonly title?: string;
  readonly color?: string;
  /** From 0 to 1: the length of a bar behind the row. */
  readonly share?: number;
  /** Goes under the last cell. */
  readonly note?: string;
  readonly looks?: Partial<Record<"chosen" | "muted" | "nested" | "warn", boolean>>;
  readonly onClick?: () => void;
  /** A button at the row's end. */
  readonly action?: { readonly label: string; readonly onClick: () => void };
}

export function fillTable(id: string, rows: readonly Row[]): void {
  const [body] = byId<HTMLTableElement>(id).tBodies;
  const unused = new Map([...body.rows].map((element) => [element.dataset.key, element]));
  const elements = rows.map((row, index) => {
    const key = String(row.key ?? index);
    const element = unused.get(key) ?? document.createElement("tr");
    unused.delete(key);
    element.dataset.key = key;
    return fillRow(element, row);
  });
  for (const element of unused.values()) element.remove();
  for (const [index, element] of elements.entries())
    if (body.rows[index] !== element) body.insertBefore(element, body.rows[index] ?? null);
}

function fillRow(element: HTMLTableRowElement, row: Row): HTMLTableRowElement {
  const { cells, color, share, note, onClick, action } = row;
  const looks = { ...row.looks, swatch: color !== undefined, bar: share !== undefined };
  element.className = Object.entries(looks)
    .flatMap(([name, isOn]) => (isOn ? name : []))
    .join(" ");
  element.title = row.title ?? "";
  element.style.setProperty("--color", color ?? "");
  element.style.setProperty("--share", share === undefined ? "" : `${100 * share}%`);
  for (const [index, text] of cells.entries()) setText(element.cells[index] ?? element.insertCell(), text);
  const last = element.cells[cells.length - 1];
  if (note) last.dataset.note = note;
  else delete last.dataset.note;
  if (onClick === undefined) element.removeAttribute("tabindex");
  else element.tabIndex = 0;
  element.onclick = onClick ?? null;
  element.onkeydown = (event) => void (event.key === "Enter" && event.target === element && onClick?.());
  if (action !== undefined) {
    const button =
      element.querySelector("button") ?? element.insertCell().appendChild(document.createElement("button"));
    setText(button, action.label);
    button.onclick = (event) => {
      event.stopPropagation();
      action.onClick();
    };
  }
  return element;
}
