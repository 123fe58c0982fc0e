import type { Snapshot } from "../../schema/collection.ts";
import type { CollectionField, LiveContents } from "../../schema/collection-field.ts";
import type { ChangeSink } from "../../schema/field.ts";
import { LiveList } from "./live-list.ts";
import { LiveMap, LiveSet } from "./live-map.ts";

const CLASSES = { list: LiveList, map: LiveMap, set: LiveSet };

/** Makes the collection that a server's entity holds for `stored`. */
export function enliven(
  field: CollectionField,
  stored: Snapshot,
  path: string,
  parent: ChangeSink,
  tick: number,
): LiveContents {
  return new CLASSES[field.label](field, path, parent, tick, stored)._face;
}
