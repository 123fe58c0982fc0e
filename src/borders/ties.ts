// All of an entity that is not a field: who owns it, and its own replication settings.

import type { NetData } from "../saves/format.ts";
import type { Names } from "../saves/names.ts";
import { readNet, writeNet } from "../saves/net-data.ts";
import { Net } from "../server/net.ts";
import type { Handle } from "../store/handle.ts";

export const isPlaced = ({ _page, _row }: Handle): boolean => ((_page.placed >>> _row) & 1) === 1;

/** Whether every zone starts with the entity, under the same id. */
export const isGiven = (entity: Handle): boolean => isPlaced(entity) || entity._type.definition.kind === "singleton";

export function netOf(entity: Handle, { identities, references }: Names): NetData | undefined {
  return writeNet(entity, isPlaced(entity), identities, references);
}

/** Gives an entity these settings in place of those that it has. Its group and its controller stay. */
export function replaceNet(entity: Handle, data: NetData | undefined, { identities, references }: Names): void {
  const { _page: page, _row: row, _type: type } = entity;
  const net = new Net(entity);
  if (page.overridesOf(row) !== undefined) {
    net.hidden = false;
    net.relevancy = type.relevancy;
    if (type.place !== undefined && data?.cullDistance === undefined) net.cullDistance = type.cullDistance;
    net.priority = undefined;
    net.updatesPerSecond = type.updatesPerSecond;
    net.instigator = undefined;
    net.detach();
    // Waking one that stays dormant would send what it holds back.
    if (net.dormancy !== data?.dormancy && net.dormancy !== "initial") net.dormancy = "awake";
  }
  references.absentInstigators.delete(entity);
  if (data !== undefined) readNet(entity, data, identities, references);
}
