import { VectorView } from "../schema/vector-view.ts";
import type { ClientEntityBasics } from "./entity.ts";
import { Replica } from "./replica.ts";

/** A value as `watch` gives it. An entity becomes its `id`, `alive`, `owned` and fields. */
export type Snapshot<Value> = Value extends ClientEntityBasics
  ? { readonly [Name in keyof Value & string as Exclude<Name, "is" | "toJSON">]: Value[Name] }
  : Value extends ReadonlyMap<infer Key, infer Item>
    ? ReadonlyMap<Key, Snapshot<Item>>
    : Value extends ReadonlySet<unknown> | ArrayBufferView | ((...args: never) => unknown)
      ? Value
      : { readonly [Name in keyof Value]: Snapshot<Value[Name]> };

type Members = Readonly<Record<string, unknown>>;

/** A copy of `value` that later packets leave alone. Each part that equals its like in `previous` is that very object. */
export function snapshotOf(value: unknown, previous: unknown): unknown {
  // Replicated structs, collections and rows are frozen, and are replaced when they change.
  return typeof value !== "object" || value === null || isFrozen(value) ? value : ofObject(value, previous);
}

/** Asking whether an object can be extended is far quicker, and settles most. */
function isFrozen(value: object): boolean {
  return !Object.isExtensible(value) && Object.isFrozen(value);
}

function ofObject(value: object, previous: unknown): unknown {
  if (isPlain(value) || value instanceof VectorView) return ofMembers(value as Members, previous, snapshotOf);
  if (value instanceof Replica) return ofEntity(value, previous);
  if (Array.isArray(value)) return ofArray(value, previous);
  if (value instanceof Map) return ofMap(value, previous);
  if (value instanceof Set)
    return previous instanceof Set && areSame([...value], [...previous]) ? previous : new Set(value);
  return value;
}

function ofEntity(entity: Replica, previous: unknown): Members {
  const members: Record<string, unknown> = { id: entity.id, alive: entity.alive, owned: entity.owned };
  for (const name of entity._type.columns.keys()) members[name] = Reflect.get(entity, name);
  // References are not followed, since they can lead in a circle and through the whole world.
  return ofMembers(members, previous, (field, old) => (field instanceof VectorView ? snapshotOf(field, old) : field));
}

function ofMembers(members: Members, previous: unknown, copy: typeof snapshotOf): Members {
  if (!isPlain(previous)) return ofMembers(members, {}, copy);
  // Most rows are as they were, so nothing is made until one differs.
  let changed: Record<string, unknown> | undefined;
  let count = 0;
  for (const name in members) {
    const old = previous[name];
    const member = members[name];
    const value = typeof member === "object" ? copy(member, old) : member;
    count++;
    if (Object.is(value, old) && (old !== undefined || Object.hasOwn(previous, name))) continue;
    changed ??= Object.create(null) as Record<string, unknown>;
    changed[name] = value;
  }
  for (const _ in previous) count--;
  if (changed === undefined && count === 0) return previous;
  const copied: Record<string, unknown> = { ...members };
  for (const name in copied) copied[name] = (changed !== undefined && name in changed ? changed : previous)[name];
  return copied;
}

/** Elements with an `id` are matched by it, so that a row stays the same object when others come, go or overtake it. */
function ofArray(elements: readonly unknown[], previous: unknown): readonly unknown[] {
  const old: readonly unknown[] = Array.isArray(previous) ? previous : [];
  let byId: Map<unknown, unknown> | undefined;
  const copy = elements.map((element, i) => {
    const id = idOf(element);
    if (id === undefined || id === idOf(old[i])) return snapshotOf(element, old[i]);
    byId ??= new Map(old.map((each) => [idOf(each), each]));
    return snapshotOf(element, byId.get(id));
  });
  return old === previous && areSame(copy, old) ? old : copy;
}

function ofMap(map: ReadonlyMap<unknown, unknown>, previous: unknown): ReadonlyMap<unknown, unknown> {
  const old = previous instanceof Map ? previous : undefined;
  const copy = new Map([...map].map(([key, item]) => [key, snapshotOf(item, old?.get(key))]));
  const isSame = old && areSame([...copy.keys()], [...old.keys()]) && areSame([...copy.values()], [...old.values()]);
  return isSame ? old : copy;
}

function idOf(element: unknown): unknown {
  return (element as { id?: unknown } | undefined)?.id;
}

function isPlain(value: unknown): value is Members {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function areSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((each, i) => Object.is(each, b[i]));
}
