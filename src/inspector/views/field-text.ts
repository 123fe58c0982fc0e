import { isRow } from "../../schema/table-contents.ts";
import { Handle } from "../../store/handle.ts";

const MAX_LENGTH = 600;
const MAX_ELEMENTS = 12;

/** A field's value as a person reads it: rows and entities by name, an element to a line, and cut off once it is long. */
export function fieldText(value: unknown): string {
  const text = textOf(value, true);
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
}

function textOf(value: unknown, isOutermost = false): string {
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toFixed(3)));
  if (typeof value === "string") return JSON.stringify(value.slice(0, MAX_LENGTH));
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  if (value instanceof Handle) return `${value._type.name} #${value.id}`;
  if (isRow(value)) return value.name;
  if (Symbol.iterator in value) {
    const elements = elementsOf(value as Iterable<unknown>);
    return isOutermost && elements.length > 0 ? elements.join("\n") : `[${elements.join(", ")}]`;
  }
  const members = Object.entries(value).map(([name, member]) => `${name}: ${textOf(member)}`);
  return isOutermost ? members.join(", ") : `{ ${members.join(", ")} }`;
}

function elementsOf(collection: Iterable<unknown>): string[] {
  const texts: string[] = [];
  const { size, length = size } = collection as { size?: number; length?: number };
  for (const element of collection) {
    if (texts.length === MAX_ELEMENTS) return [...texts, `… of ${length}`];
    texts.push(textOf(element));
  }
  return texts;
}
