// The arrays, Maps and Sets that games get from clients, messages, callbacks and tables. Nothing would replicate a write
// to one, so it throws.

import { indexFinder, type Snapshot } from "./collection.ts";
import type { Keys } from "./collection-keys.ts";
import type { EntityScope } from "./field.ts";

const REFUSAL: PropertyDescriptor = {
  value(): never {
    throw new TypeError("This collection is read-only; copy it with new Map() or new Set(), or send a command");
  },
};

export function listView({ values }: Snapshot): readonly unknown[] {
  return values.slice();
}

export function mapView(contents: Snapshot, keys: Keys, scope: EntityScope): ReadonlyMap<unknown, unknown> {
  const map = new Map<unknown, unknown>();
  for (let i = 0; i < contents.length; i++) map.set(contents.keys[i], contents.values[i]);
  if (!keys.arePlain) {
    const indexOf = finder(contents, keys, scope);
    Object.defineProperty(map, "has", { value: (key: unknown) => indexOf(key) >= 0 });
    Object.defineProperty(map, "get", { value: (key: unknown) => contents.values[indexOf(key)] });
  }
  return Object.defineProperties(map, { set: REFUSAL, delete: REFUSAL, clear: REFUSAL });
}

export function setView(contents: Snapshot, keys: Keys, scope: EntityScope): ReadonlySet<unknown> {
  const set = new Set(contents.keys);
  if (!keys.arePlain) {
    const indexOf = finder(contents, keys, scope);
    Object.defineProperty(set, "has", { value: (key: unknown) => indexOf(key) >= 0 });
  }
  return Object.defineProperties(set, { add: REFUSAL, delete: REFUSAL, clear: REFUSAL });
}

/** Finds a key such as `{ x: 1, y: 2 }` by its value, as the server does. A `Map` would go by which object it is. */
function finder({ identities }: Snapshot, keys: Keys, scope: EntityScope): (key: unknown) => number {
  const indexOf = indexFinder(identities);
  return (key) => indexOf(keys.identify(key, scope));
}
