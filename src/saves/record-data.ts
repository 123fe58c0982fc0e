// A record's text as data. One that was edited by hand can hold anything, so its shape is checked before any of it is used.

import { SaveError } from "./errors.ts";
import type { EntityData, EntryData, Row, SavedValue } from "./format.ts";
import { isObject } from "./values.ts";

type Members = Record<string, SavedValue | undefined>;

/** Far beyond any definition, and far below what overflows the stack when a value is written again. */
const MAX_DEPTH = 256;
const MAX_ORDER = 2 ** 52;

const isTextOrAbsent = (value: unknown): boolean => value === undefined || typeof value === "string";
const isAside = (item: SavedValue): boolean =>
  isObject(item) && typeof item.field === "string" && ("value" in item || "element" in item);

export function parseRecord({ type, account, data: text }: Row): (EntityData | EntryData) & { type: string } {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw new SaveError("corrupt", "its record is not JSON");
  }
  if (!isObject(data) || !("fields" in data || "order" in data))
    throw new SaveError("corrupt", "its record is neither an entity nor an entry");
  if (text.length > 2 * MAX_DEPTH && isDeeper(data, MAX_DEPTH))
    throw new SaveError("corrupt", `its record is nested over ${MAX_DEPTH} deep`);
  const member = "fields" in data ? faultInEntity(data) : faultInEntry(data, account);
  if (member !== undefined) throw new SaveError("corrupt", `its record's ${member} is not valid`);
  data.type = type;
  return data as never;
}

function faultInEntity({ fields, owner, placed, gone, net, aside, seen }: Members): string | undefined {
  if (!isObject(fields)) return "fields";
  if (!isTextOrAbsent(owner)) return "owner";
  if (!isTextOrAbsent(placed)) return "placed";
  if (gone !== undefined && (gone !== true || placed === undefined)) return "gone";
  if (seen !== undefined && !Number.isFinite(seen)) return "seen";
  return net === undefined || isNet(net) ? faultInAside(aside) : "net";
}

function faultInEntry({ key, value, order, aside }: Members, account: string | null): string | undefined {
  if (account !== null) return "account";
  if (key === undefined) return "key";
  if (value === undefined) return "value";
  const isOrder = Number.isInteger(order) && (order as number) >= 0 && (order as number) <= MAX_ORDER;
  return isOrder ? faultInAside(aside) : "order";
}

function faultInAside(aside: SavedValue | undefined): string | undefined {
  return aside === undefined || (Array.isArray(aside) && aside.every(isAside)) ? undefined : "aside";
}

/** Its settings are checked as they are assigned. */
function isNet(net: SavedValue): boolean {
  if (!isObject(net) || !isTextOrAbsent(net.instigator)) return false;
  return net.attached === undefined || (isObject(net.attached) && typeof net.attached.to === "string");
}

function isDeeper(value: SavedValue, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeper(inner, depth - 1));
}
