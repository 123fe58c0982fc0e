// Unreal's notation for what holds other values: (a,b) and (X=1,Y=2), nested, with text in quotes if need be.

import { show } from "../core/errors.ts";
import { unescaped } from "../schema/table-import.ts";

/** The items of `(a,b)`, as text. */
export function readItems(text: string, path: string): string[] {
  return split(text, "(a,b)", path).map(unquoted);
}

/** The members of `(X=1,Y=2)`, as text. */
export function readMembers(text: string, path: string): Record<string, string> {
  const members: Record<string, string> = Object.create(null);
  for (const item of split(text, "(X=1,Y=2)", path)) {
    const equals = item.indexOf("=");
    if (equals < 0) throw new SyntaxError(`${path}: ${show(item)} in ${show(text)} needs a name, as in (X=1.5,Y=2)`);
    const name = item.slice(0, equals).trim();
    if (name in members) throw new RangeError(`${path}: ${name} is there twice; remove one`);
    members[name] = unquoted(item.slice(equals + 1).trim());
  }
  return members;
}

function split(text: string, form: string, path: string): string[] {
  const items: string[] = [];
  let start = 1;
  let depth = 0;
  let isQuoted = false;
  for (let i = 1; text[0] === "(" && i < text.length; i++) {
    const letter = text[i];
    if (letter === '"') isQuoted = !isQuoted;
    else if (isQuoted) i += letter === "\\" ? 1 : 0;
    else if (letter === "(") depth++;
    else if (depth > 0) depth -= letter === ")" ? 1 : 0;
    else if (letter === "," || letter === ")") {
      items.push(text.slice(start, i).trim());
      start = i + 1;
      if (letter === ",") continue;
      if (start < text.length) break;
      return items.length === 1 && items[0] === "" ? [] : items;
    }
  }
  throw new SyntaxError(`${path}: ${show(text)} is not of the form ${form}; check its parentheses and quotes`);
}

function unquoted(item: string): string {
  return item.length > 1 && item.startsWith('"') && item.endsWith('"') ? unescaped(item.slice(1, -1)) : item;
}
