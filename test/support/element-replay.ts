import assert from "node:assert";
import { onElements } from "wildwire";

/**
 * Rebuilds a collection field of each entity from element callbacks alone, as an array or a Map of `describe(value)`.
 * `side` is a server or a client. An entity whose copy is empty is not in the result.
 */
export function followElements(side, Type, name, isList, describe) {
  const copies = new Map();
  const edit = (change) => (entity, value, at, previous) => {
    const copy = copies.get(entity) ?? (isList ? [] : new Map());
    change(copy, value, at, previous);
    if ((copy.length ?? copy.size) === 0) copies.delete(entity);
    else copies.set(entity, copy);
  };
  const has = (copy, at) => (isList ? at < copy.length : copy.has(at));
  onElements(side, Type, name, {
    add: edit((copy, value, at) => {
      assert(isList ? at <= copy.length : !copy.has(at), `${name}: cannot add at ${at}`);
      if (isList) copy.splice(at, 0, describe(value));
      else copy.set(at, describe(value));
    }),
    change: edit((copy, value, at) => {
      assert(has(copy, at), `${name}: cannot change ${at}`);
      if (isList) copy[at] = describe(value);
      else copy.set(at, describe(value));
    }),
    remove: edit((copy, _value, at) => {
      assert(has(copy, at), `${name}: cannot remove ${at}`);
      if (isList) copy.splice(at, 1);
      else copy.delete(at);
    }),
  });
  return copies;
}
