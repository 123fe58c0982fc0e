// What a server does with a value that can hold collections. These are not methods of fields, which clients load too.

import type { BitWriter } from "../core/bit-stream.ts";
import type { Snapshot } from "./collection.ts";
import type { LiveContents } from "./collection-field.ts";
import { OptionalField, StructField, unwrapped } from "./composite-fields.ts";
import type { ChangeSink, Field } from "./field.ts";

type Members = Record<string, unknown>;

/** A stored value as a server's entity keeps it: its collections can be written, and tell `parent`. */
export function enliven(field: Field, stored: unknown, path: string, parent: ChangeSink, tick: number): unknown {
  if (stored === undefined || !field.holdsCollections) return stored;
  const inner = unwrapped(field);
  if (!(inner instanceof StructField)) return parent.scope.enliven(inner, stored as Snapshot, path, parent, tick);
  return inner.build((name, member) => enliven(member, (stored as Members)[name], `${path}.${name}`, parent, tick));
}

/** What an entity keeps when `stored` is assigned over `live`, which differs. */
export function reassign(
  field: Field,
  live: unknown,
  stored: unknown,
  path: string,
  parent: ChangeSink,
  tick: number,
): unknown {
  if (!field.holdsCollections) return stored;
  if (live === undefined || stored === undefined) {
    release(field, live);
    return enliven(field, stored, path, parent, tick);
  }
  const inner = unwrapped(field);
  if (!(inner instanceof StructField)) return (live as LiveContents)._succeededBy(stored as Snapshot, parent, tick);
  return inner.build((name, member) => {
    const [old, given] = [(live as Members)[name], (stored as Members)[name]];
    return member.equals(old, given) ? old : reassign(member, old, given, `${path}.${name}`, parent, tick);
  });
}

/** The value has left its entity, so writes to its collections must throw instead of being lost. */
export function release(field: Field, live: unknown): void {
  if (live === undefined || !field.holdsCollections) return;
  const inner = unwrapped(field);
  if (inner instanceof StructField)
    for (const [name, member] of inner.members) release(member, (live as Members)[name]);
  else (live as LiveContents)._release();
}

/** Writes a value that has changed, for a client that had it at tick `since`. `Field.readChanges` reads it. */
export function writeChanges(writer: BitWriter, field: Field, live: unknown, since: number): void {
  if (!field.holdsCollections) {
    field.write(writer, live);
  } else if (field instanceof StructField) {
    for (const [name, member] of field.members) writeChanges(writer, member, (live as Members)[name], since);
  } else if (field instanceof OptionalField) {
    writer.writeFlag(live !== undefined);
    if (live !== undefined) writeChanges(writer, field.field, live, since);
  } else {
    (live as LiveContents)._writeChanges(writer, since);
  }
}
